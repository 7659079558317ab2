//! How a grain moves, and the bounds on how far it could move.

use crate::model::{Grain, Point, QUANTA_PER_UNIT, V3};
use crate::physics::number::{Number, Real};

/// The sphere that a grain stays inside during an epoch.
///
/// Its diameter is the grain's free path, plus a skin. The path still ends inside it after any
/// inelastic impact with a fixed obstacle. A sphere about the starting point would need twice the
/// radius.
#[derive(Clone, Copy, Debug, Default)]
pub struct SweptSphere<R> {
    pub centre: Point,
    pub radius: R,
}

/// The largest radius of a [`SweptSphere`] at which the low words of positions can still measure
/// its pairs.
pub const LARGEST_SWEPT_RADIUS: f64 = 16.0;

/// `fall` is how far gravity alone moves a grain in `seconds`; `skin` is in radii.
pub fn swept_sphere<R: Real>(grain: &Grain<R>, seconds: R, fall: V3<R>, skin: R) -> SweptSphere<R> {
    let half_path = fall.plus(grain.velocity, seconds) * R::of(0.5);
    let radius = grain.radius.mul_add(skin, grain.radius) + half_path.length();
    SweptSphere {
        centre: moved(grain.position, half_path),
        radius: radius.min(R::of(LARGEST_SWEPT_RADIUS)),
    }
}

/// The work of an `acceleration` per unit mass over an epoch of equal steps of `seconds`. `way` is
/// the displacement, and `gain` the change of velocity. Each impulse works at the mean of the
/// velocities before and after its step, which matches the kinetic energy.
#[inline]
pub fn field_work<R: Real>(acceleration: V3<R>, way: V3<R>, gain: V3<R>, seconds: R) -> R {
    acceleration.dot(way.plus(gain, R::of(-0.5) * seconds))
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

/// A solid or a sub-body, as the sweeps see it.
#[derive(Clone, Copy)]
pub struct Motion<N> {
    pub velocity: V3<N>,
    pub inverse_mass: N,
    pub spin: V3<N>,
    /// For a sub-body, its share of the split solid's mass.
    pub share: N,
}

impl<N: Number> Motion<N> {
    #[inline(always)]
    pub fn with_spin_times(self, factor: N) -> Self {
        Self { spin: self.spin * factor, ..self }
    }
}
