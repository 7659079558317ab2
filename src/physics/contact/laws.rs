//! Restitution, cohesion, and resistance to rolling and spinning.
//!
//! A pair whose free paths meet in a step rebounds in that step, at the speed that it would have on
//! its way back through the present gap. Cohesion is a known attractive impulse, which the row's
//! own impulse must then bear. Resistance is an angular impulse on the first end, within limits
//! that the normal impulse sets.

use super::bounce::Bounce;
use super::jacobian::InertiaFrame;
use super::row::Row;
use super::spheres::SPIN_MOBILITY;
use super::step::Step;
use crate::model::{Law, RollingHistory, V3};
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::rotation::unrotated;
use crate::physics::number::{Number, TINY};
use serde::{Deserialize, Serialize};

/// Cohesion acts across a gap of up to this many least radii. Every such pair has a row.
pub const COHESION_RANGE: f64 = 0.01;

/// A pair that is pushed apart at less than this fraction of the bounce speed only just touches.
pub const TOUCHING: f64 = 0.1;

/// A pair's contact law, scaled to its reduced radius, and its rolling history.
#[derive(Clone, Copy)]
pub struct LawParameters<N> {
    pub rolling_history: RollingHistory<N>,
    pub restitution: N,
    /// The greatest rolling and spinning angular impulses, per unit of normal impulse.
    pub arms: [N; 2],
    pub cohesion: N,
}

/// A row's data for restitution, cohesion and resistance during one step.
#[derive(Clone, Copy)]
pub struct LawRow<N> {
    pub bounce: Bounce<N>,
    /// The impulse of cohesion.
    pub pull: N,
    /// The speed of an impact too weak to clear its gap again, which then rebounds in the next
    /// step.
    pub approach: N,
    /// The normal speed per unit of normal impulse.
    pub mobility: N,
    pub angular_impulse: V3<N>,
}

impl LawParameters<f64> {
    /// The second radius is infinite for a wall.
    pub fn of(law: &Law, radii: [f64; 2], rolling_history: RollingHistory<f64>) -> Self {
        let reduced = (radii[0].recip() + radii[1].recip()).recip();
        Self {
            rolling_history,
            restitution: law.restitution,
            arms: [law.rolling * reduced, law.spinning * reduced],
            cohesion: law.cohesion * reduced,
        }
    }
}

/// Prepares a row's laws for a step. `opening` is the rate at which the gap would grow without any
/// impulse. `inverse_mass` is the pair's, and `mobility` is the row's. Gaps beyond `cohesion_range`
/// feel no cohesion. `fall` is the relative velocity that gravity and forces add in the step.
#[inline(always)]
pub fn law_row<N: Number>(
    law_parameters: &LawParameters<N>,
    (row, opening): (&Row<N>, N),
    [inverse_mass, mobility]: [N; 2],
    [a, b]: &[Motion<N>; 2],
    (step, cohesion_range, fall): (&Step<N>, N, V3<N>),
) -> LawRow<N> {
    let zero = opening.like(0.0);
    let half = opening.like(0.5);
    let owed = law_parameters.rolling_history.approach;
    let apart = row.bias.max(zero);
    let tiny = opening.like(TINY);
    let gap = apart * step.seconds;
    let attraction = (law_parameters.cohesion + law_parameters.cohesion) * mobility;

    // A step's velocity is that of mid-step. Gravity and forces make it differ from the velocity
    // at the start.
    let gained = -fall.dot(row.normal);
    let closing = -gained.mul_add(half, opening);
    let well = attraction.mul_add(gap.min(cohesion_range), (gained + gained) * apart);
    let pull = pull([gap, opening, cohesion_range], [law_parameters.cohesion, mobility], step);
    let strikes =
        opening.if_below(pull.mul_add(mobility, -row.bias), law_parameters.restitution, zero);
    let strikes = opening.if_below(-step.bounce_speed, strikes, zero);
    let strikes = row.softness.if_below(tiny, strikes, zero);
    let impact = zero.if_below(strikes, closing.mul_add(closing, well).max(zero).sqrt(), zero);
    let rebound = zero.if_below(owed, owed, impact) * law_parameters.restitution;
    let square = (rebound * rebound - well).max(zero);
    let room = (cohesion_range - gap).max(zero);
    let climbed = (square.sqrt() * step.seconds).min(room);
    let parting = (square - attraction * climbed).max(zero).sqrt();
    let escaping = leaving(square, attraction, room, step);
    let parting = (attraction * room).if_below(square, escaping, parting);
    let parting = zero.if_below(parting.min(rebound), parting - gained * half, zero);

    // The impulse is capped at that of the lighter end rebounding off a wall. A light grain could
    // otherwise throw heavy ones apart.
    let lightest = a.inverse_mass.max(b.inverse_mass).min(inverse_mass);
    let most = ((-opening).max(owed) + parting) / lightest;
    LawRow {
        bounce: Bounce { lift: zero.if_below(parting, parting + row.bias, zero).max(zero), most },
        pull: zero.if_below(parting, zero, pull),
        approach: zero.if_below(parting.max(owed), zero, impact),
        mobility,
        angular_impulse: law_parameters.rolling_history.torque
            * (step.seconds * step.warm_start_factor),
    }
}

