// Deals the candidate pairs out to tiles. Under block Jacobi there is one phase, whose tiles are the
// blocks.

import package::base::params::params;
import package::base::point::point_of;
import package::base::status::status;
import package::base::tally::{draw_ticket, publish, rank_of};
import package::base::threads::{Thread, item_of};
import package::broadphase::candidates::{candidate_colours, candidates};
import package::broadphase::sharing::{grain_tiles, id_of, shared_ends};
import package::broadphase::tiles::{ALONE, UNSEATED, seating_of};
import package::host::buffers::{DEALT_PAIRS_BUFFER, TILE_STARTS_BUFFER};
import package::host::constants::WORKGROUP;
import package::physics::collision::grid::bucket;
import package::physics::collision::tiling::tile_of;
import package::physics::dynamics::growth::scrambled;
import package::state::grains::{positions_high, positions_low};

// A pair of a tile while it is coloured.
struct DealtPair {
    candidate: u32,
    // The exclusive or of the ids of its ends.
    key: u32,
    seating: u32,
}

// The number of each tile's pairs, and after a prefix sum their start.
@group(0) @binding(TILE_STARTS_BUFFER) var<storage, read_write> tile_counters: array<atomic<u32>>;
@group(0) @binding(TILE_STARTS_BUFFER) var<storage, read_write> tile_starts: array<u32>;
@group(0) @binding(DEALT_PAIRS_BUFFER) @coherent var<storage, read_write> dealt_pairs: array<DealtPair>;

@compute @workgroup_size(WORKGROUP)
fn find_tiles(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains {
        return;
    }
    let point = point_of(positions_low[grain], positions_high[grain]);
    if params.rules.blocks != 0u {
        grain_tiles[grain] = bucket(params.finest + 2u, point) & (params.rules.blocks - 1u);
        return;
    }
    for (var phase = 0u; phase < params.phase_count; phase++) {
        grain_tiles[phase * params.grains + grain] = params.phases[phase].first + tile_of(params.phases[phase], point);
    }
}

fn tile_of_pair(ends: vec2<u32>) -> u32 {
    let contested = shared_ends(ends);
    if !any(contested) {
        return scrambled(ends.x ^ ends.y) % params.phases[0].tiles;
    }
    var places = select(ends.yx, ends, contested);
    for (var phase = 1u; phase < params.phase_count && grain_tiles[places.x] != grain_tiles[places.y]; phase++) {
        places += params.grains;
    }
    return grain_tiles[places.x];
}

// Counts each tile's pairs, and notes each pair's rank within its tile.
@compute @workgroup_size(WORKGROUP)
fn count_tile_pairs(thread: Thread) {
    let item = item_of(thread);
    let is_pair = item < status.pairs;
    var tile = 0u;
    if is_pair {
        tile = tile_of_pair(candidates[item]);
    }
    let ticket = draw_ticket(thread.lane, is_pair, tile);
    if ticket.leads {
        publish(ticket, atomicAdd(&tile_counters[tile], ticket.count));
    }
    let rank = rank_of(ticket);
    if is_pair {
        candidate_colours[item] = rank;
    }
}

@compute @workgroup_size(WORKGROUP)
fn deal_pairs(thread: Thread) {
    let item = item_of(thread);
    if item < status.pairs {
        let ends = candidates[item];
        let seats = select(vec2(ALONE), vec2(UNSEATED), shared_ends(ends));
        let place = tile_starts[tile_of_pair(ends)] + candidate_colours[item];
        dealt_pairs[place] = DealtPair(item, id_of(ends.x) ^ id_of(ends.y), seating_of(seats, 0u));
    }
}
