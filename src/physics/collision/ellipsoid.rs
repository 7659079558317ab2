//! The separation of an ellipsoid from a point and from another ellipsoid.

use super::surface::{DIRECTIONLESS, perpendicular};
use crate::model::V3;
use crate::physics::number::{Number, Real};

/// The most iterations of any one search. Each search keeps the best result that it has seen.
pub const MOST_TRIES: u32 = 48;
/// Newton's method ends with a step this short, which leaves an error of about its square.
pub const LAST_STEP: f64 = 3e-3;
/// A slope below this counts as zero.
pub const LEVEL: f64 = 2e-5;
/// The error that rounding may add to a gap, in inner radii.
pub const GAP_NOISE: f64 = 2e-5;

/// The signed distance and the outward normal of a point, which is given in the ellipsoid's axes.
pub fn distance<R: Real>(size: V3<R>, inner: R, point: V3<R>) -> (R, V3<R>) {
    // Move the point off the planes of symmetry, where the nearest point may not be unique.
    let least = inner * R::of(1e-6);
    let point = point.map(|x| if x.abs() < least { least } else { x });
    let spread = size.map(|x| (x - inner) * (x + inner));
    let scaled_point = size.times(point);
    let lowest = scaled_point.map(R::abs) - spread;
    let mut shift = lowest.x.max(lowest.y).max(lowest.z);
    // Newton's method on the reciprocal of a length, which rises to its root from below.
    for _ in 0..MOST_TRIES {
        let weights = spread.map(|x| R::of(1.0) / (x + shift));
        let parts = scaled_point.times(weights);
        let square = parts.dot(parts);
        let step = (square.sqrt() - R::of(1.0)) * square / parts.dot(parts.times(weights));
        shift = shift + step;
        if step < shift * R::of(LEVEL) {
            break;
        }
    }
    let normal = point.times(spread.map(|x| shift / (x + shift))).unit();
    (normal.dot(point) - normal.times(size).length(), normal)
}

/// Cramer's rule for x₀ a + x₁ b + x₂ c = `target`. Returns x times the determinant, and the
/// determinant.
#[inline(always)]
pub fn solve<N: Number>([a, b, c]: [V3<N>; 3], target: V3<N>) -> (V3<N>, N) {
    let across = [b.cross(c), c.cross(a), a.cross(b)];
    (target.along(&across), a.dot(across[0]))
}

/// Two ellipsoids. Their separation is the largest gap between their projections on any normal.
#[derive(Clone, Copy)]
pub struct EllipsoidPair<N> {
    /// The semi-axes of each ellipsoid, as vectors.
    pub semi_axes: [[V3<N>; 3]; 2],
    pub inners: [N; 2],
    /// The vector from the second centre to the first.
    pub apart: V3<N>,
}

/// A step of Newton's method on the normal.
pub struct Newton<N> {
    pub step: V3<N>,
    /// The predicted increase of the gap.
    pub gain: N,
    /// If this is below one, the step is the last.
    pub error_ratio: N,
}

#[inline(always)]
pub fn semi_axes<N: Number>(axes: &[V3<N>; 3], size: V3<N>) -> [V3<N>; 3] {
    [axes[0] * size.x, axes[1] * size.y, axes[2] * size.z]
}

impl<N: Number> EllipsoidPair<N> {
    #[inline(always)]
    pub fn gap(&self, normal: V3<N>) -> N {
        normal.dot(self.apart)
            - normal.along(&self.semi_axes[0]).length()
            - normal.along(&self.semi_axes[1]).length()
    }

