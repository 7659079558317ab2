// Drops the pairs whose outer balls could meet, but whose surfaces could not.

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
