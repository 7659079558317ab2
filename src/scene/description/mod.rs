//! The keys of a scene, as they are written. Their comments are what editors show, through the schema.

mod mechanism;
mod plant;
mod run;
#[cfg(feature = "cli")]
pub mod schema;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::mechanism::{Body, Joint, JointType, Motor, Part};
pub use self::plant::{Basis, Domain, Gauge, Motion, Sizes, Source};
pub use self::run::{Dynamics, Field, Output, Plane, Run, Solver};
#[cfg(feature = "cli")]
pub use self::schema::schema;

/// The newest scene format that this release reads.
pub const FORMAT: u32 = 1;

/// Units are SI, z is up, and paths start from the scene's folder.
#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Keys {
    /// The version of the scene format; by default 1.
    pub format: Option<u32>,
    /// How long, in what steps and under what gravity.
    pub run: Run,
    /// The accuracy, and the method that holds it.
    #[serde(default)]
    pub solver: Solver,
    /// What to write, and how often.
    #[serde(default)]
    pub output: Output,
    /// The materials, by name.
    #[serde(default)]
    pub materials: BTreeMap<String, Material>,
    /// Values for two materials, in place of the smaller of theirs.
    #[serde(default)]
    pub pairs: Vec<Pair>,
    /// The grains at the start: from a file, a checkpoint or a fill.
    #[serde(default)]
    pub grains: Vec<Grains>,
    /// What stands still, or moves as it is told.
    #[serde(default)]
    pub walls: Vec<Wall>,
    /// Where grains are removed and counted.
    #[serde(default)]
    pub sinks: Vec<Sink>,
    /// Single, named solids, free or jointed.
    #[serde(default)]
    pub bodies: Vec<Body>,
    /// What holds and drives bodies.
    #[serde(default)]
    pub joints: Vec<Joint>,
    /// Forces that grow with the way from a centre.
    #[serde(default)]
    pub fields: Vec<Field>,
    /// A box that grains escape from, or in which space repeats.
    pub domain: Option<Domain>,
    /// Where grains are fed.
    #[serde(default)]
    pub sources: Vec<Source>,
    /// What to measure.
    #[serde(default)]
    pub gauges: Vec<Gauge>,
}

/// A list of exactly `N` numbers. Serde's own arrays let a longer list through.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct Numbers<const N: usize>(pub [f64; N]);

impl<const N: usize> TryFrom<Vec<f64>> for Numbers<N> {
    type Error = String;

    fn try_from(list: Vec<f64>) -> Result<Self, String> {
        let count = list.len();
        list.try_into().map(Self).map_err(|_| format!("this list needs {N} numbers, not {count}"))
    }
}

impl<const N: usize> From<Numbers<N>> for Vec<f64> {
    fn from(numbers: Numbers<N>) -> Self {
        numbers.0.into()
    }
}

pub type Vector = Numbers<3>;

#[derive(Debug, Deserialize)]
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
}

