//! Runs a back end one stage at a time, and exposes its working data in a form common to all back
//! ends, so that they can be compared.

use std::collections::BTreeMap;

use super::Backend;
use super::plan::Plan;
use super::stage::Stage;
use super::statistics::Statistics;
use crate::Result;
use crate::model::{Body, ColliderId, Grain, History, Readings, RollingHistory, V3};

/// Identifies a pair by the ids of its two colliders.
pub type Key = (u32, ColliderId);

pub trait Inspect: Backend {
    /// Fills the stage's outputs with NaN, then runs the stage. Stages must be run in order.
    fn run_poisoned(&mut self, stage: Stage, plan: &Plan) -> Result<()>;
    /// Returns the working data as it stands once `stage` has run.
    fn snapshot(&mut self, stage: Stage, plan: &Plan) -> Result<Snapshot>;
    /// Adopts another back end's rows and solver velocities, so that errors do not accumulate.
    fn impose(&mut self, stage: Stage, plan: &Plan, snapshot: &Snapshot) -> Result<()>;
}

#[derive(Clone, Default)]
pub struct Snapshot {
    /// The grains by id. From the warm start on, they have the solver's velocities.
    pub grains: BTreeMap<u32, Grain<f64>>,
    pub bodies: Vec<Body>,
    /// The listed pairs, sorted. A pair that was listed twice appears twice.
    pub pairs: Vec<(Key, Listed)>,
    /// The rows, keyed by pair and by rank within the pair's manifold.
    pub rows: BTreeMap<(Key, u32), Solved>,
    pub statistics: Option<Statistics>,
    pub wall_impulses: Vec<V3<f64>>,
    pub readings: Readings,
}

/// A pair that the broadphase listed.
#[derive(Clone, Copy)]
pub struct Listed {
    /// Pairs of the same colour are updated at the same time.
    pub colour: u32,
    pub slots: [u32; 2],
    pub history: History<f64>,
    pub rolling_history: RollingHistory<f64>,
}

/// One row of the solver, with its latest impulse.
#[derive(Clone, Copy)]
pub struct Solved {
    pub normal: V3<f64>,
    pub bias: f64,
    pub softness: f64,
    pub friction: f64,
    pub impulse: V3<f64>,
    /// The angular parts of the row's Jacobian. They are zero in a scene of spheres.
    pub angular_parts: [[V3<f64>; 3]; 2],
}