/// The speed for one step of a pair that can escape the remaining `room` of cohesion's range. The
/// pair loses just the work of cohesion over the distance that it moves. `square` is its squared
/// speed, and `attraction` is twice the cohesive acceleration.
#[inline(always)]
fn leaving<N: Number>(square: N, attraction: N, room: N, step: &Step<N>) -> N {
    let slowing = attraction * step.seconds * square.like(0.5);
    let within = slowing.mul_add(slowing, square).sqrt() - slowing;
    (square - attraction * room).max(square.like(0.0)).sqrt().max(within)
}

/// The impulse of cohesion. If a pair flies into the cohesive range or can escape from it, the
/// impulse does exactly the work over its path within the range, so that no outcome depends on the
/// step.
#[inline(always)]
fn pull<N: Number>(
    [gap, opening, cohesion_range]: [N; 3],
    [force, mobility]: [N; 2],
    step: &Step<N>,
) -> N {
    let zero = gap.like(0.0);
    let square = opening * opening;
    let attraction = (force + force) * mobility;
    let room = (cohesion_range - gap).max(zero);
    let outside = (gap - cohesion_range).max(zero);
    let whole = gap.if_below(cohesion_range, force * step.seconds, zero);

    let escapes = opening.min(square - attraction * room).min(room);
    let escaping = opening - leaving(square, attraction, room, step);

    let gain = attraction * step.seconds * gap.like(0.5);
    let within = (gain.mul_add(gain, square) - attraction * outside).max(zero).sqrt() + gain;
    let entering = within.min(attraction.mul_add(gap.min(cohesion_range), square).sqrt()) + opening;
    let enters = gap.if_below(
        cohesion_range,
        -(opening + step.bounce_speed),
        -opening.mul_add(step.seconds, outside),
    );

    let exact = opening.if_below(zero, entering, escaping).max(zero) / mobility;
    zero.if_below(escapes.max(enters.min(gap)).min(force), exact, whole)
}

/// The energies of one solved row that the controller and the energy balance follow.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Exchange<N> {
    /// The work that cohesion did.
    pub cohesion: N,
    /// The energy of approach in an impact that rebounded.
    pub bounced: N,
    /// The energy that an impact should have returned, had the step predicted it.
    pub missed: N,
}

impl Exchange<f64> {
    pub fn add(&mut self, other: &Self) {
        self.cohesion += other.cohesion;
        self.bounced += other.bounced;
        self.missed += other.missed;
    }
}

impl<N> Exchange<N> {
    pub fn map<M>(self, convert: impl Fn(N) -> M) -> Exchange<M> {
        let Self { cohesion, bounced, missed } = self;
        Exchange { cohesion: convert(cohesion), bounced: convert(bounced), missed: convert(missed) }
    }
}

