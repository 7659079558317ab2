//! The contact of two spheres: its gap, and its update in a sweep.

use super::bounce::Bounce;
use super::cone::{TANGENTIAL_MOBILITY, project};
use super::row::{Rates, Row};
use super::step::Step;
use crate::model::{FrictionLaw, QUANTA_PER_UNIT, V3};
use crate::physics::dynamics::motion::Motion;
use crate::physics::number::Number;

/// A solid sphere's mass times its squared radius, over its moment of inertia.
pub const SPIN_MOBILITY: f64 = TANGENTIAL_MOBILITY - 1.0;

/// A sphere and its predicted motion in the step, as the narrowphase sees them.
#[derive(Clone, Copy)]
pub struct PredictedSphere<N> {
    /// The low 32-bit word of each coordinate of the position.
    pub place: V3<N>,
    pub radius: N,
    /// The velocity that the sphere would have if nothing touched it.
    pub velocity: V3<N>,
    /// How far from the middle of that free path the sphere may end the step.
    pub speculative_margin: N,
}

/// The normal, the gap and the opening speed of two spheres.
#[derive(Clone, Copy)]
pub struct Gap<N> {
    pub normal: V3<N>,
    pub width: N,
    /// The rate at which the gap grows.
    pub opening: N,
}

/// The offset in quanta from `b` to `a`, or to its nearest periodic image. All arguments are low
/// words.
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
    let own = a.word_difference(b);
    let ahead = a.word_sum(period).word_difference(b);
    let behind = a.word_difference(b.word_sum(period));
    let image = (ahead * ahead).if_below(behind * behind, ahead, behind);
    (image * image).if_below(own * own, image, own)
}

#[inline(always)]
pub fn gap<N: Number>(
    a: &PredictedSphere<N>,
    b: &PredictedSphere<N>,
    period: Option<V3<N>>,
) -> Gap<N> {
    let (zero, one) = (a.radius.like(0.0), a.radius.like(1.0));
    let V3 { x, y, z } = quanta_between(a.place, b.place, period);
    // Coincident centres separate vertically.
    let offset = V3::new(x, y, z.mul_add(z, x.mul_add(x, y * y)).if_below(one, one, z));
    let quanta = offset.length();
    let normal = offset * (one / quanta);
    let width = quanta * zero.like(1.0 / QUANTA_PER_UNIT) - (a.radius + b.radius);
    Gap { normal, width, opening: (a.velocity - b.velocity).dot(normal) }
}

/// The gap that is left if both spheres use up their speculative margins. It is negative if the
/// step could close the gap.
#[inline(always)]
pub fn clearance<N: Number>(
    a: &PredictedSphere<N>,
    b: &PredictedSphere<N>,
    gap: &Gap<N>,
    step: &Step<N>,
) -> N {
    gap.opening.mul_add(step.seconds * gap.width.like(0.5), gap.width)
        - (a.speculative_margin + b.speculative_margin)
}

/// The change in the motion of `a` from an impulse on it, per unit of its inverse mass. The spin of
/// `b` changes in the same way, and its velocity in the opposite way.
#[inline(always)]
pub fn impulse_response<N: Number>(impulse: V3<N>, normal: V3<N>) -> Motion<N> {
    let zero = normal.x.like(0.0);
    let spin = impulse.cross(normal) * zero.like(SPIN_MOBILITY);
    Motion { velocity: impulse, inverse_mass: zero, spin, share: zero }
}

/// One contact's new impulse with all others fixed. At the default rates, it is the exact solution.
/// `relative` holds the velocity of `a` less that of `b`, and the sums of their spins and inverse
/// masses.
#[inline(always)]
pub fn update<N: Number>(
    law: FrictionLaw,
    row: &Row<N>,
    impulse: V3<N>,
    relative: &Motion<N>,
    rates: &Rates<N>,
    bounce: Option<Bounce<N>>,
) -> V3<N> {
    let normal = row.normal;
    let minus_mass = row.bias.like(-1.0) / relative.inverse_mass;
    let opening = relative.velocity.dot(normal);
    let pressing = impulse.dot(normal);
    let sliding = relative.velocity.plus(normal, -opening) + normal.cross(relative.spin);
    let rate = -rates.normal / (relative.inverse_mass + row.softness);
    let mut pressure = rate.mul_add(row.softness.mul_add(pressing, opening + row.bias), pressing);
    if let Some(bounce) = bounce {
        pressure = bounce.limit(pressure, rate);
    }
    let sticking = impulse.plus(normal, -pressing).plus(sliding, minus_mass * rates.tangential);
    let lean = rates.lean * relative.inverse_mass / (relative.inverse_mass + row.softness);
    let (pressure, friction) = project(law, pressure, sticking, row.friction, lean);
    friction.plus(normal, pressure)
}
