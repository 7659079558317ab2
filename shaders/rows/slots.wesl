// The rows of a step, and the slots whose velocities they couple.

import package::base::ids::is_surface;
import package::base::point::Point;
import package::host::buffers::{
    CONTACT_ARMS_BUFFER, COUPLINGS_BUFFER, EVEN_IMPULSES_BUFFER, LATEST_IMPULSES_BUFFER,
    OLDER_IMPULSES_BUFFER, PREDICTIONS_BUFFER, ROW_NORMALS_BUFFER,
};
import package::physics::dynamics::motion::{Ends, Motion};
import package::state::grains::motions;

// The slots of a row's two ends, and the softness of the spring between them.
struct Coupling {
    first: u32,
    second: u32,
    softness: f32,
}

@group(0) @binding(PREDICTIONS_BUFFER) var<storage, read_write> predictions: array<vec4<f32>>;
@group(0) @binding(COUPLINGS_BUFFER) var<storage, read_write> couplings: array<Coupling>;
// The normal and the bias.
@group(0) @binding(ROW_NORMALS_BUFFER) var<storage, read_write> row_normals: array<vec4<f32>>;
// By slot of a wall: the normal, and the distance to the sphere's centre.
@group(0) @binding(CONTACT_ARMS_BUFFER) var<storage, read_write> contact_arms: array<vec4<f32>>;
// The impulse and the friction coefficient.
@group(0) @binding(EVEN_IMPULSES_BUFFER) var<storage, read_write> even_impulses: array<vec4<f32>>;
// The results of the last two sweeps. Each sweep overwrites the older, and the two swap names.
@group(0) @binding(LATEST_IMPULSES_BUFFER) var<storage, read_write> latest_impulses: array<vec4<f32>>;
@group(0) @binding(OLDER_IMPULSES_BUFFER) var<storage, read_write> older_impulses: array<vec4<f32>>;

fn slots_of(row: u32) -> vec2<u32> {
    return vec2(couplings[row].first, couplings[row].second);
}

fn motion_at(slot: u32) -> Motion {
    if is_surface(slot) {
        return Motion();
    }
    return motions[slot];
}

fn ends_at(slots: vec2<u32>) -> Ends {
    return Ends(motions[slots.x], motion_at(slots.y));
}

fn store_ends(slots: vec2<u32>, ends: Ends) {
    motions[slots.x] = ends.a;
    if !is_surface(slots.y) {
        motions[slots.y] = ends.b;
    }
}

// The centre of a row's first end, and the way from there to where it touches.
struct ContactArm {
    centre: Point,
    arm: vec3<f32>,
}
