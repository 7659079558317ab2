// The size and the mass of an end, among spheres.

import package::base::ids::{body_of, is_grain, is_marker};
import package::base::params::params;
import package::base::point::{point_of, radius_of};
import package::broadphase::pairs::Pair;
import package::host::constants::MARKERS_PER_BODY;
import package::physics::dynamics::body::{marker, position_of};
import package::rows::slots::{ContactPoint, row_normals};
import package::state::grains::{motions, places, regions};
import package::state::solids::{bodies, surfaces};

fn inner_at(end: u32) -> f32 {
    if is_grain(end) {
        return radius_of(places[end]);
    }
    return bodies[body_of(end)].inner_radius;
}

fn inverse_backing_at(end: u32) -> f32 {
    if is_grain(end) {
        return motions[end].inverse_mass;
    }
    return bodies[body_of(end)].inverse_backing;
}

fn is_box_at(end: u32) -> bool {
    return !is_grain(end) && bodies[body_of(end)].swing > 0.0;
}

fn form_at(grain: u32) -> u32 {
    return 0u;
}

fn contact_point(pair: Pair, row: u32) -> ContactPoint {
    if is_marker(pair.grain) {
        let body = bodies[body_of(pair.grain)];
        let ball = marker(body, surfaces[params.walls + body_of(pair.grain)], pair.grain % MARKERS_PER_BODY);
        return ContactPoint(position_of(body), ball.xyz - row_normals[row].xyz * ball.w);
    }
    let place = places[pair.grain];
    return ContactPoint(point_of(place, regions[pair.grain]), -row_normals[row].xyz * radius_of(place));
}
