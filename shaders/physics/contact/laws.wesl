// Restitution, cohesion, and resistance to rolling and spinning. A hold is a torque, followed by
// the speed of a blow in the last step that has yet to bounce.

import package::base::params::params;
import package::host::constants::{CLING, SPIN_YIELD, TINY};
import package::physics::contact::jacobian::{Turning, angular_velocity_of};
import package::physics::dynamics::motion::Ends;
import package::physics::dynamics::rotation::unrotated;
import package::physics::number::highest_of;

// How the spins of a row's ends answer to a twist: one over each radius.
@if(!shapes)
struct Axles {
    per_radius: vec2<f32>,
}

// The angular velocity of the first end less that of the second, and how much it yields to a twist.
@if(!shapes)
fn turning_between(axles: Axles, ends: Ends) -> vec4<f32> {
    let by = axles.per_radius;
    return vec4(ends.a.spin * by.x - ends.b.spin * by.y, SPIN_YIELD * dot(by * by, vec2(ends.a.inverse_mass, ends.b.inverse_mass)));
}

@if(!shapes)
fn apply_twist(axles: Axles, twist: vec3<f32>, ends: ptr<function, Ends>) {
    (*ends).a.spin += twist * (SPIN_YIELD * axles.per_radius.x * (*ends).a.inverse_mass);
    (*ends).b.spin -= twist * (SPIN_YIELD * axles.per_radius.y * (*ends).b.inverse_mass);
}

@if(shapes)
struct Axles {
    first: Turning,
    second: Turning,
    // The row's velocity without any impulse.
    slip: vec3<f32>,
}

@if(shapes)
fn turning_between(axles: Axles, ends: Ends) -> vec4<f32> {
    let softest = vec2(highest_of(axles.first.inverse), highest_of(axles.second.inverse));
    let rate = angular_velocity_of(axles.first, ends.a.spin) - angular_velocity_of(axles.second, ends.b.spin);
    return vec4(rate, dot(softest * softest, vec2(ends.a.inverse_mass, ends.b.inverse_mass)));
}

@if(shapes)
fn apply_twist(axles: Axles, twist: vec3<f32>, ends: ptr<function, Ends>) {
    (*ends).a.spin += unrotated(axles.first.frame, twist) * axles.first.inverse * (*ends).a.inverse_mass;
    (*ends).b.spin -= unrotated(axles.second.frame, twist) * axles.second.inverse * (*ends).b.inverse_mass;
}

struct Terms {
    hold: vec4<f32>,
    restitution: f32,
    arms: vec2<f32>,
    cohesion: f32,
}

// What a row has for these laws through a step.
struct Extra {
    lift: f32,
    most: f32,
    pull: f32,
    approach: f32,
    // The results of the last sweep and of the one before, each with one of the arms.
    twist: vec3<f32>,
    rolling: f32,
    older: vec3<f32>,
    spinning: f32,
    axles: Axles,
    // The speed along the normal that each unit of its impulse makes.
    mobility: f32,
    restitution: f32,
}

// `law` holds the restitution, the two resistances and the cohesion.
fn terms_of(law: vec4<f32>, radii: vec2<f32>, hold: vec4<f32>) -> Terms {
    let reduced = 1.0 / (1.0 / radii.x + 1.0 / radii.y);
    return Terms(hold, law.x, law.yz * reduced, law.w * reduced);
}

// `row` is the normal and the bias, `opening` the rate at which the gap would grow without any impulse,
// and `inverse_mass` the pair's.
fn extra_of(terms: Terms, row: vec4<f32>, softness: f32, opening: f32, inverse_mass: f32, mobility: f32, ends: Ends, axles: Axles) -> Extra {
    let owed = terms.hold.w;
    let apart = max(row.w, 0.0);
    let width = apart * params.seconds;
    let cling = CLING * params.least_radius;
    let attraction = 2.0 * terms.cohesion * mobility;

    // A step's velocity is that of its middle, which against a wall gravity tells from its start's.
    let gained = select(-dot(params.gravity * params.seconds, row.xyz), 0.0, ends.b.inverse_mass > 0.0);
    let closing = -(0.5 * gained + opening);
    let well = attraction * min(width, cling) + 2.0 * gained * apart;
    let drawing = pull_of(width, opening, cling, terms.cohesion, mobility);
    let strikes = terms.restitution > 0.0 && softness < TINY && opening < min(drawing * mobility - row.w, -params.bounce_speed);
    let blow = select(0.0, sqrt(max(closing * closing + well, 0.0)), strikes);
    let rebound = select(blow, owed, owed > 0.0) * terms.restitution;
    let square = max(rebound * rebound - well, 0.0);
    let room = max(cling - width, 0.0);
    let captive = sqrt(max(square - attraction * min(sqrt(square) * params.seconds, room), 0.0));
    let speed = select(captive, leaving(square, attraction, room), attraction * room < square);
    let parting = select(0.0, speed - 0.5 * gained, min(speed, rebound) > 0.0);

    // That of the lighter end off a wall. A light grain could otherwise throw heavy ones apart.
    let lightest = min(max(ends.a.inverse_mass, ends.b.inverse_mass), inverse_mass);
    let most = (max(-opening, owed) + parting) / lightest;
    let lift = select(0.0, max(parting + row.w, 0.0), parting > 0.0);
    let pull = select(drawing, 0.0, parting > 0.0);
    let approach = select(blow, 0.0, max(parting, owed) > 0.0);
    let twist = terms.hold.xyz * (params.seconds * params.warmth);
    return Extra(lift, most, pull, approach, twist, terms.arms.x, twist, terms.arms.y, axles, mobility, terms.restitution);
}

// The speed for a step of a pair that can climb the `room` left of cohesion's range, such that it
// pays for just the way that it goes. `square` is its squared speed, and `attraction` twice the acceleration.
fn leaving(square: f32, attraction: f32, room: f32) -> f32 {
    let slowing = 0.5 * attraction * params.seconds;
    return max(sqrt(max(square - attraction * room, 0.0)), sqrt(slowing * slowing + square) - slowing);
}

// A pair that flies into cohesion's range or can escape from it gets the impulse that does the work
// of its way within the range.
fn pull_of(width: f32, opening: f32, cling: f32, force: f32, mobility: f32) -> f32 {
    if force <= 0.0 {
        return 0.0;
    }
    let square = opening * opening;
    let attraction = 2.0 * force * mobility;
    let room = cling - width;
    if min(min(opening, room), square - attraction * room) > 0.0 {
        return max(opening - leaving(square, attraction, room), 0.0) / mobility;
    }
    let entry = select(room / params.seconds, -params.bounce_speed, room > 0.0);
    if width > 0.0 && opening < entry {
        let gain = 0.5 * attraction * params.seconds;
        let within = sqrt(max(gain * gain + square + attraction * min(room, 0.0), 0.0)) + gain;
        return max(min(within, sqrt(attraction * min(width, cling) + square)) + opening, 0.0) / mobility;
    }
    return select(0.0, force * params.seconds, room > 0.0);
}
