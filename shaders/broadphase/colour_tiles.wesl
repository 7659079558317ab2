// Seats the members of each tile, and colours its pairs, in one workgroup that stops when it is done.
//
// The rounds are those of `colour.wesl`, except that a pair bids afresh in each, which halves their
// number. The bids and the colours in use are in workgroup memory, or in storage for a member without
// a seat. Which members get seats depends on timing, but no colour does.

import package::base::params::params;
import package::base::status::status;
import package::base::threads::call;
import package::broadphase::candidates::{candidate_colours, candidates};
import package::broadphase::colour::{bid_at, bids, bit_of, lowest_free, taken};
import package::broadphase::deal::{DealtPair, dealt_pairs, tile_starts};
import package::broadphase::sharing::{shared_slot, sub_body_spans};
import package::broadphase::tiles::{
    ALONE, FIRST_VISIT, Tile, UNSEATED, colour_in, pair_seats, seating_of, seats_in, tile_members,
    tiles,
};
import package::host::buffers::{MEMBER_NUMBERS_BUFFER, VISITS_BUFFER};
import package::host::constants::{BID_STRIDE, COLOURS, GRID_WIDTH, SEATS, WIDE_WORKGROUP};
import package::physics::dynamics::growth::scrambled;

// For each grain: one more than the latest phase that has it, and its index among the members there.
@group(0) @binding(VISITS_BUFFER) @coherent var<storage, read_write> visits: array<atomic<u32>>;
@group(0) @binding(MEMBER_NUMBERS_BUFFER) @coherent var<storage, read_write> member_numbers: array<u32>;

var<workgroup> seated_bids: array<atomic<u32>, 3u * SEATS>;
var<workgroup> seated_taken: array<vec2<u32>, SEATS>;
var<workgroup> colour_cursors: array<atomic<u32>, COLOURS>;
var<workgroup> member_count: atomic<u32>;
var<workgroup> bid_count: atomic<u32>;
// Passes a number from lane 0 to all lanes, in a way that the compiler knows to be uniform.
var<workgroup> broadcast: u32;

// `call.index` is the phase.
@compute @workgroup_size(WIDE_WORKGROUP)
fn colour_tiles(@builtin(workgroup_id) place: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let group = place.y * GRID_WIDTH + place.x;
    if group >= params.phases[call.index].tiles {
        return;
    }
    let index = params.phases[call.index].first + group;
    let start = tile_starts[index];
    let end = tile_starts[index + 1u];
    if start == end {
        tiles[index] = Tile();
        return;
    }
    for (var item = start + lane; item < end; item += WIDE_WORKGROUP) {
        enrol_ends(item);
    }
    storageBarrier();
    workgroupBarrier();
    if lane == 0u {
        let members = atomicLoad(&member_count);
        broadcast = atomicAdd(&status.members, members);
        tiles[index] = Tile(start, end - start, end - start, broadcast, members, 0u);
    }
    let first_member = workgroupUniformLoad(&broadcast);
    for (var item = start + lane; item < end; item += WIDE_WORKGROUP) {
        seat_ends(item, first_member);
    }
    colour_pairs(start, end, lane);
    sort_by_colour(start, end, lane);
}

// Makes members of a pair's contested ends. The pair's colour bits note which ends it enrolled.
fn enrol_ends(item: u32) {
    let pair = dealt_pairs[item];
    var enrolled = 0u;
    for (var side = 0u; side < 2u; side++) {
        if seats_in(pair.seating)[side] == ALONE {
            continue;
        }
        let grain = candidates[pair.candidate][side];
        let visited = atomicMax(&visits[grain], call.index + 1u);
        if visited <= call.index {
            let number = atomicAdd(&member_count, 1u);
            member_numbers[grain] = number | select(0u, FIRST_VISIT, visited == 0u);
            enrolled |= 1u << side;
            if number >= SEATS {
                taken[grain] = vec2(0u);
                atomicStore(&bids[bid_at(grain, 0u)], 0u);
            }
        }
    }
    dealt_pairs[item].seating = seating_of(seats_in(pair.seating), enrolled);
}

fn seat_ends(item: u32, first_member: u32) {
    let pair = dealt_pairs[item];
    let ends = candidates[pair.candidate];
    let old = seats_in(pair.seating);
    let enrolled = colour_in(pair.seating);
    let seats = vec2(seat_end(ends.x, old.x, enrolled & 1u, first_member), seat_end(ends.y, old.y, enrolled & 2u, first_member));
    dealt_pairs[item].seating = seating_of(seats, 0u);
}

