// The narrowphase of shapes: makes a row wherever the step could close a gap, and wherever a
// manifold point carried a load in the last step.

import package::base::params::params;
import package::base::status::raise;
import package::base::threads::{Thread, item_of};
import package::broadphase::pairs::{firsts, histories, moduli_of, pair_at, pair_constants, seeds};
import package::host::constants::{
    ALLOWANCE, BOUNDLESS, EXCESS, IMPACT, NIP, NO_ROW, OVERLAP, WALL_SPEED, WORKGROUP,
};
import package::host::variant::HAS_MODULI;
import package::narrowphase::manifold::{
    append, finish_row, first_end, half_path, jacobian_arms, keep, known_row, least_gap, nearest,
    pair, place_point, query_pair, second_end,
};
import package::physics::collision::facets::follow;
import package::physics::collision::query::{
    ContactPoint, is_patch, measure, normal_of, query, query_predicted, radii_of, unlikeness,
};
import package::physics::collision::search::query_search;
import package::physics::collision::solid::Ball;
import package::physics::collision::surface::can_be_hollow;
import package::physics::collision::wall::is_mesh;
import package::physics::contact::spring::{ease, remaining_allowance, spring};
import package::physics::dynamics::collider::{arc_of, collider_velocity_at, growth_along, leeway};
import package::rows::ends::properties_of;
import package::rows::shapes::{ManifoldPoint, ball_of, earlier, manifold_points, next_row};
import package::rows::slots::row_normals;

fn nearest_row(ball: Ball) -> u32 {
    var best = firsts[pair];
    for (var row = best; row != NO_ROW; row = next_row(row)) {
        if unlikeness(ball_of(manifold_points[row]), ball) < unlikeness(ball_of(manifold_points[best]), ball) {
            best = row;
        }
    }
    return best;
}

// The row that inherits the load of the last step's manifold point at `ball`. A row is added if
// none matches.
fn row_of(ball: Ball) -> u32 {
    if is_patch() {
        return nearest_row(ball);
    }
    var contact = ContactPoint(ball, vec3(0.0), 0.0);
    if is_mesh(query.wall) {
        contact = follow(ball);
        if contact.gap == BOUNDLESS {
            return NO_ROW;
        }
    }
    var row = known_row(contact.ball);
    if row == NO_ROW {
        row = append();
        if row == NO_ROW {
            return NO_ROW;
        }
        if !is_mesh(query.wall) {
            contact = measure(contact.ball);
        }
        place_point(row, contact);
    }
    return row;
}

fn carry_over(old: ManifoldPoint) {
    let row = row_of(ball_of(old));
    if row != NO_ROW {
        manifold_points[row].history += old.history;
        manifold_points[row].approach = max(manifold_points[row].approach, old.approach);
    }
}

@compute @workgroup_size(WORKGROUP)
fn make_shape_rows(thread: Thread) {
    if !query_pair(item_of(thread)) {
        return;
    }
    let velocity = collider_velocity_at(first_end, first_end.lead) - collider_velocity_at(second_end, second_end.lead);
    query.path = select(velocity, -velocity, query.swapped) * select(0.0, params.lookahead, params.most_rounds > 0u);
    let first_old = firsts[pair];
    firsts[pair] = NO_ROW;
    let limit = first_end.speculative_margin + second_end.speculative_margin + length(half_path());
    // Boxes that only graze each other yield no contact point, however near they are.
    least_gap = select(limit, 0.0, is_patch());
    nearest.gap = BOUNDLESS;
    let seed = query_search(seeds[pair].xyz, limit);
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
    var properties = properties_of(pair_at(pair), pair_constants[moduli_of(pair)]);
    if HAS_MODULI {
        // Points that make contact together each stop only their share of the mass.
        var together = 0.0;
        for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
            together += f32(manifold_points[row].gap < params.overlap_limit * properties.width + max(least_gap, 0.0));
        }
        properties.damping *= inverseSqrt(max(together, 1.0));
    }
    var allowance = pair_constants[pair].x;
    var easy = 0.0;
    if allowance > 0.0 {
        easy = ease(histories[pair].w, length(first_end.solid.size) + first_end.solid.inner);
        allowance = remaining_allowance(histories[pair].w, allowance, least_gap, properties);
        pair_constants[pair] = vec2(allowance, pair_constants[pair].y);
        raise(ALLOWANCE, allowance / properties.width);
    }
    raise(OVERLAP, -least_gap / properties.width);
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        let ball = ball_of(manifold_points[row]);
        let path_search = query_predicted(ContactPoint(ball, row_normals[row].xyz, manifold_points[row].gap));
        let contact = ContactPoint(ball, path_search.plane.xyz, path_search.plane.w);
        let way = path_search.path * path_search.found_ahead;
        let arms = jacobian_arms(ContactPoint(ball, contact.normal, contact.gap + dot(way, contact.normal)), way);
        let normal = normal_of(contact);
        let theirs = collider_velocity_at(second_end, arms[1]);
        if can_be_hollow(query.wall) {
            raise(WALL_SPEED, length(first_end.velocity - theirs) / properties.width);
        }
        let opening = dot(collider_velocity_at(first_end, arms[0]) - theirs, normal);
        raise(IMPACT, select(0.0, -opening / properties.width, contact.gap + opening * params.seconds < 0.0));
        let law = spring(contact.gap, opening, manifold_points[row].history.w, allowance, easy, properties);
        raise(EXCESS, law.excess);
        raise(NIP, law.nip);
        var taken = growth_along(first_end, arms[0], -normal) + growth_along(second_end, arms[1], normal);
        if params.most_rounds > 0u && manifold_points[row].history.w == 0.0 {
            let radii = radii_of(contact);
            taken -= leeway(contact.gap, arc_of(first_end, arms[0] + normal * radii.x, -normal) + arc_of(second_end, arms[1] - normal * radii.y, normal));
        }
        finish_row(row, normal, arms, contact.gap - taken, law.bias - taken / params.seconds, law.softness);
    }
}
