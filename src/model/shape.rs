//! The shape of a grain as users see it.

use std::fmt::Debug;

/// A grain's shape in its own axes, with lengths in metres.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub enum Shape {
    /// A sphere.
    Sphere {
        /// Its radius.
        radius: f64,
    },
    /// An ellipsoid.
    Ellipsoid {
        /// Its semi-axes along x, y and z.
        radii: [f64; 3],
    },
    /// A cylinder along z, with half a sphere at each end.
    Capsule {
        /// The radius of the cylinder and of the caps.
        radius: f64,
        /// The distance between the centres of the caps.
        length: f64,
    },
    /// A ring about z.
    Torus {
        /// The distance from the axis to the middle of the tube.
        major_radius: f64,
        /// The radius of the tube.
        minor_radius: f64,
    },
    /// A clump of the spheres that its `[[grains]]` table lists.
    Clump {
        /// Its size, relative to the size given in the scene.
        scale: f64,
    },
}

/// A grain to put in a scene or a simulation, in SI units. Start from the default, which is at rest
/// at the origin, and set its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct NewGrain {
    /// The position of the centre.
    pub position: [f64; 3],
    /// The velocity of the centre.
    pub velocity: [f64; 3],
    /// The angular velocity about world axes.
    pub angular_velocity: [f64; 3],
    /// A quaternion from its own axes to the world's, w first. By default it is upright.
    pub orientation: Option<[f64; 4]>,
    /// By default it is that of its `[[grains]]` table.
    pub shape: Option<Shape>,
}

/// How to report a grain or a body of some form.
#[derive(Clone, Copy, Debug)]
pub struct Appearance {
    /// The shape at the form's own size. A row of beads reports the smooth shape that it stands
    /// for, and a box has none.
    pub shape: Option<Shape>,
    /// The rotation from the principal axes to the axes in which the scene gave the shape.
    pub frame: glam::DQuat,
}

impl Shape {
    /// The columns that give the sizes of grains in a table.
    pub(crate) const SIZES: [&str; 8] =
        ["radius", "rx", "ry", "rz", "length", "major_radius", "minor_radius", "scale"];

    /// The values of those columns. In a table with ellipsoids (`has_axes`), a sphere is written as
    /// an ellipsoid.
    pub(crate) fn sizes(self, has_axes: bool) -> [Option<f64>; Self::SIZES.len()] {
        let mut sizes = [None; Self::SIZES.len()];
        match self {
            Self::Sphere { radius } if has_axes => sizes[1..4].fill(Some(radius)),
            Self::Sphere { radius } => sizes[0] = Some(radius),
            Self::Ellipsoid { radii } => sizes[1..4].copy_from_slice(&radii.map(Some)),
            Self::Capsule { radius, length } => (sizes[0], sizes[4]) = (Some(radius), Some(length)),
            Self::Torus { major_radius, minor_radius } => {
                (sizes[5], sizes[6]) = (Some(major_radius), Some(minor_radius));
            }
            Self::Clump { scale } => sizes[7] = Some(scale),
        }
        sizes
    }

    pub(crate) fn map(self, convert: impl Fn(f64) -> f64) -> Self {
        match self {
            Self::Sphere { radius } => Self::Sphere { radius: convert(radius) },
            Self::Ellipsoid { radii } => Self::Ellipsoid { radii: radii.map(convert) },
            Self::Capsule { radius, length } => {
                Self::Capsule { radius: convert(radius), length: convert(length) }
            }
            Self::Torus { major_radius, minor_radius } => Self::Torus {
                major_radius: convert(major_radius),
                minor_radius: convert(minor_radius),
            },
            Self::Clump { scale } => Self::Clump { scale: convert(scale) },
        }
    }
}

impl Appearance {
    /// Converts the orientation of the scene's axes for the shape to that of its principal axes.
    pub fn principal(&self, orientation: [f64; 4]) -> [f64; 4] {
        followed_by(orientation, self.frame)
    }

    pub fn reported(&self, orientation: [f64; 4]) -> [f64; 4] {
        followed_by(orientation, self.frame.inverse())
    }
}

fn followed_by([w, x, y, z]: [f64; 4], turn: glam::DQuat) -> [f64; 4] {
    let [x, y, z, w] = (glam::DQuat::from_xyzw(x, y, z, w) * turn).to_array();
    [w, x, y, z]
}
