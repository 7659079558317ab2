//! Capsules that grow and divide.

use super::motion::moved;
use super::rotation::axes;
use crate::model::{Form, Grain, Medium, V3};
use crate::physics::number::Real;

/// An integer hash. It is a bijection, and maps only zero to zero.
pub fn scrambled(mut bits: u32) -> u32 {
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    bits ^ bits >> 16
}

/// The increase of an outer radius in `seconds`.
#[inline]
pub fn grown<R: Real>(form: &Form<R>, radius: R, seconds: R) -> R {
    let x = form.growth.rate * seconds;
    radius * x * x.mul_add(x.mul_add(R::of(1.0 / 6.0), R::of(0.5)), R::of(1.0))
}

#[inline]
pub fn is_ripe<R: Real>(grain: &Grain<R>, form: &Form<R>) -> bool {
    form.grows() && grain.radius >= form.growth.ripe && grain.sink.is_none()
}

/// Divides a cell into two halves, tip to tip, with the ids `id` and `id + 1`.
pub fn daughters<R: Real>(mother: &Grain<R>, form: &Form<R>, id: u32) -> [Grain<R>; 2] {
    let radius = R::of(0.5) * mother.radius;
    let half = Grain { spin: mother.spin * R::of(0.5), ..grain_of_radius(mother, form, radius) };
    let way = axes(mother.orientation)[2] * radius;
    [(id, way * R::of(-1.0)), (id + 1, way)].map(|(id, way)| Grain {
        id,
        position: moved(mother.position, way),
        ..half
    })
}

/// The random rotation that a daughter cell attempts in its first step. Contacts resist it, so it
/// causes no overlap.
#[inline]
pub fn birth_turn<R: Real>(grain: &Grain<R>, form: &Form<R>, medium: &Medium<R>) -> V3<R> {
    let bits = scrambled(scrambled(medium.seed) ^ grain.id);
    let [x, y] = [bits & 0xffff, bits >> 16].map(|draw| R::of(f64::from(draw) / 32767.5 - 1.0));
    let [first, second, _] = axes(grain.orientation);
    (first * x).plus(second, y).times(medium.pivots()) * form.growth.turn
}

/// The capsule after growth or division to a new outer radius, at the same density.
#[inline]
pub fn grain_of_radius<R: Real>(grain: &Grain<R>, form: &Form<R>, radius: R) -> Grain<R> {
    let bulk = |radius: R| radius - form.inner * R::of(1.0 / 3.0);
    Grain { radius, inverse_mass: grain.inverse_mass * bulk(grain.radius) / bulk(radius), ..*grain }
}
