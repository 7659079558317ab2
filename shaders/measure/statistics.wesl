// Sums the statistics of the grains and contacts at the end of an epoch.

import package::base::ids::{body_of, is_body_collider};
import package::base::params::params;
import package::base::point::{offset, point_of, radius_of};
import package::base::status::{raise, raise_word, status};
import package::base::sums::{add_term, flush_gathered, gather, sink_sums, term};
import package::base::threads::{Thread, item_of};
import package::broadphase::order::origins;
import package::broadphase::pairs::{histories, matters, moduli_of, pair_at, pair_constants};
import package::host::constants::{
    CONTACTS, ELASTIC_ENERGY, FIELD_WORK, GRAINS, KINETIC_ENERGY, LOAD, LOWER_BOUND, MASS,
    REMOVED_ENERGY, SPEED_OVER_RADIUS_SQUARES, STATISTICS_SUMS, TOP_SPEED_OVER_RADIUS, UPPER_BOUND,
    WEIGHTED_LOAD, WORKGROUP,
};
import package::host::variant::{
    COLUMN_COUNT, FLUID_WORK_COLUMN, FORCE_X_COLUMN, HAS_FLUID, HAS_MODULI, TORQUE_WORK_COLUMN,
};
import package::physics::collision::zone::nearest_image;
import package::physics::contact::spring::{hertz_stiffness, stored_energy};
import package::physics::dynamics::motion::field_work;
import package::physics::dynamics::push::{push_applied, push_of_fluid, push_power};
import package::rows::ends::curvature_radii_of;
import package::state::columns::{column_at, is_ghost};
import package::state::grains::{
    grain_mass, is_removed, motions, old_motions, old_positions_high, old_positions_low,
    positions_high, positions_low, tags,
};
import package::state::solids::bodies;
@if(shapes) import package::measure::shapes::{acceleration_at, squares_of};
@else import package::measure::spheres::{acceleration_at, squares_of};

var<workgroup> known_count: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn count_grains(thread: Thread) {
    if item_of(thread) < params.grains + status.divisions {
        count_grain(item_of(thread));
    }
    workgroupBarrier();
    flush_gathered(thread.lane, 0u, 0u, STATISTICS_SUMS);
}

// The work of gravity, fields, pushes and the fluid on a grain since the epoch began, per unit mass.
fn work_on(grain: u32) -> f32 {
    let old = origins[grain];
    let start = point_of(old_positions_low[old], old_positions_high[old]);
    let end = nearest_image(point_of(positions_low[grain], positions_high[grain]), start);
    let acceleration = 0.5 * (acceleration_at(grain, start) + acceleration_at(grain, end));
    let gain = motions[grain].velocity - old_motions[old].velocity;
    var work = field_work(acceleration, offset(end, start), gain);
    if FORCE_X_COLUMN < COLUMN_COUNT && status.steps > 0u {
        let applied = push_applied(grain);
        let turning = dot(applied.torque, motions[grain].spin - old_motions[old].spin) / radius_of(positions_low[grain]);
        let of_torque = column_at(TORQUE_WORK_COLUMN, grain) - 0.5 * params.seconds * turning;
        work += (field_work(applied.force, offset(end, start), gain) + of_torque) * motions[grain].inverse_mass;
    }
    if HAS_FLUID {
        let motion = motions[grain];
        let ahead = push_power(push_of_fluid(grain), motion.velocity, motion.spin / radius_of(positions_low[grain]));
        work += (column_at(FLUID_WORK_COLUMN, grain) - 0.5 * params.seconds * ahead) * motion.inverse_mass;
    }
    return work;
}

fn count_grain(grain: u32) {
    if is_ghost(grain) {
        atomicAdd(&status.ghosts, u32(!is_removed(tags[grain])));
        return;
    }
    let motion = motions[grain];
    let mass = grain_mass(motion.inverse_mass);
    let squares = squares_of(grain);
    // A daughter born in this epoch has no starting position in the accepted state.
    if grain < params.grains && u32(positions_high[grain].w) < params.next_id {
        gather(FIELD_WORK, mass * work_on(grain));
    }
    if is_removed(tags[grain]) {
        gather(REMOVED_ENERGY, 0.5 * mass * squares.x);
        let first = sink_sums((tags[grain] >> 16u) - 1u);
        add_term(term(first, 1.0));
        add_term(term(first + 1u, mass));
        return;
    }
    let place = positions_low[grain];
    gather(GRAINS, 1.0);
    gather(MASS, mass);
    gather(KINETIC_ENERGY, 0.5 * mass * squares.x);
    gather(SPEED_OVER_RADIUS_SQUARES, squares.y);
    raise(TOP_SPEED_OVER_RADIUS, sqrt(squares.y));
    // The position in whole units, with the sign bit flipped so that unsigned comparison orders it.
    let units = ((place.xyz >> vec3(24u)) | (bitcast<vec3<u32>>(positions_high[grain].xyz) << vec3(8u))) ^ vec3(0x80000000u);
    for (var axis = 0u; axis < 3u; axis++) {
        raise_word(UPPER_BOUND + axis, units[axis]);
        raise_word(LOWER_BOUND + axis, ~units[axis]);
    }
}

@compute @workgroup_size(WORKGROUP)
fn count_contacts(thread: Thread) {
    let item = item_of(thread);
    if status.overflowed == 0u && item < status.padded_pairs && matters(pair_at(item), histories[item], pair_constants[item]) {
        atomicAdd(&known_count, 1u);
        let load = histories[item].w;
        if load > 0.0 {
            gather(CONTACTS, 1.0);
            gather(LOAD, load);
            if HAS_MODULI {
                gather(ELASTIC_ENERGY, stored_energy(hertz_stiffness(pair_constants[moduli_of(item)].x, curvature_radii_of(pair_at(item))), load));
            }
            gather(WEIGHTED_LOAD, load * load * inverse_mass_of(pair_at(item).grain));
        }
    }
    workgroupBarrier();
    if thread.lane == 0u && atomicLoad(&known_count) > 0u {
        atomicAdd(&status.known, atomicLoad(&known_count));
    }
    flush_gathered(thread.lane, 0u, 0u, STATISTICS_SUMS);
}

fn inverse_mass_of(end: u32) -> f32 {
    if is_body_collider(end) {
        return bodies[body_of(end)].inverse_mass;
    }
    return motions[end].inverse_mass;
}
