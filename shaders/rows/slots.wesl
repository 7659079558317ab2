// The rows of a step, and the slots whose velocities they couple. A row is the constraint of one
// contact point: a normal impulse and its friction.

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

// Each sphere's unconstrained velocity (xyz), and how far from the middle of that free path it may
// end the step (w).
@group(0) @binding(PREDICTIONS_BUFFER) var<storage, read_write> predictions: array<vec4<f32>>;
@group(0) @binding(COUPLINGS_BUFFER) var<storage, read_write> couplings: array<Coupling>;
// Each row's normal (xyz) and velocity bias (w).
@group(0) @binding(ROW_NORMALS_BUFFER) var<storage, read_write> row_normals: array<vec4<f32>>;
// Indexed by slot from `first_sub_body()`. For a wall end: the normal (xyz), and the distance to
// the sphere's centre (w). For a body's sub-body: the arm to the contact (xyz), and the inverse
// effective mass there (w).
@group(0) @binding(CONTACT_ARMS_BUFFER) var<storage, read_write> contact_arms: array<vec4<f32>>;
// Each row's impulse (xyz) and friction coefficient (w). The narrowphase writes first guesses here.
@group(0) @binding(EVEN_IMPULSES_BUFFER) var<storage, read_write> even_impulses: array<vec4<f32>>;
// The impulses of the last two sweeps. A sweep overwrites the older, and the host swaps the two.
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

// The centre of a row's first end, and the vector from there to the contact point.
struct ContactArm {
    centre: Point,
    arm: vec3<f32>,
}