#[derive(Debug, Deserialize)]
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

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Grains {
    /// The name of a material.
    pub material: Option<String>,
    /// A name, under which the results follow these grains.
    pub group: Option<String>,
    /// A table of grains, or a file of LAMMPS or LIGGGHTS.
    pub file: Option<PathBuf>,
    /// The LAMMPS unit style of a `file` that names no units; by default "si".
    pub units: Option<UnitStyle>,
    /// The material and the group of each atom type of the `file`.
    #[serde(default)]
    pub types: BTreeMap<String, AtomType>,
    /// A checkpoint, or a folder of results, whose grains to take.
    pub checkpoint: Option<PathBuf>,
    /// Fill `region` with so many.
    pub count: Option<u64>,
    /// Fill `region` with so many kg.
    pub mass: Option<f64>,
    /// Fill `region` with enough to settle up to this z.
    pub level: Option<f64>,
    /// With `level`: the share of the volume that they will fill; by default 0.6.
    pub packing: Option<f64>,
    /// A distribution of diameters, in m.
    pub sizes: Option<Sizes>,
    /// In its own axes.
    pub shape: Option<Shape>,
    /// Sizes are drawn evenly within this fraction, either way.
    pub spread: Option<f64>,
    /// Where to place them.
    pub region: Option<Region>,
    /// m/s.
    pub velocity: Option<Vector>,
    /// A quaternion from its own axes to the world's, w first.
    pub orientation: Option<Numbers<4>>,
    /// Collide as a row of so many inscribed spheres.
    pub beads: Option<u32>,
    /// N, constant, on the centre.
    pub force: Option<Vector>,
    /// Makes capsules lengthen and divide, under overdamped dynamics.
    pub growth: Option<Growth>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum UnitStyle {
    /// Metres, seconds and kilograms.
    #[default]
    Si,
    /// Centimetres, seconds and grams.
    Cgs,
    /// Micrometres, microseconds and picograms.
    Micro,
    /// Nanometres, nanoseconds and attograms.
    Nano,
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AtomType {
    /// The name of a material; by default that of the `[[grains]]` table.
    pub material: Option<String>,
    /// The name of a group; by default that of the `[[grains]]` table.
    pub group: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Growth {
    /// Seconds in which the length from tip to tip doubles.
    pub doubling_time: f64,
    /// The length, in m, at which a cell becomes two.
    pub divide_at: f64,
    /// The most that a daughter turns, in radians; by default 0.01.
    pub turn: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Shape {
    /// A sphere.
    Sphere { radius: f64 },
    /// For bodies only.
    Box { size: Vector },
    /// With its semi-axes along x, y and z.
    Ellipsoid { radii: Vector },
    /// With the length between the caps' centres, along z.
    Capsule { radius: f64, length: f64 },
    /// A ring about z.
    Torus { major_radius: f64, minor_radius: f64 },
    /// Up to 64 spheres, each `[x, y, z, radius]`.
    Clump { spheres: Vec<Numbers<4>> },
    /// An STL or OBJ file. For bodies only.
    Mesh { file: PathBuf, scale: Option<f64> },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Region {
    /// Between two corners.
    Box { min: Vector, max: Vector },
    /// Between the centres of its ends.
    Cylinder { from: Vector, to: Vector, radius: f64 },
    /// With a radius at each end.
    Cone { from: Vector, to: Vector, radii: Numbers<2> },
}

#[derive(Debug, Deserialize)]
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
}

pub fn unnamed_wall() -> String {
    "walls".into()
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum WallShape {
    /// A half-space. Grains live on the side that the normal points to.
    Plane { point: Vector, normal: Vector },
    /// A solid block.
    Box { min: Vector, max: Vector },
    /// A thin tube, open at both ends.
    Cylinder { from: Vector, to: Vector, radius: f64 },
    /// The same, with a radius at each end.
    Cone { from: Vector, to: Vector, radii: Numbers<2> },
    /// A thin plate.
    Disc { center: Vector, normal: Vector, radius: f64 },
    /// An STL or OBJ file: scaled, then turned, then shifted.
    Mesh {
        file: PathBuf,
        scale: Option<f64>,
        position: Option<Vector>,
        orientation: Option<Numbers<4>>,
    },
}

#[derive(Debug, Deserialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Sink {
    /// Heads its columns in the results.
    pub name: String,
    /// Takes each grain whose centre passes below this z.
    pub below: Option<f64>,
    /// Takes each grain whose centre is in here.
    pub region: Option<Region>,
}

impl From<Region> for WallShape {
    fn from(region: Region) -> Self {
        match region {
            Region::Box { min, max } => Self::Box { min, max },
            Region::Cylinder { from, to, radius } => Self::Cylinder { from, to, radius },
            Region::Cone { from, to, radii } => Self::Cone { from, to, radii },
        }
    }
}
