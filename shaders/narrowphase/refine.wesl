// ReLCP: adds a constraint wherever the trial pose overlaps more than the rows predicted.

import package::base::ids::{is_wall, owner_of};
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::pairs::{firsts, pair_at, seeds};
import package::host::constants::{NO_ROW, WORKGROUP};
import package::narrowphase::deepest::deepest;
import package::narrowphase::manifold::{
    append, finish_row, first_end, jacobian_arms, pair, place_point, query_pair, second_end,
};
import package::physics::collision::query::{normal_of, query_inner};
import package::physics::collision::search::query_deepest;
import package::physics::contact::jacobian::angular_velocity_of;
import package::physics::dynamics::collider::Collider;
import package::physics::dynamics::motion::Motion;
import package::rows::shapes::{manifold_points, opening_of};
import package::rows::slots::ends_at;
@if(shapes) import package::rows::shapes::next_row;
@else import package::rows::spheres::next_row;

fn speed_at(end: Collider, motion: Motion, arm: vec3<f32>) -> vec3<f32> {
    return motion.velocity + cross(angular_velocity_of(end.inertia_frame, motion.spin), arm);
}

@compute @workgroup_size(WORKGROUP)
fn refine(thread: Thread) {
    if !query_pair(item_of(thread)) {
        return;
    }
    let slack = 2.0 * params.slack * query_inner();
    let travel = length(first_end.path - second_end.path) + first_end.rotation_bound + second_end.rotation_bound;
    if travel < seeds[pair].w + slack || !query_deepest(seeds[pair].xyz, -slack) {
        return;
    }
    var predicted = 0.0;
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        predicted = min(predicted, manifold_points[row].gap + params.seconds * opening_of(row, ends_at(pair_at(pair).slots)));
    }
    if deepest.gap >= predicted - slack {
        return;
    }
    atomicStore(&status.overlaps, 1u);
    if status.refinement.round + 1u >= params.most_rounds {
        return;
    }
    let row = append();
    if row == NO_ROW {
        return;
    }
    // Use the motions of the whole solids, since a sub-body without a row is not kept up to date.
    let second = select(owner_of(pair_at(pair).partner), pair_at(pair).slots.y, is_wall(pair_at(pair).partner));
    let ends = ends_at(vec2(owner_of(pair_at(pair).grain), second));
    let arms = jacobian_arms(deepest, vec3(0.0));
    let approach = speed_at(first_end, ends.a, arms[0]) - speed_at(second_end, ends.b, arms[1]);
    let pulled_back = deepest.gap - params.seconds * dot(approach, normal_of(deepest));
    place_point(row, deepest);
    finish_row(row, normal_of(deepest), arms, pulled_back, (pulled_back - predicted) / params.seconds, 0.0);
}
