//! The shapes of grains and bodies, and what drives them.

use std::fmt::Debug;

use super::record::record;
use super::units::Point;
use super::vector::V3;

/// What a scene has besides spheres under gravity. Its contacts need lever arms.
#[derive(Clone, Debug, Default)]
pub struct Shapes<R> {
    pub forms: Vec<Form<R>>,
    /// The spheres of all clumps: a centre in sizes, and a radius in inner radii.
    pub members: Vec<[R; 4]>,
    pub medium: Medium<R>,
}

/// Of two solids that meet, the later kind is searched, and the earlier gives distances.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Box,
    Ellipsoid,
    #[default]
    Sphere,
    Capsule,
    Torus,
    Clump,
}

/// A shape in its principal axes. A grain's is scaled by its radius over `outer`; if it grows, only
/// `size.z` follows its radius.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Form<R> {
    pub kind: Kind,
    /// The semi-axes of an ellipsoid or a box. For the rest, of the centres of their balls.
    pub size: V3<R>,
    /// Half of its least width, and the distance to its furthest point.
    pub inner: R,
    pub outer: R,
    /// A radian of turn moves its surface by at most `outer - core`.
    pub core: R,
    /// The radii of gyration.
    pub gyration: V3<R>,
    /// The first of a clump's members, and their number.
    pub members: [u32; 2],
    pub force: V3<R>,
    pub growth: Growth<R>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Growth<R> {
    /// Of the outer radius, as a fraction a second.
    pub rate: R,
    /// The outer radius at which it divides.
    pub ripe: R,
    /// The most that a daughter turns about each axis across her, in radians.
    pub turn: R,
}

/// What acts on every grain and body.
#[derive(Clone, Copy, Debug, Default)]
pub struct Medium<R> {
    pub gravity: V3<R>,
    /// For each unit of speed and of length. Zero leaves the motion to inertia.
    pub drag: R,
    /// One for each axis along which things move, and zero for the normal of their plane.
    pub freedom: V3<R>,
    /// The fields add up to a force that is linear in the way from `anchor`.
    pub anchor: Point,
    pub pull: V3<R>,
    pub gradient: [V3<R>; 3],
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
    /// A ball inside a solid. Every solid is the union of its balls, and a constraint holds one off.
    pub struct Ball<R> {
        /// Its centre, in the solid's axes and sizes.
        pub at: V3<R>,
        pub radius: R,
        /// Tells corners and members apart; for two clumps, it numbers the members of both.
        pub feature: u32,
    }
}
