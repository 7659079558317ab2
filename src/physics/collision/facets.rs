//! The narrowphase of a shape against a mesh.

use super::feature::{normal_in, with_normal};
use super::mesh::Occluders;
use super::query::{ContactPoint, PairQuery};
use crate::model::Ball;
use crate::physics::number::Real;

/// A mesh that departs from a plane by less than this, in inner radii, touches a convex shape in
/// one place.
pub const GENTLE: f64 = 0.1;

impl<R: Real> PairQuery<'_, R> {
    /// Offers a contact point for each facet of the mesh within `limit` of a ball.
    pub fn offer_facets(&self, ball: Ball<R>, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
        let Some((wall, bvh, tree)) = self.mesh() else { return };
        let centre = wall.in_own_axes(self.apart + self.searched.arm_to(ball.at));
        let course = (centre, wall.in_own_axes(self.path));
        let (facets, count) = bvh.facets(tree, course, ball.radius, ball.radius + limit);
        for facet in &facets[..count] {
            offer(ContactPoint {
                ball: Ball { feature: with_normal(ball.feature, facet.normal), ..ball },
                normal: wall.in_world_axes(facet.normal),
                gap: facet.distance - ball.radius,
            });
        }
    }

    /// Tracks a ball's facet: the present contact point whose normal is most like the stored one.
    /// Returns `None` unless the obstacle is a mesh that is still near.
    #[inline]
    pub fn follow(&self, ball: Ball<R>) -> Option<ContactPoint<R>> {
        self.mesh()?;
        let was = normal_in::<R>(ball.feature);
        let mut best = None::<ContactPoint<R>>;
        let likeness = |contact: &ContactPoint<R>| normal_in::<R>(contact.ball.feature).dot(was);
        self.offer_facets(ball, R::of(GENTLE) * self.searched.inner, &mut |contact| {
            if best.is_none_or(|best| likeness(&contact) > likeness(&best)) {
                best = Some(contact);
            }
        });
        best
    }

    /// Whether the mesh departs from a single plane within `limit` of the searched solid's centre.
    pub fn is_folded(&self, limit: R) -> bool {
        let Some((wall, bvh, (root, _))) = self.mesh() else { return false };
        wall.nearest(bvh, self.apart, limit).is_some_and(|facet| {
            let slack = R::of(GENTLE) * self.searched.inner;
            let occluders =
                Occluders { facets: &[facet], slack, both_sides: true, ..Occluders::NONE };
            bvh.nearest(root, wall.in_own_axes(self.apart), limit, occluders).is_some()
        })
    }
}
