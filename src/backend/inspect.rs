//! Runs a back end one stage at a time, and shows its insides in a form that all of them share.

use std::collections::BTreeMap;

use super::Backend;
use super::plan::Plan;
use super::stage::Stage;
use super::statistics::Statistics;
use crate::Result;
use crate::model::{Body, ColliderId, Grain, History, RollingHistory, V3};

/// A pair, by ids.
pub type Key = (u32, ColliderId);

pub trait Inspect: Backend {
    /// Fills what the stage should write with NaN, and runs it. Stages must come in their order.
    fn run_poisoned(&mut self, stage: Stage, plan: &Plan) -> Result<()>;
    /// What there is to see once `stage` has run.
    fn snapshot(&mut self, stage: Stage, plan: &Plan) -> Result<Snapshot>;
    /// Takes over another back end's rows and solver velocities, so that errors do not add up.
    fn impose(&mut self, stage: Stage, plan: &Plan, snapshot: &Snapshot) -> Result<()>;
}

#[derive(Clone, Default)]
pub struct Snapshot {
    /// By id. From the warm start on, they have the solver's velocities.
    pub grains: BTreeMap<u32, Grain<f64>>,
    pub bodies: Vec<Body>,
    /// Sorted. A pair that was listed twice is here twice.
    pub pairs: Vec<(Key, Listed)>,
    /// By pair, and by rank within it.
    pub rows: BTreeMap<(Key, u32), Solved>,
    pub statistics: Option<Statistics>,
    pub wall_impulses: Vec<V3<f64>>,
    pub readings: Vec<f64>,
}

#[derive(Clone, Copy)]
pub struct Listed {
    /// Pairs with the same number are updated at the same time.
    pub colour: u32,
    pub slots: [u32; 2],
    pub history: History<f64>,
    pub rolling_history: RollingHistory<f64>,
}

#[derive(Clone, Copy)]
pub struct Solved {
    pub normal: V3<f64>,
    pub bias: f64,
    pub softness: f64,
    pub friction: f64,
    pub impulse: V3<f64>,
    /// Those of its lever, among shapes.
    pub angular_parts: [[V3<f64>; 3]; 2],
}