fn seat_end(grain: u32, old: u32, enrolled: u32, first_member: u32) -> u32 {
    if old == ALONE {
        return ALONE;
    }
    let word = member_numbers[grain];
    let number = word & ~FIRST_VISIT;
    if enrolled != 0u {
        tile_members[first_member + number] = shared_slot(grain, sub_body_spans[grain]) | (word & FIRST_VISIT);
    }
    return min(number, UNSEATED);
}

// Each lane keeps its uncoloured pairs at the front of those that it owns.
fn colour_pairs(start: u32, end: u32, lane: u32) {
    var live = (end + WIDE_WORKGROUP - 1u - start - lane) / WIDE_WORKGROUP;
    var bids_before = 0u;
    for (var round = 0u; ; round++) {
        for (var rank = live; rank > 0u; rank--) {
            let item = start + lane + (rank - 1u) * WIDE_WORKGROUP;
            var pair = dealt_pairs[item];
            if bid_or_take(&pair, round) {
                live--;
                let last = start + lane + live * WIDE_WORKGROUP;
                dealt_pairs[item] = dealt_pairs[last];
                dealt_pairs[last] = pair;
            }
        }
        if live > 0u {
            atomicAdd(&bid_count, live);
        }
        storageBarrier();
        workgroupBarrier();
        if lane == 0u {
            broadcast = atomicLoad(&bid_count);
        }
        let bids_now = workgroupUniformLoad(&broadcast);
        if bids_now == bids_before {
            break;
        }
        bids_before = bids_now;
    }
    if lane == 0u {
        atomicAdd(&status.bids, bids_before);
    }
}

// Gives a pair a colour if it won the last round, and otherwise bids for it in this one.
fn bid_or_take(pair: ptr<function, DealtPair>, round: u32) -> bool {
    let seats = seats_in((*pair).seating);
    var ends = vec2(0u);
    if any(seats == vec2(UNSEATED)) {
        ends = candidates[(*pair).candidate];
    }
    let last_bid = scrambled((*pair).key + (round - 1u) * BID_STRIDE);
    if round > 0u && has_won(seats.x, ends.x, round - 1u, last_bid) && has_won(seats.y, ends.y, round - 1u, last_bid) {
        let colour = lowest_free(taken_at(seats.x, ends.x) | taken_at(seats.y, ends.y));
        take_at(seats.x, ends.x, colour);
        take_at(seats.y, ends.y, colour);
        (*pair).seating = seating_of(seats, colour);
        atomicAdd(&colour_cursors[colour], 1u);
        return true;
    }
    let bid = scrambled((*pair).key + round * BID_STRIDE);
    place_bid(seats.x, ends.x, round, bid);
    place_bid(seats.y, ends.y, round, bid);
    return false;
}

fn has_won(seat: u32, grain: u32, round: u32, bid: u32) -> bool {
    if seat < SEATS {
        return atomicLoad(&seated_bids[round % 3u * SEATS + seat]) == bid;
    }
    return seat == ALONE || atomicLoad(&bids[bid_at(grain, round)]) == bid;
}

fn place_bid(seat: u32, grain: u32, round: u32, bid: u32) {
    if seat < SEATS {
        atomicMax(&seated_bids[round % 3u * SEATS + seat], bid);
        atomicStore(&seated_bids[(round + 1u) % 3u * SEATS + seat], 0u);
    } else if seat == UNSEATED {
        atomicMax(&bids[bid_at(grain, round)], bid);
        atomicStore(&bids[bid_at(grain, round + 1u)], 0u);
    }
}

fn taken_at(seat: u32, grain: u32) -> vec2<u32> {
    if seat < SEATS {
        return seated_taken[seat];
    }
    if seat == UNSEATED {
        return taken[grain];
    }
    return vec2(0u);
}

fn take_at(seat: u32, grain: u32, colour: u32) {
    if seat < SEATS {
        seated_taken[seat] |= bit_of(colour);
    } else if seat == UNSEATED {
        taken[grain] |= bit_of(colour);
    }
}

// Gives each candidate its index in `pairs`, plus one.
fn sort_by_colour(start: u32, end: u32, lane: u32) {
    if lane == 0u {
        var first = start;
        for (var colour = 0u; colour < COLOURS; colour++) {
            first += atomicExchange(&colour_cursors[colour], first);
        }
    }
    workgroupBarrier();
    for (var item = start + lane; item < end; item += WIDE_WORKGROUP) {
        let pair = dealt_pairs[item];
        let place = atomicAdd(&colour_cursors[colour_in(pair.seating)], 1u);
        candidate_colours[pair.candidate] = place + 1u;
        pair_seats[place] = pair.seating;
    }
}
