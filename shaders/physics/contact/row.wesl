// A row's warm start, and the history that it leaves. A history is a friction force, with the load
// in `w`.

import package::base::params::params;
import package::host::constants::{TINY, TUNNELLING};
import package::physics::number::across;

// How far a step drives a grain into a wall, in diameters, or zero if that is within `TUNNELLING`.
// The gap alone cannot tell, since it opens again past the middle of a thin wall.
fn tunnelling(opening: f32, allowed: f32, radius: f32) -> f32 {
    let depth = -(opening + max(allowed, 0.0)) * params.seconds / (2.0 * radius);
    return select(0.0, depth, depth > TUNNELLING);
}

fn first_guess(history: vec4<f32>, normal: vec3<f32>) -> vec3<f32> {
    return (across(history.xyz, normal) + normal * history.w) * (params.seconds * params.warm_start_factor);
}

// A contact's share of a split grain's mass, from the sum of its two inverse masses. Heavy partners
// need more than light ones, and the square root keeps the light ones from getting too little.
fn mass_share(inverse_mass: f32) -> f32 {
    return inverseSqrt(inverse_mass);
}

// The history that a solved impulse leaves. The forces are cleared if the contact has opened.
fn row_remember(history: vec4<f32>, impulse: vec3<f32>, normal: vec3<f32>) -> vec4<f32> {
    let force = impulse / params.seconds;
    let pressure = dot(force, normal);
    let rates = params.weight * vec4(1.0, 1.0, 1.0, params.warm_rate);
    let blended = rates * vec4(force - normal * pressure, pressure) + (1.0 - rates) * history;
    return select(blended, vec4(0.0), pressure < TINY);
}
