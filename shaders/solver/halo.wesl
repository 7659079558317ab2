// Moves the motions of the grains that this rank shares with others to the host, and back.
// `call.index` is the number of copies in the halo.

import package::base::params::params;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::sharing::sub_body_spans;
import package::host::buffers::{HALO_MOTIONS_BUFFER, HALO_PLACES_BUFFER};
import package::host::constants::WORKGROUP;
import package::host::variant::HALO_COPY_COLUMN;
import package::physics::dynamics::motion::Motion;
import package::state::columns::column_at;
import package::state::grains::motions;

// The grain of each copy.
@group(0) @binding(HALO_PLACES_BUFFER) var<storage, read_write> halo_places: array<u32>;
// What each body has gained, then each copy's motion, and then each copy's before any impulse.
@group(0) @binding(HALO_MOTIONS_BUFFER) var<storage, read_write> halo_motions: array<Motion>;

@compute @workgroup_size(WORKGROUP)
fn list_halo(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains && column_at(HALO_COPY_COLUMN, grain) != 0.0 {
        halo_places[u32(abs(column_at(HALO_COPY_COLUMN, grain))) - 1u] = grain;
    }
}

// With `call.flag`, the motions are those before any impulse. A copy's share is that of all its rows.
@compute @workgroup_size(WORKGROUP)
fn export_halo(thread: Thread) {
    let copy = item_of(thread);
    if copy >= call.index {
        return;
    }
    var motion = motions[halo_places[copy]];
    let span = sub_body_spans[halo_places[copy]];
    for (var slot = span.x; slot < span.x + span.y; slot++) {
        motion.share += motions[slot].share;
    }
    halo_motions[params.bodies + call.flag * call.index + copy] = motion;
}

// A copy's sub-bodies take its new motion, and keep their shares of its new mass.
@compute @workgroup_size(WORKGROUP)
fn import_halo(thread: Thread) {
    let copy = item_of(thread);
    if copy >= call.index {
        return;
    }
    let grain = halo_places[copy];
    let old = motions[grain];
    let merged = halo_motions[params.bodies + copy];
    motions[grain] = Motion(merged.velocity, merged.inverse_mass, merged.spin, old.share);
    let span = sub_body_spans[grain];
    for (var slot = span.x; slot < span.x + span.y; slot++) {
        let sub_body = motions[slot];
        motions[slot] = Motion(merged.velocity, sub_body.inverse_mass * (merged.inverse_mass / old.inverse_mass), merged.spin, sub_body.share);
    }
}
