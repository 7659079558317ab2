//! The keys of walls, and of what feeds, removes and measures grains.

use serde::{Deserialize, Serialize};

use super::geometry::{Region, Shape, WallShape};
use super::motion::Motion;
use super::numbers::{Numbers, Vector, is_default};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Domain {
    /// A corner; `-inf` leaves a side open.
    pub min: Vector,
    /// The opposite corner.
    pub max: Vector,
    /// The axes along which space repeats.
    #[serde(default, skip_serializing_if = "is_default")]
    pub periodic: Vec<Axis>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

/// Of diameters.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Sizes {
    /// Evenly between two diameters.
    Uniform { min: f64, max: f64, by: Option<Basis> },
    /// By default within three deviations.
    Normal { mean: f64, deviation: f64, min: Option<f64>, max: Option<f64>, by: Option<Basis> },
    /// `factor` is the geometric standard deviation.
    LogNormal { median: f64, factor: f64, min: Option<f64>, max: Option<f64>, by: Option<Basis> },
    /// The per cent `passing` each of the `openings`.
    Sieve { openings: Vec<f64>, passing: Vec<f64>, by: Option<Basis> },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Number,
    Mass,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Source {
    /// Heads its columns in the results.
    pub name: String,
    /// Where new grains appear.
    pub region: Region,
    /// The name of a material.
    pub material: Option<String>,
    /// A name, under which the results follow these grains.
    pub group: Option<String>,
    /// In its own axes.
    pub shape: Option<Shape>,
    /// A distribution of diameters, in m.
    pub sizes: Option<Sizes>,
    /// The name of a sink, whose grains it feeds again.
    pub recycle: Option<String>,
    /// Grains a second.
    pub rate: Option<f64>,
    /// kg/s.
    pub mass_rate: Option<f64>,
    /// m/s.
    pub velocity: Option<Vector>,
    /// A quaternion from its own axes to the world's, w first.
    pub orientation: Option<Numbers<4>>,
    /// The time at which it starts.
    pub from: Option<f64>,
    /// The time at which it stops.
    pub until: Option<f64>,
    /// Seconds between batches.
    pub every: Option<f64>,
    /// K; by default 293.15, or for recycled grains their own.
    pub temperature: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Gauge {
    /// Packing, coordination, velocity and stress.
    Region { name: String, region: Region },
    /// The same, for each cell.
    Grid { name: String, min: Vector, max: Vector, cells: Numbers<3> },
    /// The net count and mass that have crossed a plane.
    Flow { name: String, point: Vector, normal: Vector, region: Option<Region> },
    /// Pressure and shear on a wall, in equal bands.
    Bands { name: String, wall: String, from: Vector, to: Vector, count: u32, width: Option<f64> },
    /// Pressure and shear on each triangle of a mesh wall.
    Triangles { name: String, wall: String },
    /// Sliding, impact and Archard's depth on each triangle of a mesh wall. `wear_constant` is K/H, in 1/Pa.
    Wear { name: String, wall: String, wear_constant: f64 },
    /// Lacey's index of how well the groups are mixed among equal cells.
    Mixing { name: String, min: Vector, max: Vector, cells: Numbers<3> },
    /// The angle, height and bulk density of a heap within `radius` of `base`. A ridge has a level direction
    /// `across` it, and a `length`.
    Heap { name: String, base: Vector, radius: f64, across: Option<Vector>, length: Option<f64> },
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Wall {
    /// Walls that share a name share their force columns.
    #[serde(default = "unnamed_wall")]
    pub name: String,
    /// The name of a material.
    pub material: String,
    /// In the world's axes.
    pub shape: WallShape,
    /// A gate: the wall is gone from this time on.
    pub until: Option<f64>,
    /// Each moves what the earlier ones have made of the wall.
    #[serde(default)]
    pub motions: Vec<Motion>,
    /// The point that the torque on it is taken about.
    pub pivot: Option<Vector>,
    /// The groups of grains that pass through it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub ignores: Vec<String>,
    /// K. It holds this temperature; without one, it insulates.
    pub temperature: Option<f64>,
}

pub fn unnamed_wall() -> String {
    "walls".into()
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Sink {
    /// Heads its columns in the results.
    pub name: String,
    /// Takes each grain whose centre passes below this z.
    pub below: Option<f64>,
    /// Takes each grain whose centre is in here.
    pub region: Option<Region>,
    /// Rising openings in m, with which its catch is sieved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sieves: Vec<f64>,
}

impl Wall {
    /// A wall without a name, which stands still.
    pub fn new(material: &str, shape: WallShape) -> Self {
        Self {
            name: unnamed_wall(),
            material: material.into(),
            shape,
            until: None,
            motions: Vec::new(),
            pivot: None,
            ignores: Vec::new(),
            temperature: None,
        }
    }
}
