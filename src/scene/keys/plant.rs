//! The keys of what moves walls, feeds grains and measures them.

use serde::Deserialize;

use super::{Numbers, Region, Shape, Vector};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Domain {
    pub min: Vector,
    pub max: Vector,
    #[serde(default)]
    pub periodic: Vec<Axis>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Axis {
    X,
    Y,
    Z,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FrameFormat {
    #[default]
    Vtk,
    Lammps,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Motion {
    Translate { velocity: Vector, from: Option<f64>, until: Option<f64> },
    Rotate { point: Vector, axis: Vector, speed: f64, from: Option<f64>, until: Option<f64> },
    Vibrate { amplitude: Vector, frequency: f64, from: Option<f64>, until: Option<f64> },
    Belt { velocity: Vector, from: Option<f64>, until: Option<f64> },
}

/// Of diameters.
#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Sizes {
    Uniform { min: f64, max: f64, by: Option<Basis> },
    Normal { mean: f64, deviation: f64, min: Option<f64>, max: Option<f64>, by: Option<Basis> },
    LogNormal { median: f64, factor: f64, min: Option<f64>, max: Option<f64>, by: Option<Basis> },
    Sieve { openings: Vec<f64>, passing: Vec<f64>, by: Option<Basis> },
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    Number,
    Mass,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Source {
    pub name: String,
    pub region: Region,
    pub material: Option<String>,
    pub group: Option<String>,
    pub shape: Option<Shape>,
    pub sizes: Option<Sizes>,
    pub recycle: Option<String>,
    pub rate: Option<f64>,
    pub mass_rate: Option<f64>,
    pub velocity: Option<Vector>,
    pub orientation: Option<Numbers<4>>,
    pub from: Option<f64>,
    pub until: Option<f64>,
    pub every: Option<f64>,
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case", deny_unknown_fields)]
pub enum Gauge {
    Region { name: String, region: Region },
    Grid { name: String, min: Vector, max: Vector, cells: Numbers<3> },
    Flow { name: String, point: Vector, normal: Vector, region: Option<Region> },
    Bands { name: String, wall: String, from: Vector, to: Vector, count: u32, width: Option<f64> },
    Triangles { name: String, wall: String },
}
