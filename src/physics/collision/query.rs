//! The narrowphase query of two solids, or of a solid and a wall.
//!
//! One solid is searched for those of its inscribed balls that come nearest to the other. Any ball
//! gives a valid constraint, so one that carried a load can simply be measured again in the next
//! step.

use std::fmt::Debug;

use super::ellipsoid::{EllipsoidPair, semi_axes};
use super::feature::face_alike;
use super::lookahead::along_path;
use super::solid::{Solid, ball_facing};
use crate::model::{Ball, Bvh, Kind, Period, Shapes, SurfaceShape, V3, Wall};
use crate::physics::dynamics::motion::offset;
use crate::physics::number::Real;

/// Balls of one feature make one constraint if they are nearer than this, in inner radii.
pub const SAME_PLACE: f64 = 0.2;

#[derive(Clone, Copy)]
pub enum Obstacle<'a, R> {
    Solid(&'a Solid<R>),
    Wall(&'a Wall<R>, &'a Bvh<R>),
}

#[derive(Clone, Copy)]
pub struct PairQuery<'a, R> {
    pub searched: &'a Solid<R>,
    pub other: Obstacle<'a, R>,
    /// Whether the searched solid is the pair's second.
    swapped: bool,
    /// The vector from the obstacle's centre or anchor to the centre of the searched solid.
    pub apart: V3<R>,
    /// The free path of the searched solid in the step, relative to the obstacle. It is zero
    /// without lookahead.
    pub path: V3<R>,
    pub members: &'a [[R; 4]],
}

/// A ball of the searched solid, and its signed gap. The normal points at the searched solid.
#[derive(Clone, Copy, Debug, Default)]
pub struct ContactPoint<R> {
    pub ball: Ball<R>,
    pub normal: V3<R>,
    pub gap: R,
}

impl<'a, R: Real> PairQuery<'a, R> {
    #[inline]
    pub fn new(first: &'a Solid<R>, second: Obstacle<'a, R>, members: &'a [[R; 4]]) -> Self {
        let (searched, other, origin, swapped) = match second {
            Obstacle::Solid(solid) if solid.kind > first.kind => {
                (solid, Obstacle::Solid(first), first.position, true)
            }
            Obstacle::Solid(solid) => (first, second, solid.position, false),
            Obstacle::Wall(wall, _) => (first, second, wall.anchor, false),
        };
        let apart = offset(searched.position, origin);
        Self { searched, other, swapped, apart, path: V3::default(), members }
    }

    /// Sets the free path, given as that of the pair's first relative to its second.
    #[inline]
    pub fn moving(self, path: V3<R>) -> Self {
        Self { path: if self.swapped { path * R::of(-1.0) } else { path }, ..self }
    }

    /// The contact plane where a ball's path meets the obstacle, and the lever arms there. A mesh's
    /// facets have been predicted already.
    #[inline]
    pub fn predicted(&self, contact: ContactPoint<R>) -> (ContactPoint<R>, [V3<R>; 2]) {
        if self.is_mesh() || self.is_patch() {
            return (contact, self.arms(&contact));
        }
        let ball = contact.ball;
        let moved = |way: V3<R>| Self { apart: self.apart + way, ..*self };
        let plane = along_path((contact.gap, contact.normal), (R::ZERO, self.path), |way| {
            let there = moved(way).measure(ball);
            (there.gap, there.normal)
        });
        let way = self.path * plane.ahead;
        let normal = plane.normal;
        let there = ContactPoint { ball, normal, gap: plane.distance + way.dot(normal) };
        (ContactPoint { gap: plane.distance, ..there }, moved(way).arms(&there))
    }

    #[inline]
    pub fn can_be_hollow(&self) -> bool {
        matches!(self.other, Obstacle::Wall(wall, _) if wall.shape.can_be_hollow())
    }

    /// Moves the query of two grains to their nearest periodic images.
    #[inline]
    pub fn wrapped(mut self, period: Option<&Period>) -> Self {
        if let (Some(period), Obstacle::Solid(other)) = (period, self.other) {
            let own = self.searched.position;
            self.apart = offset(own, period.nearest_image(other.position, own));
        }
        self
    }

    /// Half the least width of the thinner solid.
    #[inline]
    pub fn inner(&self) -> R {
        match self.other {
            Obstacle::Solid(other) => other.inner.min(self.searched.inner),
            Obstacle::Wall(..) => self.searched.inner,
        }
    }

    /// The normal from the pair's second to its first.
    #[inline]
    pub fn normal(&self, contact: &ContactPoint<R>) -> V3<R> {
        if self.swapped { contact.normal * R::of(-1.0) } else { contact.normal }
    }

