// The narrowphase of spheres: measures each listed pair, and makes a row if the step could close
// its gap. Rows of one colour share no slot, so their order cannot change a result.

import package::base::ids::{body_of, first_sub_body, is_body, is_body_collider, is_grain};
import package::base::params::params;
import package::base::point::{Point, beside, offset, point_of, radius_of};
import package::base::status::{raise, status};
import package::base::threads::{Thread, item_of};
import package::broadphase::deal::tile_starts;
import package::broadphase::pairs::{Pair, histories, is_listed, moduli_of, pair_at, pair_constants};
import package::broadphase::spans::{colour_of_pair, spans};
import package::broadphase::tiles::{pair_seats, tiles};
import package::host::constants::{
    ALLOWANCE, COLLIDERS_PER_BODY, EXCESS, GRID_WIDTH, IMPACT, NIP, NO_ROW, OVERLAP, PLANE, SURFACE,
    WIDE_WORKGROUP, WORKGROUP,
};
import package::host::variant::HAS_WALL_SLOTS;
import package::physics::collision::lookahead::{along_path, between_spheres, look};
import package::physics::contact::row::first_guess;
import package::physics::contact::spheres::{clearance, gap};
import package::physics::contact::spring::{ease, remaining_allowance, spring};
import package::physics::dynamics::body::{
    Body, body_collider, inverse_effective_mass_at, position_of,
};
import package::physics::dynamics::motion::{Motion, predicted_sphere};
import package::physics::number::across;
import package::rows::ends::properties_of;
import package::rows::ends_of_spheres::inner_at;
import package::rows::slots::{
    Coupling, contact_arms, couplings, even_impulses, predictions, row_normals,
};
import package::rows::spheres::{RowSeats, row_pairs, row_seats};
import package::state::grains::{motions, positions_high, positions_low};
import package::state::solids::{bodies, distance_from, surfaces};

struct Row {
    needed: bool,
    softness: f32,
    normal: vec4<f32>,
    impulse: vec4<f32>,
}

var<workgroup> kept_rows: atomic<u32>;
// The workgroup's first row, and the end of the space for its colour's rows.
var<workgroup> group_first_row: u32;
var<workgroup> room_end: u32;

@compute @workgroup_size(WORKGROUP)
fn make_sphere_rows(thread: Thread) {
    let item = item_of(thread);
    var row = Row();
    if is_listed(item) {
        row = measure_pair(item);
    }
    var rank = 0u;
    if row.needed {
        rank = atomicAdd(&kept_rows, 1u);
    }
    workgroupBarrier();
    if thread.lane == 0u && atomicLoad(&kept_rows) > 0u {
        let colour = colour_of_pair(item);
        group_first_row = spans[colour].start + atomicAdd(&status.by_colour[colour], atomicLoad(&kept_rows));
        room_end = spans[colour + 1u].start;
    }
    workgroupBarrier();
    if row.needed && group_first_row + rank < room_end {
        store_row(group_first_row + rank, item, row);
    }
}

fn store_row(index: u32, pair: u32, row: Row) {
    let slots = pair_at(pair).slots;
    row_pairs[index] = pair;
    couplings[index] = Coupling(slots.x, slots.y, row.softness);
    row_normals[index] = row.normal;
    even_impulses[index] = row.impulse;
}

const MASK_WORDS = WIDE_WORKGROUP / 32u;
// A bit for each lane whose pair needs a row.
var<workgroup> needed_rows: array<atomic<u32>, MASK_WORDS>;

// The same for tiles. A workgroup takes one, and keeps its rows in the order of its pairs.
@compute @workgroup_size(WIDE_WORKGROUP)
fn make_tile_rows(@builtin(workgroup_id) place: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let index = place.y * GRID_WIDTH + place.x;
    if index >= params.tiles {
        return;
    }
    let start = tile_starts[index];
    let end = tile_starts[index + 1u];
    var next = start;
    for (var first = start; first < end; first += WIDE_WORKGROUP) {
        var row = Row();
        if first + lane < end {
            row = measure_pair(first + lane);
        }
        let ranks = rank_among_needed(lane, row.needed);
        if row.needed {
            store_row(next + ranks.x, first + lane, row);
            row_seats[next + ranks.x] = RowSeats(row.softness, pair_seats[first + lane]);
        }
        next += ranks.y;
    }
    for (var unused = next + lane; unused < end; unused += WIDE_WORKGROUP) {
        row_pairs[unused] = NO_ROW;
    }
    if lane == 0u && start < end {
        tiles[index].rows = next - start;
        atomicAdd(&status.by_colour[0], next - start);
    }
}

// The number of lanes before this one that need a row, and the number of all that do.
fn rank_among_needed(lane: u32, is_needed: bool) -> vec2<u32> {
    let bit = 1u << (lane % 32u);
    workgroupBarrier();
    if is_needed {
        atomicOr(&needed_rows[lane / 32u], bit);
    } else {
        atomicAnd(&needed_rows[lane / 32u], ~bit);
    }
    workgroupBarrier();
    var ranks = vec2(countOneBits(atomicLoad(&needed_rows[lane / 32u]) & (bit - 1u)), 0u);
    for (var word = 0u; word < MASK_WORDS; word++) {
        let count = countOneBits(atomicLoad(&needed_rows[word]));
        ranks += vec2(select(0u, count, word < lane / 32u), count);
    }
    return ranks;
}

