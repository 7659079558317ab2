//! What a back end reports of an epoch.

use serde::{Deserialize, Serialize};

use super::statistics::Statistics;
use crate::model::{Body, Grain, V3};
use crate::physics::contact::laws::Exchange;
use crate::physics::solver::monitor::Convergence;

/// What happened in an epoch.
#[derive(Clone, Debug, Default)]
pub struct Status {
    /// The steps taken: fewer than planned if a grain neared the end of its reach, or on a fault.
    pub steps: u32,
    pub extremes: Extremes,
    /// The worst overlap at the end, less allowances.
    pub final_excess: f64,
    /// The first whose motion is no longer finite.
    pub non_finite: Option<Culprit>,
    pub solves: Solves,
    pub bodies: Vec<Body>,
    pub joints: Vec<JointStatus>,
    pub statistics: Statistics,
    pub pairs: u64,
    /// Contacts solved, summed over the steps.
    pub rows: u64,
    /// The impulse on each named wall, and then the angular impulse, in turn.
    pub wall_impulses: Vec<V3<f64>>,
    pub work: Work,
    /// Of the gauges.
    pub readings: Vec<f64>,
    /// The grains that the sinks took, in any order, if the model lists them.
    pub caught: Vec<Caught>,
}

impl Status {
    /// Whether the worst excess is the error of a joint, and no overlap.
    pub fn is_worst_in_a_joint(&self) -> bool {
        self.joints.iter().any(|joint| joint.error >= 0.999 * self.extremes.excess)
    }
}

/// A grain that a sink took. Its pose and its motion mean nothing.
#[derive(Clone, Debug)]
pub struct Caught {
    pub grain: Grain<f64>,
    /// Its row of the state's columns.
    pub columns: Vec<f64>,
}

/// The energies that the rows of an epoch's steps account for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Work {
    /// What moving walls did on the grains and bodies.
    pub walls: f64,
    pub laws: Exchange<f64>,
}

impl Work {
    pub fn add(&mut self, other: &Self) {
        self.walls += other.walls;
        self.laws.cohesion += other.laws.cohesion;
        self.laws.bounced += other.laws.bounced;
        self.laws.missed += other.laws.missed;
    }
}

/// What a joint did in an epoch.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct JointStatus {
    /// At the end.
    pub position: f64,
    /// The worst of any step, as an overlap.
    pub error: f64,
    /// On its first body, and about its point there.
    pub impulse: V3<f64>,
    #[serde(rename = "twist")]
    pub angular_impulse: V3<f64>,
    /// Its motor's part of those, and the work that did.
    pub effort: f64,
    pub work: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Culprit {
    Grain(u32),
    Body(usize),
}

/// How the solves of an epoch went.
#[derive(Clone, Debug, Default)]
pub struct Solves {
    pub iterations: u64,
    /// The steps that stopped at the cap, short of the tolerance.
    pub unconverged: u32,
    pub diverged: bool,
    /// The solves, the most of them in one step, and the steps that would have needed more.
    pub rounds: u64,
    pub most_rounds: u32,
    pub capped: u32,
    /// Of the last step, over all its rounds.
    pub constraints: u64,
    pub step_iterations: u32,
    /// Of the last solve. Beyond its iterations, it holds what the plan asked to watch.
    pub last: Convergence,
    pub history: Vec<Convergence>,
}

/// The worst values of any step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extremes {
    /// In diameters of the smaller grain.
    pub overlap: f64,
    /// The same, less allowances, nips, and what Hertz's law explains.
    pub excess: f64,
    /// The overlap of a nipped contact, and the largest allowance, likewise in diameters.
    pub nip: f64,
    pub allowance: f64,
    /// The highest speed along a wall that could be hollow, in diameters a second.
    pub wall_speed: f64,
    /// The fastest approach that ended in touch, in diameters a second.
    pub impact: f64,
    /// The margin that would have covered every blow, in radii.
    pub margin_needed: f64,
    /// How far a grain went beyond its reach, in radii. If it did, contacts may be missing.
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