/// The energies of a solved row. `load` is the row's load before the step, and `opening` is the
/// solved rate at which its gap grows.
#[inline(always)]
pub fn exchange<N: Number>(
    law_row: &LawRow<N>,
    restitution: N,
    [bias, pressure, opening]: [N; 3],
    load: N,
    step: &Step<N>,
) -> Exchange<N> {
    let zero = bias.like(0.0);
    let half = bias.like(0.5);
    let one = bias.like(1.0);
    let push = (pressure - law_row.pull).max(zero);
    let stopped = push * law_row.mobility;
    let share = one / (one + restitution);
    let lost = push * half.mul_add(stopped, bias) * restitution * restitution;
    let is_known = law_row.bounce.lift + law_row.approach + load;
    // A pair that only just touches is as unprepared for an impact as one that is apart.
    let clearance = step.bounce_speed.mul_add(bias.like(TOUCHING), bias);
    let lost = zero.if_below(clearance.min(stopped - step.bounce_speed), lost, zero);
    // A rebounding row's bias is its target parting speed, which it misses if its impulse is
    // capped.
    let parting = opening.max(zero);
    let withheld = (half * (bias * bias - parting * parting) / law_row.mobility).max(zero);
    let withheld = pressure.if_below(law_row.bounce.most * bias.like(0.999), zero, withheld);
    // A closed contact opens only to follow a curved wall, and cohesion does no work against that.
    let unbalanced = (law_row.pull - pressure).max(zero);
    Exchange {
        cohesion: -(opening.if_below(zero, law_row.pull, unbalanced) * opening),
        bounced: zero.if_below(law_row.bounce.lift, half * push * stopped * share * share, zero),
        missed: zero.if_below(law_row.bounce.lift, withheld, zero.if_below(is_known, zero, lost)),
    }
}

/// The rolling history that a solved row leaves. It is cleared if the contact has opened.
#[inline(always)]
pub fn next_rolling_history<N: Number>(
    torque: V3<N>,
    law_row: &LawRow<N>,
    pressure: N,
    step: &Step<N>,
) -> RollingHistory<N> {
    let (zero, one) = (pressure.like(0.0), pressure.like(1.0));
    let closed = (pressure / step.seconds).if_below(zero.like(TINY), zero, one);
    let torque = torque.plus(law_row.angular_impulse * (one / step.seconds) - torque, step.weight);
    RollingHistory { torque: torque * closed, approach: law_row.approach * closed }
}

/// How the spins of a row's two ends respond to an angular impulse.
#[derive(Clone, Copy)]
pub enum AngularMobility<N> {
    /// The inverse radius of each sphere.
    Spheres([N; 2]),
    Shapes([InertiaFrame<N>; 2]),
}

impl<N: Number> AngularMobility<N> {
    #[inline(always)]
    pub fn apply(&self, angular_impulse: V3<N>, [a, b]: &mut [Motion<N>; 2]) {
        let (first, second) = match self {
            Self::Spheres([first, second]) => {
                let angular_impulse = angular_impulse * first.like(SPIN_MOBILITY);
                (angular_impulse * *first, angular_impulse * *second)
            }
            Self::Shapes([first, second]) => (
                unrotated(first.frame, angular_impulse).times(first.inverse),
                unrotated(second.frame, angular_impulse).times(second.inverse),
            ),
        };
        a.spin = a.spin.plus(first, a.inverse_mass);
        b.spin = b.spin.plus(second, -b.inverse_mass);
    }

    /// Updates the angular impulse of rolling and spinning resistance with all else fixed, and
    /// applies the change to the ends.
    #[inline(always)]
    pub fn resist(
        &self,
        angular_impulse: V3<N>,
        normal: V3<N>,
        pressure: N,
        arms: [N; 2],
        ends: &mut [Motion<N>; 2],
    ) -> V3<N> {
        let [a, b] = &*ends;
        let one = pressure.like(1.0);
        let tiny = pressure.like(TINY);
        let (rate, first, second) = match self {
            Self::Spheres([first, second]) => {
                let spin_mobility = one.like(SPIN_MOBILITY);
                let rate = (a.spin * *first).plus(b.spin, -*second);
                (rate, *first * *first * spin_mobility, *second * *second * spin_mobility)
            }
            Self::Shapes([first, second]) => (
                first.angular_velocity(a.spin) - second.angular_velocity(b.spin),
                softest(first),
                softest(second),
            ),
        };
        let inverse_effective_mass =
            first.mul_add(a.inverse_mass, second * b.inverse_mass).max(tiny);
        let aim = angular_impulse.plus(rate, -one / inverse_effective_mass);
        let pressure = pressure.max(one.like(0.0));
        let rolling = aim.across(normal);
        let most = arms[1] * pressure;
        let kept = (arms[0] * pressure / rolling.length().max(tiny)).min(one);
        let solved = (rolling * kept).plus(normal, aim.dot(normal).min(most).max(-most));
        self.apply(solved - angular_impulse, ends);
        solved
    }
}

#[inline(always)]
fn softest<N: Number>(inertia_frame: &InertiaFrame<N>) -> N {
    let most = inertia_frame.inverse.x.max(inertia_frame.inverse.y).max(inertia_frame.inverse.z);
    most * most
}
