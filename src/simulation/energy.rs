//! The energy balance of a run. Whatever walls, motors, fields, sources and cohesion supply, and is
//! not left as kinetic or elastic energy, contacts have dissipated. Contacts must never add energy.

use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::backend::{Plan, Statistics, Status, Toll};
use crate::model::{Body, Grain, Model};
use crate::physics::dynamics::motion::{field_work, offset};

/// The share of the kinetic energy that contacts may appear to add, as time integration is first
/// order.
const SLACK: f64 = 0.01;
/// Removing overlap may also add the kinetic energy of this fraction of `Scales::gentle_speed`.
const STIR: f64 = 0.05;
/// The relative error of the Hertzian elastic energy: in general, and in a clamped bed. That energy
/// is computed from the last loads, which include dashpot forces.
const MISREAD: [f64; 2] = [0.5, 0.05];
/// An energy gain of this many allowances is reported.
const SUSPECT: f64 = 3.0;
/// A gain of this many times all the energy ever supplied means that the solver has diverged.
const RUNAWAY: f64 = 4.0;

/// Where the energy of a run has come from and gone since its start, in joules.
///
/// The kinetic energy is `initial + fed + fields + walls + motors + cohesion`, less `removed`,
/// `elastic` and `dissipated`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct EnergyBalance {
    /// The kinetic and elastic energy at the start.
    pub initial: f64,
    /// The kinetic energy that sources and edits brought.
    pub fed: f64,
    /// The work of gravity, forces and fields.
    pub fields: f64,
    /// The work of moving walls.
    pub walls: f64,
    /// The work of motors.
    pub motors: f64,
    /// The work of cohesion.
    pub cohesion: f64,
    /// The kinetic energy that sinks and edits took.
    pub removed: f64,
    /// The energy now stored in joint springs, and in contacts with a modulus.
    pub elastic: f64,
    /// The remainder, which contacts, joints and drag have dissipated.
    pub dissipated: f64,
    /// The most energy that contacts have added over any interval of the run. It is numerical
    /// error.
    pub gained: f64,
}

/// The balance in solver units, and what is needed to judge the next epoch by it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct EnergyAccounts {
    balance: EnergyBalance,
    /// The state of the bodies after the last epoch.
    bodies: Vec<Body>,
    /// The energy that contacts have added over the worst interval that ends now.
    unearned: f64,
    /// The allowance for numerical error over that interval.
    slack: f64,
    /// All the energy ever supplied, with nothing subtracted for what was taken out.
    supplied: f64,
    /// The highest kinetic energy so far.
    peak: f64,
    /// The energy lost in unpredicted impacts between grains in flight.
    missed: f64,
}

/// An epoch's effect on the energy balance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Audit {
    pub dissipated: f64,
    /// The energy that contacts added in this epoch, in allowances.
    pub gain: f64,
    /// The energy that they added over the worst interval that ends with this epoch, in allowances.
    pub unearned: f64,
    /// This epoch's gain over the kinetic energy. It is large if a bed vibrates on its springs.
    pub returned: f64,
    pub has_run_away: bool,
}

impl Audit {
    pub fn is_suspect(&self) -> bool {
        self.unearned > SUSPECT
    }
}

impl EnergyAccounts {
    pub fn open(model: &Model, statistics: &Statistics, bodies: &[Body], joints: &[f64]) -> Self {
        let elastic = statistics.elastic_energy + in_springs(model, joints.iter().copied());
        let initial = statistics.kinetic_energy + elastic + statistics.removed_energy;
        let removed = statistics.removed_energy;
        Self {
            balance: EnergyBalance { initial, elastic, removed, ..EnergyBalance::default() },
            bodies: bodies.to_vec(),
            supplied: initial,
            ..Self::default()
        }
    }

    pub fn feed(&mut self, fed: &Statistics) {
        self.balance.fed += fed.kinetic_energy;
        self.supplied += fed.kinetic_energy;
    }

    /// Counts an edit that turned the grains `before` into the grains `after`.
    pub fn edit(&mut self, before: &Statistics, after: &Statistics) {
        let gain = after.kinetic_energy - before.kinetic_energy;
        self.balance.fed += gain.max(0.0);
        self.balance.removed += (-gain).max(0.0);
        self.supplied += gain.max(0.0);
    }

