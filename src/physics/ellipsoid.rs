//! The separation of an ellipsoid from a point, from another ellipsoid and from any surface.
//!
//! With c the least semi-axis and e = √(size² − c²), it is the union of the balls of radius
//! c / √(1 + z²) about e z / √(1 + z²), over all vectors z.

use super::Real;
use super::meeting::{Found, Meeting};
use super::solid::Solid;
use super::surface::{DIRECTIONLESS, perpendicular};
use crate::model::{Ball, V3};

/// Of any one search. Each keeps the best that it has seen.
pub const MOST_TRIES: u32 = 32;
/// Newton's method ends with a step this short, which leaves an error of about its square.
pub const LAST_STEP: f64 = 3e-3;
/// A slope that counts as level.
pub const LEVEL: f64 = 2e-5;
/// In inner radii: what rounding may add to a gap.
pub const GAP_NOISE: f64 = 2e-5;

/// The signed distance to a point in its own axes, and the direction in which that grows.
pub fn distance<R: Real>(size: V3<R>, inner: R, point: V3<R>) -> (R, V3<R>) {
    // Off the planes of symmetry, where the nearest point may not be single.
    let least = inner * R::of(1e-6);
    let point = point.map(|x| if x.size() < least { least } else { x });
    let (spread, reach) = (size.map(|x| (x - inner) * (x + inner)), size.times(point));
    let lowest = reach.map(R::size) - spread;
    let mut shift = lowest.x.at_least(lowest.y).at_least(lowest.z);
    // Newton's method on the reciprocal of a length, which rises to its root from below.
    for _ in 0..MOST_TRIES {
        let weights = spread.map(|x| R::of(1.0) / (x + shift));
        let parts = reach.times(weights);
        let square = parts.dot(parts);
        let step = (square.root() - R::of(1.0)) * square / parts.dot(parts.times(weights));
        shift = shift + step;
        if step < shift * R::of(LEVEL) {
            break;
        }
    }
    let normal = point.times(spread.map(|x| shift / (x + shift))).unit();
    (normal.dot(point) - normal.times(size).length(), normal)
}

/// The ball that touches its surface where the inward normal is `normal`.
#[inline]
pub fn ball_facing<R: Real>(solid: &Solid<R>, normal: V3<R>) -> Ball<R> {
    let (local, square) = (normal.along(&solid.axes), solid.inner * solid.inner);
    let per_support = R::of(1.0) / local.times(solid.size).length();
    let at = solid.size.map(|x| square / x - x).times(local) * per_support;
    Ball { at, radius: square * per_support, feature: 0 }
}

/// The semi-axes, as vectors.
#[inline]
fn spars<R: Real>(solid: &Solid<R>) -> [V3<R>; 3] {
    [solid.axes[0] * solid.size.x, solid.axes[1] * solid.size.y, solid.axes[2] * solid.size.z]
}

/// The x for which x₀ a + x₁ b + x₂ c is `target` times the determinant, and the determinant.
#[inline]
fn solve<R: Real>([a, b, c]: [V3<R>; 3], target: V3<R>) -> (V3<R>, R) {
    let across = [b.cross(c), c.cross(a), a.cross(b)];
    (target.along(&across), a.dot(across[0]))
}

/// Near the normal at which two ellipsoids would touch if both were scaled alike. That problem is
/// convex, so this cannot lead to the wrong side.
fn first_normal<R: Real>(spars: &[[V3<R>; 3]; 2], apart: V3<R>, limit: R) -> V3<R> {
    let lost = apart.length() < R::of(DIRECTIONLESS);
    let way = if lost { V3::new(0.36, 0.48, 0.8).map(R::of) } else { apart.unit() };
    let mut normal = way;
    for _ in 0..3 {
        let supports = [normal.along(&spars[0]).length(), normal.along(&spars[1]).length()];
        if normal.dot(apart) - supports[0] - supports[1] >= limit {
            break;
        }
        let mut sum = [V3::default(); 3];
        for (spars, support) in spars.iter().zip(supports) {
            for &spar in spars {
                let part = spar * (R::of(1.0) / support);
                sum = [
                    sum[0].plus(part, spar.x),
                    sum[1].plus(part, spar.y),
                    sum[2].plus(part, spar.z),
                ];
            }
        }
        let scale = R::of(1.0) / (supports[0] + supports[1]);
        normal = solve(sum.map(|column| column * scale), way).0.unit();
    }
    normal
}

