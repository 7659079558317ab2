// Lets heat flow for the time of an epoch, through the contacts that bear a load as it ends. Each step
// of the heat is `heat_grains`, `conduct` and `warm`.

import package::base::fixed_point::{fixed_value, fixed_words};
import package::base::ids::{is_grain, surface_of};
import package::base::params::params;
import package::base::status::{raise, status};
import package::base::sums::{add_term, flush_gathered, gather, term, wall_sums};
import package::base::threads::{Thread, call, item_of};
import package::broadphase::pairs::{histories, is_listed, pair_at};
import package::host::buffers::HEAT_FLOWS_BUFFER;
import package::host::constants::{
    BED_CONDUCTANCE, FAR, HEAT_CAPACITY, HEAT_FROM_FLUID, HEAT_RATE, HEAT_REMOVED, HEAT_STORED,
    HOTTEST, WALL_HEAT, WORKGROUP,
};
import package::host::variant::{
    CROWDING_COLUMN, HAS_FLUID, TEMPERATURE_COLUMN, TEMPERATURE_REST_COLUMN,
};
import package::narrowphase::fluid::{bulk_of, slip_of};
import package::physics::heat::{conductance, film, warmed};
import package::rows::ends::radii_of_pair;
import package::solver::halo::{halo_motions, halo_places};
import package::state::columns::{column_at, is_ghost, set_column};
import package::state::grains::{grain_mass, is_removed, material_of, motions, tags};
import package::state::materials::{frictions, material_properties, pairing};
import package::state::solids::surfaces;

// Two fixed-point numbers for each grain: the kelvin that it gains in the step, and the rate at which
// it approaches its surroundings.
@group(0) @binding(HEAT_FLOWS_BUFFER) var<storage, read_write> heat_flows: array<atomic<u32>>;

fn heat_step() -> f32 {
    return (params.heat_seconds + f32(status.steps) * params.seconds) / f32(params.heat_steps);
}

fn capacity_of(grain: u32) -> f32 {
    return grain_mass(motions[grain].inverse_mass) * material_properties[material_of(tags[grain])].heat_capacity;
}

// A grain's temperature (x) and its rest (y).
fn temperature_of(grain: u32) -> vec2<f32> {
    return vec2(column_at(TEMPERATURE_COLUMN, grain), column_at(TEMPERATURE_REST_COLUMN, grain));
}

fn add_flow(grain: u32, flows: vec2<f32>) {
    for (var part = 0u; part < 2u; part++) {
        let words = fixed_words(flows[part]);
        let carry = atomicAdd(&heat_flows[4u * grain + 2u * part], words.x) > ~words.x;
        atomicAdd(&heat_flows[4u * grain + 2u * part + 1u], words.y + u32(carry));
    }
}

// Reads a grain's two numbers, and clears them.
fn take_flows(grain: u32) -> vec2<f32> {
    let gain = vec2(atomicExchange(&heat_flows[4u * grain], 0u), atomicExchange(&heat_flows[4u * grain + 1u], 0u));
    let rate = vec2(atomicExchange(&heat_flows[4u * grain + 2u], 0u), atomicExchange(&heat_flows[4u * grain + 3u], 0u));
    return vec2(fixed_value(gain), fixed_value(rate));
}

fn film_of(grain: u32) -> f32 {
    if !HAS_FLUID || params.fluid.temperature == 0.0 {
        return 0.0;
    }
    return film(length(slip_of(grain)), bulk_of(grain).x, column_at(CROWDING_COLUMN, grain));
}

// Adds what each grain makes, and what the fluid gives it.
@compute @workgroup_size(WORKGROUP)
fn heat_grains(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains && !is_ghost(grain) {
        let own = temperature_of(grain);
        let to_fluid = film_of(grain);
        let from_fluid = to_fluid * (params.fluid.temperature - own.x - own.y) * heat_step();
        let generated = bulk_of(grain).y * material_properties[material_of(tags[grain])].heating * heat_step();
        add_flow(grain, vec2(from_fluid + generated, to_fluid) / capacity_of(grain));
        gather(0u, from_fluid);
        gather(1u, generated);
    }
    workgroupBarrier();
    flush_gathered(thread.lane, 0u, HEAT_FROM_FLUID, 2u);
}

@compute @workgroup_size(WORKGROUP)
fn conduct(thread: Thread) {
    let item = item_of(thread);
    if status.overflowed != 0u || !is_listed(item) || histories[item].w <= 0.0 {
        return;
    }
    let pair = pair_at(item);
    if !is_grain(pair.grain) {
        return;
    }
    let own = temperature_of(pair.grain);
    var radii = vec2(radii_of_pair(pair).x, FAR);
    var other = vec2(0.0);
    if is_grain(pair.partner) {
        radii = radii_of_pair(pair);
        other = temperature_of(pair.partner);
    } else {
        other.x = surfaces[surface_of(pair.partner)].temperature;
    }
    let link = conductance(frictions[pairing(vec2(pair.grain, pair.partner))].w, histories[item].w, radii);
    if link <= 0.0 || other.x == 0.0 {
        return;
    }
    let apart = other - own;
    let heat = link * (apart.x + apart.y) * heat_step();
    add_flow(pair.grain, vec2(heat, link) / capacity_of(pair.grain));
    if is_grain(pair.partner) {
        add_flow(pair.partner, vec2(-heat, link) / capacity_of(pair.partner));
    } else {
        add_term(term(wall_sums(surfaces[surface_of(pair.partner)].wall) + WALL_HEAT, heat));
    }
}

// Moves the flows of the halo's copies out, or with `call.flag` moves their totals back in.
@compute @workgroup_size(WORKGROUP)
fn trade_heat(thread: Thread) {
    let copy = item_of(thread);
    if copy < call.index && call.flag == 0u {
        halo_motions[copy].velocity = vec3(take_flows(halo_places[copy]), 0.0);
    } else if copy < call.index {
        add_flow(halo_places[copy], halo_motions[copy].velocity.xy);
    }
}

// `call.flag` marks the last step, after which the heat is summed.
@compute @workgroup_size(WORKGROUP)
fn warm(thread: Thread) {
    let grain = item_of(thread);
    if grain < params.grains {
        let flows = take_flows(grain);
        let now = warmed(temperature_of(grain), flows.x);
        set_column(TEMPERATURE_COLUMN, grain, now.x);
        set_column(TEMPERATURE_REST_COLUMN, grain, now.y);
        raise(HEAT_RATE, flows.y);
        if call.flag != 0u && !is_ghost(grain) {
            count_heat(grain, now);
        }
    }
    workgroupBarrier();
    flush_gathered(thread.lane, 0u, HEAT_CAPACITY, 4u);
}

fn count_heat(grain: u32, temperature: vec2<f32>) {
    let capacity = capacity_of(grain);
    let sum = select(HEAT_STORED, HEAT_REMOVED, is_removed(tags[grain])) - HEAT_CAPACITY;
    gather(sum, capacity * temperature.x);
    gather(sum, capacity * temperature.y);
    if !is_removed(tags[grain]) {
        gather(0u, capacity);
        gather(BED_CONDUCTANCE - HEAT_CAPACITY, film_of(grain) * column_at(CROWDING_COLUMN, grain));
        raise(HOTTEST, temperature.x);
    }
}
