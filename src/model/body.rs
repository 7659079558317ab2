//! Free bodies: single, named rigid solids of any size. A scene has few of them.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use super::form::Kind;
use super::grain::Grain;
use super::record::words;
use super::surface::SurfaceShape;
use super::units::Point;
use super::vector::V3;

/// The properties of a body that do not change during a run.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct BodyProperties {
    pub name: String,
    pub kind: Kind,
    /// The body's surface in a scene of plain spheres: a ball or a block about the centre of mass.
    pub shape: SurfaceShape<f64>,
    /// The index into `Shapes::forms`, in a scene with shapes.
    pub form: u32,
    pub inverse_mass: f64,
    /// The inverse mass that its contact laws use. If it has joints, this is from the mass of the
    /// whole mechanism.
    pub inverse_mechanism_mass: f64,
    /// The inverse moments of inertia about the body's principal axes.
    pub inverse_inertia: V3<f64>,
    /// Half of the least width, and the distance from the centre to the furthest point.
    pub inner_radius: f64,
    pub outer_radius: f64,
    /// The furthest that one radian of rotation can move the surface. It is zero for a ball.
    pub swing: f64,
    /// The body's colliders, in a scene with shapes. A mesh comes first.
    pub parts: Vec<Part>,
    pub ignores_grains: bool,
}

/// One collider of a body: a solid whose pose is fixed in the body's principal axes.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Part {
    pub offset: V3<f64>,
    pub turn: [f64; 4],
    pub form: u32,
    /// The distance from the part's centre to its furthest point, and half of its least width.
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

/// The pose and the velocities of a body.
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
    /// The body as a grain. In a scene with shapes, the same code moves both.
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
