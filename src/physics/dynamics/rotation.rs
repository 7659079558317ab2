//! Orientations, as unit quaternions with w first, and the rotation of a free body.

use crate::model::V3;
use crate::physics::number::{Number, Real};

/// From this angle on, in radians, a rotation takes a sine and a cosine in place of a series.
pub const WIDE_TURN: f64 = 0.5;

#[inline(always)]
pub fn rotated<N: Number>([w, x, y, z]: [N; 4], vector: V3<N>) -> V3<N> {
    let axis = V3::new(x, y, z);
    vector.plus(axis.cross(axis.cross(vector).plus(vector, w)), w.like(2.0))
}

#[inline(always)]
pub fn unrotated<N: Number>([w, x, y, z]: [N; 4], vector: V3<N>) -> V3<N> {
    rotated([w, -x, -y, -z], vector)
}

#[inline]
pub fn quaternion([w, x, y, z]: [f64; 4]) -> glam::DQuat {
    glam::DQuat::from_xyzw(x, y, z, w)
}

/// The quaternion product: the orientation of something rotated by `second` in the axes of `first`.
#[inline]
pub fn composed<R: Real>(first: [R; 4], second: [R; 4]) -> [R; 4] {
    let [first, second] = [first, second].map(|[w, x, y, z]| (w, V3::new(x, y, z)));
    let (w, V3 { x, y, z }) = product(first, second);
    [w, x, y, z]
}

/// `vector` scaled along each of the body's axes.
#[inline]
pub fn scaled<R: Real>(orientation: [R; 4], by: V3<R>, vector: V3<R>) -> V3<R> {
    rotated(orientation, unrotated(orientation, vector).times(by))
}

/// The body's axes, expressed in world axes.
#[inline(always)]
pub fn axes<N: Number>([w, x, y, z]: [N; 4]) -> [V3<N>; 3] {
    let one = w.like(1.0);
    let [u, v, s] = [x + x, y + y, z + z];
    [
        V3::new(one - y * v - z * s, x * v + w * s, x * s - w * v),
        V3::new(x * v - w * s, one - x * u - z * s, y * s + w * u),
        V3::new(x * s + w * v, y * s - w * u, one - x * u - y * v),
    ]
}

/// The rotation by the vector `angle`, as a quaternion that is not normalised.
#[inline]
fn turn_by<R: Real>(angle: V3<R>) -> (R, V3<R>) {
    if angle.dot(angle) < R::of(WIDE_TURN * WIDE_TURN) {
        small_turn_by(angle)
    } else {
        wide_turn_by(angle)
    }
}

#[inline(always)]
fn small_turn_by<N: Number>(angle: V3<N>) -> (N, V3<N>) {
    let square = angle.dot(angle);
    // The series of tan(a / 2) / a: normalising supplies the cosine.
    let series = square.mul_add(square.like(1.0 / 240.0), square.like(1.0 / 24.0));
    (square.like(1.0), angle * square.mul_add(series, square.like(0.5)))
}

/// The rotation by a large angle. If it were inlined, the compiler would compute the sine for every
/// rotation.
#[cold]
#[inline(never)]
fn wide_turn_by<R: Real>(angle: V3<R>) -> (R, V3<R>) {
    let size = angle.dot(angle).get().sqrt();
    let (sine, cosine) = (0.5 * size).sin_cos();
    (R::of(cosine), angle * R::of(sine / size))
}

#[inline(always)]
fn product<N: Number>((keep, turn): (N, V3<N>), (w, vector): (N, V3<N>)) -> (N, V3<N>) {
    (w * keep - turn.dot(vector), (vector * keep).plus(turn, w) + turn.cross(vector))
}

#[inline(always)]
fn normalised<N: Number>((w, vector): (N, V3<N>)) -> [N; 4] {
    let scale = w.like(1.0) / w.mul_add(w, vector.dot(vector)).sqrt();
    [w * scale, vector.x * scale, vector.y * scale, vector.z * scale]
}

/// An orientation after a rotation by the vector `angle`, which is in world axes.
#[inline]
pub fn turned<R: Real>([w, x, y, z]: [R; 4], angle: V3<R>) -> [R; 4] {
    normalised(product(turn_by(angle), (w, V3::new(x, y, z))))
}

/// [`turned`], for an angle below [`WIDE_TURN`].
#[inline(always)]
pub fn turned_a_little<N: Number>([w, x, y, z]: [N; 4], angle: V3<N>) -> [N; 4] {
    normalised(product(small_turn_by(angle), (w, V3::new(x, y, z))))
}

/// The orientation after a step of free flight, and the angular velocity in the body's axes.
///
/// `momentum` is the angular momentum in those axes, and `inverse` is the inverse inertia, on any
/// common scale. The motion is split into exact rotations about the momentum and about the body's
/// axes, so that the momentum is conserved and the energy does not drift.
#[inline]
pub fn tumbled<R: Real>(
    [w, x, y, z]: [R; 4],
    inverse: V3<R>,
    mut momentum: V3<R>,
    seconds: R,
) -> ([R; 4], V3<R>) {
    let middle = inverse.z.max(inverse.x.min(inverse.y)).min(inverse.x.max(inverse.y));
    let mut orientation = product((w, V3::new(x, y, z)), turn_by(momentum * (middle * seconds)));
    let rates = inverse.map(|inverse| (inverse - middle) * seconds);
    // With two equal moments of inertia, only one rotation is left, and it needs no splitting.
    let is_single = rates.x * rates.y == R::ZERO && (rates.x + rates.y) * rates.z == R::ZERO;
    let parts: &[[f64; 3]] = if is_single {
        &[[1.0; 3]]
    } else {
        &[[0.5, 0.0, 0.0], [0.0, 0.5, 0.0], [0.0, 0.0, 1.0], [0.0, 0.5, 0.0], [0.5, 0.0, 0.0]]
    };
    for &part in parts {
        let (keep, turn) = turn_by(momentum.times(rates).times(V3::from(part).map(R::of)));
        let twice = R::of(2.0) / keep.mul_add(keep, turn.dot(turn));
        momentum = momentum.plus(turn.cross(turn.cross(momentum).plus(momentum, -keep)), twice);
        orientation = product(orientation, (keep, turn));
    }
    (normalised(orientation), momentum.times(inverse))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn turns_add_up_about_world_axes() {
        let quarter = |start, axis: V3<f64>| {
            (0..10).fold(start, |q, _| turned(q, axis * (std::f64::consts::FRAC_PI_2 / 10.0)))
        };
        let about_x = quarter([1.0, 0.0, 0.0, 0.0], V3::new(1.0, 0.0, 0.0));
        let then_z = quarter(about_x, V3::new(0.0, 0.0, 1.0));
        let at_once = turned(about_x, V3::new(0.0, 0.0, std::f64::consts::FRAC_PI_2));
        for turn in [then_z, at_once] {
            assert!(turn.iter().all(|part| (part - 0.5).abs() < 1e-7), "{turn:?}");
        }
    }
}
