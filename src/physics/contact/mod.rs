//! One contact through one step: its gap, its row in the solve, its update and its history.
//!
//! The normal points from the partner `b` to the grain `a`, and the impulse is the one on `a`.

pub mod cone;
pub mod jacobian;
pub mod laws;
pub mod spring;

use self::cone::{TANGENTIAL_YIELD, project};
use self::laws::Bounce;
use super::number::{Number, Real, TINY};
use crate::model::{FrictionLaw, History, Model, QUANTA_PER_UNIT, Scaling, V3};

/// A solid sphere's mass times its squared radius, over its moment of inertia.
pub const SPIN_YIELD: f64 = TANGENTIAL_YIELD - 1.0;

/// The overlap, in diameters, that no step may leave or add: twice this is short of a wall's middle.
pub const BREACH: f64 = 0.24;

/// The constants of a step.
#[derive(Clone, Copy, Debug, Default)]
pub struct Step<N> {
    pub seconds: N,
    /// How far the running mean of a contact's load moves towards the latest force.
    pub warm_rate: N,
    /// One if a solve starts from the history, and zero if it starts cold.
    pub warmth: N,
    /// The speed at which inherited overlap is eased out.
    pub easing: N,
    /// The load, over the squared radius, at which easing stops. A pair that is locked in place
    /// would otherwise wind its load up for ever.
    pub easing_stress: N,
    /// The most that the default spring overlaps, in widths. It is zero if contact is rigid.
    pub give: N,
    /// That spring's compliance without load, over the pair's inverse mass.
    pub compliance: N,
    /// The share of its way to its rest that it may go in the step. Short steps have less, so that
    /// it stays overdamped.
    pub relaxation: N,
    /// One if a contact can be nipped; the force at which it yields; and the overlap that shows it, in widths.
    pub yields: N,
    pub yield_force: N,
    pub nipped: N,
    /// The share of `give` by which a grain that has just been struck may enter its neighbour.
    pub leeway: N,
    /// How far ahead a row looks for the place where its pair touches: the step, or nothing.
    pub foresight: N,
    /// Slower approaches do not bounce.
    pub bounce_speed: N,
    /// The fraction of any overlap beyond `give` that the step pushes out.
    pub firmness: N,
    /// The highest speed at which it does. Faster, overlap would act as a spring, and bounce.
    pub recovery: N,
    /// How much of the history the step replaces: less than all, if it is a sliver of a step.
    pub weight: N,
}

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

/// A body as the sweeps see it.
#[derive(Clone, Copy)]
pub struct Motion<N> {
    pub velocity: V3<N>,
    pub inverse_mass: N,
    pub spin: V3<N>,
    /// For a copy of a hub, its claim on the hub's mass.
    pub share: N,
}

/// The pose and approach of two bodies.
#[derive(Clone, Copy)]
pub struct Gap<N> {
    pub normal: V3<N>,
    pub width: N,
    /// The rate at which the gap grows.
    pub opening: N,
}

