// Mass splitting: gives a sub-body to each end that shares no slot. A grain's sub-bodies are sorted
// by their partners' ids, which fixes the order of summation. A body's sub-bodies are summed
// exactly, so their order does not matter.

import package::base::ids::{first_sub_body, is_grain, is_surface, owner_of};
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::candidates::{candidates, degrees};
import package::broadphase::pairs::{is_listed, pairs, word_for};
import package::broadphase::sharing::{
    CrowdedBody, crosses_blocks, crowded_bodies, id_of, is_ordinary, shared_ends, shared_slot,
    split_grains, sub_body_spans,
};
import package::host::buffers::{FOREIGN_BUFFER, SUB_BODY_COUNTS_BUFFER, SUB_BODY_PARTNERS_BUFFER};
import package::host::constants::{SPLIT_DEGREE, WORKGROUP};
import package::host::variant::HAS_WALL_SLOTS;

// For each grain, the number of its pairs that belong to another block.
@group(0) @binding(FOREIGN_BUFFER) var<storage, read_write> foreign: array<atomic<u32>>;
@group(0) @binding(SUB_BODY_COUNTS_BUFFER) var<storage, read_write> sub_body_counts: array<atomic<u32>>;
@group(0) @binding(SUB_BODY_PARTNERS_BUFFER) var<storage, read_write> sub_body_partners: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn count_foreign(thread: Thread) {
    let item = item_of(thread);
    if item < status.pairs && crosses_blocks(candidates[item]) {
        atomicAdd(&foreign[candidates[item].y], 1u);
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_sub_bodies(thread: Thread) {
    let owner = item_of(thread);
    if owner >= first_sub_body() {
        return;
    }
    var count = degrees[owner];
    if owner < params.grains && count > SPLIT_DEGREE {
        split_grains[atomicAdd(&status.split_grains, 1u)] = owner;
    } else if owner < params.grains && is_ordinary(owner) {
        count = 0u;
        if params.rules.blocks != 0u {
            // A grain with sub-bodies in other blocks needs one more, the last, for its own block.
            let lent = atomicLoad(&foreign[owner]);
            count = lent + min(lent, 1u);
        }
    }
    if owner >= params.grains && count > params.crowded_beyond {
        let index = atomicAdd(&status.crowded_bodies, 1u);
        if index < params.crowded_budget {
            crowded_bodies[index] = CrowdedBody(owner - params.grains, 0.0);
        }
    }
    var first = 0u;
    if count > 0u {
        first = first_sub_body() + atomicAdd(&status.sub_bodies, count);
    }
    sub_body_spans[owner] = vec2(first, count);
}

@compute @workgroup_size(WORKGROUP)
fn list_sub_bodies(thread: Thread) {
    let item = item_of(thread);
    if !is_listed(item) {
        return;
    }
    let ends = pairs[item];
    let shares = shared_ends(ends);
    for (var side = 0u; side < 2u; side++) {
        let grain = ends[side];
        if is_grain(grain) && !shares[side] {
            let sub_body = sub_body_spans[grain].x - first_sub_body() + atomicAdd(&sub_body_counts[grain], 1u);
            sub_body_partners[sub_body] = id_of(ends[1u - side]);
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn assign_sub_bodies(thread: Thread) {
    let item = item_of(thread);
    if is_listed(item) {
        let ends = pairs[item];
        let shares = shared_ends(ends);
        let slots = vec2(slot_for(ends.x, ends.y, shares.x), slot_for(ends.y, ends.x, shares.y));
        pairs[item] = vec2(word_for(ends.x, slots.x), word_for(ends.y, slots.y));
    }
}

fn slot_for(end: u32, partner: u32, shares: bool) -> u32 {
    let owner = owner_of(end);
    if is_surface(owner) {
        if HAS_WALL_SLOTS {
            return first_sub_body() + atomicAdd(&status.wall_ends, 1u);
        }
        return owner;
    }
    let span = sub_body_spans[owner];
    if !is_grain(end) {
        return span.x + atomicAdd(&sub_body_counts[owner], 1u);
    }
    if shares {
        return shared_slot(owner, span);
    }
    let first = span.x - first_sub_body();
    let last = first + atomicLoad(&sub_body_counts[owner]);
    let id = id_of(partner);
    var rank = 0u;
    for (var sub_body = first; sub_body < last; sub_body++) {
        rank += u32(sub_body_partners[sub_body] < id);
    }
    return span.x + rank;
}
