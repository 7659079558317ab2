// The size, mass and contact arm of one end of a pair, in a scene of spheres.

import package::base::ids::{body_of, is_body_collider, is_grain};
import package::base::params::params;
import package::base::point::{point_of, radius_of};
import package::broadphase::pairs::Pair;
import package::host::constants::COLLIDERS_PER_BODY;
import package::physics::dynamics::body::{body_collider, position_of};
import package::physics::dynamics::push::push_at;
import package::rows::slots::{ContactArm, predictions, row_normals};
import package::state::grains::{motions, positions_high, positions_low};
import package::state::solids::{bodies, surfaces};

fn inner_at(end: u32) -> f32 {
    if is_grain(end) {
        return radius_of(positions_low[end]);
    }
    return bodies[body_of(end)].inner_radius;
}

// The inverse mass that the contact laws use. For a body it allows for the mass joined to it.
fn inverse_backing_at(end: u32) -> f32 {
    if is_grain(end) {
        return motions[end].inverse_mass;
    }
    return bodies[body_of(end)].inverse_mechanism_mass;
}

fn is_box_at(end: u32) -> bool {
    return !is_grain(end) && bodies[body_of(end)].swing > 0.0;
}

fn form_at(grain: u32) -> u32 {
    return 0u;
}

fn contact_arm(pair: Pair, row: u32) -> ContactArm {
    if is_body_collider(pair.grain) {
        let body = bodies[body_of(pair.grain)];
        let ball = body_collider(body, surfaces[params.walls + body_of(pair.grain)], pair.grain % COLLIDERS_PER_BODY);
        return ContactArm(position_of(body), ball.xyz - row_normals[row].xyz * ball.w);
    }
    let place = positions_low[pair.grain];
    return ContactArm(point_of(place, positions_high[pair.grain]), -row_normals[row].xyz * radius_of(place));
}

// The velocity of an end at `arm` from its centre, before the step. That of a sphere lacks its spin,
// which has no part along the normal.
fn start_velocity(end: u32, arm: vec3<f32>) -> vec3<f32> {
    if is_body_collider(end) {
        return bodies[body_of(end)].velocity + cross(bodies[body_of(end)].angular_velocity, arm);
    }
    return predictions[end].xyz - (params.gravity + push_at(end).force * motions[end].inverse_mass) * params.seconds;
}
