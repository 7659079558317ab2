//! The keys of a scene, as they are written. Units are SI.

mod mechanism;
mod plant;

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use self::mechanism::{Body, Joint, JointType, Motor, Part};
pub use self::plant::{Basis, Domain, FrameFormat, Gauge, Motion, Sizes, Source};
use crate::model::{Constraints, FrictionLaw, Method, Order, Scaling, WarmStart};

/// The newest scene format that this release reads.
pub const FORMAT: u32 = 1;

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Keys {
    pub format: Option<u32>,
    pub run: Run,
    #[serde(default)]
    pub solver: Solver,
    #[serde(default)]
    pub output: Output,
    #[serde(default)]
    pub materials: BTreeMap<String, Material>,
    #[serde(default)]
    pub pairs: Vec<Pair>,
    #[serde(default)]
    pub grains: Vec<Grains>,
    #[serde(default)]
    pub walls: Vec<Wall>,
    #[serde(default)]
    pub sinks: Vec<Sink>,
    #[serde(default)]
    pub bodies: Vec<Body>,
    #[serde(default)]
    pub joints: Vec<Joint>,
    #[serde(default)]
    pub fields: Vec<Field>,
    pub domain: Option<Domain>,
    #[serde(default)]
    pub sources: Vec<Source>,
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
#[serde(deny_unknown_fields)]
pub struct Run {
    pub duration: f64,
    pub time_step: Option<f64>,
    pub gravity: Option<Vector>,
    pub seed: Option<u64>,
    #[serde(default)]
    pub dynamics: Dynamics,
    pub drag: Option<f64>,
    pub plane: Option<Plane>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Dynamics {
    #[default]
    Inertial,
    Overdamped,
}

/// Numbered by the axis of its normal.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Plane {
    Yz,
    Xz,
    Xy,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Field {
    Radial { center: Option<Vector>, strength: f64 },
    Extensile { center: Option<Vector>, axis: Vector, strength: f64 },
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Solver {
    pub overlap: Option<f64>,
    #[serde(default)]
    pub method: Method,
    #[serde(default)]
    pub friction: FrictionLaw,
    pub iterations: Option<u32>,
    pub tolerance: Option<f64>,
    pub scaling: Option<Scaling>,
    pub omega: Option<f64>,
    pub lambda: Option<f64>,
    pub symmetric: Option<bool>,
    #[serde(default)]
    pub warm_start: WarmStart,
    pub momentum: Option<bool>,
    pub stabilisation: Option<f64>,
    #[serde(default)]
    pub safeguard: bool,
    #[serde(default)]
    pub order: Order,
    #[serde(default)]
    pub constraints: Constraints,
    pub rounds: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Output {
    pub sample_every: Option<f64>,
    pub frame_every: Option<f64>,
    pub convergence_at: Option<f64>,
    pub checkpoint_every: Option<f64>,
    #[serde(default)]
    pub frame_format: FrameFormat,
    #[serde(default)]
    pub contacts: bool,
    #[serde(default)]
    pub residence: bool,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Material {
    pub density: Option<f64>,
    pub friction: f64,
    #[serde(default)]
    pub restitution: f64,
    #[serde(default)]
    pub rolling_resistance: f64,
    #[serde(default)]
    pub spinning_resistance: f64,
    #[serde(default)]
    pub cohesion: f64,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pair {
    pub between: Vec<String>,
    pub friction: Option<f64>,
    pub restitution: Option<f64>,
    pub rolling_resistance: Option<f64>,
    pub spinning_resistance: Option<f64>,
    pub cohesion: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grains {
    pub material: Option<String>,
    pub group: Option<String>,
    pub file: Option<PathBuf>,
    pub checkpoint: Option<PathBuf>,
    pub count: Option<u64>,
    pub mass: Option<f64>,
    pub level: Option<f64>,
    pub packing: Option<f64>,
    pub sizes: Option<Sizes>,
    pub shape: Option<Shape>,
    pub spread: Option<f64>,
    pub region: Option<Region>,
    pub velocity: Option<Vector>,
    pub orientation: Option<Numbers<4>>,
    pub beads: Option<u32>,
    pub force: Option<Vector>,
    pub growth: Option<Growth>,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Growth {
    pub doubling_time: f64,
    pub divide_at: f64,
    pub turn: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Shape {
    Sphere { radius: f64 },
    Box { size: Vector },
    Ellipsoid { radii: Vector },
    Capsule { radius: f64, length: f64 },
    Torus { major_radius: f64, minor_radius: f64 },
    Clump { spheres: Vec<Numbers<4>> },
    Mesh { file: PathBuf, scale: Option<f64> },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Region {
    Box { min: Vector, max: Vector },
    Cylinder { from: Vector, to: Vector, radius: f64 },
    Cone { from: Vector, to: Vector, radii: Numbers<2> },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wall {
    #[serde(default = "unnamed_wall")]
    pub name: String,
    pub material: String,
    pub shape: WallShape,
    pub until: Option<f64>,
    #[serde(default)]
    pub motions: Vec<Motion>,
    pub pivot: Option<Vector>,
}

fn unnamed_wall() -> String {
    "walls".into()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum WallShape {
    Plane {
        point: Vector,
        normal: Vector,
    },
    Box {
        min: Vector,
        max: Vector,
    },
    Cylinder {
        from: Vector,
        to: Vector,
        radius: f64,
    },
    Cone {
        from: Vector,
        to: Vector,
        radii: Numbers<2>,
    },
    Disc {
        center: Vector,
        normal: Vector,
        radius: f64,
    },
    Mesh {
        file: PathBuf,
        scale: Option<f64>,
        position: Option<Vector>,
        orientation: Option<Numbers<4>>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sink {
    pub name: String,
    pub below: Option<f64>,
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
