// The swept spheres and broadphase poses with which a scene with shapes begins an epoch.

import package::base::params::params;
import package::base::point::{moved, radius_of};
import package::base::threads::{Thread, item_of};
import package::broadphase::order::{origins, swept_spheres};
import package::host::constants::WORKGROUP;
import package::physics::collision::solid::{Grain, grain_from, solid_of};
import package::physics::dynamics::collider::collider_swept_sphere;
import package::state::grains::{
    old_form_numbers, old_motions, old_orientations, old_positions_high, old_positions_low,
};
import package::state::shapes::colliders;

fn old_grain(old: u32) -> Grain {
    return grain_from(old_positions_low[old], old_positions_high[old], old_orientations[old], old_motions[old], old_form_numbers[old]);
}

fn swept_sphere_of(old: u32) -> vec4<f32> {
    return collider_swept_sphere(old_grain(old));
}

// Poses each grain at the centre of its swept sphere for the broadphase. Its speculative margin is
// the room that it has inside that sphere.
@compute @workgroup_size(WORKGROUP)
fn pose_midway(thread: Thread) {
    let place = item_of(thread);
    if place >= params.grains {
        return;
    }
    var grain = old_grain(origins[place]);
    grain.position = moved(grain.position, bitcast<vec3<i32>>(swept_spheres[place].xyz - grain.position.low));
    colliders[place].solid = solid_of(grain);
    colliders[place].speculative_margin = radius_of(swept_spheres[place]) - grain.radius;
}
