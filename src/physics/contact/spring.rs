//! The normal law of a contact: its spring, linearised for one step.
//!
//! A row holds 0 ≤ γ ⊥ u + bias + softness γ ≥ 0, for the normal impulse γ and the opening speed u.
//! The default spring stiffens with its load, so that no load takes its overlap past a limit and no
//! load need be known beforehand. A pair with a Young's modulus follows Hertz's law.

use super::step::Step;
use crate::model::History;
use crate::physics::number::{Number, TINY};

/// The allowance of a pair in the starting state, before it is cut to the pair's overlap.
pub const INHERITED: f64 = 1e6;
/// A contact that overlaps by less than this share of the limit has only just met.
pub const JUST_MET: f64 = 0.05;
/// The same for a contact that is still closing fast.
pub const STILL_CLOSING: f64 = 0.25;
/// A contact that bears this share of the yield force is nipped.
pub const NIPPING: f64 = 0.75;
/// The rise of the yield force for each width of overlap, which centres a grain between two walls.
pub const HARDENING: f64 = 8.0;
/// In widths. Hertz's law is for small strains, and a deeper overlap is reported as a nip.
pub const HERTZ_RANGE: f64 = 0.1;
/// Hertz's stiffness is zero at first touch, so it is taken at no less than this share of the limit.
pub const LEAST_DEPTH: f64 = 0.02;
/// The squared phase of a contact's vibration in a step, below which the step follows it undamped.
pub const RESOLVED: f64 = 0.36;
/// A blow is followed through Hertz's law if it takes at least so many steps to stop.
pub const STEPS_IN_BLOW: f64 = 4.0;
/// The least share of the implicit step's damping that a row keeps, which bounds its softness.
pub const LEAST_IMPLICIT: f64 = 1e-3;

/// A reduced radius from which both ends are flat.
pub const FLAT_RADIUS: f64 = 1e9;

/// What the normal law needs to know of a pair.
#[derive(Clone, Copy)]
pub struct Stuff<N> {
    /// The sum of its two inverse masses.
    pub inverse_mass: N,
    /// The least width of the thinner solid.
    pub width: N,
    /// One if its partner is a wall or a body, and zero if that is a grain.
    pub on_surface: N,
    /// None in a scene without moduli.
    pub hertz: Option<Hertz<N>>,
}

#[derive(Clone, Copy)]
pub struct Hertz<N> {
    /// The force is this times the overlap to the power of 3/2. It is zero for a pair without a modulus.
    pub stiffness: N,
    /// The dashpot's coefficient, over the root of the tangent stiffness times the reduced mass.
    pub damping: N,
}

/// A row's part of the law, and how far the contact has strayed from the law.
#[derive(Clone, Copy)]
pub struct Spring<N> {
    pub bias: N,
    pub softness: N,
    /// In widths: the overlap that counts against the tolerance, and that of a nipped contact.
    pub excess: N,
    pub nip: N,
}

impl Hertz<f64> {
    /// `modulus` is the pair's reduced one. The radius of a flat end is infinite, and two flat ends
    /// have no such law.
    pub fn of(modulus: f64, damping: f64, radii: [f64; 2]) -> Self {
        let reduced = (radii[0].recip() + radii[1].recip()).recip();
        let stiffness =
            if reduced < FLAT_RADIUS { 4.0 / 3.0 * modulus * reduced.sqrt() } else { 0.0 };
        Self { stiffness, damping }
    }
}

/// The energy in a Hertz spring of this `stiffness`.
pub fn stored_energy(stiffness: f64, load: f64) -> f64 {
    if stiffness > 0.0 { 0.4 * load * (load / stiffness).powf(2.0 / 3.0) } else { 0.0 }
}

/// The default spring's overlap under `load`, and its compliance there.
#[inline(always)]
pub fn sinking<N: Number>(load: N, inverse_mass: N, width: N, step: &Step<N>) -> [N; 2] {
    let (one, limit) = (load.like(1.0), step.give * width);
    let unloaded = step.compliance * inverse_mass;
    let strain = (unloaded + unloaded) * load / limit.at_least(one.like(TINY));
    let left = one / (one + strain).root();
    [limit - limit * left, unloaded * left * left * left]
}

/// One for a pair without load, and zero from the load at which easing stops.
#[inline(always)]
pub fn ease<N: Number>(load: N, radius: N, step: &Step<N>) -> N {
    (load.like(1.0) - load / (step.easing_stress * radius * radius)).at_least(load.like(0.0))
}

