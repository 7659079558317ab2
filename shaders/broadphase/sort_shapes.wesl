// What sorting needs to know of shapes.

import package::base::params::params;
import package::base::point::{moved, radius_of};
import package::base::threads::{Thread, item_of};
import package::broadphase::order::{origins, reaches};
import package::host::constants::WORKGROUP;
import package::physics::collision::solid::{Grain, grain_from, solid_of};
import package::physics::dynamics::collider::shaped_reach;
import package::state::grains::{
    old_form_numbers, old_motions, old_orientations, old_places, old_regions,
};
import package::state::shapes::movers;

fn old_grain(old: u32) -> Grain {
    return grain_from(old_places[old], old_regions[old], old_orientations[old], old_motions[old], old_form_numbers[old]);
}

fn reach_of(old: u32) -> vec4<f32> {
    return shaped_reach(old_grain(old));
}

// For the search: each grain in the middle of its reach, with its room for a stray.
@compute @workgroup_size(WORKGROUP)
fn pose_midway(thread: Thread) {
    let place = item_of(thread);
    if place >= params.grains {
        return;
    }
    var grain = old_grain(origins[place]);
    grain.position = moved(grain.position, bitcast<vec3<i32>>(reaches[place].xyz - grain.position.low));
    movers[place].solid = solid_of(grain);
    movers[place].stray = radius_of(reaches[place]) - grain.radius;
}
