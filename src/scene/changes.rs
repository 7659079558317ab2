//! How a running scene has been steered. With the scene it decides the model, so checkpoints keep it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::description::{Motion, Shape};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Changes {
    /// The keys that have been set, in order, each with its latest value.
    pub overrides: Vec<(String, String)>,
    /// The motions of each wall whose own have been set, after those that give it its pose.
    pub motions: BTreeMap<usize, Vec<Motion>>,
    pub motors: BTreeMap<usize, MotorStart>,
    /// The shapes of added grains that the scene did not have.
    pub shapes: Vec<Shape>,
    pub added: Vec<AddedKind>,
    pub pushes: Option<Pushes>,
}

/// Where a motor that has been set takes up its trajectory.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct MotorStart {
    /// The time at which the trajectory would have begun, and the joint's position then.
    pub time: f64,
    pub position: f64,
}

/// Grains that have been added, of one material, group and form.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct AddedKind {
    pub material: String,
    pub group: Option<String>,
    pub form: u32,
    /// Their least and greatest outer radius, in metres.
    pub radii: [f64; 2],
}

/// Bounds on what the forces and torques on single grains do, in solver units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Pushes {
    /// The highest acceleration, gravity's included, or under drag the highest speed.
    pub most: f64,
}
