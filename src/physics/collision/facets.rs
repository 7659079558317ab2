//! A shape against a mesh. One ball can touch several facets, so its feature holds their normal too.

use super::mesh::Shields;
use super::query::{Found, Meeting, Obstacle};
use crate::model::{Ball, Forest, Shapes, SurfaceShape, V3, Wall};
use crate::physics::number::Real;

/// Facets whose normals have a greater cosine make one constraint.
pub const ALIKE: f64 = 0.995;
/// A mesh that leaves a plane by fewer inner radii touches a convex shape in one place.
pub const GENTLE: f64 = 0.1;

pub fn with_normal<R: Real>(feature: u32, normal: V3<R>) -> u32 {
    let V3 { x, y, z } = normal.map(|x| (x.get() * 127.0 + 128.5) as u32);
    feature % Shapes::MOST_MEMBERS + Shapes::MOST_MEMBERS * (x | y << 8 | z << 16)
}

fn normal_in<R: Real>(feature: u32) -> V3<R> {
    let code = feature / Shapes::MOST_MEMBERS;
    V3::new(0, 8, 16).map(|shift| R::of(f64::from(code >> shift & 255) - 128.0)).unit()
}

pub fn face_alike<R: Real>(a: u32, b: u32) -> bool {
    a % Shapes::MOST_MEMBERS == b % Shapes::MOST_MEMBERS
        && normal_in::<R>(a).dot(normal_in(b)) > R::of(ALIKE)
}

type RootAndFlatness<R> = (u32, R);

impl<'a, R: Real> Meeting<'a, R> {
    #[inline]
    pub fn mesh(&self) -> Option<(&'a Wall<R>, &'a Forest<R>, RootAndFlatness<R>)> {
        let Obstacle::Wall(wall, forest) = self.other else { return None };
        let SurfaceShape::Mesh { root, flat, .. } = wall.shape else { return None };
        Some((wall, forest, (root, flat)))
    }

    pub fn offer_facets(&self, ball: Ball<R>, limit: R, offer: &mut dyn FnMut(Found<R>)) {
        let Some((wall, forest, tree)) = self.mesh() else { return };
        let centre = wall.in_own_axes(self.apart + self.searched.arm_to(ball.at));
        let course = (centre, wall.in_own_axes(self.path));
        let (facets, count) = forest.facets(tree, course, ball.radius, ball.radius + limit);
        for facet in &facets[..count] {
            offer(Found {
                ball: Ball { feature: with_normal(ball.feature, facet.normal), ..ball },
                normal: wall.in_world_axes(facet.normal),
                gap: facet.distance - ball.radius,
            });
        }
    }

    /// What has become of a ball's facet. None unless the other is a mesh that is still near.
    #[inline]
    pub fn follow(&self, ball: Ball<R>) -> Option<Found<R>> {
        self.mesh()?;
        let (was, mut best) = (normal_in::<R>(ball.feature), None::<Found<R>>);
        let likeness = |found: &Found<R>| normal_in::<R>(found.ball.feature).dot(was);
        self.offer_facets(ball, R::of(GENTLE) * self.searched.inner, &mut |found| {
            if best.is_none_or(|best| likeness(&found) > likeness(&best)) {
                best = Some(found);
            }
        });
        best
    }

    #[inline]
    pub fn is_mesh(&self) -> bool {
        self.mesh().is_some()
    }

    /// Whether a mesh is far from one plane within `limit` of the searched solid's centre.
    pub fn is_folded(&self, limit: R) -> bool {
        let Some((wall, forest, (root, _))) = self.mesh() else { return false };
        wall.nearest(forest, self.apart, limit).is_some_and(|facet| {
            let slack = R::of(GENTLE) * self.searched.inner;
            let shields = Shields { facets: &[facet], slack, both_sides: true, ..Shields::NONE };
            forest.nearest(root, wall.in_own_axes(self.apart), limit, shields).is_some()
        })
    }
}
