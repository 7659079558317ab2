// What sorting needs to know of spheres.

import package::base::params::params;
import package::base::point::radius_of;
import package::base::threads::{Thread, item_of};
import package::host::constants::WORKGROUP;
import package::physics::dynamics::motion::{probe, reach};
import package::rows::slots::probes;
import package::state::grains::{motions, old_motions, old_places, places};

fn reach_of(old: u32) -> vec4<f32> {
    return reach(old_motions[old].velocity, radius_of(old_places[old]));
}

@compute @workgroup_size(WORKGROUP)
fn predict_spheres(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        probes[grain] = probe(motions[grain].velocity, radius_of(places[grain]));
    }
}
