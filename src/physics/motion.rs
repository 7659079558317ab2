//! How a grain moves, and how far it could.

use super::Real;
use crate::model::{Grain, Point, QUANTA_PER_UNIT, V3};

/// The ball that a grain stays inside during an epoch.
///
/// It has the grain's free path for a diameter, plus a skin. Whatever an inelastic blow against
/// something fixed leaves of that path ends inside it, at half the radius of a ball about the start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach<R> {
    pub centre: Point,
    pub radius: R,
}

/// The largest [`Reach`] whose pairs the low words of positions can still measure.
pub const LONGEST_REACH: f64 = 16.0;

/// `fall` is how far gravity alone moves a grain in `seconds`; `skin` is in radii.
pub fn reach<R: Real>(grain: &Grain<R>, seconds: R, fall: V3<R>, skin: R) -> Reach<R> {
    let half_path = fall.plus(grain.velocity, seconds) * R::of(0.5);
    let radius = grain.radius.times_plus(skin, grain.radius) + half_path.length();
    Reach { centre: moved(grain.position, half_path), radius: radius.at_most(R::of(LONGEST_REACH)) }
}

#[inline]
pub fn moved<R: Real>(point: Point, by: V3<R>) -> Point {
    let quanta = by.map(|x| {
        let exact = (x * R::of(QUANTA_PER_UNIT)).get();
        i64::from((exact + 0.5_f64.copysign(exact)) as i32)
    });
    [point[0] + quanta.x, point[1] + quanta.y, point[2] + quanta.z]
}

#[inline]
pub fn offset<R: Real>(to: Point, from: Point) -> V3<R> {
    V3::new(to[0] - from[0], to[1] - from[1], to[2] - from[2])
        .map(|quanta| R::of(quanta as f64 * (1.0 / QUANTA_PER_UNIT)))
}

/// An orientation after a turn by `angle`, a rotation vector in world axes.
#[inline]
pub fn turned<R: Real>([w, x, y, z]: [R; 4], angle: V3<R>) -> [R; 4] {
    let square = angle.dot(angle);
    let (keep, turn) = if square < R::of(0.25) {
        // The series of tan(a / 2) / a: the normalisation below supplies the cosine.
        let series = square.times_plus(R::of(1.0 / 240.0), R::of(1.0 / 24.0));
        (R::of(1.0), angle * square.times_plus(series, R::of(0.5)))
    } else {
        let size = square.get().sqrt();
        let (sine, cosine) = (0.5 * size).sin_cos();
        (R::of(cosine), angle * R::of(sine / size))
    };
    let vector = V3::new(x, y, z);
    let (w, vector) =
        (w * keep - turn.dot(vector), (vector * keep).plus(turn, w) + turn.cross(vector));
    let scale = R::of(1.0) / w.times_plus(w, vector.dot(vector)).root();
    [w * scale, vector.x * scale, vector.y * scale, vector.z * scale]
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
