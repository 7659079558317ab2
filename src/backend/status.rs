//! What a back end reports of an epoch.

use serde::{Deserialize, Serialize};

use super::statistics::Statistics;
use crate::model::{Body, Grain, Readings, V3};
use crate::physics::contact::laws::Exchange;
use crate::physics::solver::monitor::Convergence;

/// What happened in an epoch.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Status {
    /// The steps taken. They are fewer than planned after a fault, or if a grain neared the edge of
    /// its swept sphere.
    pub steps: u32,
    pub extremes: Extremes,
    /// The worst overlap at the end of the epoch, less allowances.
    pub final_excess: f64,
    /// The first grain or body whose motion is no longer finite.
    pub non_finite: Option<Culprit>,
    pub solves: Solves,
    pub bodies: Vec<Body>,
    pub joints: Vec<JointStatus>,
    pub statistics: Statistics,
    pub pairs: u64,
    /// Contacts solved, summed over the steps.
    pub rows: u64,
    /// Two entries for each named wall: the impulse on it, then the angular impulse.
    pub wall_impulses: Vec<V3<f64>>,
    /// One for each named wall.
    pub tolls: Vec<Toll>,
    /// The energies of the contact laws.
    pub laws: Exchange<f64>,
    /// The readings of the gauges.
    pub readings: Readings,
    /// The grains that the sinks removed, in any order, if the model asks for the list.
    pub caught: Vec<Caught>,
}

impl Status {
    /// Adds what another rank saw. Bodies, joints and the course of the solves are the same on all.
    pub fn merge(&mut self, other: Self) {
        self.extremes = self.extremes.max(other.extremes);
        self.final_excess = self.final_excess.max(other.final_excess);
        self.non_finite = self.non_finite.into_iter().chain(other.non_finite).min();
        self.solves.constraints += other.solves.constraints;
        self.statistics.merge(&other.statistics);
        self.pairs += other.pairs;
        self.rows += other.rows;
        for (total, part) in self.wall_impulses.iter_mut().zip(other.wall_impulses) {
            *total = *total + part;
        }
        self.tolls.iter_mut().zip(&other.tolls).for_each(|(total, part)| total.add(part));
        self.laws.add(&other.laws);
        self.readings.merge(&other.readings);
        self.caught.extend(other.caught);
    }

    /// Whether the worst excess is a joint's error rather than an overlap.
    pub fn is_worst_in_a_joint(&self) -> bool {
        self.joints.iter().any(|joint| joint.error >= 0.999 * self.extremes.excess)
    }
}

/// A grain that a sink removed. Its pose and motion are meaningless.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Caught {
    pub grain: Grain<f64>,
    /// The grain's value in each of the state's columns.
    pub columns: Vec<f64>,
}

/// What a wall did and suffered in an epoch.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Toll {
    /// The work that it did on the grains and bodies.
    pub work: f64,
    /// The normal force times the distance slid, and the energy that blows lost along the normal.
    pub sliding: f64,
    pub impact: f64,
    /// The heat that it gave the grains.
    pub heat: f64,
}

impl Toll {
    pub fn add(&mut self, other: &Self) {
        self.work += other.work;
        self.sliding += other.sliding;
        self.impact += other.impact;
        self.heat += other.heat;
    }
}

/// What a joint did in an epoch.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct JointStatus {
    /// The joint's position at the end of the epoch.
    pub position: f64,
    /// The joint's worst error in any step, in the units of overlap.
    pub error: f64,
    /// The impulse on the joint's first body.
    pub impulse: V3<f64>,
    /// The angular impulse on the first body, about the joint's anchor point on that body.
    #[serde(rename = "twist")]
    pub angular_impulse: V3<f64>,
    /// The motor's part of the impulse or angular impulse.
    pub effort: f64,
    /// The work that the motor did.
    pub work: f64,
}

/// A grain, by id, or a body, by index, whose motion is no longer finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Culprit {
    Grain(u32),
    Body(usize),
}

/// How the solves of an epoch went.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Solves {
    pub iterations: u64,
    /// The number of solves that reached the iteration cap without meeting the tolerance.
    pub unconverged: u32,
    pub diverged: bool,
    /// The number of solves. Under ReLCP a step may take several, called rounds.
    pub rounds: u64,
    /// The most rounds in any one step.
    pub most_rounds: u32,
    /// The number of steps that needed more rounds than were allowed.
    pub capped: u32,
    /// The number of constraints in the last step, including those that its rounds added.
    pub constraints: u64,
    /// The iterations of the last step, summed over its rounds.
    pub step_iterations: u32,
    /// The last solve's iteration count, and whichever measures the plan asked for.
    pub last: Convergence,
    pub history: Vec<Convergence>,
}

/// The worst values of any step.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Extremes {
    /// The overlap, in diameters of the smaller grain.
    pub overlap: f64,
    /// The overlap less allowances, nips, and what Hertz's law explains, in diameters.
    pub excess: f64,
    /// The overlap of a nipped contact, in diameters.
    pub nip: f64,
    /// The allowance for inherited overlap, in diameters.
    pub allowance: f64,
    /// The speed of a grain along a wall that could be concave, in diameters per second.
    pub wall_speed: f64,
    /// The approach speed of a pair that closed its gap, in diameters per second.
    pub impact: f64,
    /// The margin that would have covered every impact, in radii.
    pub margin_needed: f64,
    /// How far a grain went beyond its swept sphere, in radii. If any did, contacts may be missing.
    pub overrun: f64,
}

impl Extremes {
    pub fn max(self, other: Self) -> Self {
        Self {
            overlap: self.overlap.max(other.overlap),
            excess: self.excess.max(other.excess),
            nip: self.nip.max(other.nip),
            allowance: self.allowance.max(other.allowance),
            wall_speed: self.wall_speed.max(other.wall_speed),
            impact: self.impact.max(other.impact),
            margin_needed: self.margin_needed.max(other.margin_needed),
            overrun: self.overrun.max(other.overrun),
        }
    }
}
