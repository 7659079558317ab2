// The narrowphase among shapes: a constraint wherever the step could close a gap, and wherever one
// carried a load.

import package::base::params::params;
import package::base::status::raise;
import package::base::threads::{Thread, item_of};
import package::broadphase::pairs::{firsts, histories, moduli_of, pair_at, seeds, terms};
import package::host::constants::{
    ALLOWANCE, BOUNDLESS, EXCESS, IMPACT, NIP, NO_ROW, OVERLAP, SKIM, WORKGROUP,
};
import package::host::variant::HAS_MODULI;
import package::narrowphase::manifold::{
    append, finish_row, first_end, half_path, keep, known_row, least_gap, lever_arms, meet_pair,
    nearest, pair, place_touch, second_end,
};
import package::physics::collision::facets::follow;
import package::physics::collision::query::{
    Found, foreseen_ball, is_patch, measure, meeting, normal_of, radii_of, unlikeness,
};
import package::physics::collision::search::search_meeting;
import package::physics::collision::solid::Ball;
import package::physics::collision::surface::can_be_hollow;
import package::physics::collision::wall::is_mesh;
import package::physics::contact::spring::{ease, remaining_allowance, spring};
import package::physics::dynamics::collider::{arc_of, leeway, swell_of, velocity_of};
import package::rows::ends::stuff_of;
import package::rows::shapes::{Touch, ball_of, earlier, next_row, touches};
import package::rows::slots::row_normals;

fn nearest_row(ball: Ball) -> u32 {
    var best = firsts[pair];
    for (var row = best; row != NO_ROW; row = next_row(row)) {
        if unlikeness(ball_of(touches[row]), ball) < unlikeness(ball_of(touches[best]), ball) {
            best = row;
        }
    }
    return best;
}

// The row that takes over the load of a ball. It is added if need be.
fn row_of(ball: Ball) -> u32 {
    if is_patch() {
        return nearest_row(ball);
    }
    var found = Found(ball, vec3(0.0), 0.0);
    if is_mesh(meeting.wall) {
        found = follow(ball);
        if found.gap == BOUNDLESS {
            return NO_ROW;
        }
    }
    var row = known_row(found.ball);
    if row == NO_ROW {
        row = append();
        if row == NO_ROW {
            return NO_ROW;
        }
        if !is_mesh(meeting.wall) {
            found = measure(found.ball);
        }
        place_touch(row, found);
    }
    return row;
}

fn carry_over(old: Touch) {
    let row = row_of(ball_of(old));
    if row != NO_ROW {
        touches[row].history += old.history;
        touches[row].approach = max(touches[row].approach, old.approach);
    }
}

@compute @workgroup_size(WORKGROUP)
fn make_shape_rows(thread: Thread) {
    if !meet_pair(item_of(thread)) {
        return;
    }
    let velocity = velocity_of(first_end, first_end.lead) - velocity_of(second_end, second_end.lead);
    meeting.path = select(velocity, -velocity, meeting.swapped) * select(0.0, params.foresight, params.most_rounds > 0u);
    let first_old = firsts[pair];
    firsts[pair] = NO_ROW;
    let limit = first_end.stray + second_end.stray + length(half_path());
    // Boxes that only graze each other offer nothing, however near they are.
    least_gap = select(limit, 0.0, is_patch());
    nearest.gap = BOUNDLESS;
    let seed = search_meeting(seeds[pair].xyz, limit);
    if nearest.gap < BOUNDLESS {
        keep(nearest);
    }
    seeds[pair] = vec4(seed, least_gap);
    for (var old = first_old; old != NO_ROW; old = earlier[old].next) {
        if earlier[old].history.w > 0.0 {
            carry_over(earlier[old]);
        }
    }
    finish_rows();
}

fn finish_rows() {
    var stuff = stuff_of(pair_at(pair), terms[moduli_of(pair)]);
    if HAS_MODULI {
        // Rows that land together each stop only their share of the mass.
        var together = 0.0;
        for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
            together += f32(touches[row].gap < params.give * stuff.width + max(least_gap, 0.0));
        }
        stuff.damping *= inverseSqrt(max(together, 1.0));
    }
    var allowance = terms[pair].x;
    var easy = 0.0;
    if allowance > 0.0 {
        easy = ease(histories[pair].w, length(first_end.solid.size) + first_end.solid.inner);
        allowance = remaining_allowance(histories[pair].w, allowance, least_gap, stuff);
        terms[pair] = vec2(allowance, terms[pair].y);
        raise(ALLOWANCE, allowance / stuff.width);
    }
    raise(OVERLAP, -least_gap / stuff.width);
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        let ball = ball_of(touches[row]);
        let lookout = foreseen_ball(Found(ball, row_normals[row].xyz, touches[row].gap));
        let found = Found(ball, lookout.plane.xyz, lookout.plane.w);
        let way = lookout.path * lookout.found_ahead;
        let arms = lever_arms(Found(ball, found.normal, found.gap + dot(way, found.normal)), way);
        let normal = normal_of(found);
        let theirs = velocity_of(second_end, arms[1]);
        if can_be_hollow(meeting.wall) {
            raise(SKIM, length(first_end.velocity - theirs) / stuff.width);
        }
        let opening = dot(velocity_of(first_end, arms[0]) - theirs, normal);
        raise(IMPACT, select(0.0, -opening / stuff.width, found.gap + opening * params.seconds < 0.0));
        let law = spring(found.gap, opening, touches[row].history.w, allowance, easy, stuff);
        raise(EXCESS, law.excess);
        raise(NIP, law.nip);
        var taken = swell_of(first_end, arms[0], -normal) + swell_of(second_end, arms[1], normal);
        if params.most_rounds > 0u && touches[row].history.w == 0.0 {
            let radii = radii_of(found);
            taken -= leeway(found.gap, arc_of(first_end, arms[0] + normal * radii.x, -normal) + arc_of(second_end, arms[1] - normal * radii.y, normal));
        }
        finish_row(row, normal, arms, found.gap - taken, law.bias - taken / params.seconds, law.softness);
    }
}
