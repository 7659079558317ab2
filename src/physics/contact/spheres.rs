//! The contact of two spheres: its gap, and its update in a sweep.

use super::bounce::Bounce;
use super::cone::{TANGENTIAL_YIELD, project};
use super::row::{Rates, Row};
use super::step::Step;
use crate::model::{FrictionLaw, QUANTA_PER_UNIT, V3};
use crate::physics::dynamics::motion::Motion;
use crate::physics::number::Number;

/// A solid sphere's mass times its squared radius, over its moment of inertia.
pub const SPIN_YIELD: f64 = TANGENTIAL_YIELD - 1.0;

/// A body as the narrowphase sees it.
#[derive(Clone, Copy)]
pub struct Probe<N> {
    /// The low word of each coordinate.
    pub place: V3<N>,
    pub radius: N,
    /// The velocity it would have if nothing touched it.
    pub velocity: V3<N>,
    /// How far from the middle of that free path it may end the step.
    pub stray: N,
}

/// The pose and approach of two bodies.
#[derive(Clone, Copy)]
pub struct Gap<N> {
    pub normal: V3<N>,
    pub width: N,
    /// The rate at which the gap grows.
    pub opening: N,
}

/// The quanta from `b` to `a`, or to its nearest image if space repeats. All are low words.
#[inline(always)]
pub fn quanta_between<N: Number>(a: V3<N>, b: V3<N>, period: Option<V3<N>>) -> V3<N> {
    let Some(period) = period else {
        return V3::new(
            a.x.word_difference(b.x),
            a.y.word_difference(b.y),
            a.z.word_difference(b.z),
        );
    };
    V3::new(nearest(a.x, b.x, period.x), nearest(a.y, b.y, period.y), nearest(a.z, b.z, period.z))
}

#[inline(always)]
fn nearest<N: Number>(a: N, b: N, period: N) -> N {
    let (own, ahead) = (a.word_difference(b), a.word_sum(period).word_difference(b));
    let behind = a.word_difference(b.word_sum(period));
    let image = (ahead * ahead).if_below(behind * behind, ahead, behind);
    (image * image).if_below(own * own, image, own)
}

#[inline(always)]
pub fn gap<N: Number>(a: &Probe<N>, b: &Probe<N>, period: Option<V3<N>>) -> Gap<N> {
    let (zero, one) = (a.radius.like(0.0), a.radius.like(1.0));
    let V3 { x, y, z } = quanta_between(a.place, b.place, period);
    // Centres that coincide part vertically.
    let offset = V3::new(x, y, z.times_plus(z, x.times_plus(x, y * y)).if_below(one, one, z));
    let quanta = offset.length();
    let normal = offset * (one / quanta);
    let width = quanta * zero.like(1.0 / QUANTA_PER_UNIT) - (a.radius + b.radius);
    Gap { normal, width, opening: (a.velocity - b.velocity).dot(normal) }
}

/// The gap that is left if both bodies stray towards each other; negative if the step could close it.
#[inline(always)]
pub fn clearance<N: Number>(a: &Probe<N>, b: &Probe<N>, gap: &Gap<N>, step: &Step<N>) -> N {
    gap.opening.times_plus(step.seconds * gap.width.like(0.5), gap.width) - (a.stray + b.stray)
}

/// What an impulse on `a` does to `a`, for each unit of its inverse mass. It does the same to the
/// spin of `b`, and the opposite to its velocity.
#[inline(always)]
pub fn kick<N: Number>(impulse: V3<N>, normal: V3<N>) -> Motion<N> {
    let zero = normal.x.like(0.0);
    let spin = impulse.cross(normal) * zero.like(SPIN_YIELD);
    Motion { velocity: impulse, inverse_mass: zero, spin, share: zero }
}

/// One contact's new impulse, all others held: at the default rates, its exact solution. `joint`
/// has the velocity of `a` less that of `b`, and the sums of their spins and inverse masses.
#[inline(always)]
pub fn update<N: Number>(
    law: FrictionLaw,
    row: &Row<N>,
    impulse: V3<N>,
    joint: &Motion<N>,
    (rates, bounce): (&Rates<N>, Option<Bounce<N>>),
) -> V3<N> {
    let normal = row.normal;
    let mass = row.bias.like(-1.0) / joint.inverse_mass;
    let (closing, pressing) = (joint.velocity.dot(normal), impulse.dot(normal));
    let sliding = joint.velocity.plus(normal, -closing) + normal.cross(joint.spin);
    let rate = -rates.normal / (joint.inverse_mass + row.softness);
    let mut pressure =
        rate.times_plus(row.softness.times_plus(pressing, closing + row.bias), pressing);
    if let Some(bounce) = bounce {
        pressure = bounce.limit(pressure, rate);
    }
    let sticking = impulse.plus(normal, -pressing).plus(sliding, mass * rates.tangential);
    let lean = rates.lean * joint.inverse_mass / (joint.inverse_mass + row.softness);
    let (pressure, friction) = project(law, pressure, sticking, row.friction, lean);
    friction.plus(normal, pressure)
}
