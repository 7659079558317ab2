//! The one readback of an epoch: the status block, the sums, the bodies, the timestamps, the
//! readings of the gauges and what the joints did.

use bytemuck::pod_collect_to_vec;

use super::convert::{joined, widen};
use super::plan::origin;
use crate::Result;
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::shaders::layout::{self, SUM_WORDS, highest, sum};
use crate::backend::plan::Plan;
use crate::backend::statistics::{Heat, Statistics};
use crate::backend::status::{Culprit, Extremes, JointStatus, Solves, Status, Toll};
use crate::model::{self, ColliderId, Model, Readings, V3};
use crate::physics::collision::grid::Bounds;
use crate::physics::contact::laws::Exchange;
use crate::physics::solver::monitor::Convergence;

pub struct Report {
    pub block: layout::Status,
    sums: Vec<f64>,
    bodies: Vec<layout::Body>,
    /// The readings of the gauges, in units of 2^-32.
    readings: Vec<i64>,
    joints: Vec<layout::JointStatus>,
}

pub fn read(gpu: &mut Recorder) -> Result<Report> {
    let [block, sums, bodies, readings, joints, _] = gpu.read_back()?;
    Ok(Report {
        block: bytemuck::pod_read_unaligned(&block),
        sums: pod_collect_to_vec(&sums).chunks(SUM_WORDS).map(total).collect(),
        bodies: pod_collect_to_vec(&bodies),
        readings: pod_collect_to_vec(&readings),
        joints: pod_collect_to_vec(&joints),
    })
}

impl layout::Convergence {
    pub fn widened(&self) -> Convergence {
        Convergence {
            iteration: self.iteration,
            residual: self.residual.into(),
            violation: self.violation.into(),
            complementarity: self.complementarity.into(),
            objective: self.objective.into(),
            change: self.change.into(),
            damping: self.damping.into(),
        }
    }
}

/// Adds up the integers of one exact sum; `shaders/base/sums.wesl` explains them.
fn total(words: &[u32]) -> f64 {
    const MANTISSA_AND_BIAS: i32 = 23 + 127;
    let bins = words.chunks(2).map(|bin| (u64::from(bin[1]) << 32 | u64::from(bin[0])) as i64);
    (0..).zip(bins).map(|(bin, count)| count as f64 * 2_f64.powi(8 * bin - MANTISSA_AND_BIAS)).sum()
}

impl Report {
    pub fn status(&self, model: &Model, plan: &Plan) -> Status {
        let block = &self.block;
        let walls = &self.sums[sum::FIXED_SUMS + 2 * model.sinks.len()..];
        let walls = walls.chunks(sum::SUMS_PER_WALL).take(model.wall_names.len());
        let impulses = walls.clone().flat_map(|sums| sums[..6].chunks(3));
        let toll = |sums: &[f64]| Toll {
            work: sums[sum::WALL_WORK],
            sliding: sums[sum::WALL_SLIDING],
            impact: sums[sum::WALL_IMPACT],
            heat: sums[sum::WALL_HEAT],
        };
        Status {
            steps: block.steps,
            extremes: Extremes {
                overlap: self.highest(highest::OVERLAP),
                excess: block.excess.into(),
                nip: self.highest(highest::NIP),
                allowance: self.highest(highest::ALLOWANCE),
                wall_speed: self.highest(highest::WALL_SPEED),
                impact: self.highest(highest::IMPACT),
                margin_needed: self.highest(highest::MARGIN_NEEDED),
                overrun: self.highest(highest::OVERRUN),
            },
            final_excess: block.final_excess.into(),
            non_finite: match !block.highest[highest::NON_FINITE] {
                u32::MAX => None,
                id @ ..ColliderId::BODY_COLLIDER => Some(Culprit::Grain(id)),
                body => Some(Culprit::Body((body - ColliderId::BODY_COLLIDER) as usize)),
            },
            solves: self.solves(model, plan),
            bodies: self.bodies[..model.bodies.len()].iter().map(layout::Body::widened).collect(),
            joints: joint_statuses(model, plan, &self.joints),
            statistics: self.statistics(model),
            pairs: block.pairs.into(),
            rows: self.rows(),
            wall_impulses: impulses.map(|axes| V3::new(axes[0], axes[1], axes[2])).collect(),
            tolls: walls.map(toll).collect(),
            laws: Exchange {
                cohesion: self.sums[sum::COHESION_WORK],
                bounced: self.sums[sum::BOUNCED],
                missed: self.sums[sum::MISSED],
            },
            readings: Readings::from_dense(
                self.readings[..model.readings()].iter().map(|&it| it as f64 / 2_f64.powi(32)),
            ),
            caught: Vec::new(),
        }
    }

