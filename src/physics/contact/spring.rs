//! The normal law of a contact: its spring, linearised for one step.
//!
//! A row enforces 0 ≤ γ ⊥ u + bias + softness γ ≥ 0, for the normal impulse γ and the opening speed
//! u. The default spring stiffens with its load, so that no load takes its overlap past a limit and
//! no load need be known beforehand. A pair with a Young's modulus follows Hertz's law.

use super::step::Step;
use crate::model::History;
use crate::physics::number::{Number, TINY};

/// The allowance of a pair in the starting state, before it is cut to the pair's overlap.
pub const INHERITED: f64 = 1e6;
/// An unloaded contact that overlaps by less than this fraction of the overlap limit has only just
/// met, and is rigid.
pub const JUST_MET: f64 = 0.05;
/// A contact that is still closing fast is rigid up to this fraction of the overlap limit.
pub const STILL_CLOSING: f64 = 0.25;
/// A contact that bears this fraction of the yield force is nipped.
pub const NIPPING: f64 = 0.75;
/// The relative rise of the yield force per width of overlap, which centres a grain between two
/// walls.
pub const HARDENING: f64 = 8.0;
/// Hertz's law is for small strains, so an overlap of more than this many widths is reported as a
/// nip.
pub const HERTZ_RANGE: f64 = 0.1;
/// Hertz's stiffness is zero at first touch, so it is evaluated at no less than this fraction of
/// the overlap limit.
pub const LEAST_DEPTH: f64 = 0.02;
/// A step resolves a contact's vibration, and adds no damping, while (ω h)² is below this.
pub const RESOLVED: f64 = 0.36;
/// An impact follows Hertz's law if it takes at least this many steps to stop.
pub const STEPS_IN_IMPACT: f64 = 4.0;
/// The least fraction of the implicit step's damping that a row keeps, which bounds its softness.
pub const LEAST_IMPLICIT: f64 = 1e-3;

/// At or above this reduced radius, both ends count as flat.
pub const FLAT_RADIUS: f64 = 1e9;

/// What the normal law needs to know of a pair.
#[derive(Clone, Copy)]
pub struct PairProperties<N> {
    /// The sum of the two inverse masses.
    pub inverse_mass: N,
    /// The least width of the thinner solid.
    pub width: N,
    /// One if the partner is a wall or a body, and zero if it is a grain.
    pub on_surface: N,
    /// This is `None` in a scene without Young's moduli.
    pub hertz: Option<Hertz<N>>,
}

#[derive(Clone, Copy)]
pub struct Hertz<N> {
    /// The force is this times the overlap to the power of 3/2. It is zero for a pair without a
    /// modulus.
    pub stiffness: N,
    /// The dashpot's coefficient, divided by √(tangent stiffness × reduced mass).
    pub damping: N,
}

/// The spring's terms in a row, and how far the contact's overlap departs from the law.
#[derive(Clone, Copy)]
pub struct Spring<N> {
    pub bias: N,
    pub softness: N,
    /// The overlap that counts against the tolerance, and the overlap of a nipped contact, both in
    /// widths.
    pub excess: N,
    pub nip: N,
}

