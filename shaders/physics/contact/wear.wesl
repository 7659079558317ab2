// What one contact wears off a wall in a step.

import package::base::params::params;
import package::host::constants::{TANGENTIAL_MOBILITY, TINY};
import package::physics::number::across;

// x: the normal force times the distance slid. y: the energy that a blow lost along the normal.
// `velocity` is the relative velocity after the step, and `opening` its normal part before.
fn wear(impulse: vec3<f32>, normal: vec3<f32>, velocity: vec3<f32>, opening: f32, friction: f32, inverse_mass: f32) -> vec2<f32> {
    let pressure = max(dot(impulse, normal), 0.0);
    let sliding = pressure * length(across(velocity, normal));
    let after = dot(velocity, normal);
    if max(abs(opening), abs(after)) < params.bounce_speed {
        return vec2(sliding, 0.0);
    }
    // A blow may end within its step, and it also slides while friction slows it.
    let shear = across(impulse, normal);
    let slowing = 0.5 * TANGENTIAL_MOBILITY * inverse_mass * dot(shear, shear) / max(friction, TINY);
    return vec2(sliding + slowing, -0.5 * pressure * (opening + after));
}
