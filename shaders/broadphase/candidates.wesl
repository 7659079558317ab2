// The pairs that the broadphase has found, before they are coloured.

import package::base::ids::{is_grain, is_surface, owner_of, surface_of};
import package::base::status::status;
import package::base::threads::call;
import package::host::buffers::{
    CANDIDATES_BUFFER, CANDIDATE_COLOURS_BUFFER, DEGREES_BUFFER, PAIR_STARTS_BUFFER,
};
import package::host::variant::{FILTERS_PAIRS, HAS_WALL_SLOTS};
import package::state::columns::is_ghost;
import package::state::grains::{is_fixed, material_of, motions, tags};
import package::state::materials::material_properties;
import package::state::solids::{bears_loads, surfaces};

@group(0) @binding(PAIR_STARTS_BUFFER) var<storage, read_write> pair_starts: array<u32>;
@group(0) @binding(CANDIDATES_BUFFER) var<storage, read_write> candidates: array<vec2<u32>>;
// The degree of each grain and body, which is the number of its listed pairs.
@group(0) @binding(DEGREES_BUFFER) var<storage, read_write> degree_counters: array<atomic<u32>>;
@group(0) @binding(DEGREES_BUFFER) var<storage, read_write> degrees: array<u32>;
// One more than each candidate's colour, or zero until it has one. In tiles, it is one more than the
// candidate's index in `pairs`. If walls have slots, `arrange_pairs` replaces it with that index.
@group(0) @binding(CANDIDATE_COLOURS_BUFFER) var<storage, read_write> candidate_colours: array<u32>;
var<private> next_pair: u32;

// A fixed grain touches only what is free, and a wall lets the groups that it ignores through.
fn may_touch(grain: u32, partner: u32) -> bool {
    let is_held = is_fixed(motions[grain].inverse_mass);
    if is_grain(partner) {
        return !(is_held && is_fixed(motions[partner].inverse_mass));
    }
    let passes = material_properties[material_of(tags[grain])].passes;
    return (surfaces[surface_of(partner)].ignored & passes) == 0u && !(is_held && bears_loads(partner));
}

// Counts a pair, and with `call.flag` also writes it. The pairs that a ghost leads are another rank's.
fn list(grain: u32, partner: u32) {
    if is_grain(grain) && (is_ghost(grain) || (FILTERS_PAIRS && !may_touch(grain, partner))) {
        return;
    }
    if call.flag != 0u {
        candidates[next_pair] = vec2(grain, partner);
        atomicAdd(&degree_counters[grain], 1u);
        if !is_surface(owner_of(partner)) {
            atomicAdd(&degree_counters[owner_of(partner)], 1u);
        } else if HAS_WALL_SLOTS {
            atomicAdd(&status.sub_bodies, 1u);
        }
    }
    next_pair++;
}
