// The broadphase's tests for a scene of spheres. `search_shapes.wesl` has those for shapes.

import package::base::ids::surface_of;
import package::base::point::Point;
import package::broadphase::candidates::list;
import package::host::constants::GONE;
import package::state::solids::{distance_from, surfaces};

fn could_meet(first: u32, second: u32) -> bool {
    return true;
}

fn list_solids(grain: u32, body: u32, centre: Point, limit: f32) {
    if distance_from(body, centre).w < limit {
        list(grain, body);
    }
}

fn could_touch(ends: vec2<u32>) -> bool {
    return surfaces[surface_of(ends.y)].kind != GONE;
}
