// Colours the pairs so that no two of a colour share a slot.
//
// In each round, a pair that outbid all others at both its grains takes the lowest colour free at
// both, and the rest bid again. This is greedy colouring in order of bid. Three lists of bids take
// turns: the last round's is read, this round's is written, and the next round's is cleared.

import package::base::params::params;
import package::base::status::{raise_word, status};
import package::base::tally::draw_ticket;
import package::base::threads::{Thread, call, item_of};
import package::broadphase::candidates::{candidate_colours, candidates};
import package::broadphase::sharing::{id_of, shared_ends};
import package::host::buffers::{BIDS_BUFFER, TAKEN_BUFFER};
import package::host::constants::{COLOURS, ROUNDS, WORKGROUP};
import package::physics::dynamics::growth::scrambled;

@group(0) @binding(BIDS_BUFFER) @coherent var<storage, read_write> bids: array<atomic<u32>>;
// A bit for each colour in use at a grain.
@group(0) @binding(TAKEN_BUFFER) @coherent var<storage, read_write> taken: array<vec2<u32>>;

fn bid_at(grain: u32, turn: u32) -> u32 {
    return turn % 3u * params.grains + grain;
}

// `call.index` is the round, from 1.
@compute @workgroup_size(WORKGROUP)
fn colour_round(thread: Thread) {
    let pair = item_of(thread);
    var colour = COLOURS;
    if pair < status.pairs && candidate_colours[pair] == 0u {
        colour = bid_or_colour(pair);
    }
    let ticket = draw_ticket(thread.lane, colour < COLOURS, colour);
    if ticket.leads {
        atomicAdd(&status.by_colour[colour], ticket.count);
        raise_word(ROUNDS, call.index);
    }
}

// Returns the pair's colour, or `COLOURS` if it has had to bid again.
fn bid_or_colour(pair: u32) -> u32 {
    let ends = candidates[pair];
    let bid = scrambled(id_of(ends.x) ^ id_of(ends.y));
    let contested = shared_ends(ends);
    let won_a = !contested.x || atomicLoad(&bids[bid_at(ends.x, call.index - 1u)]) == bid;
    let won_b = !contested.y || atomicLoad(&bids[bid_at(ends.y, call.index - 1u)]) == bid;
    if won_a && won_b {
        return take_colour(pair, ends, contested);
    }
    for (var side = 0u; side < 2u; side++) {
        if contested[side] {
            atomicMax(&bids[bid_at(ends[side], call.index)], bid);
            atomicStore(&bids[bid_at(ends[side], call.index + 1u)], 0u);
        }
    }
    return COLOURS;
}

fn take_colour(pair: u32, ends: vec2<u32>, contested: vec2<bool>) -> u32 {
    var used = vec2(0u);
    for (var side = 0u; side < 2u; side++) {
        if contested[side] {
            used |= taken[ends[side]];
        }
    }
    let colour = lowest_free(used);
    for (var side = 0u; side < 2u; side++) {
        if contested[side] {
            taken[ends[side]] |= bit_of(colour);
        }
    }
    candidate_colours[pair] = colour + 1u;
    return colour;
}

fn lowest_free(used: vec2<u32>) -> u32 {
    return select(32u + firstTrailingBit(~used.y), firstTrailingBit(~used.x), ~used.x != 0u);
}

fn bit_of(colour: u32) -> vec2<u32> {
    return select(vec2(0u), vec2(1u << (colour & 31u)), vec2(0u, 1u) == vec2(colour / 32u));
}
