//! Lookahead: chooses a row's contact plane at the point where the pair's free paths first touch.
//!
//! The plane at the start of a step would stop a grain that is about to miss, and would deflect a
//! glancing impact the wrong way. Any tangent plane is safe between convex shapes.

use super::surface::DIRECTIONLESS;
use crate::model::V3;
use crate::physics::number::{Number, Real, TINY};

/// The most distance queries along one path.
pub const MOST_LOOKS: u32 = 4;

/// A tangent plane, found some way along a path.
#[derive(Clone, Copy)]
pub struct Plane<R> {
    pub normal: V3<R>,
    /// The plane's distance from the start of the path.
    pub distance: R,
    /// The fraction of the path at which the plane was found.
    pub ahead: R,
}

/// The predicted normal and gap of two spheres. `path` is that of the first, relative to the
/// second.
#[inline(always)]
pub fn between_spheres<N: Number>((normal, gap): (V3<N>, N), radii: N, path: V3<N>) -> (V3<N>, N) {
    let zero = gap.like(0.0);
    let one = gap.like(1.0);
    let tiny = gap.like(TINY);
    let apart = (radii + gap).max(gap.like(DIRECTIONLESS));
    let square = path.dot(path).max(tiny);
    let closing = -(path.dot(normal) * apart);
    let clear = gap * (apart + radii);
    let time_of_impact =
        clear / (closing + (closing * closing - square * clear).max(zero).sqrt()).max(tiny);
    let ahead = time_of_impact.min(closing / square).min(one).max(zero);
    let there = (normal * apart).plus(path, ahead);
    let turned = there.unit();
    // In this form the gap carries no rounding from the distance between the centres.
    let bend = turned - normal;
    let lost = (gap.like(0.5) * apart * bend.dot(bend)).min(gap.max(zero));
    (turned, gap - lost)
}

/// The predicted plane for a ball that starts at `distance` from a surface. `measure` gives the
/// distance and the normal after the ball's centre has moved by a given vector.
#[inline]
pub fn along_path<R: Real>(
    (distance, normal): (R, V3<R>),
    (radius, path): (R, V3<R>),
    measure: impl Fn(V3<R>) -> (R, V3<R>),
) -> Plane<R> {
    let mut best = Plane { normal, distance, ahead: R::ZERO };
    let closing = -path.dot(normal);
    if distance <= radius || closing <= distance - radius {
        return best;
    }
    let mut ahead = (distance - radius) / closing;
    for _ in 0..MOST_LOOKS {
        let (there, turned) = measure(path * ahead);
        let closing = -path.dot(turned);
        let distance = closing.mul_add(ahead, there);
        if distance < radius || turned.dot(normal) <= R::ZERO {
            ahead = R::of(0.5) * (best.ahead + ahead);
            continue;
        }
        best = Plane { normal: turned, distance, ahead };
        if closing <= distance - radius {
            break;
        }
        ahead = (distance - radius) / closing;
    }
    best
}
