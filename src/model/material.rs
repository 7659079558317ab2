//! Materials, and the contact law between two of them.

use std::fmt::Debug;

/// A material of the scene. Each group of grains has its own entry, so a grain needs no other tag.
#[derive(Clone, Debug)]
pub struct Material {
    pub name: String,
    pub group: Option<usize>,
    /// In kg/m³, if any grain is made of it or will be.
    pub grain_density: Option<f64>,
    /// The volume of a unit of mass.
    pub bulk: f64,
}

/// What acts between two materials besides friction.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Law {
    pub restitution: f64,
    /// The greatest torques, over the normal force times the reduced radius.
    pub rolling: f64,
    pub spinning: f64,
    /// The force that pulls a pair together, over the reduced radius.
    pub cohesion: f64,
    /// Hertz's reduced modulus, or zero if neither material has one; and the damping that goes with it.
    pub modulus: f64,
    pub damping: f64,
}
