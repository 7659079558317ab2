// The normal law of a contact: its spring, linearised for one step. For the normal impulse γ and
// the opening speed u, a row enforces 0 ≤ γ ⊥ u + bias + softness γ ≥ 0.

import package::base::params::params;
import package::host::constants::{
    FLAT_RADIUS, HARDENING, HERTZ_RANGE, INHERITED, JUST_MET, LEAST_DEPTH, LEAST_IMPLICIT, NIPPING,
    RESOLVED, STEPS_IN_IMPACT, STILL_CLOSING, TINY,
};
import package::host::variant::HAS_MODULI;

// What the normal law needs to know of a pair.
struct PairProperties {
    // The sum of the two inverse masses, and the least width of the thinner solid.
    inverse_mass: f32,
    width: f32,
    on_surface: bool,
    // The stiffness of Hertz's law, which is zero for a pair without a modulus, and its damping.
    stiffness: f32,
    damping: f32,
}

// The spring's terms in a row, and how far the contact's overlap departs from the law.
struct Spring {
    bias: f32,
    softness: f32,
    // The overlap that counts against the tolerance, and the overlap of a nipped contact, both in
    // widths.
    excess: f32,
    nip: f32,
}

// `modulus` is the pair's reduced modulus. The radius of a flat end is `FAR`, and two flat ends get
// no Hertz stiffness.
fn hertz_stiffness(modulus: f32, radii: vec2<f32>) -> f32 {
    return select(0.0, 4.0 / 3.0 * modulus * inverseSqrt(1.0 / radii.x + 1.0 / radii.y), min(radii.x, radii.y) < FLAT_RADIUS);
}

fn stored_energy(stiffness: f32, load: f32) -> f32 {
    return select(0.0, 0.4 * load * pow(load / max(stiffness, TINY), 2.0 / 3.0), stiffness > 0.0);
}

// The default spring's overlap under `load`, and its compliance there.
fn spring_overlap(load: f32, properties: PairProperties) -> vec2<f32> {
    let limit = params.overlap_limit * properties.width;
    let unloaded = params.compliance * properties.inverse_mass;
    let left = inverseSqrt(1.0 + 2.0 * unloaded * load / max(limit, TINY));
    return vec2(limit - limit * left, unloaded * left * left * left);
}

// The factor on the speed at which inherited overlap is eased out. It is one without load, and zero
// from the load at which easing stops.
fn ease(load: f32, radius: f32) -> f32 {
    return max(1.0 - load / (params.easing_stress * radius * radius), 0.0);
}

// The inherited overlap that is still allowed. It never exceeds the overlap that the load leaves
// unexplained, so it only ever shrinks.
fn remaining_allowance(last_load: f32, allowance: f32, width: f32, properties: PairProperties) -> f32 {
    let overlap = max(-width, 0.0);
    // A jammed pair would otherwise keep each passing peak of its load, and ratchet up for ever.
    let bearable = 0.25 * params.easing_stress * properties.width * properties.width;
    let load = min(last_load, bearable);
    var rest_overlap = spring_overlap(load, properties).x;
    if HAS_MODULI && properties.stiffness > 0.0 {
        let secant = properties.stiffness * sqrt(max(overlap - allowance, LEAST_DEPTH * params.overlap_limit * properties.width));
        rest_overlap = load / max(secant, TINY);
        // In a bed from a soft-sphere code, the starting overlaps carry the loads.
        if allowance >= INHERITED && properties.stiffness * overlap * sqrt(overlap) < bearable {
            rest_overlap = max(rest_overlap, overlap);
        }
    }
    return max(min(allowance, overlap - rest_overlap), 0.0);
}

// The spring of a row whose gap is `width`. `opening` is the rate at which the gap would grow
// without any impulse.
fn spring(width: f32, opening: f32, load: f32, allowance: f32, easy: f32, properties: PairProperties) -> Spring {
    let open = width + allowance;
    var it: Spring;
    if HAS_MODULI && properties.stiffness > 0.0 {
        it = hertzian(open, opening, load, properties);
    } else {
        it = stiffening(open, opening, load, properties);
    }
    // A grain that an impact sets moving may enter its neighbour a little, and strike it a step
    // later.
    let room = params.leeway * params.overlap_limit * properties.width;
    if room > 0.0 && load < TINY && opening * params.seconds + max(open, 0.0) >= 0.0 {
        it.bias = max(it.bias, (open + room) / params.seconds);
    }
    it.bias -= min(allowance / params.seconds, params.easing * easy);
    return it;
}

