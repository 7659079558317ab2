//! The narrowphase search of a capsule or a torus, whose balls lie along a curve.

use super::ellipsoid::{LEVEL, MOST_TRIES};
use super::query::{ContactPoint, PairQuery};
use crate::model::{Kind, V3};
use crate::physics::number::Real;

/// A torus's ring is divided into `ARCS` arcs, and searched in strides of up to `LONGEST_STRIDE` of
/// them.
pub const ARCS: u32 = 256;
pub const LONGEST_STRIDE: u32 = 16;
/// A ring lies flat on the obstacle where the gap's slope along it is below this.
pub const FLAT: f64 = 0.01;
/// A capsule is searched against a revolved wall or a mesh in this many segments.
pub const LENGTHS: u32 = 6;

impl<R: Real> PairQuery<'_, R> {
    /// Walks the axis of a capsule or the ring of a torus, and refines each local minimum of the
    /// gap.
    pub fn search_curve(&self, limit: R, offer: &mut dyn FnMut(ContactPoint<R>)) {
        let own = self.searched;
        let zero = R::ZERO;
        let is_ring = own.kind == Kind::Torus;
        let (pieces, longest) = match (is_ring, self.can_be_hollow()) {
            (true, _) => (ARCS, LONGEST_STRIDE),
            (false, true) => (LENGTHS, 1),
            (false, false) => (1, 1),
        };
        let probe = |at: V3<R>| {
            let at = if is_ring { at.unit() } else { at };
            let ahead =
                if is_ring { (own.axes[1] * at.x).plus(own.axes[0], -at.y) } else { own.axes[2] };
            let contact = self.measure_core(at);
            (contact, contact.normal.dot(ahead))
        };
        let mut last = probe(V3::new(f64::from(is_ring), 0.0, f64::from(is_ring) - 1.0).map(R::of));
        // A line contact needs its ends: both ends of a capsule, or points all round a flat-lying
        // ring.
        let is_end = |slope: R| !is_ring || slope.abs() < R::of(FLAT);
        if is_end(last.1) {
            offer(last.0);
        }
        let mut done = 0;
        let mut stride = longest;
        while done < pieces {
            let part = f64::from(stride) / f64::from(pieces);
            let from = last.0.ball.at;
            let angle = std::f64::consts::TAU * part;
            let next = probe(if is_ring {
                from.plus(V3::new(-from.y, from.x, zero), R::of(tangent(angle)))
            } else {
                V3::new(zero, zero, from.z + R::of(2.0 * part))
            });
            let length = (next.0.ball.at - from).times(own.size).length();
            let could_close = last.0.gap + next.0.gap - R::of(1.01) * length < limit + limit;
            // The slope falls no faster than the ring bends, so a steep enough slope hides no
            // minimum.
            if could_close && stride > 1 && last.1 < R::of(angle) && next.1 > R::of(-angle) {
                stride /= 2;
                continue;
            }
            if could_close && last.1 < zero && next.1 >= zero {
                offer(level_out([last, next], probe));
            }
            last = next;
            done += stride;
            stride = longest.min(1 << done.trailing_zeros());
            let is_post = if is_ring { stride == longest && done < pieces } else { done == pieces };
            if is_post && is_end(last.1) {
                offer(last.0);
            }
        }
    }
}

/// The tangent of a small angle, by a series that the CPU and the GPU evaluate alike.
fn tangent(angle: f64) -> f64 {
    let square = angle * angle;
    angle * (1.0 + square * (1.0 / 3.0 + square * (2.0 / 15.0 + square * 17.0 / 315.0)))
}

/// Finds the minimum of the gap between a falling and a rising sample, by the Illinois method.
fn level_out<R: Real>(
    mut ends: [(ContactPoint<R>, R); 2],
    probe: impl Fn(V3<R>) -> (ContactPoint<R>, R),
) -> ContactPoint<R> {
    let mut moved = 2;
    for _ in 0..MOST_TRIES {
        let [(low, down), (high, up)] = ends;
        let middle = probe(low.ball.at.plus(high.ball.at - low.ball.at, down / (down - up)));
        if middle.1.abs() < R::of(LEVEL) {
            return middle.0;
        }
        let side = usize::from(middle.1 > R::ZERO);
        ends[side] = middle;
        if std::mem::replace(&mut moved, side) == side {
            ends[1 - side].1 = ends[1 - side].1 * R::of(0.5);
        }
    }
    ends[usize::from(ends[1].0.gap < ends[0].0.gap)].0
}
