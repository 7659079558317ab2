//! A wall in its pose: the distance to it, and how its points move.

use super::lookahead::along_path;
use super::mesh::{Facet, Occluders, precedence};
use super::surface::{self, DIRECTIONLESS, FAR};
use crate::model::{Bvh, FACETS, Point, SurfaceShape, V3, Wall, WallMotionBound};
use crate::physics::dynamics::motion::{Motion, offset};
use crate::physics::dynamics::rotation::{rotated, unrotated};
use crate::physics::number::Real;

impl Wall<f64> {
    pub fn rounded<R: Real>(&self) -> Wall<R> {
        let [velocity, spin, belt] = [self.velocity, self.spin, self.belt].map(|it| it.map(R::of));
        let Self { anchor, moves, .. } = *self;
        Wall {
            shape: self.shape.rounded(),
            anchor,
            moves,
            turn: self.turn.map(R::of),
            velocity,
            spin,
            belt,
        }
    }
}

impl WallMotionBound {
    /// The furthest that any point of the wall moves in the epoch, among those within `radius` of
    /// the offset `apart` from its anchor.
    #[inline]
    pub fn near<R: Real>(self, apart: V3<R>, radius: R) -> R {
        if self.angle == 0.0 {
            return R::of(self.path);
        }
        R::of(self.angle).mul_add(apart.length() + radius + R::of(self.path), R::of(self.path))
    }
}

/// Points here are measured from the anchor, in the axes of the world.
impl<R: Real> Wall<R> {
    #[inline]
    pub fn in_own_axes(&self, vector: V3<R>) -> V3<R> {
        if self.moves { unrotated(self.turn, vector) } else { vector }
    }

    #[inline]
    pub fn in_world_axes(&self, vector: V3<R>) -> V3<R> {
        if self.moves { rotated(self.turn, vector) } else { vector }
    }

    /// The nearest facet within `limit`, in the wall's own axes. Returns `None` unless the wall is
    /// a mesh.
    #[inline]
    pub fn nearest(&self, bvh: &Bvh<R>, point: V3<R>, limit: R) -> Option<Facet<R>> {
        let SurfaceShape::Mesh { root, .. } = self.shape else { return None };
        bvh.nearest(root, self.in_own_axes(point), limit, Occluders::NONE)
    }

    /// The signed distance, and the direction in which it grows.
    #[inline]
    pub fn distance(&self, bvh: &Bvh<R>, point: V3<R>) -> (R, V3<R>) {
        let (distance, normal) = match self.nearest(bvh, point, R::of(FAR)) {
            Some(facet) => (facet.distance, facet.normal),
            None => surface::distance(&self.shape, self.in_own_axes(point)),
        };
        (distance, self.in_world_axes(normal))
    }

    #[inline]
    pub fn is_within(&self, bvh: &Bvh<R>, point: V3<R>, limit: R) -> bool {
        match self.shape {
            SurfaceShape::Mesh { .. } => self.nearest(bvh, point, limit).is_some(),
            _ => surface::distance(&self.shape, self.in_own_axes(point)).0 < limit,
        }
    }

    /// How the direction that [`Self::distance`] gave changes as the point moves by `shift`.
    #[inline(always)]
    pub fn normal_derivative(
        &self,
        bvh: &Bvh<R>,
        point: V3<R>,
        away: (R, V3<R>),
        shift: V3<R>,
    ) -> V3<R> {
        let normal = self.in_own_axes(away.1);
        let shift = self.in_own_axes(shift);
        self.in_world_axes(match self.nearest(bvh, point, R::of(FAR)) {
            Some(facet) if facet.is_face => V3::default(),
            Some(facet) => {
                shift.across(normal).across(facet.edge)
                    * (R::of(1.0) / away.0.max(R::of(DIRECTIONLESS)))
            }
            None => surface::normal_derivative(
                &self.shape,
                self.in_own_axes(point),
                (away.0, normal),
                shift,
            ),
        })
    }

    #[inline]
    pub fn velocity_at(&self, point: V3<R>, normal: V3<R>) -> V3<R> {
        self.velocity + self.spin.cross(point) + self.belt.across(normal)
    }

    /// The wall as the second end of a row with a sphere at `centre`. To the sweeps, the wall is a
    /// sphere of the same radius and infinite mass.
    #[inline]
    pub fn motion(&self, centre: V3<R>, radius: R, (distance, normal): (R, V3<R>)) -> Motion<R> {
        let spin = self.spin * radius;
        let velocity =
            self.velocity_at(centre.plus(normal, -distance), normal) + normal.cross(spin);
        Motion { velocity, inverse_mass: R::ZERO, spin, share: R::ZERO }
    }

    /// The predicted contact plane, as a distance and a normal, for a sphere at `point` whose
    /// unconstrained velocity is `velocity`. The wall must not be a mesh.
    #[inline]
    pub fn predicted(&self, point: V3<R>, radius: R, velocity: V3<R>, lookahead: R) -> (R, V3<R>) {
        let measure = |way: V3<R>| {
            let (distance, normal) = surface::distance(&self.shape, self.in_own_axes(point + way));
            (distance, self.in_world_axes(normal))
        };
        let now = measure(V3::default());
        if let SurfaceShape::Plane { .. } = self.shape {
            return now;
        }
        let path = (velocity - self.velocity - self.spin.cross(point)) * lookahead;
        let plane = along_path(now, (radius, path), measure);
        (plane.distance, plane.normal)
    }

    /// The distance and the normal from each of a mesh's `FACETS` surfaces to a sphere. The sphere
    /// moves at `velocity`, give or take its speculative margin.
    pub fn faces(
        &self,
        bvh: &Bvh<R>,
        (position, radius): (Point, R),
        (velocity, speculative_margin, [seconds, lookahead]): (V3<R>, R, [R; 2]),
    ) -> [(R, V3<R>); FACETS] {
        let point = offset(position, self.anchor);
        let velocity = velocity - self.velocity - self.spin.cross(point);
        let path = velocity.length() + self.spin.length() * radius;
        let limit = path.mul_add(R::of(0.5) * seconds, radius + speculative_margin);
        let none = (R::of(2.0) * limit, V3::new(R::ZERO, R::ZERO, R::of(1.0)));
        let mut faces = [none; FACETS];
        let SurfaceShape::Mesh { root, flat, .. } = self.shape else { return faces };
        let course = (self.in_own_axes(point), self.in_own_axes(velocity) * lookahead);
        let (facets, count) = bvh.facets((root, flat), course, radius, limit);
        let rank = |facet: &Facet<R>| {
            let closing = self.in_own_axes(velocity).dot(facet.normal).min(R::ZERO);
            let after = closing.mul_add(seconds, facet.distance - radius);
            precedence(facet.normal, after, R::of(2.0) * flat * radius)
        };
        for (index, facet) in facets[..count].iter().enumerate() {
            let precedes = |&(other, it): &(usize, &Facet<R>)| {
                other != index
                    && (rank(it) > rank(facet) || (rank(it) == rank(facet) && other < index))
            };
            let place = facets[..count].iter().enumerate().filter(precedes).count();
            faces[place] = (facet.distance, self.in_world_axes(facet.normal));
        }
        faces
    }
}