/// An allowance never exceeds the overlap that the load leaves unexplained, so it only ever shrinks.
#[inline(always)]
pub fn remaining_allowance<N: Number>(
    history: &History<N>,
    gap: N,
    stuff: &Stuff<N>,
    step: &Step<N>,
) -> N {
    let (zero, overlap) = (gap.like(0.0), (-gap).at_least(gap.like(0.0)));
    // A locked pair would otherwise keep each passing peak of its load, and wind that up for ever.
    let bearable = step.easing_stress * stuff.width * stuff.width * gap.like(0.25);
    let load = history.load.at_most(bearable);
    let [mut sunk, _] = sinking(load, stuff.inverse_mass, stuff.width, step);
    if let Some(Hertz { stiffness, .. }) = stuff.hertz {
        let least = gap.like(LEAST_DEPTH) * step.give * stuff.width;
        let secant = stiffness * (overlap - history.allowance).at_least(least).root();
        // A bed from a soft-sphere code starts with overlaps that are its loads.
        let borne = (stiffness * overlap * overlap.root()).if_below(bearable, overlap, zero);
        let elastic = load / secant.at_least(gap.like(TINY));
        let elastic =
            history.allowance.if_below(gap.like(INHERITED), elastic, borne.at_least(elastic));
        sunk = zero.if_below(stiffness, elastic, sunk);
    }
    history.allowance.at_most(overlap - sunk).at_least(zero)
}

/// `opening` is the rate at which the gap would grow without any impulse. The history has the
/// remaining allowance.
#[inline(always)]
pub fn spring<N: Number>(
    [gap, opening]: [N; 2],
    (history, ease): (&History<N>, N),
    stuff: &Stuff<N>,
    step: &Step<N>,
) -> Spring<N> {
    let (zero, rate) = (gap.like(0.0), gap.like(1.0) / step.seconds);
    let gap = gap + history.allowance;
    let mut it = stiffening([gap, opening, rate], history.load, stuff, step);
    if let Some(hertz) = stuff.hertz {
        let other = hertzian([gap, opening, rate], history.load, (stuff, hertz), step);
        it = Spring {
            bias: zero.if_below(hertz.stiffness, other.bias, it.bias),
            softness: zero.if_below(hertz.stiffness, other.softness, it.softness),
            excess: zero.if_below(hertz.stiffness, other.excess, it.excess),
            nip: zero.if_below(hertz.stiffness, other.nip, it.nip),
        };
    }
    // A grain that a blow sets moving may enter its neighbour a little, and strike it a step later.
    let room = step.leeway * step.give * stuff.width;
    let is_idle = history.load.if_below(gap.like(TINY), room, zero);
    let room = opening.times_plus(step.seconds, gap.at_least(zero)).if_below(zero, zero, is_idle);
    let bias = zero.if_below(room, it.bias.at_least((gap + room) * rate), it.bias);
    Spring { bias: bias - (history.allowance * rate).at_most(step.easing * ease), ..it }
}

/// The default spring, about its last load. It is rigid where the step has no give.
#[inline(always)]
fn stiffening<N: Number>(
    [gap, opening, rate]: [N; 3],
    load: N,
    stuff: &Stuff<N>,
    step: &Step<N>,
) -> Spring<N> {
    let (zero, one, limit) = (gap.like(0.0), gap.like(1.0), step.give * stuff.width);
    let (overlap, apart) = ((-gap).at_least(zero), gap.at_least(zero) * rate);
    let [sunk, compliance] = sinking(load, stuff.inverse_mass, stuff.width, step);

    // A blow is rigid, so that the spring neither cushions it nor throws it back.
    let is_unloaded = load.if_below(gap.like(TINY), one, zero);
    let is_fast = opening.if_below(-step.bounce_speed, one, zero);
    let reach = (is_unloaded * gap.like(JUST_MET))
        .at_least(is_fast * is_unloaded.at_least(gap.like(STILL_CLOSING)));
    let springs = overlap.if_below(reach * limit, zero, one);
    let softness = springs * step.relaxation * compliance * rate * rate;
    let elastic = (overlap.at_most(limit) - sunk) * step.relaxation * rate * springs;
    let beyond = (overlap - limit).at_least(zero) * step.firmness * rate;

    // Beyond the limit or the yield force, the push falls to nothing as the load rises to that force.
    let strain = overlap / stuff.width;
    let room = (one - strain - strain).at_least(gap.like(0.02));
    let weakness = step.yields * room * room
        / (strain.times_plus(gap.like(HARDENING), one) * step.yield_force);
    let overload = load.times_plus(weakness, -one).at_least(zero).at_most(one);
    let beyond = beyond.at_least(overload * step.recovery).at_most(step.recovery);
    let push = (softness * load).times_plus(step.seconds, elastic).at_least(zero) + beyond;
    let was_deep = opening.times_plus(step.seconds, overlap) - step.nipped * stuff.width;
    let nip = zero.if_below(
        was_deep.at_least(load - gap.like(NIPPING) * step.yield_force),
        strain * step.yields,
        zero,
    );
    Spring {
        bias: apart - push,
        softness: (beyond * weakness).times_plus(rate, softness),
        excess: strain - nip,
        nip,
    }
}

