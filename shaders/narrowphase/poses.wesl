// Poses the walls, the shapes and the parts of bodies for the narrowphase.

import package::base::ids::{first_sub_body, is_wall};
import package::base::params::params;
import package::base::point::{beside, offset};
import package::base::status::status;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::pairs::pair_at;
import package::host::buffers::{PARTS_BUFFER, WALL_POSES_BUFFER};
import package::host::constants::{FAR, SURFACE, WORKGROUP};
import package::host::variant::{COLUMN_COUNT, FORCE_X_COLUMN, HAS_FLUID};
import package::physics::collision::solid::{is_carried_mesh, solid_of};
import package::physics::collision::surface::Surface;
import package::physics::collision::wall::{anchor_of, velocity_at, wall_distance};
import package::physics::dynamics::collider::{
    acceleration_of, body_as_grain, collider_of, rotation_bound_of,
};
import package::physics::dynamics::medium::has_drag;
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::push::push_at;
import package::physics::dynamics::rotation::{product, rotated};
import package::state::grains::{is_fixed, motions};
import package::state::shapes::{after_step, collider_at, colliders, grain_at};
import package::state::solids::{bodies, surfaces};

// The pose of each wall surface at the start of the epoch and after each step.
@group(0) @binding(WALL_POSES_BUFFER) var<storage, read_write> wall_poses: array<Surface>;
// The parts of the bodies, with `most_parts` entries for each body.
@group(0) @binding(PARTS_BUFFER) var<storage, read_write> parts: array<Part>;

// Gives the walls their poses after `call.index` steps.
@compute @workgroup_size(WORKGROUP)
fn pose_walls(thread: Thread) {
    let wall = item_of(thread);
    if wall < params.walls {
        surfaces[wall] = wall_poses[call.index * params.walls + wall];
    }
}

struct Part {
    offset: vec3<f32>,
    form: u32,
    turn: vec4<f32>,
    radius: f32,
    inner: f32,
    padding: vec2<u32>,
}

// Poses the parts of each body: at the start of the step, or with `call.flag` in the trial pose.
@compute @workgroup_size(WORKGROUP)
fn pose_parts(thread: Thread) {
    let item = item_of(thread);
    let body = item / params.most_parts;
    if status.stopped != 0u || body >= params.bodies || item % params.most_parts >= bodies[body].parts {
        return;
    }
    var own = body_as_grain(bodies[body]);
    if call.flag != 0u {
        own = after_step(params.grains + body);
    }
    let part = parts[item];
    var collider = colliders[params.grains + body];
    collider.inverse_mass = bodies[body].inverse_mechanism_mass;
    collider.lead = rotated(own.orientation, part.offset);
    own.position = beside(own.position, collider.lead);
    own.orientation = product(own.orientation, part.turn);
    own.radius = part.radius;
    own.form = part.form;
    collider.solid = solid_of(own);
    collider.solid.inner = part.inner;
    colliders[first_sub_body() + item] = collider;
    if is_carried_mesh(collider.solid) {
        surfaces[params.walls + body].anchor_low = own.position.low;
        surfaces[params.walls + body].anchor_high = own.position.high;
        surfaces[params.walls + body].turn = own.orientation;
    }
}

// Gives the slot of each wall end the wall's motion at the other solid's position.
@compute @workgroup_size(WORKGROUP)
fn face_shapes(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= status.padded_pairs || !is_wall(pair_at(item).partner) {
        return;
    }
    let wall = surfaces[pair_at(item).partner - SURFACE];
    let point = offset(colliders[collider_at(pair_at(item).grain)].solid.position, anchor_of(wall));
    var normal = vec3(0.0);
    if any(wall.belt != vec3(0.0)) {
        normal = wall_distance(wall, point, FAR).xyz;
    }
    motions[pair_at(item).slots.y] = Motion(velocity_at(wall, point, normal), 0.0, wall.spin, 0.0);
}

// Makes the collider of each grain and body for the step, and resets the count of manifold points.
@compute @workgroup_size(WORKGROUP)
fn pose_shapes(thread: Thread) {
    let owner = item_of(thread);
    if owner == 0u {
        atomicStore(&status.manifold_points, 0u);
    }
    if owner < first_sub_body() {
        var grain = grain_at(owner);
        if (FORCE_X_COLUMN < COLUMN_COUNT || HAS_FLUID) && !has_drag() {
            grain.velocity += push_at(owner).force * (grain.inverse_mass * params.seconds);
        }
        if owner < params.grains && is_fixed(grain.inverse_mass) {
            // This cancels what the prediction adds.
            grain.velocity = -acceleration_of(grain) * params.seconds;
        }
        colliders[owner] = collider_of(grain);
    }
}

// Moves each collider to its trial pose for ReLCP: where the latest solve would take it.
@compute @workgroup_size(WORKGROUP)
fn try_poses(thread: Thread) {
    let owner = item_of(thread);
    if owner < first_sub_body() {
        let next = after_step(owner);
        colliders[owner].solid = solid_of(next);
        colliders[owner].path = next.velocity * params.seconds;
        colliders[owner].rotation_bound = rotation_bound_of(next, params.seconds);
    }
}
