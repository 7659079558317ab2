// Measures how crowded each grain is, and sets the fluid's force on it for the next step.

import package::base::params::params;
import package::base::point::{offset, point_of, radius_of};
import package::base::status::raise;
import package::base::threads::{Thread, call, item_of};
import package::host::buffers::PACKINGS_BUFFER;
import package::host::constants::{DRAG_RATE, FELT_CELLS, GONE, NO_ROW, PACKING_QUANTUM, WORKGROUP};
import package::host::variant::{
    CROWDING_COLUMN, DRAG_TORQUE_X_COLUMN, DRAG_X_COLUMN, FLUID_WORK_COLUMN, IS_PERIODIC,
};
import package::physics::collision::wall::{anchor_of, is_mesh, wall_distance};
import package::physics::collision::zone::wrapped;
import package::physics::dynamics::motion::predicted_sphere;
import package::physics::dynamics::push::{on_sphere, push_at, push_of_fluid, push_power};
import package::physics::fluid::{
    Node, crowding_of, flow, fluid_drag, fluid_node, fluid_share, openness, resistance,
};
import package::state::columns::{column_at, set_column, set_vector};
import package::state::grains::{
    grain_mass, is_fixed, material_of, motions, positions_high, positions_low, tags,
};
import package::state::materials::material_properties;
import package::state::solids::surfaces;
@if(!shapes) import package::rows::slots::predictions;

// A hash table with two words for each slot: the key of a node, and its packing.
@group(0) @binding(PACKINGS_BUFFER) var<storage, read_write> packings: array<atomic<u32>>;

// A grain's volume (x) and mass (y).
fn bulk_of(grain: u32) -> vec2<f32> {
    return vec2(material_properties[material_of(tags[grain])].bulk, 1.0) * grain_mass(motions[grain].inverse_mass);
}

// The superficial velocity of the fluid past a grain.
fn slip_of(grain: u32) -> vec3<f32> {
    var position = point_of(positions_low[grain], positions_high[grain]);
    if IS_PERIODIC {
        position = wrapped(position);
    }
    return flow(position) - motions[grain].velocity;
}

// The slot of a key, which claims one if it has none. The table is never more than half full.
fn slot_for(key: u32) -> u32 {
    var slot = (key * 0x9e3779b9u) >> (32u - firstLeadingBit(params.fluid.slots));
    for (var tries = 0u; tries < params.fluid.slots; tries++) {
        let claim = atomicCompareExchangeWeak(&packings[2u * slot], 0u, key);
        if claim.exchanged || claim.old_value == key {
            break;
        }
        slot = (slot + u32(claim.old_value != 0u)) & (params.fluid.slots - 1u);
    }
    return slot;
}

fn amount_at(node: Node, grain: u32) -> u32 {
    return u32(fluid_share(bulk_of(grain).x) * node.weight / PACKING_QUANTUM + 0.5);
}

@compute @workgroup_size(WORKGROUP)
fn spread_volumes(thread: Thread) {
    let grain = item_of(thread);
    for (var corner = 0u; corner < 8u && grain < params.grains; corner++) {
        let node = fluid_node(point_of(positions_low[grain], positions_high[grain]), corner);
        atomicAdd(&packings[2u * slot_for(node.key) + 1u], amount_at(node, grain));
    }
}

@compute @workgroup_size(WORKGROUP)
fn measure_crowding(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains {
        return;
    }
    let position = point_of(positions_low[grain], positions_high[grain]);
    var sums = vec2(0.0);
    for (var corner = 0u; corner < 8u; corner++) {
        let node = fluid_node(position, corner);
        let amounts = vec2(atomicLoad(&packings[2u * slot_for(node.key) + 1u]), amount_at(node, grain));
        sums += vec2<f32>(amounts) * (node.weight * PACKING_QUANTUM);
    }
    let passes = material_properties[material_of(tags[grain])].passes;
    let limit = FELT_CELLS / params.fluid.per_cell.x;
    var open = 1.0;
    for (var index = 0u; index < params.walls + params.bodies; index++) {
        let wall = surfaces[index];
        let is_repeat = is_mesh(wall) && wall.segment.y != 0.0;
        if wall.wall != NO_ROW && wall.kind != GONE && !is_repeat && (wall.ignored & passes) == 0u {
            let distance = wall_distance(wall, offset(position, anchor_of(wall)), limit).w;
            open *= select(1.0, openness(distance), distance < limit);
        }
    }
    set_column(CROWDING_COLUMN, grain, crowding_of(sums.x, sums.y, open));
}

// `call.flag` is set once the epoch has taken a step.
@compute @workgroup_size(WORKGROUP)
fn immerse(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains {
        return;
    }
    let motion = motions[grain];
    let radius = radius_of(positions_low[grain]);
    let turning = motion.spin / radius;
    let bulk = bulk_of(grain);
    let slip = slip_of(grain);
    let per_slip = resistance(length(slip), bulk.x, column_at(CROWDING_COLUMN, grain));
    let drag = fluid_drag(slip, turning, bulk.x, bulk.y, per_slip);
    // A force works at the mean of the velocities before and after its step.
    var work = 0.5 * params.seconds * push_power(drag, motion.velocity, turning);
    if call.flag != 0u {
        work += column_at(FLUID_WORK_COLUMN, grain) + 0.5 * params.seconds * push_power(push_of_fluid(grain), motion.velocity, turning);
    }
    set_column(FLUID_WORK_COLUMN, grain, work);
    set_vector(DRAG_X_COLUMN, grain, drag.force);
    set_vector(DRAG_TORQUE_X_COLUMN, grain, drag.torque);
    raise(DRAG_RATE, select(per_slip / bulk.y, 0.0, is_fixed(motion.inverse_mass)));
    @if(!shapes) {
        predictions[grain] = predicted_sphere(on_sphere(push_at(grain), motion, radius), radius);
    }
}
