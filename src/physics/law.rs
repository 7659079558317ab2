//! Restitution, cohesion, and resistance to rolling and spinning.
//!
//! A gap that closes fast is closed exactly in one step, and bounces in the next. Cohesion is a
//! known pull, which the row's own impulse must then bear. Resistance is a twist: an angular impulse
//! on the first end, within limits that the normal impulse sets.

use super::contact::{Motion, Row, SPIN_YIELD, Step};
use super::lever::Turning;
use super::rotation::unrotated;
use super::{Number, TINY};
use crate::model::{Hold, Law, V3};

/// Cohesion acts across a gap of up to so many least radii. Every such pair has a row.
pub const CLING: f64 = 0.01;
/// Keeps a divisor from being zero.
pub const LEAST_RESTITUTION: f64 = 1e-6;

/// A pair's law for its own sizes, and what it remembers.
#[derive(Clone, Copy)]
pub struct Terms<N> {
    pub hold: Hold<N>,
    pub restitution: N,
    /// The greatest twist across and along the normal, for each unit of normal impulse.
    pub arms: [N; 2],
    pub cohesion: N,
}

/// What a row's bias has been lowered by so that it bounces, and the most impulse that may take.
#[derive(Clone, Copy)]
pub struct Bounce<N> {
    pub lift: N,
    pub most: N,
}

/// What a row has for these laws through a step.
#[derive(Clone, Copy)]
pub struct Extra<N> {
    pub bounce: Bounce<N>,
    pub pull: N,
    /// What it will remember, if the step does close it.
    pub approach: N,
    pub twist: V3<N>,
}

impl Terms<f64> {
    /// The second radius is infinite for a wall.
    pub fn of(law: &Law, radii: [f64; 2], hold: Hold<f64>) -> Self {
        let reduced = (radii[0].recip() + radii[1].recip()).recip();
        Self {
            hold,
            restitution: law.restitution,
            arms: [law.rolling * reduced, law.spinning * reduced],
            cohesion: law.cohesion * reduced,
        }
    }
}

impl<N: Number> Bounce<N> {
    /// `aim` is the normal impulse that the row asks for, and `rate` its change with the bias.
    #[inline(always)]
    pub fn limit(self, aim: N, rate: N) -> N {
        rate.times_plus(self.lift, aim).at_least(aim.at_most(self.most))
    }
}

/// `opening` is the rate at which the gap would grow without any impulse. Slower approaches than
/// `least_speed` do not bounce, and gaps beyond `cling` feel no pull. `fall` is the velocity that
/// gravity adds in the step.
#[inline(always)]
pub fn extra<N: Number>(
    terms: &Terms<N>,
    (row, opening): (&Row<N>, N),
    [a, b]: &[Motion<N>; 2],
    (step, least_speed, cling, fall): (&Step<N>, N, N, V3<N>),
) -> Extra<N> {
    let (zero, owed) = (opening.like(0.0), terms.hold.approach);
    let lift = terms.restitution.times_plus(owed, row.bias).at_least(zero);
    // That of the lighter end off a wall. A light grain could otherwise throw heavy ones apart.
    let most = terms.restitution.times_plus(owed, owed) / a.inverse_mass.at_least(b.inverse_mass);
    // A step's velocity is that of its middle. Against a wall, gravity makes this differ from the
    // speed at the blow, and the next one's from the speed just after.
    let (half, gained) =
        (zero.like(0.5), zero.if_below(b.inverse_mass, zero, -fall.dot(row.normal)));
    let early = row.bias.at_least(zero) / (-opening).at_least(least_speed) - half;
    let speed = gained.times_plus(
        early - half / terms.restitution.at_least(zero.like(LEAST_RESTITUTION)),
        -opening,
    );
    let strikes = opening.if_below(-row.bias.at_least(least_speed), speed.at_least(zero), zero);
    Extra {
        bounce: Bounce { lift: zero.if_below(owed, lift, zero), most },
        pull: (row.bias * step.seconds).if_below(cling, terms.cohesion * step.seconds, zero),
        approach: zero.if_below(owed, zero, zero.if_below(terms.restitution, strikes, zero)),
        twist: terms.hold.torque * (step.seconds * step.warmth),
    }
}

/// What a solved row leaves. One that has opened forgets.
#[inline(always)]
pub fn held<N: Number>(torque: V3<N>, extra: &Extra<N>, pressure: N, step: &Step<N>) -> Hold<N> {
    let (zero, one) = (pressure.like(0.0), pressure.like(1.0));
    let closed = (pressure / step.seconds).if_below(zero.like(TINY), zero, one);
    let torque = torque.plus(extra.twist * (one / step.seconds) - torque, step.weight);
    Hold { torque: torque * closed, approach: extra.approach * closed }
}

/// How the spins of a row's two ends answer to a twist.
#[derive(Clone, Copy)]
pub enum Axles<N> {
    /// One over each radius.
    Spheres([N; 2]),
    Shapes([Turning<N>; 2]),
}

impl<N: Number> Axles<N> {
    #[inline(always)]
    pub fn apply(&self, twist: V3<N>, [a, b]: &mut [Motion<N>; 2]) {
        let (first, second) = match self {
            Self::Spheres([first, second]) => {
                let twist = twist * first.like(SPIN_YIELD);
                (twist * *first, twist * *second)
            }
            Self::Shapes([first, second]) => (
                unrotated(first.frame, twist).times(first.inverse),
                unrotated(second.frame, twist).times(second.inverse),
            ),
        };
        a.spin = a.spin.plus(first, a.inverse_mass);
        b.spin = b.spin.plus(second, -b.inverse_mass);
    }

    /// Improves a twist, all else held, and gives the change to the ends.
    #[inline(always)]
    pub fn resist(
        &self,
        twist: V3<N>,
        (normal, pressure, arms): (V3<N>, N, [N; 2]),
        ends: &mut [Motion<N>; 2],
    ) -> V3<N> {
        let ([a, b], one, tiny) = (&*ends, pressure.like(1.0), pressure.like(TINY));
        let (rate, first, second) = match self {
            Self::Spheres([first, second]) => {
                let spin_yield = one.like(SPIN_YIELD);
                let rate = (a.spin * *first).plus(b.spin, -*second);
                (rate, *first * *first * spin_yield, *second * *second * spin_yield)
            }
            Self::Shapes([first, second]) => (
                first.angular_velocity(a.spin) - second.angular_velocity(b.spin),
                softest(first),
                softest(second),
            ),
        };
        let yielding = first.times_plus(a.inverse_mass, second * b.inverse_mass).at_least(tiny);
        let (aim, pressure) = (twist.plus(rate, -one / yielding), pressure.at_least(one.like(0.0)));
        let (rolling, most) = (aim.across(normal), arms[1] * pressure);
        let kept = (arms[0] * pressure / rolling.length().at_least(tiny)).at_most(one);
        let solved = (rolling * kept).plus(normal, aim.dot(normal).at_most(most).at_least(-most));
        self.apply(solved - twist, ends);
        solved
    }
}

#[inline(always)]
fn softest<N: Number>(turning: &Turning<N>) -> N {
    let most = turning.inverse.x.at_least(turning.inverse.y).at_least(turning.inverse.z);
    most * most
}