    /// Adds an epoch to the balance. `scales` has the statistics from the start of the epoch.
    pub fn enter(&mut self, model: &Model, plan: &Plan, status: &Status, scales: &Scales) -> Audit {
        let before = &scales.statistics;
        let gentle_speed = scales.gentle_speed;
        let statistics = &status.statistics;
        let it = &mut self.balance;
        let on_bodies = work_on_bodies(model, [&self.bodies, &status.bodies], plan.step.seconds);
        let driven = model.joints.iter().zip(&status.joints).filter(|(joint, _)| joint.is_driven);
        let motors = driven.fold(0.0, |sum, (_, joint)| sum + joint.work);
        let inputs = [
            statistics.field_work + on_bodies,
            work_of_walls(model, status),
            motors,
            status.laws.cohesion,
        ];
        for (total, input) in [&mut it.fields, &mut it.walls, &mut it.motors, &mut it.cohesion]
            .into_iter()
            .zip(inputs)
        {
            *total += input;
        }
        let elastic = statistics.elastic_energy
            + in_springs(model, status.joints.iter().map(|it| it.position));
        let stored = statistics.kinetic_energy - before.kinetic_energy + elastic - it.elastic;
        let dissipated = inputs.iter().sum::<f64>() - statistics.removed_energy - stored;

        let mass =
            statistics.mass + model.bodies.iter().map(|it| it.inverse_mass.recip()).sum::<f64>();
        let stirred = 0.5 * mass * gentle_speed * gentle_speed;
        let turnover = statistics.kinetic_energy.max(before.kinetic_energy)
            + elastic.max(it.elastic)
            + motors.abs();
        // Overlap that is eased out, or was forced in by a nip, does work that no term measures.
        let is_swelling =
            status.extremes.allowance.max(status.extremes.nip) > plan.criteria.harmless;
        let stir = if is_swelling { 1.0 } else { STIR * STIR };
        let slack =
            SLACK * turnover + stir * stirred + unsure_in_contacts(model, plan, status, scales);
        let is_judged = !model.is_overdamped() && model.fastest_growth() == 0.0;
        let gain = if is_judged { -dissipated } else { 0.0 };

        self.slack = if self.unearned > 0.0 { self.slack.max(slack) } else { slack };
        self.unearned = (self.unearned + gain).max(0.0);
        self.supplied += inputs.iter().map(|input| input.max(0.0)).sum::<f64>();
        self.peak = self.peak.max(statistics.kinetic_energy).max(before.kinetic_energy);
        self.bodies.clone_from(&status.bodies);
        it.removed += statistics.removed_energy;
        it.elastic = elastic;
        it.dissipated += dissipated;
        it.gained = it.gained.max(self.unearned);
        Audit {
            dissipated,
            gain: gain / slack,
            unearned: self.unearned / self.slack,
            returned: gain.max(0.0) / turnover.max(f64::MIN_POSITIVE),
            has_run_away: self.unearned > RUNAWAY * (self.supplied + 4.0 * stirred),
        }
    }

    /// Adds the energy that impacts lost beyond the share that the step was steered for. Returns
    /// the total, as a share of the peak kinetic energy.
    pub fn miss(&mut self, energy: f64) -> f64 {
        self.missed = (self.missed + energy).max(0.0);
        self.missed / self.peak.max(f64::MIN_POSITIVE)
    }

    pub fn in_joules(&self, model: &Model) -> EnergyBalance {
        let it = &self.balance;
        let joules = model.units.joules();
        EnergyBalance {
            initial: it.initial * joules,
            fed: it.fed * joules,
            fields: it.fields * joules,
            walls: it.walls * joules,
            motors: it.motors * joules,
            cohesion: it.cohesion * joules,
            removed: it.removed * joules,
            elastic: it.elastic * joules,
            dissipated: it.dissipated * joules,
            gained: it.gained * joules,
        }
    }
}

/// The unmeasured energy that contact springs may have released in an epoch.
fn unsure_in_contacts(model: &Model, plan: &Plan, status: &Status, scales: &Scales) -> f64 {
    let before = &scales.statistics;
    let after = &status.statistics;
    let misread = MISREAD[usize::from(scales.is_clamped(model))];
    let held = |statistics: &Statistics| {
        // The energy of the default springs is not measured, so it is bounded here.
        let widths = statistics.load * 2.0 * plan.criteria.harmless;
        let sprung =
            (plan.step.compliance * statistics.weighted_load).min(widths * model.largest_radius);
        let nipped = 2.0 * model.largest_radius * status.extremes.nip * statistics.load;
        let unread = if scales.is_all_hertzian {
            0.0
        } else {
            sprung.max(widths * model.least_radius) + nipped
        };
        unread + misread * statistics.elastic_energy
    };
    // A step's work is taken at the force at its end, which is in error to first order.
    let of_a_step =
        (after.elastic_energy - before.elastic_energy).abs() / f64::from(status.steps.max(1));
    held(before).max(held(after)) + of_a_step
}

/// A press is a body, whose own energy counts, so its work is that of its motor.
fn work_of_walls(model: &Model, status: &Status) -> f64 {
    let work = |(wall, toll): (usize, &Toll)| {
        model.press_of(wall).map_or(toll.work, |it| status.joints[it.joint].work)
    };
    status.tolls.iter().enumerate().map(work).fold(0.0, |sum, work| sum + work)
}

fn in_springs(model: &Model, positions: impl Iterator<Item = f64>) -> f64 {
    let springs = model.joints.iter().map(|joint| joint.spring).zip(positions);
    springs.fold(0.0, |sum, (spring, at)| sum + 0.5 * spring.stiffness * (at - spring.rest).powi(2))
}

fn work_on_bodies(model: &Model, [before, after]: [&[Body]; 2], seconds: f64) -> f64 {
    let acceleration = |body: Grain<f64>| {
        model.shapes.as_ref().map_or(model.gravity, |shapes| shapes.acceleration(&body))
    };
    model.bodies.iter().zip(before.iter().zip(after)).fold(0.0, |sum, (rigid, (start, end))| {
        let mean = (acceleration(start.as_grain(rigid)) + acceleration(end.as_grain(rigid))) * 0.5;
        let way = offset(end.position, start.position);
        let gain = end.velocity - start.velocity;
        sum + field_work(mean, way, gain, seconds) / rigid.inverse_mass
    })
}
