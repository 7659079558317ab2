//! Materials, and the contact law between two of them.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

/// A material of the scene. Each group of grains has its own entry, so a grain needs no other tag.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Material {
    pub name: String,
    pub group: Option<usize>,
    /// In kg/m³, if any grain is made of it or will be.
    pub grain_density: Option<f64>,
    /// The volume per unit of mass.
    pub bulk: f64,
    /// Its group's bit in [`Surface::ignored`](super::Surface::ignored), or zero.
    pub passes: u32,
    /// In J/(kg K).
    pub heat_capacity: f64,
    /// The heat that is made within its grains, in W/kg.
    pub heating: f64,
}

/// The contact law between two materials, apart from friction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Law {
    pub restitution: f64,
    /// The limiting rolling and spinning torques, divided by the normal force times the reduced
    /// radius.
    pub rolling: f64,
    pub spinning: f64,
    /// The cohesive force, divided by the reduced radius.
    pub cohesion: f64,
    /// Hertz's reduced modulus, or zero if neither material has one, and the damping of the Hertz
    /// contact.
    pub modulus: f64,
    pub damping: f64,
    /// The thermal conductance, divided by the cube root of the load times the reduced radius.
    pub conduction: f64,
}
