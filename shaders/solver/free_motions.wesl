// Begins a solve from the motions that the grains would have if nothing touched them.

import package::base::ids::first_sub_body;
import package::base::params::params;
import package::base::point::radius_of;
import package::base::threads::{Thread, item_of};
import package::host::constants::WORKGROUP;
import package::host::variant::NEWBORN_COLUMN;
import package::physics::dynamics::collider::collider_unconstrained;
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::push::{on_shape, on_sphere, push_at};
import package::rows::slots::predictions;
import package::state::columns::column_at;
import package::state::grains::{motions, positions_low};
import package::state::shapes::{colliders, grain_at};

@compute @workgroup_size(WORKGROUP)
fn free_spheres(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        // The prediction already has the applied force.
        let old = on_sphere(push_at(grain), motions[grain], radius_of(positions_low[grain]));
        motions[grain] = Motion(predictions[grain].xyz, old.inverse_mass, old.spin, 0.0);
    }
}

@compute @workgroup_size(WORKGROUP)
fn free_shapes(thread: Thread) {
    let owner = item_of(thread);
    if owner < first_sub_body() {
        let is_newborn = owner < params.grains && column_at(NEWBORN_COLUMN, owner) > 0.0;
        let frame = colliders[owner].inertia_frame;
        motions[owner] = on_shape(push_at(owner), collider_unconstrained(grain_at(owner), is_newborn, frame), frame);
    }
}
