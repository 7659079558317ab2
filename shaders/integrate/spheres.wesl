// Ends a step in a scene of spheres: stores the contact histories, moves the grains and bodies, and
// marks the grains that sinks remove.

import package::base::ids::{body_of, is_body_collider, is_wall, surface_of};
import package::base::params::params;
import package::base::point::{moved, point_of, quanta, radius_of, word_difference};
import package::base::status::{raise, raise_word, status};
import package::base::threads::{Thread, item_of};
import package::broadphase::order::swept_spheres;
import package::broadphase::pairs::{histories, pair_at, rolling_histories};
import package::host::constants::{
    BODY_COLLIDER, EXCESS, MARGIN_NEEDED, NON_FINITE, OVERRUN, QUANTA_PER_UNIT, WALL_SPEED,
    WORKGROUP,
};
import package::host::variant::{HAS_LAWS, HAS_WALL_SLOTS};
import package::integrate::outlets::{
    add_torque_work, choose_wall, exchange, flush_outlets, load_wall, mark_removed,
};
import package::physics::collision::surface::can_be_hollow;
import package::physics::contact::row::{row_remember, tunnelling};
import package::physics::dynamics::body::{advanced, top_speed};
import package::physics::dynamics::motion::predicted_sphere;
import package::physics::dynamics::push::{on_sphere, push_at};
import package::physics::dynamics::rotation::turned;
import package::physics::number::is_finite;
import package::rows::laws::{lasting, next_rolling_history};
import package::rows::slots::{ends_at, latest_impulses, predictions, row_normals, slots_of};
import package::rows::spheres::{is_row, row_pairs};
import package::state::grains::{motions, orientations, positions_high, positions_low};
import package::state::solids::{bodies, store_body, surfaces};

@compute @workgroup_size(WORKGROUP)
fn move_bodies(thread: Thread) {
    let index = item_of(thread);
    if status.stopped != 0u || index >= params.bodies {
        return;
    }
    let start = bodies[index];
    let motion = motions[params.grains + index];
    if !is_finite(dot(motion.velocity, motion.velocity) + dot(motion.spin, motion.spin)) {
        raise_word(NON_FINITE, ~(BODY_COLLIDER | index));
        return;
    }
    let unconstrained = start.velocity + params.gravity * params.seconds;
    let jolt = top_speed(start, motion.velocity - unconstrained, motion.spin - start.angular_velocity);
    let path = top_speed(start, motion.velocity, motion.spin) * params.seconds;
    store_body(index, advanced(start, motion.velocity, motion.spin), path);
    raise(MARGIN_NEEDED, jolt * params.seconds / params.least_radius);
}

@compute @workgroup_size(WORKGROUP)
fn remember_spheres(thread: Thread) {
    let row = item_of(thread);
    let is_listed_row = is_row(row);
    var partner = 0u;
    if is_listed_row {
        partner = slots_of(row).y;
        if HAS_WALL_SLOTS {
            partner = pair_at(row_pairs[row]).partner;
        }
    }
    choose_wall(partner);
    if is_listed_row {
        remember_row(row, partner);
    }
    flush_outlets(thread.lane);
}

fn remember_row(row: u32, partner: u32) {
    let impulse = latest_impulses[row].xyz;
    let pair = row_pairs[row];
    if HAS_LAWS {
        exchange(row, impulse, ends_at(slots_of(row)), histories[pair].w);
        rolling_histories[pair] = next_rolling_history(row, rolling_histories[pair].xyz, impulse, params.weight);
    }
    histories[pair] = row_remember(histories[pair], lasting(row, impulse), row_normals[row].xyz);
    if is_wall(partner) {
        let ends = ends_at(slots_of(row));
        let velocity = ends.a.velocity - ends.b.velocity;
        let radius = half_width_of(pair_at(pair).grain);
        raise(EXCESS, tunnelling(dot(velocity, row_normals[row].xyz), row_normals[row].w, radius));
        if can_be_hollow(surfaces[surface_of(pair_at(pair).partner)]) {
            raise(WALL_SPEED, 0.5 * length(velocity) / radius);
        }
        load_wall(pair_at(pair), row, ends);
    }
}

fn half_width_of(end: u32) -> f32 {
    if is_body_collider(end) {
        return bodies[body_of(end)].inner_radius;
    }
    return radius_of(positions_low[end]);
}

@compute @workgroup_size(WORKGROUP)
fn move_spheres(thread: Thread) {
    let grain = item_of(thread);
    if grain >= params.grains {
        return;
    }
    let motion = motions[grain];
    let region = positions_high[grain];
    if !is_finite(dot(motion.velocity, motion.velocity) + dot(motion.spin, motion.spin)) {
        raise_word(NON_FINITE, ~u32(region.w));
        return;
    }
    let place = positions_low[grain];
    let radius = radius_of(place);
    let path = motion.velocity * params.seconds;
    let position = moved(point_of(place, region), quanta(path));
    positions_low[grain] = vec4(position.low, place.w);
    if any(position.high != region.xyz) {
        positions_high[grain] = vec4(position.high, region.w);
    }
    orientations[grain] = turned(orientations[grain], motion.spin * (params.seconds / radius));
    mark_removed(grain, position);
    add_torque_work(grain, motion.spin / radius);

    let free = predictions[grain];
    raise(MARGIN_NEEDED, (length(path - free.xyz * (0.5 * params.seconds)) - free.w) / radius + params.margin);
    predictions[grain] = predicted_sphere(on_sphere(push_at(grain), motion, radius), radius);
    let ball = swept_spheres[grain];
    let from_centre = word_difference(position.low, ball.xyz) / QUANTA_PER_UNIT;
    let room = radius_of(ball) - radius;
    // A path too long for the low words would wrap round, and could seem to end in the swept
    // sphere.
    raise(OVERRUN, (max(length(from_centre), length(path) - radius_of(ball)) - room) / radius);
    if length(from_centre + path) + params.margin * radius > room {
        atomicStore(&status.is_exhausted, 1u);
    }
}
