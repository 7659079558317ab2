//! The keys of how a scene is driven, solved and written.

use serde::{Deserialize, Serialize};

use super::numbers::{Vector, is_default};
use crate::model::{Constraints, ContactModel, FrictionLaw, Method, Order, Scaling, WarmStart};

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Run {
    /// Simulated seconds.
    pub duration: f64,
    /// A fixed step, in s. By default it adapts to hold `solver.overlap`.
    pub time_step: Option<f64>,
    /// m/s²; by default `[0, 0, -9.81]`.
    pub gravity: Option<Vector>,
    /// For all that is random; by default 1.
    pub seed: Option<u64>,
    /// Whether inertia or drag balances the forces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub dynamics: Dynamics,
    /// If overdamped: N for each m/s of speed and each m of a shape's length.
    pub drag: Option<f64>,
    /// Everything moves parallel to this plane.
    pub plane: Option<Plane>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Dynamics {
    #[default]
    Inertial,
    Overdamped,
}

// Numbered by the axis of its normal.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    Yz,
    Xz,
    Xy,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Field {
    /// `strength` N for each m from `center`, outwards.
    Radial { center: Option<Vector>, strength: f64 },
    /// The same, for the part of the way along `axis`.
    Extensile { center: Option<Vector>, axis: Vector, strength: f64 },
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Solver {
    /// The tolerance, in diameters; by default 0.002.
    pub overlap: Option<f64>,
    /// By default elastic, unless another key asks for one of the papers' rigid problems.
    pub contact: Option<ContactModel>,
    /// How each step is solved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub method: Method,
    /// The law of sliding.
    #[serde(default, skip_serializing_if = "is_default")]
    pub friction: FrictionLaw,
    /// The iterations in each step, or their cap. By default they adapt.
    pub iterations: Option<u32>,
    /// The residual at which a solve stops.
    pub tolerance: Option<f64>,
    /// What turns a contact's velocity into an impulse.
    pub scaling: Option<Scaling>,
    /// The factor on each contact's step; by default 1.
    pub omega: Option<f64>,
    /// The share of the projected impulse that is taken; by default 1.
    pub lambda: Option<f64>,
    /// Follow each sweep with one backwards.
    pub symmetric: Option<bool>,
    /// Where a solve begins; by default `full` for elastic contact, and `slow` for rigid.
    pub warm_start: Option<WarmStart>,
    /// Extrapolate between sweeps; by default true.
    pub momentum: Option<bool>,
    /// The share of an overlap that a step removes, at whatever speed that takes.
    pub stabilisation: Option<f64>,
    /// Undo a sweep that raises the objective, and halve `omega`.
    #[serde(default)]
    pub safeguard: bool,
    /// The order in which a sweep takes the contacts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub order: Order,
    /// Where shapes that are not spheres get their constraints.
    #[serde(default, skip_serializing_if = "is_default")]
    pub constraints: Constraints,
    /// The most solves that ReLCP may take in a step; by default 32.
    pub rounds: Option<u32>,
    /// Skip time in which the whole bed is at rest; by default true, unless the time step or the solver's effort is fixed.
    pub sleep: Option<bool>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Output {
    /// Seconds between rows of series.csv; by default a hundredth of the duration.
    pub sample_every: Option<f64>,
    /// Seconds between frames. By default there are a few, for the report.
    pub frame_every: Option<f64>,
    /// Write each iteration of the step that ends at this time.
    pub convergence_at: Option<f64>,
    /// Seconds between checkpoints.
    pub checkpoint_every: Option<f64>,
    /// Write a LAMMPS dump with each frame, for OVITO.
    #[serde(default)]
    pub dumps: bool,
    /// Write the contact network.
    #[serde(default)]
    pub contacts: bool,
    /// Write each grain's residence time.
    #[serde(default)]
    pub residence: bool,
}
