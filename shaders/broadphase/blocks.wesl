// For block Jacobi: lists each block's grains, and its pairs by colour.

import package::base::ids::is_grain;
import package::base::params::params;
import package::base::point::point_of;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::pairs::{ends_of, is_listed};
import package::broadphase::sharing::{
    blocks, is_ordinary, shared_ends, shared_slot, sub_body_spans,
};
import package::broadphase::spans::colour_of_pair;
import package::host::buffers::{
    BLOCK_PAIRS_BUFFER, BLOCK_SIZES_BUFFER, BLOCK_SLOTS_BUFFER, BLOCK_STARTS_BUFFER, SEATS_BUFFER,
};
import package::host::constants::{BLOCK_SEATS, COLOURS, WORKGROUP};
import package::physics::collision::grid::bucket;
import package::state::grains::{positions_high, positions_low};

// A seat is an index in a block's workgroup memory. These buffers hold the number of grains in each
// block, the slots of its first `BLOCK_SEATS` grains, and each grain's seat.
@group(0) @binding(BLOCK_SIZES_BUFFER) var<storage, read_write> block_size_counters: array<atomic<u32>>;
@group(0) @binding(BLOCK_SLOTS_BUFFER) var<storage, read_write> block_slots: array<u32>;
@group(0) @binding(SEATS_BUFFER) var<storage, read_write> seats: array<u32>;
// Indexes `block_pairs` by a key of block and colour. Entry `key + 1` holds first the number of
// pairs with that key, then their start, and finally their end.
@group(0) @binding(BLOCK_STARTS_BUFFER) var<storage, read_write> block_start_counters: array<atomic<u32>>;
// x: the index of a pair. y: the seats of its two ends, 16 bits each.
@group(0) @binding(BLOCK_PAIRS_BUFFER) var<storage, read_write> block_pairs: array<vec2<u32>>;
@group(0) @binding(BLOCK_SIZES_BUFFER) var<storage, read_write> block_sizes: array<u32>;
@group(0) @binding(BLOCK_STARTS_BUFFER) var<storage, read_write> block_starts: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn find_blocks(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        let point = point_of(positions_low[grain], positions_high[grain]);
        blocks[grain] = bucket(params.finest + 2u, point) & (params.rules.blocks - 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn take_seats(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains || !is_ordinary(grain) {
        return;
    }
    let seat = atomicAdd(&block_size_counters[blocks[grain]], 1u);
    seats[grain] = min(seat, BLOCK_SEATS);
    if seat < BLOCK_SEATS {
        block_slots[blocks[grain] * BLOCK_SEATS + seat] = shared_slot(grain, sub_body_spans[grain]);
    }
}

// One dispatch counts the pairs. After a prefix sum, another with `call.flag` set writes them.
@compute @workgroup_size(WORKGROUP)
fn list_by_block(thread: Thread) {
    let item = item_of(thread);
    if !is_listed(item) {
        return;
    }
    let ends = ends_of(item);
    var key = colour_of_pair(item);
    if is_grain(ends.x) {
        key += blocks[ends.x] * COLOURS;
    }
    let place = atomicAdd(&block_start_counters[key + 1u], 1u);
    if call.flag != 0u {
        let shares = shared_ends(ends);
        block_pairs[place] = vec2(item, seat_of(ends.x, shares.x) | (seat_of(ends.y, shares.y) << 16u));
    }
}

fn seat_of(end: u32, shares: bool) -> u32 {
    if shares {
        return seats[end];
    }
    return BLOCK_SEATS;
}
