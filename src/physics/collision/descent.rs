//! The narrowphase search of an ellipsoid against a wall or a box.
//!
//! With c the least semi-axis and e = √(size² − c²), the ellipsoid is the union of the balls of
//! radius c / √(1 + z²) about e z / √(1 + z²), over all vectors z.

use super::ellipsoid::{GAP_NOISE, LEVEL, MOST_TRIES, solve};
use super::query::{ContactPoint, Obstacle, PairQuery};
use super::solid::Solid;
use super::surface;
use crate::model::{Ball, SurfaceShape, V3, Wall};
use crate::physics::number::Real;

/// The starting values of z for searches along each axis of an ellipsoid: its tips, and points
/// between.
pub const STARTS: [f64; 6] = [-100.0, -1.0, -0.35, 0.35, 1.0, 100.0];
/// A search that ends on a steeper slope than this has stalled.
pub const NEARLY_LEVEL: f64 = 2e-3;

impl<R: Real> PairQuery<'_, R> {
    pub fn search_ellipsoid(
        &self,
        seed: &mut V3<R>,
        limit: R,
        offer: &mut dyn FnMut(ContactPoint<R>),
    ) {
        let own = self.searched;
        let outer = own.size.x.max(own.size.y).max(own.size.z);
        let middle = self.measure(Ball { radius: outer, ..Ball::default() });
        if middle.gap >= limit {
            return;
        }
        let (contact, is_level) =
            descend_to_ball(self, if seed.dot(*seed) > R::ZERO { *seed } else { middle.normal });
        *seed = contact.normal;
        offer(contact);
        // A revolved wall can touch the ellipsoid more than once only if it curves more than the
        // ellipsoid's flattest side.
        let is_narrow = matches!(self.other, Obstacle::Wall(wall @ Wall { shape: SurfaceShape::Revolved { axis, .. }, .. }, _)
            if wall.in_own_axes(self.apart).across(*axis).length() < outer * outer / own.inner + outer)
            || self.is_folded(outer + limit);
        // A search can also stall along the rim of a flat ellipsoid.
        if is_narrow || !is_level {
            offer(descend_to_ball(self, V3::default()).0);
            for (axis, size) in own.axes.into_iter().zip(own.size.to_array()) {
                let tip = (size * size - own.inner * own.inner).sqrt() / own.inner;
                for z in STARTS.into_iter().filter(|_| size > own.inner) {
                    offer(descend_to_ball(self, axis * (R::of(z) / tip.max(R::of(z.abs())))).0);
                }
            }
        }
    }

    /// How the normal from a wall or a box changes as the ball moves by `shift`.
    #[inline(always)]
    fn normal_derivative(&self, contact: &ContactPoint<R>, shift: V3<R>) -> V3<R> {
        let centre = self.apart + self.searched.arm_to(contact.ball.at);
        let apart = contact.gap + contact.ball.radius;
        match self.other {
            Obstacle::Wall(wall, bvh) => {
                wall.normal_derivative(bvh, centre, (apart, contact.normal), shift)
            }
            Obstacle::Solid(Solid { axes, size, .. }) => {
                let block = SurfaceShape::Block { min: *size * R::of(-1.0), max: *size };
                let away = surface::distance(&block, centre.along(axes));
                surface::normal_derivative(&block, centre.along(axes), away, shift.along(axes))
                    .out_of(axes)
            }
        }
    }
}

/// Finds the deepest of an ellipsoid's balls near the one that faces `normal`, by Newton's method
/// on z, and says whether the gap is level there. A shorter `normal` starts further from the tips.
/// Against a convex obstacle, the gap is convex over the balls' centres.
fn descend_to_ball<R: Real>(query: &PairQuery<R>, normal: V3<R>) -> (ContactPoint<R>, bool) {
    let solid = query.searched;
    let one = R::of(1.0);
    let foci = solid.size.map(|x| ((x - solid.inner) * (x + solid.inner)).max(R::ZERO).sqrt());
    let leaning = |normal: V3<R>| normal.along(&solid.axes).times(foci) * (one / solid.inner);
    let probe = |z: V3<R>| {
        let shrink = one / (one + z.dot(z)).sqrt();
        let at = z.times(foci).times(solid.size.map(|x| shrink / x));
        let contact = query.measure(Ball { at, radius: solid.inner * shrink, feature: 0 });
        (contact, z + leaning(contact.normal))
    };
    let mut z = leaning(normal) * -one;
    let (mut best, mut slope) = probe(z);
    let mut step = None;
    for _ in 0..MOST_TRIES {
        let span = (one + z.dot(z)).sqrt();
        if slope.length() < R::of(LEVEL) * span {
            break;
        }
        let stride = step.unwrap_or_else(|| {
            let mut columns = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
                .map(|it| V3::from(it).map(R::of));
            for dz in &mut columns {
                let shift = dz.plus(z, -z.dot(*dz) / (span * span)).times(foci) * (one / span);
                *dz = *dz + leaning(query.normal_derivative(&best, shift.out_of(&solid.axes)));
            }
            let (turn, determinant) = solve(columns, slope);
            // A concave surface can give the gap negative curvature. The step then follows the
            // slope.
            let sound = determinant > R::of(0.01)
                && turn.dot(slope.plus(z, -z.dot(slope) / (span * span))) > R::ZERO;
            let stride = if sound { turn * (-one / determinant) } else { slope * -one };
            stride * (span / stride.length()).min(one)
        });
        // An edge makes a narrow valley in the gap, which is straight in terms of the balls'
        // centres. So the step is straight in those terms, unless that leaves the ellipsoid.
        let outward = z.dot(stride) / (span * span);
        let straight = stride.plus(z, -outward);
        let left = one - outward - outward - straight.dot(straight);
        let next =
            if left > R::of(0.25) { (z + straight) * (one / left.sqrt()) } else { z + stride };
        let (contact, next_slope) = probe(next);
        let levels = next_slope.length() < R::of(0.5) * slope.length();
        if contact.gap < best.gap + if levels { R::of(GAP_NOISE) * solid.inner } else { R::ZERO } {
            z = next;
            best = contact;
            slope = next_slope;
            step = None;
        } else if stride.length() < R::of(LEVEL) * span {
            break;
        } else {
            step = Some(stride * R::of(0.3));
        }
    }
    (best, slope.length() < R::of(NEARLY_LEVEL))
}
