//! The keys of the fluid round the grains.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::numbers::Vector;

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Fluid {
    /// kg/m³.
    pub density: f64,
    /// Pa s.
    pub viscosity: f64,
    /// The superficial velocity in m/s, wherever `file` gives none; by default zero.
    pub velocity: Option<Vector>,
    /// A table of `x,y,z,vx,vy,vz` at the nodes of an even grid.
    pub file: Option<PathBuf>,
    /// K. With it, the fluid exchanges heat with the grains.
    pub temperature: Option<f64>,
    /// W/(m K).
    pub conductivity: Option<f64>,
    /// J/(kg K).
    pub heat_capacity: Option<f64>,
}
