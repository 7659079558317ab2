// Accounts for what leaves the grains in a step: impulses on walls, energy exchanged by the contact
// laws, and grains that sinks remove.

import package::base::ids::surface_of;
import package::base::params::params;
import package::base::point::{Point, offset};
import package::base::status::status;
import package::base::sums::{add_term, flush_gathered, gather, term, wall_sums};
import package::broadphase::pairs::Pair;
import package::host::buffers::SINKS_BUFFER;
import package::host::constants::{
    BOUNCED, COHESION_WORK, MISSED, TOUCHING, WALL_HEAT, WALL_IMPACT, WALL_SLIDING, WALL_WORK,
};
import package::host::variant::{
    COLUMN_COUNT, HAS_LAWS, HAS_MOVING_WALLS, HAS_PRESSES, TORQUE_WORK_COLUMN,
};
import package::physics::collision::wall::anchor_of;
import package::physics::collision::zone::{Zone, zone_contains};
import package::physics::dynamics::motion::{Ends, Motion};
import package::physics::dynamics::push::push_applied;
import package::rows::laws::{angular_impulse_of, law_rows, net_impulse};
import package::rows::slots::{latest_impulses, row_normals};
import package::rows::wear::row_wear;
import package::state::columns::{column_at, set_column};
import package::state::grains::{is_removed, tags};
import package::state::solids::{bears_loads, surfaces};
@if(shapes) import package::rows::ends_of_shapes::contact_arm;
@else import package::rows::ends_of_spheres::contact_arm;
@if(shapes) import package::rows::shapes::row_velocity;
@else import package::rows::spheres::row_velocity;

// The sinks' zones, in order of precedence.
@group(0) @binding(SINKS_BUFFER) var<storage, read_write> sinks: array<Zone>;

// A workgroup gathers the sums of one of its walls, all but the heat, and then the three energies of the
// laws. This is one more than that wall's number.
var<workgroup> gathered_wall: atomic<u32>;

// Offers the wall of a pair as the one to gather. Every lane must call it, before any load.
fn choose_wall(partner: u32) {
    if bears_loads(partner) {
        atomicMax(&gathered_wall, surfaces[surface_of(partner)].wall + 1u);
    }
    workgroupBarrier();
}

fn gather_work(sum: u32, value: f32) {
    gather(WALL_HEAT + sum - COHESION_WORK, value);
}

// Every lane must call this, after its last load.
fn flush_outlets(lane: u32) {
    workgroupBarrier();
    let wall = atomicLoad(&gathered_wall);
    if wall != 0u {
        flush_gathered(lane, 0u, wall_sums(wall - 1u), WALL_HEAT);
    }
    if HAS_LAWS {
        flush_gathered(lane, WALL_HEAT, COHESION_WORK, 3u);
    }
}

fn add_load(wall: u32, part: u32, value: f32) {
    if atomicLoad(&gathered_wall) == wall + 1u {
        gather(part, value);
    } else {
        add_term(term(wall_sums(wall) + part, value));
    }
}

// Adds a row's impulse, work and wear to its wall's sums.
fn load_wall(pair: Pair, row: u32, ends: Ends) {
    let wall = surfaces[surface_of(pair.partner)];
    let contact = contact_arm(pair, row);
    let impulse = net_impulse(row, latest_impulses[row].xyz);
    let angular_impulse = cross(offset(contact.centre, anchor_of(wall)) + wall.from_pivot + contact.arm, impulse) + angular_impulse_of(row);
    if HAS_MOVING_WALLS || HAS_PRESSES {
        add_load(wall.wall, WALL_WORK, dot(angular_impulse_of(row), wall.spin) - dot(impulse, row_velocity(row, Ends(Motion(), ends.b))));
    }
    let worn = row_wear(pair, row, ends, contact.arm);
    add_load(wall.wall, WALL_SLIDING, worn.x);
    add_load(wall.wall, WALL_IMPACT, worn.y);
    for (var axis = 0u; axis < 3u; axis++) {
        add_load(wall.wall, axis, -impulse[axis]);
        add_load(wall.wall, 3u + axis, -angular_impulse[axis]);
    }
}

// Adds a step to the work that the applied torque has done on a grain in the epoch.
fn add_torque_work(grain: u32, angular_velocity: vec3<f32>) {
    if TORQUE_WORK_COLUMN < COLUMN_COUNT {
        let earlier = select(column_at(TORQUE_WORK_COLUMN, grain), 0.0, status.steps == 0u);
        set_column(TORQUE_WORK_COLUMN, grain, earlier + dot(push_applied(grain).torque, angular_velocity) * params.seconds);
    }
}

fn mark_removed(grain: u32, position: Point) {
    for (var sink = 0u; sink < params.sinks; sink++) {
        if zone_contains(sinks[sink], position) && !is_removed(tags[grain]) {
            tags[grain] |= (sinks[sink].number + 1u) << 16u;
        }
    }
}

// Adds a solved row's energies of cohesion and restitution to the sums. `load` is the row's load
// before the step.
fn exchange(row: u32, impulse: vec3<f32>, ends: Ends, load: f32) {
    let it = law_rows[row];
    let normal = row_normals[row];
    let push = max(dot(impulse, normal.xyz) - it.pull, 0.0);
    let stopped = push * it.mobility;
    let opening = dot(row_velocity(row, ends), normal.xyz);
    if it.pull > 0.0 {
        // A closed contact opens only to follow a curved wall, and cohesion does no work on that.
        let unbalanced = max(it.pull - dot(impulse, normal.xyz), 0.0);
        gather_work(COHESION_WORK, -select(unbalanced, it.pull, opening < 0.0) * opening);
    }
    if it.lift > 0.0 {
        gather_work(BOUNCED, 0.5 * push * stopped / ((1.0 + it.restitution) * (1.0 + it.restitution)));
        // A bouncing row's bias is its rebound speed, which it falls short of if its impulse is
        // capped.
        let withheld = 0.5 * (normal.w * normal.w - max(opening, 0.0) * opening) / it.mobility;
        gather_work(MISSED, select(0.0, max(withheld, 0.0), push >= 0.999 * it.most));
    } else if it.approach + load <= 0.0 && min(normal.w + TOUCHING * params.bounce_speed, stopped - params.bounce_speed) > 0.0 {
        gather_work(MISSED, push * (0.5 * stopped + normal.w) * it.restitution * it.restitution);
    }
}
