// ReLCP: adds a constraint wherever the trial pose overlaps more than the rows foresaw.

import package::base::ids::{is_wall, owner_of};
import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, item_of};
import package::broadphase::pairs::{firsts, pair_at, seeds};
import package::host::constants::{NO_ROW, WORKGROUP};
import package::narrowphase::deepest::deepest;
import package::narrowphase::manifold::{
    append, finish_row, first_end, lever_arms, meet_pair, pair, place_touch, second_end,
};
import package::physics::collision::query::{least_inner, normal_of};
import package::physics::collision::search::find_deepest;
import package::physics::contact::jacobian::angular_velocity_of;
import package::physics::dynamics::collider::Mover;
import package::physics::dynamics::motion::Motion;
import package::rows::shapes::{opening_of, touches};
import package::rows::slots::ends_at;
@if(shapes) import package::rows::shapes::next_row;
@else import package::rows::spheres::next_row;

fn speed_at(end: Mover, motion: Motion, arm: vec3<f32>) -> vec3<f32> {
    return motion.velocity + cross(angular_velocity_of(end.turning, motion.spin), arm);
}

@compute @workgroup_size(WORKGROUP)
fn refine(thread: Thread) {
    if !meet_pair(item_of(thread)) {
        return;
    }
    let slack = 2.0 * params.slack * least_inner();
    let travel = length(first_end.path - second_end.path) + first_end.sway + second_end.sway;
    if travel < seeds[pair].w + slack || !find_deepest(seeds[pair].xyz, -slack) {
        return;
    }
    var foreseen = 0.0;
    for (var row = firsts[pair]; row != NO_ROW; row = next_row(row)) {
        foreseen = min(foreseen, touches[row].gap + params.seconds * opening_of(row, ends_at(pair_at(pair).slots)));
    }
    if deepest.gap >= foreseen - slack {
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
    // The owners' own motions: a copy without a row is not kept up.
    let second = select(owner_of(pair_at(pair).partner), pair_at(pair).slots.y, is_wall(pair_at(pair).partner));
    let ends = ends_at(vec2(owner_of(pair_at(pair).grain), second));
    let arms = lever_arms(deepest, vec3(0.0));
    let approach = speed_at(first_end, ends.a, arms[0]) - speed_at(second_end, ends.b, arms[1]);
    let pulled_back = deepest.gap - params.seconds * dot(approach, normal_of(deepest));
    place_touch(row, deepest);
    finish_row(row, normal_of(deepest), arms, pulled_back, (pulled_back - foreseen) / params.seconds, 0.0);
}
