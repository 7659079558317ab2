//! Orientations, as unit quaternions with w first, and how a free body's changes.

use super::motion::turned;
use super::{Number, Real};
use crate::model::V3;

#[inline(always)]
pub fn rotated<N: Number>([w, x, y, z]: [N; 4], vector: V3<N>) -> V3<N> {
    let axis = V3::new(x, y, z);
    vector.plus(axis.cross(axis.cross(vector).plus(vector, w)), w.like(2.0))
}

#[inline(always)]
pub fn unrotated<N: Number>([w, x, y, z]: [N; 4], vector: V3<N>) -> V3<N> {
    rotated([w, -x, -y, -z], vector)
}

/// `vector` scaled along each of the body's axes.
#[inline]
pub fn scaled<R: Real>(orientation: [R; 4], by: V3<R>, vector: V3<R>) -> V3<R> {
    rotated(orientation, unrotated(orientation, vector).times(by))
}

/// The body's axes, in the world's.
#[inline(always)]
pub fn axes<N: Number>([w, x, y, z]: [N; 4]) -> [V3<N>; 3] {
    let (one, [u, v, s]) = (w.like(1.0), [x + x, y + y, z + z]);
    [
        V3::new(one - y * v - z * s, x * v + w * s, x * s - w * v),
        V3::new(x * v - w * s, one - x * u - z * s, y * s + w * u),
        V3::new(x * s + w * v, y * s - w * u, one - x * u - y * v),
    ]
}

/// The orientation and the angular velocity after a step of free flight; `inverse` is of the
/// inertia, on any scale. The turn is split into one about the angular momentum and turns about the
/// body's axes, each exact, so that the momentum is kept and the energy does not drift.
#[inline]
pub fn tumbled<R: Real>(
    orientation: [R; 4],
    inverse: V3<R>,
    angular_velocity: V3<R>,
    seconds: R,
) -> ([R; 4], V3<R>) {
    let momentum = scaled(orientation, inverse.map(|x| R::of(1.0) / x), angular_velocity);
    let middle =
        inverse.z.at_least(inverse.x.at_most(inverse.y)).at_most(inverse.x.at_least(inverse.y));
    let mut orientation = turned(orientation, momentum * (middle * seconds));
    for (axis, part) in [(0, 0.5), (1, 0.5), (2, 1.0), (1, 0.5), (0, 0.5)] {
        let mut rates = [R::ZERO; 3];
        rates[axis] = (inverse.to_array()[axis] - middle) * R::of(part) * seconds;
        if rates[axis] != R::ZERO {
            orientation = turned(orientation, scaled(orientation, rates.into(), momentum));
        }
    }
    (orientation, scaled(orientation, inverse, momentum))
}
