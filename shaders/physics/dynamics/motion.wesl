// How a grain moves, and the bounds on how far it could move.

import package::base::params::params;
import package::host::constants::{FIXED_BELOW, LARGEST_SWEPT_RADIUS};
import package::host::variant::HAS_FIXED_GRAINS;

// A solid or a sub-body, as the sweeps see it.
struct Motion {
    velocity: vec3<f32>,
    inverse_mass: f32,
    spin: vec3<f32>,
    // For a sub-body, its share of the split solid's mass.
    share: f32,
}

struct Ends {
    a: Motion,
    b: Motion,
}

// The sphere that a grain stays inside during an epoch: the offset of its centre, with its radius
// in `w`.
fn swept_sphere(velocity: vec3<f32>, radius: f32) -> vec4<f32> {
    let half_path = 0.5 * (params.fall + velocity * params.epoch_seconds);
    return vec4(half_path, min(radius * params.skin + radius + length(half_path), LARGEST_SWEPT_RADIUS));
}

// The velocity that a grain would have if nothing touched it, and how far from the middle of that
// free path it may end the step.
fn predicted_sphere(motion: Motion, radius: f32) -> vec4<f32> {
    let is_held = HAS_FIXED_GRAINS && motion.inverse_mass < FIXED_BELOW;
    let free = select(motion.velocity + params.gravity * params.seconds, vec3(0.0), is_held);
    return vec4(free, length(free) * 0.5 * params.seconds + params.margin * radius);
}

// The work of an `acceleration` per unit mass over an epoch of equal steps. `way` is the
// displacement, and `gain` the change of velocity.
fn field_work(acceleration: vec3<f32>, way: vec3<f32>, gain: vec3<f32>) -> f32 {
    return dot(acceleration, way - gain * (0.5 * params.seconds));
}
