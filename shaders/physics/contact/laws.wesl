// Restitution, cohesion, and resistance to rolling and spinning. A rolling history is a torque,
// and its `w` is the speed of an impact in the last step that has yet to rebound.

import package::base::params::params;
import package::host::constants::{COHESION_RANGE, SPIN_MOBILITY, TINY};
import package::physics::contact::jacobian::{InertiaFrame, angular_velocity_of};
import package::physics::dynamics::motion::Ends;
import package::physics::dynamics::rotation::unrotated;
import package::physics::number::highest_of;

// How the spins of a row's ends respond to an angular impulse. For spheres, it holds their inverse
// radii.
@if(!shapes)
struct AngularMobility {
    per_radius: vec2<f32>,
}

// The angular velocity of the first end relative to the second, with its change per unit of angular
// impulse in `w`.
@if(!shapes)
fn relative_spin(angular_mobility: AngularMobility, ends: Ends) -> vec4<f32> {
    let by = angular_mobility.per_radius;
    return vec4(ends.a.spin * by.x - ends.b.spin * by.y, SPIN_MOBILITY * dot(by * by, vec2(ends.a.inverse_mass, ends.b.inverse_mass)));
}

@if(!shapes)
fn mobility_apply(angular_mobility: AngularMobility, angular_impulse: vec3<f32>, ends: ptr<function, Ends>) {
    (*ends).a.spin += angular_impulse * (SPIN_MOBILITY * angular_mobility.per_radius.x * (*ends).a.inverse_mass);
    (*ends).b.spin -= angular_impulse * (SPIN_MOBILITY * angular_mobility.per_radius.y * (*ends).b.inverse_mass);
}

@if(shapes)
struct AngularMobility {
    first: InertiaFrame,
    second: InertiaFrame,
    // The row's velocity without any impulse.
    slip: vec3<f32>,
}

@if(shapes)
fn relative_spin(angular_mobility: AngularMobility, ends: Ends) -> vec4<f32> {
    let softest = vec2(highest_of(angular_mobility.first.inverse), highest_of(angular_mobility.second.inverse));
    let rate = angular_velocity_of(angular_mobility.first, ends.a.spin) - angular_velocity_of(angular_mobility.second, ends.b.spin);
    return vec4(rate, dot(softest * softest, vec2(ends.a.inverse_mass, ends.b.inverse_mass)));
}

@if(shapes)
fn mobility_apply(angular_mobility: AngularMobility, angular_impulse: vec3<f32>, ends: ptr<function, Ends>) {
    (*ends).a.spin += unrotated(angular_mobility.first.frame, angular_impulse) * angular_mobility.first.inverse * (*ends).a.inverse_mass;
    (*ends).b.spin -= unrotated(angular_mobility.second.frame, angular_impulse) * angular_mobility.second.inverse * (*ends).b.inverse_mass;
}

struct LawParameters {
    rolling_history: vec4<f32>,
    restitution: f32,
    // The greatest rolling and spinning angular impulses, per unit of normal impulse.
    arms: vec2<f32>,
    cohesion: f32,
}

// A row's data for restitution, cohesion and resistance during one step.
struct LawRow {
    // How much the bias has been lowered to make the row rebound, and the cap on that impulse.
    lift: f32,
    most: f32,
    // The impulse of cohesion.
    pull: f32,
    // The speed of an impact too weak to clear its gap again, which then rebounds in the next step.
    approach: f32,
    // The angular impulses of the last sweep and of the one before. `rolling` and `spinning` are
    // their limits per unit of normal impulse.
    angular_impulse: vec3<f32>,
    rolling: f32,
    older: vec3<f32>,
    spinning: f32,
    angular_mobility: AngularMobility,
    // The normal speed per unit of normal impulse.
    mobility: f32,
    restitution: f32,
}

// `law` holds the restitution, the rolling and spinning resistances, and the cohesion.
fn parameters_of(law: vec4<f32>, radii: vec2<f32>, rolling_history: vec4<f32>) -> LawParameters {
    let reduced = 1.0 / (1.0 / radii.x + 1.0 / radii.y);
    return LawParameters(rolling_history, law.x, law.yz * reduced, law.w * reduced);
}

