// The swept spheres and predicted spheres with which a scene of spheres begins an epoch.

import package::base::params::params;
import package::base::point::radius_of;
import package::base::threads::{Thread, item_of};
import package::host::constants::WORKGROUP;
import package::physics::dynamics::motion::{predicted_sphere, swept_sphere};
import package::physics::dynamics::push::{on_sphere, push_at};
import package::rows::slots::predictions;
import package::state::grains::{motions, old_motions, old_positions_low, positions_low};

fn swept_sphere_of(old: u32) -> vec4<f32> {
    return swept_sphere(old_motions[old].velocity, radius_of(old_positions_low[old]));
}

@compute @workgroup_size(WORKGROUP)
fn predict_spheres(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        let radius = radius_of(positions_low[grain]);
        predictions[grain] = predicted_sphere(on_sphere(push_at(grain), motions[grain], radius), radius);
    }
}
