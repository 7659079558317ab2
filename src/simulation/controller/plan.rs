//! Turns the controller's state into the plan of the next epoch.

use super::{Controller, LEAST_SKIN, LONGEST_WALL_TRAVEL, NIPPED};
use crate::backend::{Interrupt, Plan, Watch};
use crate::model::WarmStart;
use crate::physics::collision::grid::Grid;
use crate::physics::contact::{Step, TUNNELLING};
use crate::physics::solver::monitor::SolveCriteria;
use crate::simulation::effort::{Conditioning, MOST_USEFUL_SWEEPS, Springs, sweeps_for_tower};
use crate::simulation::heat::HEAT_STEPS;
use crate::simulation::scales::DRAG_STEP;

/// The smallest stabilisation factor: the share of any overlap beyond the spring's that a step
/// removes.
const LEAST_STABILISATION: f64 = 0.3;
/// The overlap that ReLCP accepts beyond what its constraints predicted, in tolerances.
const SLACK: f64 = 0.5;
/// The share of the sweeps given to each later ReLCP round, which only adds a few rows to a solved
/// problem.
const LATER_EFFORT: f64 = 0.25;
/// The skin allows for a grain that is knocked off its path at this share of the top speed.
const STRUCK_SPEED: f64 = 0.8;
const LEAST_SWEEPS: f64 = 16.0;
/// The fewest sweeps with both joints and a few grains. The rest of such a step costs as much as these
/// sweeps do, and they allow a longer step.
const LEAST_SWEEPS_IN_MACHINE: f64 = 32.0;
/// A load crosses the split grains between two ranks this much more slowly than other grains.
const SLOWNESS_OF_A_CUT: f64 = 1.25;
const FEW_GRAINS: u64 = 2000;
/// In a stack of boxes, the warm-start rate is at most `SWAY_RATE * sweeps / storeys⁴`.
const SWAY_RATE: f64 = 1.5;
/// How far the time step may shorten to save sweeps, in natural steps.
const LEAST_STABLE_STEP: f64 = 1.0 / 16.0;
/// How far the time step may shorten for a clamped bed, in natural steps.
const LEAST_CLAMPED_STEP: f64 = 1.0 / 256.0;
/// The cap on the sweeps that contact springs call for. If a fixed step needs more, the energy
/// balance gives the warning.
const MOST_SWEEPS_FOR_SPRINGS: f64 = 2000.0;

impl Controller {
    fn springs(&self) -> Springs {
        let time = self.state.spring_time.unwrap_or(self.scales.spring_time);
        Springs::new(&self.model, self.settings.overlap, time)
    }

    pub(super) fn conditioning(&self) -> Conditioning {
        let depth = self.scales.depth().max(self.state.usual_depth);
        Conditioning::new(
            &self.model,
            &self.scales,
            self.springs(),
            [depth, self.state.ringing.min(1.0)],
        )
    }

    /// The longest time step that cannot cause undetected tunnelling.
    fn longest_step(&self) -> f64 {
        self.scales.longest_step().min(0.8 * LONGEST_WALL_TRAVEL / self.state.wall_speed)
    }

    /// The time step that the controller wants, which may be shorter than a fixed one.
    fn safe_step(&self) -> f64 {
        let adaptive = || {
            let sweeps = self
                .settings
                .iterations
                .map(|it| f64::from(it) / self.model.solver.method.slowness());
            let stable = self.conditioning().longest_step(sweeps.unwrap_or(MOST_USEFUL_SWEEPS));
            let least = if self.scales.is_clamped(&self.model) {
                LEAST_CLAMPED_STEP
            } else {
                LEAST_STABLE_STEP
            };
            (self.state.taut_step.unwrap_or(f64::MAX))
                .min(self.longest_turn / self.statistics().top_angular_speed)
                .min(self.scales.cohesive_step())
                .min(DRAG_STEP / self.statistics().drag_rate)
                .min(self.scales.most_step())
                .min(stable.max(least * self.scales.natural_step))
        };
        self.state
            .step
            .min(self.longest_step())
            .min(self.settings.time_step.unwrap_or_else(adaptive))
    }

