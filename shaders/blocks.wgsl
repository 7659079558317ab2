// For block Jacobi: lists each block's grains, and its pairs by colour.

@group(0) @binding(3) var<storage, read> places: array<vec4<u32>>;
// Another name for `blocks`, to write them by.
@group(0) @binding(4) var<storage, read_write> new_blocks: array<u32>;
@group(0) @binding(5) var<storage, read> copy_spans: array<vec2<u32>>;
// How many grains each block has, the slots of the first `BLOCK_SEATS`, and each grain's seat there.
@group(0) @binding(8) var<storage, read_write> block_sizes: array<atomic<u32>>;
@group(0) @binding(9) var<storage, read_write> block_slots: array<u32>;
@group(0) @binding(10) var<storage, read_write> seats: array<u32>;
// By block and colour. Entry `key + 1` holds their count, then their start, and last their end.
@group(0) @binding(11) var<storage, read_write> block_starts: array<atomic<u32>>;
// A pair, and the seats of its ends in the two halves of a word.
@group(0) @binding(12) var<storage, read_write> block_pairs: array<vec2<u32>>;

@compute @workgroup_size(WORKGROUP)
fn find_blocks(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        let point = point_of(places[grain], regions[grain]);
        new_blocks[grain] = bucket(params.finest + 2u, point) & (params.rules.blocks - 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn take_seats(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains || !is_ordinary(grain) {
        return;
    }
    let seat = atomicAdd(&block_sizes[blocks[grain]], 1u);
    seats[grain] = min(seat, BLOCK_SEATS);
    if seat < BLOCK_SEATS {
        block_slots[blocks[grain] * BLOCK_SEATS + seat] = shared_slot(grain, copy_spans[grain]);
    }
}

// One dispatch counts; after a scan, another with `call.flag` set writes.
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
    let place = atomicAdd(&block_starts[key + 1u], 1u);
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