    /// A first guess, near the normal at which the ellipsoids would touch if both were scaled
    /// alike. That problem is convex, so the guess cannot be on the wrong side.
    #[inline(always)]
    pub fn first_normal(&self) -> V3<N> {
        let (zero, one) = (self.apart.x.like(0.0), self.apart.x.like(1.0));
        // Coincident centres separate along a direction that is not an axis of symmetry.
        let lost = self.apart.length().if_below(one.like(DIRECTIONLESS), one, zero);
        let way =
            self.apart.plus(V3::new(one.like(0.36), one.like(0.48), one.like(0.8)), lost).unit();
        let mut normal = way;
        for _ in 0..3 {
            let mut sum = [V3::new(zero, zero, zero); 3];
            for semi_axes in &self.semi_axes {
                let per_support = one / normal.along(semi_axes).length();
                for &semi_axis in semi_axes {
                    let part = semi_axis * per_support;
                    sum = [
                        sum[0].plus(part, semi_axis.x),
                        sum[1].plus(part, semi_axis.y),
                        sum[2].plus(part, semi_axis.z),
                    ];
                }
            }
            normal = solve(sum, way).0.unit();
        }
        normal
    }

    #[inline(always)]
    pub fn newton_step(&self, normal: V3<N>, gap: N) -> Newton<N> {
        let zero = gap.like(0.0);
        let one = gap.like(1.0);
        let first = perpendicular(normal);
        let second = normal.cross(first);
        let mut slope = [self.apart.dot(first), self.apart.dot(second)];
        let mut bend = [zero; 3];
        let mut roundness = zero;
        for (semi_axes, inner) in self.semi_axes.iter().zip(self.inners) {
            let parts = normal.along(semi_axes);
            let u = first.along(semi_axes);
            let v = second.along(semi_axes);
            let per_support = one / parts.length();
            let (p, q) = (u.dot(parts) * per_support, v.dot(parts) * per_support);
            slope = [slope[0] - p, slope[1] - q];
            bend[0] = (u.dot(u) - p * p).mul_add(per_support, bend[0]);
            bend[1] = (v.dot(v) - q * q).mul_add(per_support, bend[1]);
            bend[2] = (u.dot(v) - p * q).mul_add(per_support, bend[2]);
            roundness = (inner * inner).mul_add(per_support, roundness);
        }
        // Deep in overlap, the true curvature could point the step downhill.
        let lift = gap.max(one.like(-0.9) * roundness);
        let uu = bend[0] + lift;
        let vv = bend[1] + lift;
        let uv = bend[2];
        let per_area = one / (uu * vv - uv * uv);
        let x = (vv * slope[0] - uv * slope[1]) * per_area;
        let y = (uu * slope[1] - uv * slope[0]) * per_area;
        let square = x.mul_add(x, y * y);
        Newton {
            step: (first * x).plus(second, y) * (one.like(0.5) / square.sqrt()).min(one),
            gain: one.like(0.5) * x.mul_add(slope[0], y * slope[1]),
            error_ratio: square * (uu + vv) / (one.like(LAST_STEP * LAST_STEP) * roundness),
        }
    }
}

impl<R: Real> EllipsoidPair<R> {
    /// The separation and its normal. The search starts from `seed`, or afresh if that is zero, and
    /// stops at any normal with a gap of `limit`.
    pub fn separation(&self, seed: V3<R>, limit: R) -> (R, V3<R>) {
        let mut normal = if seed.dot(seed) > R::ZERO { seed } else { self.first_normal() };
        let mut best = (R::of(f32::MIN.into()), normal);
        let mut step = V3::default();
        let noise = R::of(GAP_NOISE) * self.inners[0].min(self.inners[1]);
        for _ in 0..MOST_TRIES {
            let gap = self.gap(normal);
            if gap >= limit {
                return (gap, normal);
            }
            if gap < best.0 - noise {
                step = step * R::of(0.3);
            } else {
                let newton = self.newton_step(normal, gap);
                if newton.error_ratio < R::of(1.0) {
                    return (gap + newton.gain, (normal + newton.step).unit());
                }
                best = (gap, normal);
                step = newton.step;
            }
            normal = (best.1 + step).unit();
        }
        best
    }
}
