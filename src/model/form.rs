//! The shapes of grains and bodies, and the forces, drag and growth that act on them.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use super::record::record;
use super::units::Point;
use super::vector::V3;

/// The extra data of a scene with shapes, meaning any scene that has more than spheres under
/// gravity. The contacts of such a scene need Jacobians.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Shapes<R> {
    pub forms: Vec<Form<R>>,
    /// The spheres of all clumps: a centre in units of `Form::size`, and a radius in units of
    /// `Form::inner`.
    pub members: Vec<[R; 4]>,
    pub medium: Medium<R>,
}

/// The type of a shape. The order matters: in a narrowphase query, the solid of the later kind is
/// searched, and the other supplies distances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
pub enum Kind {
    Box,
    Ellipsoid,
    #[default]
    Sphere,
    Capsule,
    Torus,
    Clump,
}

/// A shape in its principal axes. A grain scales its form by its radius over `outer`. If the grain
/// grows, only `size.z` follows its radius.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Form<R> {
    pub kind: Kind,
    /// The semi-axes of an ellipsoid or a box. For other kinds, the half extents of the centres of
    /// their balls.
    pub size: V3<R>,
    /// Half of the least width, and the distance from the centre to the furthest point.
    pub inner: R,
    pub outer: R,
    /// One radian of rotation moves the surface by at most `outer - core`.
    pub core: R,
    /// The radii of gyration.
    pub gyration: V3<R>,
    /// The index of a clump's first sphere in `Shapes::members`, and the number of its spheres.
    pub members: [u32; 2],
    /// A constant applied force, in world axes.
    pub force: V3<R>,
    pub growth: Growth<R>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Growth<R> {
    /// The relative growth rate of the outer radius, per second.
    pub rate: R,
    /// The outer radius at which a cell divides.
    pub ripe: R,
    /// The largest rotation of a daughter cell about each of its transverse axes, in radians.
    pub turn: R,
}

/// The gravity, drag, confinement and force fields that act on every grain and body.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Medium<R> {
    pub gravity: V3<R>,
    /// The drag force per unit of speed and of length. If it is zero, motion is inertial.
    pub drag: R,
    /// One for each axis along which solids may move, and zero for the normal of a confining plane.
    pub freedom: V3<R>,
    /// The fields add up to one force: `pull`, plus `gradient` times the offset from `anchor`.
    pub anchor: Point,
    pub pull: V3<R>,
    pub gradient: [V3<R>; 3],
    /// Seeds the random rotations of daughter cells.
    pub seed: u32,
}

impl Shapes<f64> {
    pub const MOST_MEMBERS: u32 = 64;

    pub fn map<R>(&self, convert: impl Fn(f64) -> R + Copy) -> Shapes<R> {
        let form = |form: &Form<f64>| Form {
            kind: form.kind,
            size: form.size.map(convert),
            inner: convert(form.inner),
            outer: convert(form.outer),
            core: convert(form.core),
            gyration: form.gyration.map(convert),
            members: form.members,
            force: form.force.map(convert),
            growth: Growth {
                rate: convert(form.growth.rate),
                ripe: convert(form.growth.ripe),
                turn: convert(form.growth.turn),
            },
        };
        let it = &self.medium;
        Shapes {
            forms: self.forms.iter().map(form).collect(),
            members: self.members.iter().map(|member| member.map(convert)).collect(),
            medium: Medium {
                gravity: it.gravity.map(convert),
                drag: convert(it.drag),
                freedom: it.freedom.map(convert),
                anchor: it.anchor,
                pull: it.pull.map(convert),
                gradient: it.gradient.map(|row| row.map(convert)),
                seed: it.seed,
            },
        }
    }

    pub fn fastest_growth(&self) -> f64 {
        self.forms.iter().map(|form| form.growth.rate).fold(0.0, f64::max)
    }
}

record! {
    /// A ball inscribed in a solid. Every solid is the union of its balls, and each constraint
    /// keeps one ball out of the other solid.
    pub struct Ball<R> {
        /// The centre, in the solid's axes and in units of its `size`.
        pub at: V3<R>,
        pub radius: R,
        /// Identifies a box's corner or a clump's member. For two clumps, it numbers the members of
        /// both.
        pub feature: u32,
    }
}
