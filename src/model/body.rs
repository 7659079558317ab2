//! Free bodies: few, named, and of any size.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use super::form::Kind;
use super::grain::Grain;
use super::record::words;
use super::surface::SurfaceShape;
use super::units::Point;
use super::vector::V3;

/// What does not change about a body.
#[derive(Clone, Debug)]
pub struct BodyProperties {
    pub name: String,
    pub kind: Kind,
    /// Among spheres, it is a ball or a block about the centre of mass.
    pub shape: SurfaceShape<f64>,
    /// Its place among the forms, in a scene that has them.
    pub form: u32,
    pub inverse_mass: f64,
    /// What its contacts' laws take for its inverse mass: less, if joints tie it to more.
    pub inverse_backing: f64,
    /// About the body's own axes.
    pub inverse_inertia: V3<f64>,
    /// Half of its least width, and the distance to its furthest point.
    pub inner_radius: f64,
    pub outer_radius: f64,
    /// How far a radian of turn can move its surface: not at all, for a ball.
    pub swing: f64,
    /// What it touches with, among shapes. A mesh comes first.
    pub parts: Vec<Part>,
    pub ignores_grains: bool,
}

/// A solid that is fixed in a body's principal axes.
#[derive(Clone, Copy, Debug)]
pub struct Part {
    pub offset: V3<f64>,
    pub turn: [f64; 4],
    pub form: u32,
    /// The distance to its furthest point, and half its least width.
    pub radius: f64,
    pub inner: f64,
}

impl Part {
    /// The inner radius of a mesh, which has no width to measure an overlap by.
    pub const BOUNDLESS: f64 = 1e15;

    pub fn is_mesh(&self) -> bool {
        self.inner >= Self::BOUNDLESS
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Body {
    pub position: Point,
    /// A unit quaternion from body to world axes: w, x, y, z.
    pub orientation: [f64; 4],
    pub velocity: V3<f64>,
    pub angular_velocity: V3<f64>,
}

words!(Body { position, orientation, velocity, angular_velocity });

impl Body {
    /// Among shapes, a body moves as a grain does.
    pub fn as_grain(&self, rigid: &BodyProperties) -> Grain<f64> {
        Grain {
            position: self.position,
            velocity: self.velocity,
            spin: self.angular_velocity * rigid.outer_radius,
            orientation: self.orientation,
            radius: rigid.outer_radius,
            inverse_mass: rigid.inverse_mass,
            form: rigid.form,
            ..Grain::default()
        }
    }

    pub fn from_grain(grain: &Grain<f64>) -> Self {
        let Grain { position, orientation, velocity, spin, radius, .. } = *grain;
        Self { position, orientation, velocity, angular_velocity: spin * radius.recip() }
    }

    pub fn map(&self, convert: impl Fn(f64) -> f64 + Copy) -> Self {
        Self {
            position: self.position,
            orientation: self.orientation.map(convert),
            velocity: self.velocity.map(convert),
            angular_velocity: self.angular_velocity.map(convert),
        }
    }
}
