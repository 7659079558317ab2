// Ends a step in a scene with shapes: stores the contact histories, moves the grains and bodies,
// and marks the grains that sinks remove.

import package::base::ids::first_sub_body;
import package::base::params::params;
import package::base::point::{radius_of, word_difference};
import package::base::status::{raise, raise_word, status};
import package::base::threads::{Thread, item_of};
import package::broadphase::order::swept_spheres;
import package::broadphase::pairs::{Pair, firsts, histories, pair_at, rolling_histories};
import package::host::constants::{
    BODY_COLLIDER, EXCESS, MARGIN_NEEDED, NON_FINITE, NO_ROW, OVERRUN, QUANTA_PER_UNIT, WORKGROUP,
};
import package::host::variant::{HAS_BODIES, HAS_LAWS, NEWBORN_COLUMN};
import package::integrate::division::divides;
import package::integrate::outlets::{
    add_torque_work, choose_wall, exchange, flush_outlets, load_wall, mark_removed,
};
import package::physics::contact::row::{row_remember, tunnelling};
import package::physics::dynamics::body::posed;
import package::physics::dynamics::collider::{inner_of, rotation_bound_of};
import package::physics::dynamics::rotation::Tumble;
import package::physics::number::is_finite;
import package::rows::laws::{lasting, next_rolling_history};
import package::rows::shapes::{earlier, manifold_points, next_row, opening_of};
import package::rows::slots::{ends_at, latest_impulses, row_normals};
import package::state::columns::set_column;
import package::state::grains::motions;
import package::state::shapes::{after_step, collider_at, colliders, grain_at, store_grain};
import package::state::solids::{bears_loads, bodies, store_body};

@compute @workgroup_size(WORKGROUP)
fn remember_shapes(thread: Thread) {
    let item = item_of(thread);
    var pair = Pair();
    if item < status.padded_pairs {
        pair = pair_at(item);
    }
    choose_wall(pair.partner);
    if item < status.padded_pairs {
        remember_manifold(item, pair);
    }
    flush_outlets(thread.lane);
}

fn remember_manifold(item: u32, pair: Pair) {
    var load = 0.0;
    var torque = vec3(0.0);
    for (var row = firsts[item]; row != NO_ROW; row = next_row(row)) {
        var manifold_point = manifold_points[row];
        if HAS_LAWS {
            exchange(row, latest_impulses[row].xyz, ends_at(pair.slots), manifold_point.history.w);
            let rolling_history = next_rolling_history(row, vec3(0.0), latest_impulses[row].xyz, 1.0);
            torque += rolling_history.xyz;
            manifold_point.approach = rolling_history.w;
        }
        manifold_point.history = row_remember(manifold_point.history, lasting(row, latest_impulses[row].xyz), row_normals[row].xyz);
        earlier[row] = manifold_point;
        load += manifold_point.history.w;
        if bears_loads(pair.partner) {
            let inner = colliders[collider_at(pair.grain)].solid.inner;
            raise(EXCESS, tunnelling(opening_of(row, ends_at(pair.slots)), row_normals[row].w, inner));
            load_wall(pair, row, ends_at(pair.slots));
        }
    }
    histories[item] = vec4(0.0, 0.0, 0.0, load);
    if HAS_LAWS {
        rolling_histories[item] = vec4(torque, 0.0);
    }
}

// Moves both the grains and the bodies.
@compute @workgroup_size(WORKGROUP)
fn move_shapes(thread: Thread) {
    let owner = item_of(thread);
    if owner >= first_sub_body() {
        return;
    }
    let motion = motions[owner];
    let start = grain_at(owner);
    if !is_finite(dot(motion.velocity, motion.velocity) + dot(motion.spin, motion.spin)) {
        raise_word(NON_FINITE, ~select(start.id, BODY_COLLIDER | (owner - params.grains), owner >= params.grains));
        return;
    }
    let grain = after_step(owner);
    let rotation_bound = rotation_bound_of(grain, params.seconds);
    let path = grain.velocity * params.seconds;
    let inner = inner_of(grain);
    let astray = length(path - colliders[owner].velocity * (0.5 * params.seconds)) + rotation_bound;
    raise(MARGIN_NEEDED, (astray - colliders[owner].speculative_margin) / inner + params.margin);
    if HAS_BODIES && owner >= params.grains {
        let tumble = Tumble(grain.orientation, grain.spin / grain.radius);
        let index = owner - params.grains;
        store_body(index, posed(bodies[index], grain.position, grain.velocity, tumble), length(path) + rotation_bound);
        return;
    }
    store_grain(owner, grain);
    set_column(NEWBORN_COLUMN, owner, 0.0);
    mark_removed(owner, grain.position);
    add_torque_work(owner, grain.spin / grain.radius);

    let ball = swept_spheres[owner];
    let swept_radius_left = radius_of(ball) + (grain.radius - start.radius) - rotation_bound;
    swept_spheres[owner] = vec4(ball.xyz, bitcast<u32>(swept_radius_left));
    let from_centre = word_difference(grain.position.low, ball.xyz) / QUANTA_PER_UNIT;
    let room = swept_radius_left - grain.radius;
    raise(OVERRUN, (max(length(from_centre), length(path) - radius_of(ball)) - room) / inner);
    if length(from_centre + path) + rotation_bound + params.margin * inner > room || divides(owner) {
        atomicStore(&status.is_exhausted, 1u);
    }
}
