// Reads the gauges, and ends an epoch.

import package::base::ids::{is_grain, surface_of};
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
import package::rows::slots::{ends_at, latest_impulses, row_normals};
import package::rows::wear::row_wear;
import package::state::columns::{column_at, is_ghost};
import package::state::grains::{
    grain_mass, is_removed, material_of, motions, old_positions_high, old_positions_low,
    positions_high, positions_low, tags,
};
import package::state::materials::material_properties;
import package::state::solids::{bears_loads, surfaces};
@if(shapes) import package::rows::ends_of_shapes::{contact_arm, form_at};
@else import package::rows::ends_of_spheres::{contact_arm, form_at};
@if(shapes) import package::rows::shapes::{next_row, source_of};
@else import package::rows::spheres::{next_row, source_of};

// For each grain that a sink removed: its id, tag, form, radius, inverse mass, and columns.
@group(0) @binding(CAUGHT_BUFFER) var<storage, read_write> caught: array<u32>;

// Adds the contact impulses to the gauges, after a step is solved and before anything moves.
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
        let a = point_of(positions_low[pair.grain], positions_high[pair.grain]);
        let b = point_of(positions_low[pair.partner], positions_high[pair.partner]);
        let branch = offset(nearest_image(b, a), a);
        let share = radius_of(positions_low[pair.grain]) / (radius_of(positions_low[pair.grain]) + radius_of(positions_low[pair.partner]));
        for (var index = 0u; index < params.gauges; index++) {
            read_end(gauges[index], a, branch * share, impulse);
            read_end(gauges[index], b, branch * (share - 1.0), -impulse);
        }
        return;
    }
    let contact = contact_arm(pair, row);
    let wall = surfaces[surface_of(pair.partner)];
    for (var index = 0u; index < params.gauges; index++) {
        if is_grain(pair.grain) {
            read_end(gauges[index], contact.centre, contact.arm, impulse);
        }
        if bears_loads(pair.partner) && gauges[index].wall == wall.wall {
            let worn = row_wear(pair, row, ends_at(pair.slots), contact.arm) * params.rules.per_speed * params.rules.per_speed;
            read_wall(gauges[index], wall, beside(contact.centre, contact.arm), row_normals[row].xyz, impulse, worn);
        }
    }
}

// Adds each grain to the gauges, wraps it into the periodic box, and lists it if a sink removed it.
@compute @workgroup_size(WORKGROUP)
fn close_epoch(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains + status.divisions {
        return;
    }
    let place = positions_low[grain];
    let end = point_of(place, positions_high[grain]);
    var start = end;
    if grain < params.grains {
        start = point_of(old_positions_low[origins[grain]], old_positions_high[origins[grain]]);
    }
    var position = end;
    var image = start;
    if IS_PERIODIC {
        position = wrapped(end);
        image = shifted(start, towards(end, position));
        positions_low[grain] = vec4(position.low, place.w);
        positions_high[grain] = vec4(position.high, positions_high[grain].w);
    }
    if is_ghost(grain) {
        return;
    }
    let motion = motions[grain];
    for (var index = 0u; index < params.gauges; index++) {
        read_path(gauges[index], start, end, grain_mass(motion.inverse_mass));
        if any(image.low != start.low) {
            read_path(gauges[index], image, position, grain_mass(motion.inverse_mass));
        }
        if !is_removed(tags[grain]) {
            read_grain(gauges[index], position, motion, material_properties[material_of(tags[grain])]);
        }
    }
    if params.lists_removed != 0u && is_removed(tags[grain]) {
        list_caught(grain);
    }
}

fn list_caught(grain: u32) {
    let first = atomicAdd(&status.caught, 1u) * (CAUGHT_WORDS + COLUMN_COUNT);
    caught[first] = u32(positions_high[grain].w);
    caught[first + 1u] = tags[grain];
    caught[first + 2u] = form_at(grain);
    caught[first + 3u] = positions_low[grain].w;
    caught[first + 4u] = bitcast<u32>(motions[grain].inverse_mass);
    for (var column = 0u; column < COLUMN_COUNT; column++) {
        caught[first + CAUGHT_WORDS + column] = bitcast<u32>(column_at(column, grain));
    }
}
