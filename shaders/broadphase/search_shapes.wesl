// Among shapes, the broadphase drops the pairs whose swept spheres meet but whose surfaces cannot.

import package::base::ids::{body_of, is_body, surface_of};
import package::base::point::{Point, offset};
import package::broadphase::candidates::list;
import package::host::constants::PART_SHIFT;
import package::physics::collision::ellipsoid::{first_normal, gap_along};
import package::physics::collision::query::{couple, is_couple, meet_solid};
import package::physics::collision::search::find_deepest;
import package::physics::collision::solid::{is_carried_mesh, outer_of, solid_clearance};
import package::physics::collision::wall::is_wall_near;
import package::physics::dynamics::body::position_of;
import package::state::shapes::{mover_at, movers, part_place};
import package::state::solids::{bodies, surfaces};

fn could_meet(first: u32, second: u32) -> bool {
    meet_solid(movers[first].solid, movers[second].solid, true);
    let room = movers[first].stray + movers[second].stray;
    if is_couple() {
        return gap_along(couple(), first_normal(couple())) < room;
    }
    return find_deepest(vec3(0.0), room);
}

// The parts of a body within `limit` of `centre`, other than a mesh.
fn list_solids(grain: u32, surface: u32, centre: Point, limit: f32) {
    let body = bodies[body_of(surface)];
    let is_far = length(offset(centre, position_of(body))) > limit + body.outer_radius;
    for (var part = 0u; part < select(body.parts, 0u, is_far); part++) {
        let solid = movers[part_place(body_of(surface), part)].solid;
        if !is_carried_mesh(solid) && solid_clearance(solid, centre) < limit {
            list(grain, surface | (part << PART_SHIFT));
        }
    }
}

fn could_touch(ends: vec2<u32>) -> bool {
    let own = movers[mover_at(ends.x)].solid;
    var room = bodies[body_of(ends.x)].room;
    if is_body(ends.y) {
        let theirs = movers[mover_at(ends.y)].solid;
        room += bodies[body_of(ends.y)].room;
        if !is_carried_mesh(theirs) {
            return solid_clearance(theirs, own.position) < outer_of(own) + room && solid_clearance(own, theirs.position) < outer_of(theirs) + room;
        }
    }
    return is_wall_near(surfaces[surface_of(ends.y)], own.position, outer_of(own) + room);
}