    /// The top speed, if speed rather than accuracy is what limits the time step.
    pub fn hindering_speed(&self) -> Option<f64> {
        let (wanted, longest) = match self.settings.time_step {
            Some(fixed) => (fixed, self.longest_step()),
            None => {
                (0.5 * self.state.step.min(self.scales.most_step()), self.scales.longest_step())
            }
        };
        (self.state.step.min(longest) < wanted)
            .then_some(0.5 * self.scales.diameter * self.statistics().top_speed_over_radius)
    }

    /// An epoch of no steps, which measures the starting state and gives its overlaps an allowance.
    pub fn survey(&self, time: f64) -> Plan {
        Plan { steps: 0, inherit: true, ..self.plan([0.0, time], self.state.step).0 }
    }

    /// The plan of the next epoch, and whether it covers all of the `remaining` time.
    pub fn plan(&self, [start, time]: [f64; 2], remaining: f64) -> (Plan, bool) {
        let steps_left = (remaining / self.safe_step() - 1e-6).ceil().max(1.0);
        let seconds = remaining / steps_left;
        let longest = (self.scales.longest_epoch(seconds) / seconds).min(self.state.epoch_steps);
        let steps = (steps_left / (steps_left / longest.floor().max(1.0)).ceil()).ceil();

        let solver = &self.model.solver;
        let conditioning = self.conditioning();
        let for_towers = sweeps_for_tower(self.state.storeys);
        let for_burden = self.state.burden.sweeps(&self.scales);
        let for_springs = conditioning.sweeps(seconds).min(MOST_SWEEPS_FOR_SPRINGS);
        let across_cuts = if self.settings.is_cut { SLOWNESS_OF_A_CUT } else { 1.0 };
        let wanted =
            (for_springs.max(for_burden) * across_cuts).max(for_towers).max(self.least_sweeps())
                * self.state.boost
                * solver.method.slowness();
        let sweeps = self.settings.iterations.map_or(wanted.round(), f64::from)
            * 2_f64.powi(self.state.rescues);
        let step = self.step(
            time,
            seconds,
            self.warm_rate(&conditioning, sweeps / solver.method.slowness()),
        );
        let criteria = SolveCriteria {
            per_speed: seconds / self.scales.diameter,
            harmless: self.settings.overlap,
            probe: self.scales.diameter / seconds,
        };
        // A grain that the fastest one strikes must have room to fly for the rest of the epoch.
        let flight = self.statistics().top_speed_over_radius * seconds * steps;
        let wider = (STRUCK_SPEED * flight).min(self.state.affordable_skin);
        let plan = Plan {
            start,
            time,
            steps: steps as u32,
            step,
            sweeps: sweeps as u32,
            later_sweeps: self.settings.iterations.unwrap_or((LATER_EFFORT * sweeps).ceil() as u32),
            slack: SLACK * self.settings.overlap,
            next_id: self.state.next_id,
            criteria,
            watch: Watch::Nothing,
            momentum_cap: solver
                .momentum_cap(sweeps, seconds > 4.0 / 3.0 * self.scales.most_step()),
            skin: self.state.skin.max(wider),
            margin: self.state.margin,
            excess_limit: (self.error_limit() * self.tolerance() + self.excused_overlap())
                .min(TUNNELLING),
            inherit: self.state.inherits,
            grid: self.grid(wider.max(LEAST_SKIN)),
            tiling: self.statistics().tiling(&self.model),
            joints: self.state.joints.clone(),
            presses: (self.model.presses.iter().zip(&self.state.held))
                .map(|(it, &held)| {
                    it.motor(
                        &self.model,
                        time + 0.5 * seconds * steps,
                        &self.state.joints,
                        (held, seconds),
                    )
                })
                .collect(),
            heat_seconds: 0.0,
            heat_steps: (seconds * steps * self.statistics().heat.rate / HEAT_STEPS[0])
                .ceil()
                .max(1.0) as u32,
            statistics: self.statistics().clone(),
            halo: None,
            interrupt: Interrupt::default(),
        };
        (plan, steps == steps_left)
    }

