// The contact of two spheres. The normal points from the partner `b` to the grain `a`, and the
// impulse is the one on `a`.

import package::base::params::params;
import package::base::point::{radius_of, word_difference};
import package::host::constants::{QUANTA_PER_UNIT, SPIN_MOBILITY};
import package::host::variant::IS_PERIODIC;
import package::physics::contact::bounce::bounce_limit;
import package::physics::contact::cone::project;
import package::physics::dynamics::motion::Motion;

// The offset in quanta from `b` to `a`, or to its nearest periodic image. Both arguments are low
// words.
fn quanta_between(a: vec3<u32>, b: vec3<u32>) -> vec3<f32> {
    let own = word_difference(a, b);
    if !IS_PERIODIC {
        return own;
    }
    let ahead = word_difference(a + params.period_size.low, b);
    let behind = word_difference(a, b + params.period_size.low);
    let image = select(behind, ahead, abs(ahead) < abs(behind));
    return select(own, image, abs(image) < abs(own));
}

// The normal of two spheres, with their gap in `w`.
fn gap(a: vec4<u32>, b: vec4<u32>) -> vec4<f32> {
    var apart = quanta_between(a.xyz, b.xyz);
    if dot(apart, apart) < 1.0 {
        apart = vec3(0.0, 0.0, 1.0);
    }
    let span = length(apart);
    return vec4(apart / span, span / QUANTA_PER_UNIT - (radius_of(a) + radius_of(b)));
}

// The gap that is left if both spheres use up their speculative margins, which are in `a.w` and
// `b.w`.
fn clearance(a: vec4<f32>, b: vec4<f32>, width: f32, opening: f32) -> f32 {
    return width + opening * 0.5 * params.seconds - (a.w + b.w);
}

// The change in the motion of `a` from an impulse on it, per unit of its inverse mass. The spin of
// `b` changes in the same way, and its velocity in the opposite way.
fn impulse_response(impulse: vec3<f32>, normal: vec3<f32>) -> Motion {
    return Motion(impulse, 0.0, cross(impulse, normal) * SPIN_MOBILITY, 0.0);
}

// Applies an impulse response to one end. `side` is 1 for `a` and -1 for `b`.
fn with_response(body: Motion, by: Motion, side: f32) -> Motion {
    let weight = body.inverse_mass;
    let velocity = body.velocity + by.velocity * (side * weight);
    return Motion(velocity, weight, body.spin + by.spin * weight, body.share);
}

// One contact's new impulse with all others fixed. `row` is the normal and the bias, and `damping`
// is the fraction of ω that the safeguard has left.
fn update(row: vec4<f32>, softness: f32, mu: f32, bounce: vec2<f32>, impulse: vec3<f32>, a: Motion, b: Motion, damping: f32) -> vec3<f32> {
    let normal = row.xyz;
    let rates = params.rules.rates;
    let minus_mass = -damping / (a.inverse_mass + b.inverse_mass);
    let approach = a.velocity - b.velocity;
    let opening = dot(approach, normal);
    let pressing = dot(impulse, normal);
    let sliding = approach - normal * opening + cross(normal, a.spin + b.spin);
    let sticking = impulse - normal * pressing + sliding * (minus_mass * rates.y);
    let rate = -damping * rates.x / (a.inverse_mass + b.inverse_mass + softness);
    let aim = bounce_limit(pressing + rate * (softness * pressing + opening + row.w), rate, bounce);
    let parts = project(aim, sticking, mu, params.rules.relaxed != 0u, rates.z * rate / (minus_mass * rates.x));
    let solved = parts.xyz + normal * parts.w;
    return select(impulse + (solved - impulse) * rates.w, solved, rates.w == 1.0);
}