    /// The lever arms from the centres of the pair's first and second to their contact points. A
    /// wall's motion is taken about the centre of the first.
    #[inline]
    pub fn arms(&self, contact: &ContactPoint<R>) -> [V3<R>; 2] {
        let own = self.searched.arm_to(contact.ball.at).plus(contact.normal, -contact.ball.radius);
        let from_other = if let Obstacle::Wall(..) = self.other { own } else { self.apart + own };
        let other = from_other.plus(contact.normal, -contact.gap);
        if self.swapped { [other, own] } else { [own, other] }
    }

    /// The radii of the two balls that make the contact, in the pair's order. The obstacle's is
    /// taken as its inner radius, or as zero for a wall.
    #[inline]
    pub fn radii(&self, contact: &ContactPoint<R>) -> [R; 2] {
        let other = if let Obstacle::Solid(other) = self.other { other.inner } else { R::ZERO };
        if self.swapped { [other, contact.ball.radius] } else { [contact.ball.radius, other] }
    }

    #[inline]
    pub fn is_same(&self, a: &Ball<R>, b: &Ball<R>) -> bool {
        let near = self.inner() * R::of(SAME_PLACE);
        self.between(a, b) < near * near
            && (a.feature == b.feature || self.is_mesh() && face_alike::<R>(a.feature, b.feature))
    }

    /// The cost of passing one ball's load to another: their distance, plus a penalty on a mesh if
    /// their normals differ.
    #[inline]
    pub fn unlikeness(&self, a: &Ball<R>, b: &Ball<R>) -> R {
        let is_turned = self.is_mesh() && !face_alike::<R>(a.feature, b.feature);
        let near = self.inner() * R::of(SAME_PLACE);
        self.between(a, b).sqrt() + if is_turned { near } else { R::ZERO }
    }

    /// The square of the distance between two balls.
    #[inline]
    fn between(&self, a: &Ball<R>, b: &Ball<R>) -> R {
        let between = (a.at - b.at).times(self.searched.size);
        between.dot(between)
    }

    #[inline]
    pub fn measure(&self, ball: Ball<R>) -> ContactPoint<R> {
        let centre = self.apart + self.searched.arm_to(ball.at);
        let (distance, normal) = match self.other {
            Obstacle::Solid(other) => {
                other.distance(self.members, ball.feature / Shapes::MOST_MEMBERS, centre)
            }
            Obstacle::Wall(wall, bvh) => wall.distance(bvh, centre),
        };
        ContactPoint { ball, normal, gap: distance - ball.radius }
    }

    #[inline]
    pub fn ellipsoid_pair(&self) -> Option<EllipsoidPair<R>> {
        let Obstacle::Solid(other) = self.other else { return None };
        let both = (self.searched.kind, other.kind) == (Kind::Ellipsoid, Kind::Ellipsoid);
        let own = self.searched;
        both.then(|| EllipsoidPair {
            semi_axes: [semi_axes(&own.axes, own.size), semi_axes(&other.axes, other.size)],
            inners: [own.inner, other.inner],
            apart: self.apart,
        })
    }

    /// The contact point of two ellipsoids or two spheres, once their separation is known.
    #[inline]
    pub fn facing(&self, normal: V3<R>, gap: R) -> ContactPoint<R> {
        let ball = match self.searched.kind {
            Kind::Sphere => self.core(V3::default()),
            _ => ball_facing(self.searched, normal),
        };
        ContactPoint { ball, normal, gap }
    }

    #[inline]
    pub fn measure_core(&self, at: V3<R>) -> ContactPoint<R> {
        self.measure(self.core(at))
    }

    /// The ball at `at` whose radius is the searched solid's inner radius.
    #[inline]
    pub fn core(&self, at: V3<R>) -> Ball<R> {
        Ball { at, radius: self.searched.inner, feature: 0 }
    }

    #[inline]
    pub fn mesh(&self) -> Option<(&'a Wall<R>, &'a Bvh<R>, RootAndFlatness<R>)> {
        let Obstacle::Wall(wall, bvh) = self.other else { return None };
        let SurfaceShape::Mesh { root, flat, .. } = wall.shape else { return None };
        Some((wall, bvh, (root, flat)))
    }

    #[inline]
    pub fn is_mesh(&self) -> bool {
        self.mesh().is_some()
    }

    /// Whether a box meets something other than a plane, so that its corners are not its only
    /// contact points.
    #[inline]
    pub fn is_patch(&self) -> bool {
        self.searched.kind == Kind::Box
            && match self.other {
                Obstacle::Solid(_) => true,
                Obstacle::Wall(wall, _) => !matches!(wall.shape, SurfaceShape::Plane { .. }),
            }
    }
}

type RootAndFlatness<R> = (u32, R);
