// Stores the candidate pairs by colour, each with its history from the accepted state.

import package::base::ids::{is_body_collider, is_grain};
import package::base::params::{is_tiled, params};
import package::base::status::status;
import package::base::tally::{draw_ticket, publish, rank_of};
import package::base::threads::{Thread, item_of};
import package::broadphase::candidates::{candidate_colours, candidates};
import package::broadphase::order::origins;
import package::broadphase::pairs::{
    ends_of, firsts, histories, moduli_of, pair_constants, pairs, rolling_histories, seeds,
};
import package::broadphase::spans::spans;
import package::host::buffers::{HEADS_BUFFER, LINKS_BUFFER};
import package::host::constants::{BODY_COLLIDER, NO_ROW, WORKGROUP};
import package::host::variant::{HAS_MODULI, HAS_WALL_SLOTS};
import package::state::histories::{
    known_allowances, known_firsts, known_histories, known_pairs, known_rolling_histories,
};
import package::state::materials::{frictions, pairing};

// A linked list of each accepted grain's known pairs. `heads` has the first pair and `links` the
// next, each as an index plus one.
@group(0) @binding(HEADS_BUFFER) var<storage, read_write> heads: array<atomic<u32>>;
@group(0) @binding(LINKS_BUFFER) var<storage, read_write> links: array<u32>;

// The index in `heads` of an end. Body colliders come after the grains.
fn head_of(old_end: u32) -> u32 {
    return select(old_end, params.old_grains + old_end - BODY_COLLIDER, is_body_collider(old_end));
}

fn origin_of(end: u32) -> u32 {
    if is_grain(end) {
        return origins[end];
    }
    return end;
}

@compute @workgroup_size(WORKGROUP)
fn link_histories(thread: Thread) {
    let known = item_of(thread);
    if known < params.known {
        links[known] = atomicExchange(&heads[head_of(known_pairs[known].x)], known + 1u);
    }
}

// One more than a pair's index in `known_pairs`, or zero if it has no history.
fn old_pair_of(ends: vec2<u32>) -> u32 {
    let partner = origin_of(ends.y);
    var next = atomicLoad(&heads[head_of(origin_of(ends.x))]);
    while next != 0u && known_pairs[next - 1u].y != partner {
        next = links[next - 1u];
    }
    return next;
}

@compute @workgroup_size(WORKGROUP)
fn arrange_pairs(thread: Thread) {
    let item = item_of(thread);
    let is_pair = item < status.pairs;
    var pair = 0u;
    if is_pair {
        pair = candidate_colours[item] - 1u;
    }
    if !is_tiled() {
        let colour = pair;
        let ticket = draw_ticket(thread.lane, is_pair, colour);
        if ticket.leads {
            publish(ticket, spans[colour].first_pair + atomicAdd(&status.by_colour[colour], ticket.count));
        }
        pair = rank_of(ticket);
    }
    if is_pair {
        arrange_pair(item, pair);
    }
}

fn arrange_pair(item: u32, pair: u32) {
    let ends = candidates[item];
    let old = old_pair_of(ends);
    var history = vec4(0.0);
    var allowance = 0.0;
    if old != 0u {
        history = known_histories[old - 1u];
        allowance = known_allowances[old - 1u];
    }
    pairs[pair] = ends;
    histories[pair] = history;
    let friction = frictions[pairing(ends)];
    pair_constants[pair] = vec2(max(allowance, params.first_allowance), friction.x);
    if HAS_MODULI {
        pair_constants[moduli_of(pair)] = friction.yz;
    }
    if HAS_WALL_SLOTS {
        candidate_colours[item] = pair;
    }
}

@compute @workgroup_size(WORKGROUP)
fn recall_rolling_histories(thread: Thread) {
    let item = item_of(thread);
    if item >= status.padded_pairs {
        return;
    }
    let ends = ends_of(item);
    rolling_histories[item] = vec4(0.0);
    if ends.x != ends.y && old_pair_of(ends) != 0u {
        rolling_histories[item] = known_rolling_histories[old_pair_of(ends) - 1u];
    }
}

@compute @workgroup_size(WORKGROUP)
fn recall_manifolds(thread: Thread) {
    let item = item_of(thread);
    if item >= status.padded_pairs {
        return;
    }
    let ends = ends_of(item);
    firsts[item] = NO_ROW;
    seeds[item] = vec4(0.0);
    if ends.x != ends.y && old_pair_of(ends) != 0u {
        firsts[item] = known_firsts[old_pair_of(ends) - 1u];
    }
}
