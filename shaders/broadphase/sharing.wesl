// Which ends of a pair share their grain's slot with other pairs. Each of the rest has a copy.

import package::base::ids::is_grain;
import package::base::params::params;
import package::broadphase::candidates::degrees;
import package::host::buffers::{BLOCKS_BUFFER, COPY_SPANS_BUFFER, HUBS_BUFFER};
import package::state::grains::regions;

// Each grain's block, for block Jacobi. A pair belongs to that of its first grain.
@group(0) @binding(BLOCKS_BUFFER) var<storage, read_write> blocks: array<u32>;
@group(0) @binding(HUBS_BUFFER) var<storage, read_write> hubs: array<u32>;
// By grain and body: the slot of its first copy and their number, and how many have been claimed.
@group(0) @binding(COPY_SPANS_BUFFER) var<storage, read_write> copy_spans: array<vec2<u32>>;

fn id_of(end: u32) -> u32 {
    if is_grain(end) {
        return u32(regions[end].w);
    }
    return end;
}

fn is_ordinary(end: u32) -> bool {
    return is_grain(end) && degrees[end] <= params.rules.hub_degree;
}

fn crosses_blocks(ends: vec2<u32>) -> bool {
    return params.rules.blocks != 0u && is_grain(ends.y) && blocks[ends.x] != blocks[ends.y];
}

fn shared_ends(ends: vec2<u32>) -> vec2<bool> {
    return vec2(is_ordinary(ends.x), is_ordinary(ends.y) && !crosses_blocks(ends));
}

// `copies` is the slot of the grain's first copy, and their number.
fn shared_slot(grain: u32, copies: vec2<u32>) -> u32 {
    return select(copies.x + copies.y - 1u, grain, copies.y == 0u);
}
