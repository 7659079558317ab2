// Gives each wall's slot the wall's motion about the centre of the shape that could touch it.

@compute @workgroup_size(WORKGROUP)
fn meet_walls(thread: Thread) {
    let item = item_of(thread);
    if status.stopped != 0u || item >= status.padded_pairs || !is_wall(pair_at(item).partner) {
        return;
    }
    let wall = surfaces[pair_at(item).partner - SURFACE];
    let point = offset(movers[mover_at(pair_at(item).grain)].solid.position, anchor_of(wall));
    var normal = vec3(0.0);
    if any(wall.belt != vec3(0.0)) {
        normal = wall_distance(wall, point, FAR).xyz;
    }
    motions[pair_at(item).slots.y] = Motion(velocity_at(wall, point, normal), 0.0, wall.spin, 0.0);
}
