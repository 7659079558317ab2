// The contact of two spheres. The normal points from the partner `b` to the grain `a`, and the
// impulse is the one on `a`.

import package::base::params::params;
import package::base::point::{radius_of, word_difference};
import package::host::constants::{QUANTA_PER_UNIT, SPIN_MOBILITY};
import package::host::variant::IS_PERIODIC;
import package::physics::contact::bounce::bounce_limit;
import package::physics::contact::cone::project;
import package::physics::dynamics::motion::Motion;

// From the low words of `b` to those of `a`, or of its nearest image.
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

// The normal, and the width of the gap.
fn gap(a: vec4<u32>, b: vec4<u32>) -> vec4<f32> {
    var apart = quanta_between(a.xyz, b.xyz);
    if dot(apart, apart) < 1.0 {
        apart = vec3(0.0, 0.0, 1.0);
    }
    let span = length(apart);
    return vec4(apart / span, span / QUANTA_PER_UNIT - (radius_of(a) + radius_of(b)));
}

fn clearance(a: vec4<f32>, b: vec4<f32>, width: f32, opening: f32) -> f32 {
    return width + opening * 0.5 * params.seconds - (a.w + b.w);
}

fn impulse_response(impulse: vec3<f32>, normal: vec3<f32>) -> Motion {
    return Motion(impulse, 0.0, cross(impulse, normal) * SPIN_MOBILITY, 0.0);
}

// `side` is 1 for `a` and -1 for `b`.
fn with_response(body: Motion, by: Motion, side: f32) -> Motion {
    let weight = body.inverse_mass;
    let velocity = body.velocity + by.velocity * (side * weight);
    return Motion(velocity, weight, body.spin + by.spin * weight, body.share);
}

// `damping` is what the safeguard has left of ω.
fn update(row: vec4<f32>, softness: f32, mu: f32, bounce: vec2<f32>, impulse: vec3<f32>, a: Motion, b: Motion, damping: f32) -> vec3<f32> {
    let normal = row.xyz;
    let rates = params.rules.rates;
    let mass = -damping / (a.inverse_mass + b.inverse_mass);
    let approach = a.velocity - b.velocity;
    let closing = dot(approach, normal);
    let pressing = dot(impulse, normal);
    let sliding = approach - normal * closing + cross(normal, a.spin + b.spin);
    let sticking = impulse - normal * pressing + sliding * (mass * rates.y);
    let rate = -damping * rates.x / (a.inverse_mass + b.inverse_mass + softness);
    let aim = bounce_limit(pressing + rate * (softness * pressing + closing + row.w), rate, bounce);
    let parts = project(aim, sticking, mu, params.rules.relaxed != 0u, rates.z * rate / (mass * rates.x));
    let solved = parts.xyz + normal * parts.w;
    return select(impulse + (solved - impulse) * rates.w, solved, rates.w == 1.0);
}
