//! Materials, and pairs of them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Material {
    /// kg/m³. Grains need it, and bodies that have no `mass`.
    pub density: Option<f64>,
    /// The coefficient of sliding friction.
    pub friction: f64,
    /// The speed of parting over that of approach, from 0 to 1.
    #[serde(default)]
    pub restitution: f64,
    /// The greatest torque against rolling, over the normal force times the reduced radius.
    #[serde(default)]
    pub rolling_resistance: f64,
    /// The same, about the normal.
    #[serde(default)]
    pub spinning_resistance: f64,
    /// The work of adhesion, in J/m².
    #[serde(default)]
    pub cohesion: f64,
    /// Pa. A pair in which either material has one follows Hertz's law.
    pub youngs_modulus: Option<f64>,
    /// It goes with `youngs_modulus`; by default 0.3.
    pub poisson_ratio: Option<f64>,
    /// J/(kg K). With it, grains have temperatures.
    pub heat_capacity: Option<f64>,
    /// W/(m K). Heat flows through Hertz's contact area, so grains also need `youngs_modulus`.
    pub conductivity: Option<f64>,
    /// The heat that is made within its grains, in W/m³.
    pub heat_source: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Pair {
    /// The names of two materials.
    pub between: Vec<String>,
    /// The coefficient of sliding friction.
    pub friction: Option<f64>,
    /// The speed of parting over that of approach, from 0 to 1.
    pub restitution: Option<f64>,
    /// The greatest torque against rolling, over the normal force times the reduced radius.
    pub rolling_resistance: Option<f64>,
    /// The same, about the normal.
    pub spinning_resistance: Option<f64>,
    /// The work of adhesion, in J/m².
    pub cohesion: Option<f64>,
}
