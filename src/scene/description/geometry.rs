//! The shapes of grains, regions and walls.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::numbers::{Numbers, Vector};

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

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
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

impl From<Region> for WallShape {
    fn from(region: Region) -> Self {
        match region {
            Region::Box { min, max } => Self::Box { min, max },
            Region::Cylinder { from, to, radius } => Self::Cylinder { from, to, radius },
            Region::Cone { from, to, radii } => Self::Cone { from, to, radii },
        }
    }
}
