// The guess that a row starts from, and the history that it leaves. A history is a friction force,
// followed by the load.

import package::base::params::params;
import package::host::constants::{TINY, TUNNELLING};
import package::physics::number::across;

fn tunnelling(opening: f32, allowed: f32, radius: f32) -> f32 {
    let depth = -(opening + max(allowed, 0.0)) * params.seconds / (2.0 * radius);
    return select(0.0, depth, depth > TUNNELLING);
}

fn first_guess(history: vec4<f32>, normal: vec3<f32>) -> vec3<f32> {
    return (across(history.xyz, normal) + normal * history.w) * (params.seconds * params.warm_start_factor);
}

fn mass_share(inverse_mass: f32) -> f32 {
    return inverseSqrt(inverse_mass);
}

fn row_remember(history: vec4<f32>, impulse: vec3<f32>, normal: vec3<f32>) -> vec4<f32> {
    let force = impulse / params.seconds;
    let pressure = dot(force, normal);
    let rates = params.weight * vec4(1.0, 1.0, 1.0, params.warm_rate);
    let blended = rates * vec4(force - normal * pressure, pressure) + (1.0 - rates) * history;
    return select(blended, vec4(0.0), pressure < TINY);
}
