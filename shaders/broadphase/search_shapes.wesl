// The broadphase's tests for shapes. They drop the pairs whose swept spheres overlap but whose
// surfaces cannot touch.

import package::base::ids::{body_of, is_body, surface_of};
import package::base::point::{Point, offset};
import package::broadphase::candidates::list;
import package::host::constants::PART_SHIFT;
import package::physics::collision::ellipsoid::{first_normal, pair_gap};
import package::physics::collision::query::{ellipsoid_pair, is_ellipsoid_pair, query_solid};
import package::physics::collision::search::query_deepest;
import package::physics::collision::solid::{is_carried_mesh, outer_of, solid_clearance};
import package::physics::collision::wall::is_wall_near;
import package::physics::dynamics::body::position_of;
import package::state::shapes::{collider_at, colliders, part_place};
import package::state::solids::{bodies, surfaces};

fn could_meet(first: u32, second: u32) -> bool {
    query_solid(colliders[first].solid, colliders[second].solid, true);
    let room = colliders[first].speculative_margin + colliders[second].speculative_margin;
    if is_ellipsoid_pair() {
        return pair_gap(ellipsoid_pair(), first_normal(ellipsoid_pair())) < room;
    }
    return query_deepest(vec3(0.0), room);
}

// Pairs a grain with each part of a body that lies within `limit` of `centre`, except a mesh.
fn list_solids(grain: u32, surface: u32, centre: Point, limit: f32) {
    let body = bodies[body_of(surface)];
    let is_far = length(offset(centre, position_of(body))) > limit + body.outer_radius;
    for (var part = 0u; part < select(body.parts, 0u, is_far); part++) {
        let solid = colliders[part_place(body_of(surface), part)].solid;
        if !is_carried_mesh(solid) && solid_clearance(solid, centre) < limit {
            list(grain, surface | (part << PART_SHIFT));
        }
    }
}

// Whether a body collider could touch a wall or another body in this epoch.
fn could_touch(ends: vec2<u32>) -> bool {
    let own = colliders[collider_at(ends.x)].solid;
    var room = bodies[body_of(ends.x)].room;
    if is_body(ends.y) {
        let theirs = colliders[collider_at(ends.y)].solid;
        room += bodies[body_of(ends.y)].room;
        if !is_carried_mesh(theirs) {
            return solid_clearance(theirs, own.position) < outer_of(own) + room && solid_clearance(own, theirs.position) < outer_of(theirs) + room;
        }
    }
    return is_wall_near(surfaces[surface_of(ends.y)], own.position, outer_of(own) + room);
}
