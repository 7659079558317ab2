// Begins a solve from the motions that the grains would have if nothing touched them.

import package::base::ids::{first_sub_body, is_grain, is_wall, owner_of};
import package::base::params::params;
import package::base::point::radius_of;
import package::base::threads::{Thread, item_of};
import package::host::buffers::FREE_GAINS_BUFFER;
import package::host::constants::WORKGROUP;
import package::host::variant::{HAS_SHAPES, IS_FORCED, NEWBORN_COLUMN};
import package::physics::dynamics::collider::collider_unconstrained;
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::push::{on_shape, on_sphere, push_at};
import package::rows::slots::predictions;
import package::state::columns::column_at;
import package::state::grains::{is_fixed, motions, positions_low};
import package::state::shapes::{colliders, grain_at};

// What gravity and the forces add to the velocity of each grain and body in the step. Only a scene
// with forces and contact laws fills it.
@group(0) @binding(FREE_GAINS_BUFFER) var<storage, read_write> free_gains: array<vec4<f32>>;

fn set_free(owner: u32, present: vec3<f32>, free: Motion) {
    motions[owner] = free;
    if IS_FORCED {
        free_gains[owner] = vec4(free.velocity - present, 0.0);
    }
}

// The same for one end of a pair.
fn gain_at(end: u32) -> vec3<f32> {
    if is_wall(end) {
        return vec3(0.0);
    }
    if !HAS_SHAPES && !is_grain(end) {
        return params.gravity * params.seconds;
    }
    return free_gains[owner_of(end)].xyz;
}

@compute @workgroup_size(WORKGROUP)
fn free_spheres(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        // The prediction already has the applied force.
        let old = on_sphere(push_at(grain), motions[grain], radius_of(positions_low[grain]));
        set_free(grain, motions[grain].velocity, Motion(predictions[grain].xyz, old.inverse_mass, old.spin, 0.0));
    }
}

@compute @workgroup_size(WORKGROUP)
fn free_shapes(thread: Thread) {
    let owner = item_of(thread);
    if owner < first_sub_body() {
        let is_newborn = owner < params.grains && column_at(NEWBORN_COLUMN, owner) > 0.0;
        let frame = colliders[owner].inertia_frame;
        let grain = grain_at(owner);
        var free = on_shape(push_at(owner), collider_unconstrained(grain, is_newborn, frame), frame);
        if owner < params.grains && is_fixed(grain.inverse_mass) {
            free.velocity = vec3(0.0);
        }
        set_free(owner, grain.velocity, free);
    }
}
