//! Restitution, cohesion, and resistance to rolling and spinning.
//!
//! A pair whose free paths meet in a step bounces in that step, at the speed that it would have on
//! its way back through the present gap. Cohesion is a known pull, which the row's own impulse must
//! then bear. Resistance is a twist: an angular impulse on the first end, within limits that the
//! normal impulse sets.

use super::bounce::Bounce;
use super::jacobian::Turning;
use super::row::Row;
use super::spheres::SPIN_YIELD;
use super::step::Step;
use crate::model::{Hold, Law, V3};
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::rotation::unrotated;
use crate::physics::number::{Number, TINY};

/// Cohesion acts across a gap of up to so many least radii. Every such pair has a row.
pub const CLING: f64 = 0.01;

/// A pair that is pushed apart at less than this share of the bounce speed only just touches.
pub const TOUCHING: f64 = 0.1;

/// A pair's law for its own sizes, and what it remembers.
#[derive(Clone, Copy)]
pub struct Terms<N> {
    pub hold: Hold<N>,
    pub restitution: N,
    /// The greatest twist across and along the normal, for each unit of normal impulse.
    pub arms: [N; 2],
    pub cohesion: N,
}

/// What a row has for these laws through a step.
#[derive(Clone, Copy)]
pub struct Extra<N> {
    pub bounce: Bounce<N>,
    pub pull: N,
    /// The speed of a blow too weak to clear its gap again, which then bounces in the next step.
    pub approach: N,
    /// The speed along the normal that each unit of its impulse makes.
    pub mobility: N,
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

/// `opening` is the rate at which the gap would grow without any impulse, `inverse_mass` is the pair's,
/// and `mobility` the row's. Gaps beyond `cling` feel no pull. `fall` is the velocity that gravity adds in the step.
#[inline(always)]
pub fn extra<N: Number>(
    terms: &Terms<N>,
    (row, opening): (&Row<N>, N),
    [inverse_mass, mobility]: [N; 2],
    [a, b]: &[Motion<N>; 2],
    (step, cling, fall): (&Step<N>, N, V3<N>),
) -> Extra<N> {
    let (zero, half, owed) = (opening.like(0.0), opening.like(0.5), terms.hold.approach);
    let (apart, tiny) = (row.bias.at_least(zero), opening.like(TINY));
    let (gap, attraction) = (apart * step.seconds, (terms.cohesion + terms.cohesion) * mobility);

    // A step's velocity is that of its middle, which against a wall gravity tells from its start's.
    let gained = zero.if_below(b.inverse_mass, zero, -fall.dot(row.normal));
    let closing = -gained.times_plus(half, opening);
    let well = attraction.times_plus(gap.at_most(cling), (gained + gained) * apart);
    let pull = pull([gap, opening, cling], [terms.cohesion, mobility], step);
    let strikes = opening.if_below(pull.times_plus(mobility, -row.bias), terms.restitution, zero);
    let strikes = opening.if_below(-step.bounce_speed, strikes, zero);
    let strikes = row.softness.if_below(tiny, strikes, zero);
    let blow =
        zero.if_below(strikes, closing.times_plus(closing, well).at_least(zero).root(), zero);
    let rebound = zero.if_below(owed, owed, blow) * terms.restitution;
    let square = (rebound * rebound - well).at_least(zero);
    let room = (cling - gap).at_least(zero);
    let climbed = (square.root() * step.seconds).at_most(room);
    let parting = (square - attraction * climbed).at_least(zero).root();
    let escaping = leaving(square, attraction, room, step);
    let parting = (attraction * room).if_below(square, escaping, parting);
    let parting = zero.if_below(parting.at_most(rebound), parting - gained * half, zero);

    // That of the lighter end off a wall. A light grain could otherwise throw heavy ones apart.
    let lightest = a.inverse_mass.at_least(b.inverse_mass).at_most(inverse_mass);
    let most = ((-opening).at_least(owed) + parting) / lightest;
    Extra {
        bounce: Bounce {
            lift: zero.if_below(parting, parting + row.bias, zero).at_least(zero),
            most,
        },
        pull: zero.if_below(parting, zero, pull),
        approach: zero.if_below(parting.at_least(owed), zero, blow),
        mobility,
        twist: terms.hold.torque * (step.seconds * step.warmth),
    }
}

/// The speed for a step of a pair that can climb the `room` left of cohesion's range, such that it
/// pays for just the way that it goes. `square` is its squared speed, and `attraction` twice the acceleration.
#[inline(always)]
fn leaving<N: Number>(square: N, attraction: N, room: N, step: &Step<N>) -> N {
    let slowing = attraction * step.seconds * square.like(0.5);
    let within = slowing.times_plus(slowing, square).root() - slowing;
    (square - attraction * room).at_least(square.like(0.0)).root().at_least(within)
}

/// The impulse of cohesion. A pair that flies into its range or can escape from it gets that which
/// does the work of its way within the range, so that no outcome depends on the step.
#[inline(always)]
fn pull<N: Number>([gap, opening, cling]: [N; 3], [force, mobility]: [N; 2], step: &Step<N>) -> N {
    let (zero, square, attraction) = (gap.like(0.0), opening * opening, (force + force) * mobility);
    let (room, outside) = ((cling - gap).at_least(zero), (gap - cling).at_least(zero));
    let whole = gap.if_below(cling, force * step.seconds, zero);

    let escapes = opening.at_most(square - attraction * room).at_most(room);
    let escaping = opening - leaving(square, attraction, room, step);

    let gain = attraction * step.seconds * gap.like(0.5);
    let within =
        (gain.times_plus(gain, square) - attraction * outside).at_least(zero).root() + gain;
    let entering =
        within.at_most(attraction.times_plus(gap.at_most(cling), square).root()) + opening;
    let enters = gap.if_below(
        cling,
        -(opening + step.bounce_speed),
        -opening.times_plus(step.seconds, outside),
    );

    let exact = opening.if_below(zero, entering, escaping).at_least(zero) / mobility;
    zero.if_below(escapes.at_least(enters.at_most(gap)).at_most(force), exact, whole)
}

/// The energies of one solved row that the controller and the energy balance follow.
#[derive(Clone, Copy, Debug, Default)]
pub struct Exchange<N> {
    /// The work that cohesion did.
    pub cohesion: N,
    /// The energy of approach in a blow that bounced.
    pub bounced: N,
    /// The energy that a blow should have returned, had the step foreseen it.
    pub missed: N,
}

impl<N> Exchange<N> {
    pub fn map<M>(self, convert: impl Fn(N) -> M) -> Exchange<M> {
        let Self { cohesion, bounced, missed } = self;
        Exchange { cohesion: convert(cohesion), bounced: convert(bounced), missed: convert(missed) }
    }
}

/// `load` is the row's before the step, and `opening` the rate at which the solve has its gap grow.
#[inline(always)]
pub fn exchange<N: Number>(
    (extra, restitution): (&Extra<N>, N),
    [bias, pressure, opening]: [N; 3],
    load: N,
    step: &Step<N>,
) -> Exchange<N> {
    let (zero, half, one) = (bias.like(0.0), bias.like(0.5), bias.like(1.0));
    let push = (pressure - extra.pull).at_least(zero);
    let (stopped, share) = (push * extra.mobility, one / (one + restitution));
    let lost = push * half.times_plus(stopped, bias) * restitution * restitution;
    let is_known = extra.bounce.lift + extra.approach + load;
    // A pair that only just touches is as unprepared for a blow as one that is apart.
    let clearance = step.bounce_speed.times_plus(bias.like(TOUCHING), bias);
    let lost = zero.if_below(clearance.at_most(stopped - step.bounce_speed), lost, zero);
    // A row that bounces has its speed of parting for a bias, and falls short of it if its impulse is capped.
    let parting = opening.at_least(zero);
    let withheld = (half * (bias * bias - parting * parting) / extra.mobility).at_least(zero);
    let withheld = pressure.if_below(extra.bounce.most * bias.like(0.999), zero, withheld);
    // A closed contact opens only to follow a curved wall, and no pull works against that.
    let unbalanced = (extra.pull - pressure).at_least(zero);
    Exchange {
        cohesion: -(opening.if_below(zero, extra.pull, unbalanced) * opening),
        bounced: zero.if_below(extra.bounce.lift, half * push * stopped * share * share, zero),
        missed: zero.if_below(extra.bounce.lift, withheld, zero.if_below(is_known, zero, lost)),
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