    /// Summarises the solves. The convergence monitor ran in every step, or at most in the last.
    pub fn solves(&self, model: &Model, plan: &Plan) -> Solves {
        let block = &self.block;
        let monitor = &self.block.monitor;
        let plain = u64::from(block.steps.saturating_sub(block.monitored)) * u64::from(plan.sweeps);
        let iteration = if block.monitored > 0 {
            monitor.latest.iteration
        } else {
            plan.sweeps * block.steps.min(1)
        };
        let solves = Solves {
            iterations: plain + u64::from(block.iterations),
            unconverged: block.unconverged,
            diverged: block.diverged != 0,
            last: Convergence { iteration, ..monitor.best.widened() },
            rounds: block.steps.into(),
            most_rounds: block.steps.min(1),
            constraints: block.constraints.into(),
            step_iterations: iteration,
            ..Solves::default()
        };
        let layout::Refinement { iterations, rounds, most_rounds, capped, step_iterations, .. } =
            block.refinement;
        if !model.has_shapes() {
            return solves;
        }
        Solves {
            iterations: iterations.into(),
            rounds: rounds.into(),
            most_rounds,
            capped,
            step_iterations,
            ..solves
        }
    }

    fn statistics(&self, model: &Model) -> Statistics {
        let bound = |entry: usize| (self.block.highest[entry] ^ 1 << 31) as i32;
        let sinks = self.sums[sum::FIXED_SUMS..].chunks(2).take(model.sinks.len());
        Statistics {
            grains: self.sums[sum::GRAINS] as u64,
            divisions: self.block.divisions.into(),
            mass: self.sums[sum::MASS],
            bounds: Bounds {
                min: std::array::from_fn(|axis| !bound(highest::LOWER_BOUND + axis)),
                max: std::array::from_fn(|axis| bound(highest::UPPER_BOUND + axis)),
            },
            kinetic_energy: self.sums[sum::KINETIC_ENERGY],
            elastic_energy: self.sums[sum::ELASTIC_ENERGY],
            removed_energy: self.sums[sum::REMOVED_ENERGY],
            field_work: self.sums[sum::FIELD_WORK],
            top_speed_over_radius: self.highest(highest::TOP_SPEED_OVER_RADIUS),
            speed_over_radius_squares: self.sums[sum::SPEED_OVER_RADIUS_SQUARES],
            top_angular_speed: self.highest(highest::TOP_TURN),
            contacts: self.sums[sum::CONTACTS] as u64,
            load: self.sums[sum::LOAD],
            weighted_load: self.sums[sum::WEIGHTED_LOAD],
            drag_rate: self.highest(highest::DRAG_RATE),
            heat: Heat {
                capacity: self.sums[sum::HEAT_CAPACITY],
                stored: self.sums[sum::HEAT_STORED],
                removed: self.sums[sum::HEAT_REMOVED],
                from_fluid: self.sums[sum::HEAT_FROM_FLUID],
                generated: self.sums[sum::HEAT_GENERATED],
                bed_conductance: self.sums[sum::BED_CONDUCTANCE],
                rate: self.highest(highest::HEAT_RATE),
                hottest: self.highest(highest::HOTTEST),
            },
            removed: sinks.map(|sink| (sink[0] as u64, sink[1])).collect(),
        }
    }

    fn highest(&self, entry: usize) -> f64 {
        f32::from_bits(self.block.highest[entry]).into()
    }

    pub fn rows(&self) -> u64 {
        u64::from(self.block.rows[1]) << 32 | u64::from(self.block.rows[0])
    }
}

/// Reorders the joints' statuses from the order of the solver's columns to that of the scene.
fn joint_statuses(
    model: &Model,
    plan: &Plan,
    by_column: &[layout::JointStatus],
) -> Vec<JointStatus> {
    let mut statuses = vec![JointStatus::default(); model.joints.len()];
    for (column, it) in model.islands.columns.iter().zip(by_column) {
        statuses[column.joint] = JointStatus {
            position: origin(model, plan, column.joint) + f64::from(it.position),
            error: it.error.into(),
            impulse: widen(&it.impulse),
            angular_impulse: widen(&it.angular_impulse),
            effort: it.effort.into(),
            work: it.work.into(),
        };
    }
    statuses
}

impl layout::Body {
    pub fn widened(&self) -> model::Body {
        model::Body {
            position: joined(&self.high, &self.low),
            orientation: self.orientation.map(f64::from),
            velocity: widen(&self.velocity),
            angular_velocity: widen(&self.angular_velocity),
        }
    }
}
