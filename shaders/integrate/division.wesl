// Divides the cells that have grown to their full length.

import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::host::buffers::RIPE_RANKS_BUFFER;
import package::host::constants::WORKGROUP;
import package::host::variant::NEWBORN_COLUMN;
import package::physics::dynamics::growth::{daughter, is_ripe};
import package::state::columns::{copy_columns, set_column};
import package::state::grains::{is_removed, positions_high, tags};
import package::state::shapes::{grain_at, store_grain};

// Indexed by grain id: one if the grain is ready to divide, and after a prefix sum, the number of
// such grains with lower ids.
@group(0) @binding(RIPE_RANKS_BUFFER) var<storage, read_write> ripe_ranks: array<u32>;

fn divides(place: u32) -> bool {
    return place < params.grains && is_ripe(grain_at(place)) && !is_removed(tags[place]);
}

@compute @workgroup_size(WORKGROUP)
fn mark_ripe(thread: Thread) {
    if divides(item_of(thread)) {
        ripe_ranks[positions_high[item_of(thread)].w] = 1u;
    }
}

// The first daughter takes over the mother's index and contacts. The second goes after the grains.
@compute @workgroup_size(WORKGROUP)
fn divide(thread: Thread) {
    let place = item_of(thread);
    if place == 0u {
        status.divisions = ripe_ranks[params.next_id];
    }
    if divides(place) {
        let mother = grain_at(place);
        let rank = ripe_ranks[mother.id];
        store_grain(place, daughter(mother, params.next_id + 2u * rank, 0u));
        store_grain(params.grains + rank, daughter(mother, params.next_id + 2u * rank, 1u));
        tags[params.grains + rank] = tags[place];
        set_column(NEWBORN_COLUMN, place, 1.0);
        copy_columns(place, params.grains + rank);
    }
}