/// What a sweep needs to know of a contact.
#[derive(Clone, Copy)]
pub struct Row<N> {
    pub normal: V3<N>,
    /// The contact may close at up to this speed; if it is negative, it must open.
    pub bias: N,
    /// What each unit of normal impulse adds to the bias. It is zero for a rigid row.
    pub softness: N,
    pub friction: N,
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

/// How far a step drives a grain into a wall, in diameters, if that is far enough to matter. The
/// gap alone cannot tell: past the middle of a thin wall, it opens again.
pub fn breach(opening: f64, bias: f64, radius: f64, seconds: f64) -> f64 {
    let depth = -(opening + bias.max(0.0)) * seconds / (2.0 * radius);
    if depth > BREACH { depth } else { 0.0 }
}

/// The impulse that a solve starts from.
#[inline(always)]
pub fn first_guess<N: Number>(history: &History<N>, normal: V3<N>, step: &Step<N>) -> V3<N> {
    history.friction_force.across(normal).plus(normal, history.load) * (step.seconds * step.warmth)
}

/// What an impulse on `a` does to `a`, for each unit of its inverse mass. It does the same to the
/// spin of `b`, and the opposite to its velocity.
#[inline(always)]
pub fn kick<N: Number>(impulse: V3<N>, normal: V3<N>) -> Motion<N> {
    let zero = normal.x.like(0.0);
    let spin = impulse.cross(normal) * zero.like(SPIN_YIELD);
    Motion { velocity: impulse, inverse_mass: zero, spin, share: zero }
}

/// A contact's claim on the mass of a hub, from the sum of its two inverse masses. Heavy partners
/// need more of it than light ones, and the root keeps the light ones from starving.
#[inline(always)]
pub fn hub_share<N: Number>(inverse_mass: N) -> N {
    inverse_mass.like(1.0) / inverse_mass.root()
}

/// How far an update goes.
#[derive(Clone, Copy)]
pub struct Rates<N> {
    /// The impulse for each unit of velocity, in effective masses.
    pub normal: N,
    pub tangential: N,
    /// The first over the second.
    pub lean: N,
    /// The fraction of the projected change that is taken.
    pub blend: N,
}

impl Rates<f64> {
    /// `damping` is what the safeguard has left of ω. Among shapes, the levers hold the scaling.
    pub fn of(Model { solver, shapes, .. }: &Model, damping: f64) -> Self {
        let (normal, lean) = match if shapes.is_some() { Scaling::Exact } else { solver.scaling } {
            Scaling::Exact => (1.0, TANGENTIAL_YIELD),
            Scaling::Trace => (3.0 / (1.0 + 2.0 * TANGENTIAL_YIELD), 1.0),
        };
        let normal = normal * solver.omega * damping;
        Self { normal, tangential: normal / lean, lean, blend: solver.lambda }
    }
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

/// The history that a solved impulse leaves. A contact that has opened forgets its load.
#[inline(always)]
pub fn remember<N: Number>(
    history: &History<N>,
    impulse: V3<N>,
    normal: V3<N>,
    step: &Step<N>,
) -> History<N> {
    let zero = history.load.like(0.0);
    let force = impulse * (zero.like(1.0) / step.seconds);
    let pressure = force.dot(normal);
    // In this form a full warm start keeps a slight pressure, which a difference would round away.
    let rate = step.warm_rate * step.weight;
    let mean = rate.times_plus(pressure, (zero.like(1.0) - rate) * history.load);
    let friction = history
        .friction_force
        .plus(force.plus(normal, -pressure) - history.friction_force, step.weight);
    let closed = pressure.if_below(zero.like(TINY), zero, zero.like(1.0));
    History { friction_force: friction * closed, load: mean * closed, allowance: history.allowance }
}

impl<R: Real> History<R> {
    /// Whether there is anything to carry over.
    #[inline(always)]
    pub fn matters(&self) -> bool {
        self.load + self.allowance > R::ZERO
    }
}

/// After so many sweeps, velocities are worked out anew from the impulses: in single precision
/// the two drift apart, and momentum magnifies that.
pub const REFRESH_EVERY: u32 = 256;

/// Momentum can keep Coulomb friction circling its answer, so ever longer spells have only this
/// much: between refreshes, round 3, rounds 6 and 7, 12 to 15, and so on.
const CALM_MOMENTUM: f64 = 0.5;

/// Nesterov's recurrence: the momentum β, and the next θ.
pub fn next_momentum(theta: f64) -> (f64, f64) {
    let next = 0.5 * theta * ((theta * theta + 4.0).sqrt() - theta);
    (theta * (1.0 - theta) / (theta * theta + next), next)
}

/// The momentum to apply after each of `sweeps` sweeps. It begins anew at each refresh, and the
/// last is zero, which leaves every impulse in its cone.
pub fn momentum(law: FrictionLaw, sweeps: u32, cap: f64) -> impl Iterator<Item = f64> {
    (1..=sweeps).scan(1.0, move |theta, sweep| {
        let ends = sweep == sweeps || sweep % REFRESH_EVERY == 0;
        let (beta, next) = if ends { (0.0, 1.0) } else { next_momentum(*theta) };
        *theta = next;
        let round = sweep / REFRESH_EVERY + 1;
        let calm = law == FrictionLaw::Coulomb && 2 * round >= 3 << round.ilog2();
        Some(beta.min(if calm { cap.min(CALM_MOMENTUM) } else { cap }))
    })
}
