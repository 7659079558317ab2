// Reads the gauges, and ends an epoch.

import package::base::ids::{is_grain, is_wall, surface_of};
import package::base::params::params;
import package::base::point::{beside, offset, point_of, radius_of};
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::order::origins;
import package::broadphase::pairs::{Pair, pair_at};
import package::host::buffers::CAUGHT_BUFFER;
import package::host::constants::{CAUGHT_WORDS, NO_ROW, WORKGROUP};
import package::host::variant::{COLUMN_COUNT, IS_PERIODIC};
import package::physics::collision::zone::{nearest_image, shifted, towards, wrapped};
import package::physics::gauge::{gauges, read_end, read_grain, read_path, read_wall};
import package::rows::laws::net_impulse;
import package::rows::slots::{latest_impulses, row_normals};
import package::state::columns::column_at;
import package::state::grains::{
    is_sunk, material_of, motions, old_places, old_regions, places, regions, tags,
};
import package::state::materials::stuffs;
import package::state::solids::surfaces;
@if(shapes) import package::rows::ends_of_shapes::{contact_point, form_at};
@else import package::rows::ends_of_spheres::{contact_point, form_at};
@if(shapes) import package::rows::shapes::{next_row, source_of};
@else import package::rows::spheres::{next_row, source_of};

// For each grain that a sink took: its id, tag, form, radius and inverse mass, and then its columns.
@group(0) @binding(CAUGHT_BUFFER) var<storage, read_write> caught: array<u32>;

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
fn close_epoch(thread: Thread) {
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
        list_caught(grain);
    }
}

fn list_caught(grain: u32) {
    let first = atomicAdd(&status.caught, 1u) * (CAUGHT_WORDS + COLUMN_COUNT);
    caught[first] = u32(regions[grain].w);
    caught[first + 1u] = tags[grain];
    caught[first + 2u] = form_at(grain);
    caught[first + 3u] = places[grain].w;
    caught[first + 4u] = bitcast<u32>(motions[grain].inverse_mass);
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        caught[first + CAUGHT_WORDS + column] = bitcast<u32>(column_at(column, grain));
    }
}
