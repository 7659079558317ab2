//! The typed description of a scene. Its fields are the keys of a scene file, and their comments are
//! what editors show, through the schema.

mod attachments;
mod fluid;
mod geometry;
mod grains;
mod material;
mod mechanism;
mod motion;
pub mod numbers;
mod plant;
mod run;
#[cfg(feature = "cli")]
pub mod schema;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::attachments::Attachments;
pub use self::fluid::Fluid;
pub use self::geometry::{Region, Shape, WallShape};
pub use self::grains::{AtomType, Grains, Growth, UnitStyle};
pub use self::material::{Material, Pair};
pub use self::mechanism::{Body, Joint, JointType, Motor, Part};
pub use self::motion::Motion;
use self::numbers::is_default;
pub use self::numbers::{Numbers, Vector};
pub use self::plant::{Basis, Domain, Gauge, Sink, Sizes, Source, Wall, unnamed_wall};
pub use self::run::{Dynamics, Field, Output, Plane, Run, Solver};
#[cfg(feature = "cli")]
pub use self::schema::schema;

/// The newest scene format that this release reads.
pub const FORMAT: u32 = 1;

/// Units are SI, z is up, and paths start from the scene's folder.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Description {
    /// The version of the scene format; by default 1.
    pub format: Option<u32>,
    /// How long, in what steps and under what gravity.
    pub run: Run,
    /// The accuracy, and the method that holds it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub solver: Solver,
    /// What to write, and how often.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: Output,
    /// The materials, by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub materials: BTreeMap<String, Material>,
    /// Values for two materials, in place of the smaller of theirs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pairs: Vec<Pair>,
    /// The grains at the start: from a file, a checkpoint or a fill.
    #[serde(default, skip_serializing_if = "is_default")]
    pub grains: Vec<Grains>,
    /// What stands still, or moves as it is told.
    #[serde(default, skip_serializing_if = "is_default")]
    pub walls: Vec<Wall>,
    /// Where grains are removed and counted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sinks: Vec<Sink>,
    /// Single, named solids, free or jointed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub bodies: Vec<Body>,
    /// What holds and drives bodies.
    #[serde(default, skip_serializing_if = "is_default")]
    pub joints: Vec<Joint>,
    /// Forces that grow with the way from a centre.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fields: Vec<Field>,
    /// What drags, buoys and heats the grains. They do not disturb it.
    pub fluid: Option<Fluid>,
    /// A box that grains escape from, or in which space repeats.
    pub domain: Option<Domain>,
    /// Where grains are fed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: Vec<Source>,
    /// What to measure.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gauges: Vec<Gauge>,
}
