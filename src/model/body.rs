//! Free bodies: few, named, and of any size.

use serde::{Deserialize, Serialize};

use super::{Grain, Kind, Partner, Point, SurfaceShape, V3};

/// What does not change about a body.
#[derive(Clone, Debug)]
pub struct Rigid {
    pub name: String,
    pub kind: Kind,
    /// A ball or a block about the centre of mass: its shape, or one that holds it.
    pub shape: SurfaceShape<f64>,
    /// Its place among the forms, in a scene that has them.
    pub form: u32,
    pub inverse_mass: f64,
    /// About the body's own axes.
    pub inverse_inertia: V3<f64>,
    /// Half of its least width, and the distance to its furthest point.
    pub inner_radius: f64,
    pub outer_radius: f64,
    /// How far a radian of turn can move its surface: not at all, for a ball.
    pub swing: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Body {
    pub position: Point,
    /// A unit quaternion from body to world axes: w, x, y, z.
    pub orientation: [f64; 4],
    pub velocity: V3<f64>,
    pub angular_velocity: V3<f64>,
}

/// A point at which a body can touch a surface: a block's corner, or a ball's centre. In a scene
/// with shapes, the first marker stands for the whole body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Marker {
    pub body: usize,
    /// A bit for each axis on which it lies at the upper end.
    pub corner: usize,
}

impl Marker {
    pub const PER_BODY: usize = 8;

    pub fn number(self) -> usize {
        Self::PER_BODY * self.body + self.corner
    }

    pub fn partner(self) -> Partner {
        Partner(Partner::MARKER | self.number() as u32)
    }
}

impl Body {
    /// Among shapes, a body moves as a grain does.
    pub fn as_grain(&self, rigid: &Rigid) -> Grain<f64> {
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
