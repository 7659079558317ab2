// Decides which ends of a pair share their grain's slot with other pairs. Every other end gets a
// sub-body of its own, for mass splitting.

import package::base::ids::is_grain;
import package::base::params::params;
import package::broadphase::candidates::degrees;
import package::host::buffers::{
    CROWDED_BODIES_BUFFER, GRAIN_TILES_BUFFER, SPLIT_GRAINS_BUFFER, SUB_BODY_SPANS_BUFFER,
};
import package::state::grains::positions_high;

// Each grain's tile, phase by phase. Under block Jacobi, a pair belongs to that of its first grain.
@group(0) @binding(GRAIN_TILES_BUFFER) var<storage, read_write> grain_tiles: array<u32>;
@group(0) @binding(SPLIT_GRAINS_BUFFER) var<storage, read_write> split_grains: array<u32>;
// The bodies with so many sub-bodies that many workgroups merge each.
struct CrowdedBody {
    body: u32,
    // The sum of its sub-bodies' shares, after a merge.
    share: f32,
}

@group(0) @binding(CROWDED_BODIES_BUFFER) var<storage, read_write> crowded_bodies: array<CrowdedBody>;
// For each grain and body: the slot of its first sub-body, and the number of its sub-bodies.
@group(0) @binding(SUB_BODY_SPANS_BUFFER) var<storage, read_write> sub_body_spans: array<vec2<u32>>;

fn id_of(end: u32) -> u32 {
    if is_grain(end) {
        return u32(positions_high[end].w);
    }
    return end;
}

// Whether an end is a grain with too few pairs to need mass splitting.
fn is_ordinary(end: u32) -> bool {
    return is_grain(end) && degrees[end] <= params.rules.split_degree;
}

fn crosses_blocks(ends: vec2<u32>) -> bool {
    return params.rules.blocks != 0u && is_grain(ends.y) && grain_tiles[ends.x] != grain_tiles[ends.y];
}

fn shared_ends(ends: vec2<u32>) -> vec2<bool> {
    return vec2(is_ordinary(ends.x), is_ordinary(ends.y) && !crosses_blocks(ends));
}

// The slot that a grain's sharing ends use: its own, or its last sub-body if it has any.
// `sub_bodies` is the grain's entry of `sub_body_spans`.
fn shared_slot(grain: u32, sub_bodies: vec2<u32>) -> u32 {
    return select(sub_bodies.x + sub_bodies.y - 1u, grain, sub_bodies.y == 0u);
}
