// Ends a step among shapes: contacts remember their forces, shapes move, and sinks mark their catch.

import package::base::ids::{first_copy, is_wall};
import package::base::params::params;
import package::base::point::{radius_of, word_difference};
import package::base::status::{raise, raise_word, status};
import package::base::threads::{Thread, item_of};
import package::broadphase::order::reaches;
import package::broadphase::pairs::{firsts, histories, holds, pair_at};
import package::host::constants::{
    EXCESS, KICK, MARKER, NON_FINITE, NO_ROW, OUTRUN, QUANTA_PER_UNIT, WORKGROUP,
};
import package::host::variant::{HAS_BODIES, HAS_LAWS, NEWBORN_COLUMN};
import package::integrate::division::divides;
import package::integrate::outlets::{exchange, load_wall, mark_sunk};
import package::physics::contact::row::{breach, remembered};
import package::physics::dynamics::body::posed;
import package::physics::dynamics::collider::{inner_of, sway_of};
import package::physics::dynamics::rotation::Tumble;
import package::physics::number::is_finite;
import package::rows::laws::{held, lasting};
import package::rows::shapes::{earlier, next_row, opening_of, touches};
import package::rows::slots::{ends_at, latest_impulses, motion_at, row_normals};
import package::state::columns::set_column;
import package::state::grains::motions;
import package::state::shapes::{after_step, grain_at, mover_at, movers, store_grain};
import package::state::solids::{bodies, store_body};

@compute @workgroup_size(WORKGROUP)
fn remember_shapes(thread: Thread) {
    let item = item_of(thread);
    if item >= status.padded_pairs {
        return;
    }
    let pair = pair_at(item);
    var load = 0.0;
    var torque = vec3(0.0);
    for (var row = firsts[item]; row != NO_ROW; row = next_row(row)) {
        var touch = touches[row];
        if HAS_LAWS {
            exchange(row, latest_impulses[row].xyz, ends_at(pair.slots), touch.history.w);
            let hold = held(row, vec3(0.0), latest_impulses[row].xyz, 1.0);
            torque += hold.xyz;
            touch.approach = hold.w;
        }
        touch.history = remembered(touch.history, lasting(row, latest_impulses[row].xyz), row_normals[row].xyz);
        earlier[row] = touch;
        load += touch.history.w;
        if is_wall(pair.partner) {
            let inner = movers[mover_at(pair.grain)].solid.inner;
            raise(EXCESS, breach(opening_of(row, ends_at(pair.slots)), row_normals[row].w, inner));
            load_wall(pair, row, motion_at(pair.slots.y));
        }
    }
    histories[item] = vec4(0.0, 0.0, 0.0, load);
    if HAS_LAWS {
        holds[item] = vec4(torque, 0.0);
    }
}

// Grains and bodies alike.
@compute @workgroup_size(WORKGROUP)
fn move_shapes(thread: Thread) {
    let owner = item_of(thread);
    if owner >= first_copy() {
        return;
    }
    let motion = motions[owner];
    let start = grain_at(owner);
    if !is_finite(dot(motion.velocity, motion.velocity) + dot(motion.spin, motion.spin)) {
        raise_word(NON_FINITE, ~select(start.id, MARKER | (owner - params.grains), owner >= params.grains));
        return;
    }
    let grain = after_step(owner);
    let sway = sway_of(grain, params.seconds);
    let path = grain.velocity * params.seconds;
    let inner = inner_of(grain);
    let astray = length(path - movers[owner].velocity * (0.5 * params.seconds)) + sway;
    raise(KICK, (astray - movers[owner].stray) / inner + params.margin);
    if HAS_BODIES && owner >= params.grains {
        let tumble = Tumble(grain.orientation, grain.spin / grain.radius);
        let index = owner - params.grains;
        store_body(index, posed(bodies[index], grain.position, grain.velocity, tumble), length(path) + sway);
        return;
    }
    store_grain(owner, grain);
    set_column(NEWBORN_COLUMN, owner, 0.0);
    mark_sunk(owner, grain.position);

    let ball = reaches[owner];
    let reach_left = radius_of(ball) + (grain.radius - start.radius) - sway;
    reaches[owner] = vec4(ball.xyz, bitcast<u32>(reach_left));
    let from_centre = word_difference(grain.position.low, ball.xyz) / QUANTA_PER_UNIT;
    let room = reach_left - grain.radius;
    raise(OUTRUN, (max(length(from_centre), length(path) - radius_of(ball)) - room) / inner);
    if length(from_centre + path) + sway + params.margin * inner > room || divides(owner) {
        atomicStore(&status.spent, 1u);
    }
}