// The default spring, linearised about its last load. It is rigid if the overlap limit is zero.
fn stiffening(width: f32, opening: f32, load: f32, properties: PairProperties) -> Spring {
    let rate = 1.0 / params.seconds;
    let limit = params.overlap_limit * properties.width;
    let overlap = max(-width, 0.0);
    let at_load = spring_overlap(load, properties);

    // An impact is rigid, so that the spring neither cushions it nor throws it back.
    let is_unloaded = f32(load < TINY);
    let is_fast = f32(opening < -params.bounce_speed);
    let rigid_within = max(is_unloaded * JUST_MET, is_fast * max(is_unloaded, STILL_CLOSING));
    let springs = f32(overlap >= rigid_within * limit);
    let softness = springs * params.relaxation * at_load.y * rate * rate;
    let elastic = (min(overlap, limit) - at_load.x) * params.relaxation * rate * springs;

    // Beyond the limit or the yield force, the push falls to nothing as the load rises to that
    // force.
    let strain = overlap / properties.width;
    let room = max(1.0 - 2.0 * strain, 0.02);
    let weakness = params.can_yield * room * room / ((strain * HARDENING + 1.0) * params.yield_force);
    let overload = clamp(load * weakness - 1.0, 0.0, 1.0);
    let beyond = min(max(max(overlap - limit, 0.0) * params.stabilisation_factor * rate, overload * params.recovery), params.recovery);
    let push = max(softness * load * params.seconds + elastic, 0.0) + beyond;
    let was_deep = opening * params.seconds + overlap > params.nipped * properties.width;
    let nip = select(0.0, strain * params.can_yield, was_deep || load > NIPPING * params.yield_force);
    return Spring(max(width, 0.0) * rate - push, softness + beyond * weakness * rate, strain - nip, nip);
}

// Hertz's law and a dashpot, linearised about the present overlap. The spring is only as implicit
// as stability needs.
fn hertzian(width: f32, opening: f32, load: f32, properties: PairProperties) -> Spring {
    let seconds = params.seconds;
    let limit = params.overlap_limit * properties.width;
    let overlap = max(-width, 0.0);
    let closing = max(-opening, 0.0) * seconds;
    let slope = 1.5 * properties.stiffness;
    let least = LEAST_DEPTH * limit;
    let phase = properties.inverse_mass * seconds * seconds;
    let tangent = slope * sqrt(max(overlap + closing, least));
    let implicit_share = max(1.0 - RESOLVED / (tangent * phase), LEAST_IMPLICIT);
    let dashpot = slope * sqrt(max(0.5 * closing + overlap, least));
    let viscosity = max(implicit_share * tangent * seconds, properties.damping * sqrt(dashpot / properties.inverse_mass));
    let secant = properties.stiffness * sqrt(max(overlap, least));
    let force = properties.stiffness * overlap * sqrt(overlap);

    let is_brief = slope * sqrt(closing * STEPS_IN_IMPACT) * phase >= RESOLVED;
    let is_impact = is_brief && load < TINY && opening < -params.bounce_speed && overlap < limit;
    let springs = select(1.0 / viscosity, 0.0, is_impact);

    // The last load lacks the dashpot's force on an opening pair, and the explicit part of the
    // spring.
    let lacking = viscosity * max(opening, 0.0) + (1.0 - implicit_share) * tangent * closing;
    var excess = min((force - lacking - load) / secant, overlap);
    // The facets of a mesh come and go under a deep contact, and its last load with them. So on a
    // surface, overlap is an error only if its force exceeds the yield force and it is not a nip.
    let was_nipped = params.can_yield > 0.0 && overlap - closing > params.nipped * properties.width;
    if properties.on_surface && (force < params.yield_force || was_nipped) {
        excess = 0.0;
    }
    let strain = overlap / properties.width;
    let bias = max(width, 0.0) / seconds - force * springs;
    return Spring(bias, springs / seconds, excess / properties.width, select(strain, 0.0, strain < HERTZ_RANGE));
}