/// Hertz's law and a dashpot, about the present overlap. The spring is as implicit as stability needs.
#[inline(always)]
fn hertzian<N: Number>(
    [gap, opening, rate]: [N; 3],
    load: N,
    (stuff, hertz): (&Stuff<N>, Hertz<N>),
    step: &Step<N>,
) -> Spring<N> {
    let (zero, one, limit) = (gap.like(0.0), gap.like(1.0), step.give * stuff.width);
    let (overlap, apart) = ((-gap).at_least(zero), gap.at_least(zero) * rate);
    let (closing, stiffness) =
        ((-opening).at_least(zero) * step.seconds, hertz.stiffness.at_least(gap.like(TINY)));
    let (slope, least) = (stiffness * gap.like(1.5), gap.like(LEAST_DEPTH) * limit);
    let phase = stuff.inverse_mass * step.seconds * step.seconds;
    let tangent = slope * (overlap + closing).at_least(least).root();
    let implicit =
        (one - gap.like(RESOLVED) / (tangent * phase)).at_least(gap.like(LEAST_IMPLICIT));
    let dashpot = slope * gap.like(0.5).times_plus(closing, overlap).at_least(least).root();
    let viscosity = (implicit * tangent * step.seconds)
        .at_least(hertz.damping * (dashpot / stuff.inverse_mass).root());
    let secant = stiffness * overlap.at_least(least).root();
    let force = stiffness * overlap * overlap.root();

    let is_brief = slope * (closing * gap.like(STEPS_IN_BLOW)).root() * phase;
    let is_blow = load.if_below(gap.like(TINY), is_brief, zero);
    let is_blow = opening.if_below(-step.bounce_speed, is_blow, zero);
    let is_blow = overlap.if_below(limit, is_blow, zero);
    let springs = is_blow.if_below(gap.like(RESOLVED), one / viscosity, zero);

    // The last load lacks what the dashpot took from an opening pair, and what was not implicit.
    let lacking =
        viscosity.times_plus(opening.at_least(zero), (one - implicit) * tangent * closing);
    let excess = ((force - lacking - load) / secant).at_most(overlap);
    // The planes of a mesh come and go under a deep contact, and its last load with them. So on a
    // surface, overlap is an error only if its force is out of all reason and it is no nip's.
    let was_nipped = (step.nipped * stuff.width).if_below(overlap - closing, step.yields, zero);
    let is_excused = force.if_below(step.yield_force, one, was_nipped) * stuff.on_surface;
    let excess = zero.if_below(is_excused, zero, excess);
    let strain = overlap / stuff.width;
    Spring {
        bias: apart - force * springs,
        softness: springs * rate,
        excess: excess / stuff.width,
        nip: strain.if_below(gap.like(HERTZ_RANGE), zero, strain),
    }
}

/// The damping at which a blow that the steps follow ends with `restitution`. A contact cannot pull,
/// so this is more than the closed form of Tsuji et al. gives.
pub fn damping_for(restitution: f64) -> f64 {
    const MOST: f64 = 6.0;
    const STEP: f64 = 2e-3;
    let rebound = |damping: f64| {
        let (mut overlap, mut closing) = (STEP, 1.0_f64);
        loop {
            let force = overlap.powf(1.5) + damping * (1.5 * overlap.sqrt()).sqrt() * closing;
            closing -= force.max(0.0) * STEP;
            overlap += closing * STEP;
            if overlap <= 0.0 || force <= 0.0 {
                return -closing;
            }
        }
    };
    let halved = |[low, high]: [f64; 2], _| match 0.5 * (low + high) {
        middle if rebound(middle) > restitution => [middle, high],
        middle => [low, middle],
    };
    (0..16).fold([0.0, MOST], halved)[0]
}