// The geometry and motion of a pair. `a` and `b` are the predicted spheres of its ends.
struct Approach {
    // The normal, and the width of the gap.
    between: vec4<f32>,
    a: vec4<f32>,
    b: vec4<f32>,
}

fn approach_of(pair: Pair) -> Approach {
    var it = Approach();
    var centre: Point;
    var ball: vec4<f32>;
    var velocity: vec3<f32>;
    if is_body_collider(pair.grain) {
        let body = bodies[body_of(pair.grain)];
        ball = body_collider(body, surfaces[params.walls + body_of(pair.grain)], pair.grain % COLLIDERS_PER_BODY);
        centre = beside(position_of(body), ball.xyz);
        velocity = body.velocity + params.gravity * params.seconds;
    } else {
        let place = positions_low[pair.grain];
        if is_grain(pair.partner) {
            return Approach(gap(place, positions_low[pair.partner]), predictions[pair.grain], predictions[pair.partner]);
        }
        if HAS_WALL_SLOTS {
            let between = contact_arms[pair.slots.y - first_sub_body()] - vec4(0.0, 0.0, 0.0, radius_of(place));
            return Approach(between, predictions[pair.grain], vec4(motions[pair.slots.y].velocity, 0.0));
        }
        centre = point_of(place, positions_high[pair.grain]);
        ball = vec4(vec3(0.0), radius_of(place));
        it.a = predictions[pair.grain];
        velocity = it.a.xyz;
    }
    if is_body(pair.partner) {
        velocity -= bodies[body_of(pair.partner)].velocity + params.gravity * params.seconds;
    }
    let is_curved = ball.w > 0.0 && surfaces[pair.partner - SURFACE].kind != PLANE;
    var path_search = along_path(distance_from(pair.partner, centre), ball.w, velocity * select(0.0, params.lookahead, is_curved));
    while path_search.looks > 0u {
        path_search = look(path_search, distance_from(pair.partner, beside(centre, path_search.path * path_search.ahead)));
    }
    let away = path_search.plane;
    it.between = vec4(away.xyz, away.w - ball.w);
    if is_body_collider(pair.grain) {
        it.a = body_contact(bodies[body_of(pair.grain)], pair.slots.x, ball.xyz - away.xyz * ball.w, away.xyz);
    }
    if is_body(pair.partner) {
        let body = bodies[body_of(pair.partner)];
        let to_contact = across(path_search.path * path_search.found_ahead, away.xyz) - away.xyz * away.w;
        it.b = body_contact(body, pair.slots.y, offset(centre, position_of(body)) + to_contact, away.xyz);
    }
    return it;
}

// Stores the contact arm of a body's sub-body, and returns the predicted sphere at that contact.
fn body_contact(body: Body, slot: u32, arm: vec3<f32>, normal: vec3<f32>) -> vec4<f32> {
    contact_arms[slot - first_sub_body()] = vec4(arm, inverse_effective_mass_at(body, arm, normal));
    let velocity = body.velocity + cross(body.angular_velocity, arm);
    return predicted_sphere(Motion(velocity, 1.0, vec3(0.0), 1.0), params.least_radius);
}

fn measure_pair(item: u32) -> Row {
    let pair = pair_at(item);
    let it = approach_of(pair);
    let velocity = it.a.xyz - it.b.xyz;
    let history = histories[item];
    let old = pair_constants[item];
    if clearance(it.a, it.b, it.between.w, dot(velocity, it.between.xyz)) >= 0.0 && history.w + old.x <= 0.0 {
        return Row();
    }
    let properties = properties_of(pair, pair_constants[moduli_of(item)]);
    var allowance = old.x;
    var easy = 0.0;
    if allowance > 0.0 {
        easy = ease(history.w, inner_at(pair.grain));
        allowance = remaining_allowance(history.w, allowance, it.between.w, properties);
        pair_constants[item] = vec2(allowance, old.y);
        raise(ALLOWANCE, allowance / properties.width);
    }
    // For a surface, `approach_of` has already looked ahead for the contact plane.
    var between = it.between;
    if is_grain(pair.partner) {
        between = between_spheres(between, inner_at(pair.grain) + inner_at(pair.partner), velocity * params.lookahead);
    }
    let opening = dot(velocity, between.xyz);
    let law = spring(between.w, opening, history.w, allowance, easy, properties);
    raise(OVERLAP, -between.w / properties.width);
    raise(EXCESS, law.excess);
    raise(NIP, law.nip);
    raise(IMPACT, select(0.0, -opening / properties.width, between.w + opening * params.seconds < 0.0));
    return Row(true, law.softness, vec4(between.xyz, law.bias), vec4(first_guess(history, between.xyz), old.y));
}