/// The largest separation of two ellipsoids along any normal, by Newton's method from `seed`, or
/// afresh if that is zero. It stops at any normal that parts them by `limit`.
#[inline]
pub fn separation<R: Real>(
    [a, b]: [&Solid<R>; 2],
    apart: V3<R>,
    seed: V3<R>,
    limit: R,
) -> (R, V3<R>) {
    let spars = [spars(a), spars(b)];
    let mut normal =
        if seed.dot(seed) > R::ZERO { seed } else { first_normal(&spars, apart, limit) };
    let (mut best, mut step) = ((R::of(-f64::from(f32::MAX)), normal), V3::default());
    let noise = R::of(GAP_NOISE) * a.inner.at_most(b.inner);
    for _ in 0..MOST_TRIES {
        let parts = [normal.along(&spars[0]), normal.along(&spars[1])];
        let supports = [parts[0].length(), parts[1].length()];
        let gap = normal.dot(apart) - supports[0] - supports[1];
        if gap >= limit {
            return (gap, normal);
        }
        if gap < best.0 - noise {
            step = step * R::of(0.3);
        } else {
            best = (gap, normal);
            let first = perpendicular(normal);
            let second = normal.cross(first);
            let mut slope = [apart.dot(first), apart.dot(second)];
            let (mut bend, mut roundness) = ([R::ZERO; 3], R::ZERO);
            for (side, inner) in [a.inner, b.inner].into_iter().enumerate() {
                let per_support = R::of(1.0) / supports[side];
                let (u, v) = (first.along(&spars[side]), second.along(&spars[side]));
                let (p, q) = (u.dot(parts[side]) * per_support, v.dot(parts[side]) * per_support);
                slope = [slope[0] - p, slope[1] - q];
                bend[0] = (u.dot(u) - p * p).times_plus(per_support, bend[0]);
                bend[1] = (v.dot(v) - q * q).times_plus(per_support, bend[1]);
                bend[2] = (u.dot(v) - p * q).times_plus(per_support, bend[2]);
                roundness = (inner * inner).times_plus(per_support, roundness);
            }
            // Deep in overlap, the true curvature could point the step downhill.
            let lift = gap.at_least(R::of(-0.9) * roundness);
            let (uu, vv, uv) = (bend[0] + lift, bend[1] + lift, bend[2]);
            let per_area = R::of(1.0) / (uu * vv - uv * uv);
            let (x, y) = (vv * slope[0] - uv * slope[1], uu * slope[1] - uv * slope[0]);
            let (x, y) = (x * per_area, y * per_area);
            step = (first * x).plus(second, y);
            let square = x.times_plus(x, y * y);
            if square * (uu + vv) < R::of(LAST_STEP * LAST_STEP) * roundness {
                let gain = R::of(0.5) * x.times_plus(slope[0], y * slope[1]);
                return (gap + gain, (normal + step).unit());
            }
            step = step * (R::of(0.5) / square.root()).at_most(R::of(1.0));
        }
        normal = (best.1 + step).unit();
    }
    best
}

/// The deepest of an ellipsoid's balls near the one that faces `normal`, by Newton's method on z.
/// Against anything convex, the gap is convex over the balls' centres.
pub fn descend<R: Real>(meeting: &Meeting<R>, normal: V3<R>) -> Found<R> {
    let (solid, one) = (meeting.searched, R::of(1.0));
    let foci = solid.size.map(|x| ((x - solid.inner) * (x + solid.inner)).at_least(R::ZERO).root());
    let leaning = |normal: V3<R>| normal.along(&solid.axes).times(foci) * (one / solid.inner);
    let probe = |z: V3<R>| {
        let shrink = one / (one + z.dot(z)).root();
        let at = z.times(foci).times(solid.size.map(|x| shrink / x));
        let found = meeting.measure(Ball { at, radius: solid.inner * shrink, feature: 0 });
        (found, z + leaning(found.normal))
    };
    let mut z = leaning(normal) * -one;
    let ((mut best, mut slope), mut step) = (probe(z), None);
    for _ in 0..MOST_TRIES {
        let span = (one + z.dot(z)).root();
        if slope.length() < R::of(LEVEL) * span {
            break;
        }
        let stride = step.unwrap_or_else(|| {
            let column = |axis: usize| {
                let mut unit = [R::ZERO; 3];
                unit[axis] = one;
                let nudge = R::of(LAST_STEP) * span;
                if foci.to_array()[axis] == R::ZERO {
                    return unit.into();
                }
                (probe(z.plus(unit.into(), nudge)).1 - slope) * (one / nudge)
            };
            let (turn, determinant) = solve([column(0), column(1), column(2)], slope);
            // A hollow surface can bend the gap the wrong way; then only the slope is followed.
            let sound = determinant > R::of(0.01)
                && turn.dot(slope.plus(z, -z.dot(slope) / (span * span))) > R::ZERO;
            let stride = if sound { turn * (-one / determinant) } else { slope * -one };
            stride * (span / stride.length()).at_most(one)
        });
        let (found, next_slope) = probe(z + stride);
        let levels = next_slope.length() < R::of(0.5) * slope.length();
        if found.gap < best.gap + if levels { R::of(GAP_NOISE) * solid.inner } else { R::ZERO } {
            (z, best, slope, step) = (z + stride, found, next_slope, None);
        } else if stride.length() < R::of(LEVEL) * span {
            break;
        } else {
            step = Some(stride * R::of(0.3));
        }
    }
    best
}
