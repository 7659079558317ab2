// How a grain moves, and how far it could.

import package::base::params::params;
import package::host::constants::LARGEST_SWEPT_RADIUS;

struct Motion {
    velocity: vec3<f32>,
    inverse_mass: f32,
    spin: vec3<f32>,
    share: f32,
}

struct Ends {
    a: Motion,
    b: Motion,
}

// The ball that a grain stays inside during an epoch: the way to its centre, and its radius.
fn swept_sphere(velocity: vec3<f32>, radius: f32) -> vec4<f32> {
    let half_path = 0.5 * (params.fall + velocity * params.epoch_seconds);
    return vec4(half_path, min(radius * params.skin + radius + length(half_path), LARGEST_SWEPT_RADIUS));
}

// The velocity that a grain would have if nothing touched it, and how far from the middle of that
// free path it may end the step.
fn predicted_sphere(velocity: vec3<f32>, radius: f32) -> vec4<f32> {
    let free = velocity + params.gravity * params.seconds;
    return vec4(free, length(free) * 0.5 * params.seconds + params.margin * radius);
}

// The work of an `acceleration` on each unit of mass over an epoch of equal steps.
fn field_work(acceleration: vec3<f32>, way: vec3<f32>, gain: vec3<f32>) -> f32 {
    return dot(acceleration, way - gain * (0.5 * params.seconds));
}
