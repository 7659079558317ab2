// Reads the gauges, and ends an epoch.

@group(0) @binding(20) var<storage, read> old_places: array<vec4<u32>>;
@group(0) @binding(21) var<storage, read> old_regions: array<vec4<i32>>;
@group(0) @binding(22) var<storage, read> origins: array<u32>;
// By material: the volume of a unit of mass, and the group or -1.
@group(0) @binding(23) var<storage, read> stuffs: array<vec2<f32>>;
// For each grain that a sink took: its id, tag, form, radius and inverse mass.
@group(0) @binding(24) var<storage, read_write> caught: array<array<u32, 5>>;

// Once a step has been solved, and before anything moves.
@compute @workgroup_size(WORKGROUP)
fn gauge_contacts(thread: Thread) {
    let source = source_of(item_of(thread));
    for (var row = source.y; row != NO_ROW; row = next_row(row)) {
        let impulse = net_impulse(row, latest_impulses[row].xyz) * params.rules.per_speed;
        if any(impulse != vec3(0.0)) {
            gauge_row(pair_at(source.x), row, impulse);
        }
    }
}

fn gauge_row(pair: Pair, row: u32, impulse: vec3<f32>) {
    if is_grain(pair.grain) && is_grain(pair.partner) {
        let a = point_of(places[pair.grain], regions[pair.grain]);
        let b = point_of(places[pair.partner], regions[pair.partner]);
        let branch = offset(nearest_image(b, a), a);
        let share = radius_of(places[pair.grain]) / (radius_of(places[pair.grain]) + radius_of(places[pair.partner]));
        for (var index = 0u; index < params.gauges; index++) {
            read_end(gauges[index], a, branch * share, impulse);
            read_end(gauges[index], b, branch * (share - 1.0), -impulse);
        }
        return;
    }
    let contact = contact_point(pair, row);
    let wall = surfaces[surface_of(pair.partner)];
    for (var index = 0u; index < params.gauges; index++) {
        if is_grain(pair.grain) {
            read_end(gauges[index], contact.centre, contact.arm, impulse);
        }
        if is_wall(pair.partner) && gauges[index].wall == wall.wall {
            read_wall(gauges[index], wall, beside(contact.centre, contact.arm), row_normals[row].xyz, impulse);
        }
    }
}

// Reads the grains, brings them back into a box that repeats, and lists the catch of the sinks.
@compute @workgroup_size(WORKGROUP)
fn close(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains + status.divisions {
        return;
    }
    let place = places[grain];
    let end = point_of(place, regions[grain]);
    var start = end;
    if grain < params.grains {
        start = point_of(old_places[origins[grain]], old_regions[origins[grain]]);
    }
    var position = end;
    var image = start;
    if IS_PERIODIC {
        position = wrapped(end);
        image = shifted(start, towards(end, position));
        places[grain] = vec4(position.low, place.w);
        regions[grain] = vec4(position.high, regions[grain].w);
    }
    let motion = motions[grain];
    for (var index = 0u; index < params.gauges; index++) {
        read_path(gauges[index], start, end, 1.0 / motion.inverse_mass);
        if any(image.low != start.low) {
            read_path(gauges[index], image, position, 1.0 / motion.inverse_mass);
        }
        if !is_sunk(tags[grain]) {
            read_grain(gauges[index], position, motion, stuffs[material_of(tags[grain])]);
        }
    }
    if params.lists_catch != 0u && is_sunk(tags[grain]) {
        caught[atomicAdd(&status.caught, 1u)] = array(u32(regions[grain].w), tags[grain], form_at(grain), place.w, bitcast<u32>(motion.inverse_mass));
    }
}