    fn step(&self, time: f64, seconds: f64, warm_rate: f64) -> Step<f64> {
        let model = &self.model;
        let springs = self.springs();
        let tolerance = self.settings.overlap;
        // A very short step just before a sample must not expel a full step's overlap.
        let weight = (2.0 * seconds / self.safe_step()).min(1.0);
        // Easing of inherited overlap stops if it only moves the overlap to other pairs, as in a
        // jam.
        let unhurried =
            if self.state.failures > 0 { 0.0 } else { (1.0 - self.state.standing_error).max(0.0) };
        let relaxation = springs.relaxation(seconds, self.state.burden.overload);
        let stabilisation_factor = match model.solver.stabilisation {
            _ if model.is_elastic() => relaxation.max(LEAST_STABILISATION),
            share => share.unwrap_or(1.0),
        };
        Step {
            seconds,
            warm_rate,
            warm_start_factor: f64::from(model.solver.warm_start != WarmStart::Cold),
            easing: self.scales.easing_speed() * unhurried,
            easing_stress: self
                .scales
                .easing_stress()
                .max(2.0 * self.state.preload / model.least_radius.powi(2)),
            overlap_limit: springs.overlap_limit,
            compliance: springs.compliance(),
            relaxation,
            can_yield: f64::from(model.is_elastic() && model.can_nip()),
            yield_force: self.yield_force(time),
            nipped: NIPPED * tolerance,
            leeway: f64::from(self.state.rebounds.has_leeway),
            lookahead: if model.is_elastic() { seconds } else { 0.0 },
            bounce_speed: self.scales.bounce_speed(tolerance, seconds),
            stabilisation_factor: weight * stabilisation_factor,
            // Without inertia, removing overlap quickly cannot cause a bounce.
            recovery: if model.is_overdamped() || model.solver.stabilisation.is_some() {
                f32::MAX.into()
            } else {
                self.scales.recovery_speed(tolerance)
            },
            weight,
        }
    }

    /// The force at which a nipped contact yields. One contact must be able to bear the weight of
    /// all the bodies, an impact from those without joints, and the force of any press.
    fn yield_force(&self, time: f64) -> f64 {
        let pressing = self
            .model
            .presses
            .iter()
            .flat_map(|it| it.forces(&self.model, time, &self.state.joints));
        let borne = |body: &crate::model::BodyProperties| {
            let is_free = body.inverse_mechanism_mass == body.inverse_mass;
            let impact = if is_free { self.scales.braking(self.state.body_speed) } else { 0.0 };
            (10.0 * self.scales.gravity + impact) / body.inverse_mass
        };
        self.scales.yield_force() * self.model.heaviest
            + self.model.bodies.iter().map(borne).sum::<f64>()
            + 2.0 * pressing.fold(0.0, f64::max)
    }

    fn least_sweeps(&self) -> f64 {
        let works_grains =
            !self.state.joints.is_empty() && (1..FEW_GRAINS).contains(&self.statistics().grains);
        if works_grains && self.settings.time_step.is_none() {
            LEAST_SWEEPS_IN_MACHINE
        } else if self.settings.is_cut && !self.model.bodies.is_empty() {
            // A heavy body would set the grains of a cut ringing.
            LEAST_SWEEPS * SLOWNESS_OF_A_CUT
        } else {
            LEAST_SWEEPS
        }
    }

    /// How fast the warm start follows the latest forces. It need not be slow under drag or after
    /// converged solves, since the bed cannot then bounce.
    fn warm_rate(&self, conditioning: &Conditioning, sweeps: f64) -> f64 {
        let start = self.model.solver.warm_start;
        if start != WarmStart::Slow || self.state.converged || self.model.is_overdamped() {
            return 1.0;
        }
        conditioning.warm_rate(sweeps).min(SWAY_RATE * sweeps / self.state.storeys.powi(4))
    }

    fn grid(&self, skin: f64) -> Grid {
        let statistics = self.statistics();
        let radius = 0.5 * self.scales.grain_diameter;
        Grid::new(&statistics.bounds, statistics.grains as usize, radius * (1.05 + skin))
    }
}
