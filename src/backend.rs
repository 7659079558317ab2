//! What the time loop asks of a back end, and what it hears back.
//!
//! Time advances in epochs: one neighbour search, then a few equal steps. An epoch reads the
//! accepted state and writes a second one, so that a bad epoch is undone by not accepting it.

use crate::Result;
use crate::model::{State, V3};
use crate::physics::contact::Step;
use crate::physics::grid::{Bounds, Grid};

/// A grain with more neighbours than this is a hub, which keeps the colours below 64.
pub const HUB_DEGREE: u32 = 24;

/// The allowance of a pair in the starting state, before it is cut to the pair's overlap.
pub const INHERITED: f64 = 1e6;

pub trait Backend: Send {
    /// Makes `state` the accepted state.
    fn load(&mut self, state: &State) -> Result<()>;
    /// Runs an epoch from the accepted state, which it leaves as it is.
    fn attempt(&mut self, plan: &Plan) -> Result<Status>;
    /// Accepts the outcome of the last attempt.
    fn accept(&mut self);
    /// The accepted state, in the order of ids.
    fn state(&mut self) -> Result<State>;
    /// Times each stage from now on, even if that slows the run.
    fn time_stages(&mut self) {}
    /// What each stage has cost so far, indexed by [`Stage`].
    fn costs(&self) -> [Cost; Stage::ALL.len()];
}

/// The stages of an epoch. The middle four repeat for each step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Neighbours,
    Contacts,
    WarmStart,
    Sweeps,
    Integrate,
    Measure,
}

impl Stage {
    pub const ALL: [Self; 6] = [
        Self::Neighbours,
        Self::Contacts,
        Self::WarmStart,
        Self::Sweeps,
        Self::Integrate,
        Self::Measure,
    ];

    pub fn name(self) -> &'static str {
        ["neighbours", "contacts", "warm start", "sweeps", "integrate", "measure"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Cost {
    pub seconds: f64,
    pub dispatches: u64,
    /// Bytes read and written, counted from the sizes of the records that the stage touches.
    pub bytes: u64,
}

/// Everything that decides the outcome of an epoch, besides the state.
#[derive(Clone, Debug)]
pub struct Plan {
    /// The time at its start, which tells which walls stand.
    pub time: f64,
    pub steps: u32,
    pub step: Step<f64>,
    pub sweeps: u32,
    pub momentum_cap: f64,
    /// Room for the unforeseen in a grain's reach over the epoch, in radii.
    pub skin: f64,
    /// The same for one step.
    pub margin: f64,
    /// The epoch stops once [`Status::excess`] passes this.
    pub excess_limit: f64,
    /// Whether pairs that overlap at the start get an allowance for it.
    pub inherit: bool,
    pub grid: Grid,
}

impl Plan {
    pub fn seconds(&self) -> f64 {
        f64::from(self.steps) * self.step.seconds
    }

    /// How far a grain falls from rest in the epoch, per unit of gravity.
    pub fn fall(&self) -> f64 {
        0.5 * self.seconds() * (self.seconds() + self.step.seconds)
    }
}

/// What happened in an epoch.
#[derive(Clone, Debug)]
pub struct Status {
    /// The steps taken: fewer than planned if a grain neared the end of its reach, or on a fault.
    pub steps: u32,
    pub extremes: Extremes,
    /// The worst overlap at the end, less allowances.
    pub final_excess: f64,
    /// The lowest id among grains whose motion is no longer finite.
    pub non_finite: Option<u32>,
    pub census: Census,
    pub pairs: u64,
    /// Contacts solved, summed over the steps.
    pub rows: u64,
    /// The impulse on each named wall.
    pub wall_impulses: Vec<V3<f64>>,
}

/// The worst values of any step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Extremes {
    /// In diameters of the smaller grain.
    pub overlap: f64,
    /// The same, less allowances.
    pub excess: f64,
    /// The fastest approach that ended in touch, in diameters a second.
    pub impact: f64,
    /// The margin that would have covered every blow, in radii.
    pub kick: f64,
    /// How far a grain went beyond its reach, in radii. If it did, contacts may be missing.
    pub outrun: f64,
}

impl Extremes {
    pub fn max(self, other: Self) -> Self {
        Self {
            overlap: self.overlap.max(other.overlap),
            excess: self.excess.max(other.excess),
            impact: self.impact.max(other.impact),
            kick: self.kick.max(other.kick),
            outrun: self.outrun.max(other.outrun),
        }
    }
}

/// Sums over the state at the end of an epoch.
#[derive(Clone, Debug)]
pub struct Census {
    pub grains: u64,
    pub bounds: Bounds,
    pub kinetic_energy: f64,
    /// The highest speed, in radii a second, and the sum of the squares of all.
    pub top_pace: f64,
    pub pace_squares: f64,
    /// Contacts that carry a load.
    pub contacts: u64,
    /// The sum of their loads, and the same with each weighted by the acceleration it would cause.
    pub load: f64,
    pub weighted_load: f64,
    /// The count and the mass that each sink took in this epoch.
    pub sunk: Vec<(u64, f64)>,
}

impl Census {
    pub fn empty(sinks: usize) -> Self {
        Self {
            grains: 0,
            bounds: Bounds::EMPTY,
            kinetic_energy: 0.0,
            top_pace: 0.0,
            pace_squares: 0.0,
            contacts: 0,
            load: 0.0,
            weighted_load: 0.0,
            sunk: vec![(0, 0.0); sinks],
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.grains += other.grains;
        self.bounds = self.bounds.union(other.bounds);
        self.kinetic_energy += other.kinetic_energy;
        self.top_pace = self.top_pace.max(other.top_pace);
        self.pace_squares += other.pace_squares;
        self.contacts += other.contacts;
        self.load += other.load;
        self.weighted_load += other.weighted_load;
        for (total, part) in self.sunk.iter_mut().zip(&other.sunk) {
            *total = (total.0 + part.0, total.1 + part.1);
        }
    }
}