// Prepares a row's laws for a step. `row` is the normal and the bias, `opening` is the rate at
// which the gap would grow without any impulse, and `inverse_mass` is the pair's. `fall` is the
// relative velocity that gravity and forces add in the step.
fn law_row_of(law_parameters: LawParameters, row: vec4<f32>, softness: f32, opening: f32, inverse_mass: f32, mobility: f32, ends: Ends, fall: vec3<f32>, angular_mobility: AngularMobility) -> LawRow {
    let owed = law_parameters.rolling_history.w;
    let apart = max(row.w, 0.0);
    let width = apart * params.seconds;
    let cohesion_range = COHESION_RANGE * params.least_radius;
    let attraction = 2.0 * law_parameters.cohesion * mobility;

    // A step's velocity is that of mid-step. Gravity and forces make it differ from the velocity
    // at the start.
    let gained = -dot(fall, row.xyz);
    let closing = -(0.5 * gained + opening);
    let well = attraction * min(width, cohesion_range) + 2.0 * gained * apart;
    let drawing = pull_of(width, opening, cohesion_range, law_parameters.cohesion, mobility);
    let strikes = law_parameters.restitution > 0.0 && softness < TINY && opening < min(drawing * mobility - row.w, -params.bounce_speed);
    let impact = select(0.0, sqrt(max(closing * closing + well, 0.0)), strikes);
    let rebound = select(impact, owed, owed > 0.0) * law_parameters.restitution;
    let square = max(rebound * rebound - well, 0.0);
    let room = max(cohesion_range - width, 0.0);
    let captive = sqrt(max(square - attraction * min(sqrt(square) * params.seconds, room), 0.0));
    let speed = select(captive, leaving(square, attraction, room), attraction * room < square);
    let parting = select(0.0, speed - 0.5 * gained, min(speed, rebound) > 0.0);

    // The impulse is capped at that of the lighter end rebounding off a wall. A light grain could
    // otherwise throw heavy ones apart.
    let lightest = min(max(ends.a.inverse_mass, ends.b.inverse_mass), inverse_mass);
    let most = (max(-opening, owed) + parting) / lightest;
    let lift = select(0.0, max(parting + row.w, 0.0), parting > 0.0);
    let pull = select(drawing, 0.0, parting > 0.0);
    let approach = select(impact, 0.0, max(parting, owed) > 0.0);
    let angular_impulse = law_parameters.rolling_history.xyz * (params.seconds * params.warm_start_factor);
    return LawRow(lift, most, pull, approach, angular_impulse, law_parameters.arms.x, angular_impulse, law_parameters.arms.y, angular_mobility, mobility, law_parameters.restitution);
}

// The speed for one step of a pair that can escape the remaining `room` of cohesion's range. The
// pair loses just the work of cohesion over the distance that it moves. `square` is its squared
// speed, and `attraction` is twice the cohesive acceleration.
fn leaving(square: f32, attraction: f32, room: f32) -> f32 {
    let slowing = 0.5 * attraction * params.seconds;
    return max(sqrt(max(square - attraction * room, 0.0)), sqrt(slowing * slowing + square) - slowing);
}

// The impulse of cohesion. If a pair flies into the cohesive range or can escape from it, the
// impulse does exactly the work over its path within the range, so that no outcome depends on the
// step.
fn pull_of(width: f32, opening: f32, cohesion_range: f32, force: f32, mobility: f32) -> f32 {
    if force <= 0.0 {
        return 0.0;
    }
    let square = opening * opening;
    let attraction = 2.0 * force * mobility;
    let room = cohesion_range - width;
    if min(min(opening, room), square - attraction * room) > 0.0 {
        return max(opening - leaving(square, attraction, room), 0.0) / mobility;
    }
    let entry = select(room / params.seconds, -params.bounce_speed, room > 0.0);
    if width > 0.0 && opening < entry {
        let gain = 0.5 * attraction * params.seconds;
        let within = sqrt(max(gain * gain + square + attraction * min(room, 0.0), 0.0)) + gain;
        return max(min(within, sqrt(attraction * min(width, cohesion_range) + square)) + opening, 0.0) / mobility;
    }
    return select(0.0, force * params.seconds, room > 0.0);
}
