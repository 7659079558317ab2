// The wear of a solved row on its wall.

import package::broadphase::pairs::Pair;
import package::physics::contact::wear::wear;
import package::physics::dynamics::motion::{Ends, Motion};
import package::rows::ends::inverse_mass_of_pair;
import package::rows::laws::net_impulse;
import package::rows::slots::{latest_impulses, row_normals};
@if(shapes) import package::rows::ends_of_shapes::start_velocity;
@else import package::rows::ends_of_spheres::start_velocity;
@if(shapes) import package::rows::shapes::row_velocity;
@else import package::rows::spheres::row_velocity;

// `arm` is the vector from the first end's centre to the contact point.
fn row_wear(pair: Pair, row: u32, ends: Ends, arm: vec3<f32>) -> vec2<f32> {
    let solved = latest_impulses[row];
    let normal = row_normals[row].xyz;
    let opening = dot(start_velocity(pair.grain, arm) + row_velocity(row, Ends(Motion(), ends.b)), normal);
    return wear(net_impulse(row, solved.xyz), normal, row_velocity(row, ends), opening, solved.w, inverse_mass_of_pair(pair));
}
