//! The grains that a scene starts with.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::geometry::{Region, Shape};
use super::numbers::{Numbers, Vector, is_default};
use super::plant::Sizes;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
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
    #[serde(default, skip_serializing_if = "is_default")]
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
    /// Whether they never move; by default false, or as in their checkpoint.
    pub fixed: Option<bool>,
    /// K; by default that of their file or checkpoint, or else 293.15.
    pub temperature: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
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

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct AtomType {
    /// The name of a material; by default that of the `[[grains]]` table.
    pub material: Option<String>,
    /// The name of a group; by default that of the `[[grains]]` table.
    pub group: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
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
