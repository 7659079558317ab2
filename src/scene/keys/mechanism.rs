//! The keys of bodies and joints.

use serde::Deserialize;

use super::{Numbers, Shape, Vector};

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Body {
    pub name: String,
    pub material: String,
    pub shape: Option<Shape>,
    #[serde(default)]
    pub parts: Vec<Part>,
    pub position: Option<Vector>,
    pub mass: Option<f64>,
    pub center_of_mass: Option<Vector>,
    pub inertia: Option<Vec<f64>>,
    pub orientation: Option<Numbers<4>>,
    pub velocity: Option<Vector>,
    pub angular_velocity: Option<Vector>,
    pub beads: Option<u32>,
    pub force: Option<Vector>,
    pub collision_group: Option<String>,
    #[serde(default)]
    pub ignores: Vec<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Part {
    pub shape: Shape,
    pub position: Option<Vector>,
    pub orientation: Option<Numbers<4>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Joint {
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: JointType,
    pub bodies: Vec<String>,
    pub point: Option<Vector>,
    pub points: Option<Vec<Vector>>,
    pub axis: Option<Vector>,
    pub length: Option<f64>,
    pub limits: Option<Numbers<2>>,
    pub stiffness: Option<f64>,
    pub damping: Option<f64>,
    pub rest: Option<f64>,
    pub motor: Option<Motor>,
    #[serde(default)]
    pub collide: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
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

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Motor {
    pub speed: Option<f64>,
    pub sine: Option<Sine>,
    pub table: Option<Vec<Numbers<2>>>,
    #[serde(default)]
    pub repeat: bool,
    pub max_force: Option<f64>,
    pub max_torque: Option<f64>,
    pub from: Option<f64>,
    pub until: Option<f64>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sine {
    pub amplitude: f64,
    pub frequency: f64,
    #[serde(default)]
    pub phase: f64,
}
