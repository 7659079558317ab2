//! The keys of bodies and joints.

use serde::{Deserialize, Serialize};

use super::geometry::Shape;
use super::numbers::{Numbers, Vector, is_default};

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Body {
    /// Heads its columns in the results.
    pub name: String,
    /// The name of a material.
    pub material: String,
    /// In its own axes.
    pub shape: Option<Shape>,
    /// Up to 64 solids, in place of `shape`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub parts: Vec<Part>,
    /// Of the centre of mass.
    pub position: Option<Vector>,
    /// kg; by default from the density.
    pub mass: Option<f64>,
    /// In the axes of the shape or the parts; by default from the geometry.
    pub center_of_mass: Option<Vector>,
    /// kg m²: `[xx, yy, zz]` or `[xx, yy, zz, xy, xz, yz]`.
    pub inertia: Option<Vec<f64>>,
    /// A quaternion from its own axes to the world's, w first.
    pub orientation: Option<Numbers<4>>,
    /// m/s.
    pub velocity: Option<Vector>,
    /// rad/s, about the world's axes.
    pub angular_velocity: Option<Vector>,
    /// Collide as a row of so many inscribed spheres.
    pub beads: Option<u32>,
    /// N, constant, on the centre.
    pub force: Option<Vector>,
    /// Bodies of one group pass through each other.
    pub collision_group: Option<String>,
    /// The bodies, groups and walls that it passes through, or "grains".
    #[serde(default)]
    pub ignores: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// In its own axes.
    pub shape: Shape,
    /// Of its centre.
    pub position: Option<Vector>,
    /// A quaternion from its own axes to the world's, w first.
    pub orientation: Option<Numbers<4>>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Joint {
    /// Heads its columns in the results.
    pub name: Option<String>,
    /// What it holds.
    #[serde(rename = "type")]
    pub kind: JointType,
    /// Two names, of which one may be "world".
    pub bodies: Vec<String>,
    /// In the world's axes, at the start.
    pub point: Option<Vector>,
    /// One on each body.
    pub points: Option<Vec<Vector>>,
    /// Of a hinge or a slide.
    pub axis: Option<Vector>,
    /// Of a rope; by default that at the start.
    pub length: Option<f64>,
    /// The least and the greatest position, in radians or m.
    pub limits: Option<Numbers<2>>,
    /// N/m, or on a hinge N m/rad.
    pub stiffness: Option<f64>,
    /// N s/m, or on a hinge N m s/rad.
    pub damping: Option<f64>,
    /// The position at which the spring is slack.
    pub rest: Option<f64>,
    /// Drives the first body against the second.
    pub motor: Option<Motor>,
    /// Whether the two may still touch each other.
    #[serde(default)]
    pub collide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum JointType {
    Spherical,
    Revolute,
    Prismatic,
    Fixed,
    Distance,
    Rope,
    Spring,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Motor {
    /// rad/s or m/s.
    pub speed: Option<f64>,
    /// On a hinge, in place of `speed`.
    pub rpm: Option<f64>,
    /// A position that swings.
    pub sine: Option<Sine>,
    /// Rows of `[time, position]`, from `[0, 0]`.
    pub table: Option<Vec<Numbers<2>>>,
    /// Go through `table` again and again.
    #[serde(default)]
    pub repeat: bool,
    /// N, on a slide.
    pub max_force: Option<f64>,
    /// N m, on a hinge.
    pub max_torque: Option<f64>,
    /// The time at which it starts.
    pub from: Option<f64>,
    /// The time at which it stops.
    pub until: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[cfg_attr(feature = "cli", derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct Sine {
    /// In radians or m.
    pub amplitude: f64,
    /// Hz.
    pub frequency: f64,
    /// In radians.
    #[serde(default)]
    pub phase: f64,
}
