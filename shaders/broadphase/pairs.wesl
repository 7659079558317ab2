// The listed pairs, stored by colour.

import package::base::ids::first_sub_body;
import package::base::params::params;
import package::base::status::status;
import package::host::buffers::{
    FIRSTS_BUFFER, HISTORIES_BUFFER, PAIRS_BUFFER, PAIR_CONSTANTS_BUFFER, ROLLING_HISTORIES_BUFFER,
    SEEDS_BUFFER,
};
import package::host::constants::{BODY_COLLIDER, DETOUR};
import package::host::variant::HAS_MODULI;

// The two ends of each pair. An end that is its own slot, as nearly all are, is stored as its id.
// An end with a sub-body is stored as `DETOUR` plus the sub-body's number. The entry of that number
// beyond the pairs holds the id and the slot.
@group(0) @binding(PAIRS_BUFFER) var<storage, read_write> pairs: array<vec2<u32>>;
// Each pair's friction force (xyz) and normal load (w).
@group(0) @binding(HISTORIES_BUFFER) var<storage, read_write> histories: array<vec4<f32>>;
// Each pair's allowance for inherited overlap, and its friction coefficient.
@group(0) @binding(PAIR_CONSTANTS_BUFFER) var<storage, read_write> pair_constants: array<vec2<f32>>;
// Each pair's resisting torque (xyz), and the speed of an impact that has yet to bounce (w).
@group(0) @binding(ROLLING_HISTORIES_BUFFER) var<storage, read_write> rolling_histories: array<vec4<f32>>;
// The first row of each pair's manifold, in a scene with shapes.
@group(0) @binding(FIRSTS_BUFFER) var<storage, read_write> firsts: array<u32>;
// The normal from each pair's last query (xyz), which seeds the next, and a lower bound on the
// pair's gap at the start of the step (w).
@group(0) @binding(SEEDS_BUFFER) var<storage, read_write> seeds: array<vec4<f32>>;

// Whether an entry of the list is a pair with a load or an allowance to carry over.
fn matters(pair: Pair, history: vec4<f32>, constants: vec2<f32>) -> bool {
    return pair.grain != pair.partner && history.w + constants.x > 0.0;
}

// A grain or body collider, its partner, and the slots that the solver uses for the two.
struct Pair {
    grain: u32,
    partner: u32,
    slots: vec2<u32>,
}

fn end_and_slot(word: u32) -> vec2<u32> {
    if word >= DETOUR && word < BODY_COLLIDER {
        return pairs[params.pair_capacity + word - DETOUR];
    }
    return vec2(word);
}

fn pair_at(place: u32) -> Pair {
    let words = pairs[place];
    let first = end_and_slot(words.x);
    let second = end_and_slot(words.y);
    return Pair(first.x, second.x, vec2(first.y, second.y));
}

fn ends_of(place: u32) -> vec2<u32> {
    let pair = pair_at(place);
    return vec2(pair.grain, pair.partner);
}

// Whether an entry of the list is a pair. The padding between colours stays zero.
fn is_listed(place: u32) -> bool {
    return place < status.padded_pairs && pairs[place].x != pairs[place].y;
}

// The word to store in `pairs` for an end. Pairs that share a slot write the same detour entry.
fn word_for(end: u32, slot: u32) -> u32 {
    if slot == end {
        return end;
    }
    let sub_body = slot - first_sub_body();
    pairs[params.pair_capacity + sub_body] = vec2(end, slot);
    return DETOUR + sub_body;
}

// The index in `pair_constants` of a pair's modulus and damping, if the scene has moduli.
fn moduli_of(place: u32) -> u32 {
    return select(0u, params.pair_capacity, HAS_MODULI) + place;
}