impl Hertz<f64> {
    /// `modulus` is the pair's reduced modulus. The radius of a flat end is infinite, and two flat
    /// ends get no Hertz stiffness.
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
pub fn spring_overlap<N: Number>(load: N, inverse_mass: N, width: N, step: &Step<N>) -> [N; 2] {
    let one = load.like(1.0);
    let limit = step.overlap_limit * width;
    let unloaded = step.compliance * inverse_mass;
    let strain = (unloaded + unloaded) * load / limit.max(one.like(TINY));
    let left = one / (one + strain).sqrt();
    [limit - limit * left, unloaded * left * left * left]
}

/// The factor on the speed at which inherited overlap is eased out. It is one without load, and
/// zero from the load at which easing stops.
#[inline(always)]
pub fn ease<N: Number>(load: N, radius: N, step: &Step<N>) -> N {
    (load.like(1.0) - load / (step.easing_stress * radius * radius)).max(load.like(0.0))
}

/// The inherited overlap that is still allowed. It never exceeds the overlap that the load leaves
/// unexplained, so it only ever shrinks.
#[inline(always)]
pub fn remaining_allowance<N: Number>(
    history: &History<N>,
    gap: N,
    properties: &PairProperties<N>,
    step: &Step<N>,
) -> N {
    let zero = gap.like(0.0);
    let overlap = (-gap).max(gap.like(0.0));
    // A jammed pair would otherwise keep each passing peak of its load, and ratchet up for ever.
    let bearable = step.easing_stress * properties.width * properties.width * gap.like(0.25);
    let load = history.load.min(bearable);
    let [mut rest_overlap, _] =
        spring_overlap(load, properties.inverse_mass, properties.width, step);
    if let Some(Hertz { stiffness, .. }) = properties.hertz {
        let least = gap.like(LEAST_DEPTH) * step.overlap_limit * properties.width;
        let secant = stiffness * (overlap - history.allowance).max(least).sqrt();
        // In a bed from a soft-sphere code, the starting overlaps carry the loads.
        let borne = (stiffness * overlap * overlap.sqrt()).if_below(bearable, overlap, zero);
        let elastic = load / secant.max(gap.like(TINY));
        let elastic = history.allowance.if_below(gap.like(INHERITED), elastic, borne.max(elastic));
        rest_overlap = zero.if_below(stiffness, elastic, rest_overlap);
    }
    history.allowance.min(overlap - rest_overlap).max(zero)
}

/// The spring of a row. `opening` is the rate at which the gap would grow without any impulse.
/// `history` must already hold the remaining allowance.
#[inline(always)]
pub fn spring<N: Number>(
    [gap, opening]: [N; 2],
    history: &History<N>,
    ease: N,
    properties: &PairProperties<N>,
    step: &Step<N>,
) -> Spring<N> {
    let zero = gap.like(0.0);
    let rate = gap.like(1.0) / step.seconds;
    let gap = gap + history.allowance;
    let mut it = stiffening([gap, opening, rate], history.load, properties, step);
    if let Some(hertz) = properties.hertz {
        let other = hertzian([gap, opening, rate], history.load, properties, hertz, step);
        it = Spring {
            bias: zero.if_below(hertz.stiffness, other.bias, it.bias),
            softness: zero.if_below(hertz.stiffness, other.softness, it.softness),
            excess: zero.if_below(hertz.stiffness, other.excess, it.excess),
            nip: zero.if_below(hertz.stiffness, other.nip, it.nip),
        };
    }
    // A grain that an impact sets moving may enter its neighbour a little, and strike it a step
    // later.
    let room = step.leeway * step.overlap_limit * properties.width;
    let is_idle = history.load.if_below(gap.like(TINY), room, zero);
    let room = opening.mul_add(step.seconds, gap.max(zero)).if_below(zero, zero, is_idle);
    let bias = zero.if_below(room, it.bias.max((gap + room) * rate), it.bias);
    Spring { bias: bias - (history.allowance * rate).min(step.easing * ease), ..it }
}

/// The default spring, linearised about its last load. It is rigid if the overlap limit is zero.
#[inline(always)]
fn stiffening<N: Number>(
    [gap, opening, rate]: [N; 3],
    load: N,
    properties: &PairProperties<N>,
    step: &Step<N>,
) -> Spring<N> {
    let zero = gap.like(0.0);
    let one = gap.like(1.0);
    let limit = step.overlap_limit * properties.width;
    let overlap = (-gap).max(zero);
    let apart = gap.max(zero) * rate;
    let [rest_overlap, compliance] =
        spring_overlap(load, properties.inverse_mass, properties.width, step);

    // An impact is rigid, so that the spring neither cushions it nor throws it back.
    let is_unloaded = load.if_below(gap.like(TINY), one, zero);
    let is_fast = opening.if_below(-step.bounce_speed, one, zero);
    let threshold =
        (is_unloaded * gap.like(JUST_MET)).max(is_fast * is_unloaded.max(gap.like(STILL_CLOSING)));
    let springs = overlap.if_below(threshold * limit, zero, one);
    let softness = springs * step.relaxation * compliance * rate * rate;
    let elastic = (overlap.min(limit) - rest_overlap) * step.relaxation * rate * springs;
    let beyond = (overlap - limit).max(zero) * step.stabilisation_factor * rate;

    // Beyond the limit or the yield force, the push falls to nothing as the load rises to that
    // force.
    let strain = overlap / properties.width;
    let room = (one - strain - strain).max(gap.like(0.02));
    let weakness = step.can_yield * room * room
        / (strain.mul_add(gap.like(HARDENING), one) * step.yield_force);
    let overload = load.mul_add(weakness, -one).max(zero).min(one);
    let beyond = beyond.max(overload * step.recovery).min(step.recovery);
    let push = (softness * load).mul_add(step.seconds, elastic).max(zero) + beyond;
    let was_deep = opening.mul_add(step.seconds, overlap) - step.nipped * properties.width;
    let nip = zero.if_below(
        was_deep.max(load - gap.like(NIPPING) * step.yield_force),
        strain * step.can_yield,
        zero,
    );
    Spring {
        bias: apart - push,
        softness: (beyond * weakness).mul_add(rate, softness),
        excess: strain - nip,
        nip,
    }
}

/// Hertz's law and a dashpot, linearised about the present overlap. The spring is only as implicit
/// as stability needs.
#[inline(always)]
fn hertzian<N: Number>(
    [gap, opening, rate]: [N; 3],
    load: N,
    properties: &PairProperties<N>,
    hertz: Hertz<N>,
    step: &Step<N>,
) -> Spring<N> {
    let zero = gap.like(0.0);
    let one = gap.like(1.0);
    let limit = step.overlap_limit * properties.width;
    let overlap = (-gap).max(zero);
    let apart = gap.max(zero) * rate;
    let closing = (-opening).max(zero) * step.seconds;
    let stiffness = hertz.stiffness.max(gap.like(TINY));
    let slope = stiffness * gap.like(1.5);
    let least = gap.like(LEAST_DEPTH) * limit;
    let phase = properties.inverse_mass * step.seconds * step.seconds;
    let tangent = slope * (overlap + closing).max(least).sqrt();
    let implicit = (one - gap.like(RESOLVED) / (tangent * phase)).max(gap.like(LEAST_IMPLICIT));
    let dashpot = slope * gap.like(0.5).mul_add(closing, overlap).max(least).sqrt();
    let viscosity = (implicit * tangent * step.seconds)
        .max(hertz.damping * (dashpot / properties.inverse_mass).sqrt());
    let secant = stiffness * overlap.max(least).sqrt();
    let force = stiffness * overlap * overlap.sqrt();

    let is_brief = slope * (closing * gap.like(STEPS_IN_IMPACT)).sqrt() * phase;
    let is_impact = load.if_below(gap.like(TINY), is_brief, zero);
    let is_impact = opening.if_below(-step.bounce_speed, is_impact, zero);
    let is_impact = overlap.if_below(limit, is_impact, zero);
    let springs = is_impact.if_below(gap.like(RESOLVED), one / viscosity, zero);

    // The last load lacks the dashpot's force on an opening pair, and the explicit part of the
    // spring.
    let lacking = viscosity.mul_add(opening.max(zero), (one - implicit) * tangent * closing);
    let excess = ((force - lacking - load) / secant).min(overlap);
    // The facets of a mesh come and go under a deep contact, and its last load with them. So on a
    // surface, overlap is an error only if its force exceeds the yield force and it is not a nip.
    let was_nipped =
        (step.nipped * properties.width).if_below(overlap - closing, step.can_yield, zero);
    let is_excused = force.if_below(step.yield_force, one, was_nipped) * properties.on_surface;
    let excess = zero.if_below(is_excused, zero, excess);
    let strain = overlap / properties.width;
    Spring {
        bias: apart - force * springs,
        softness: springs * rate,
        excess: excess / properties.width,
        nip: strain.if_below(gap.like(HERTZ_RANGE), zero, strain),
    }
}

/// The damping at which an impact that the steps resolve ends with `restitution`. A contact cannot
/// pull, so this is more than the closed form of Tsuji et al. gives.
pub fn damping_for(restitution: f64) -> f64 {
    const MOST: f64 = 6.0;
    const STEP: f64 = 2e-3;
    let rebound = |damping: f64| {
        let mut overlap = STEP;
        let mut closing = 1.0_f64;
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
