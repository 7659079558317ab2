// Whether a part of a body could touch a wall or another part in the epoch.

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
