// Solves the joints after each pass over the contacts, and sums their reactions.

import package::base::params::params;
import package::base::status::status;
import package::base::threads::{Thread, call, group_of, item_of};
import package::host::constants::{HASTY_PASSES, MOST_PASSES, SINCE_REFRESH, SINCE_SWEEP, WORKGROUP};
import package::physics::joints::block::Eight;
import package::physics::joints::island::{
    correct, factor, find_reactions, islands, review, rows_speeds, seat,
};
import package::physics::joints::joint::{joint_rows, joint_statuses};

// Each workgroup solves one island. `call.index` is a `SINCE_*` value, which says how the motions
// have changed since the joints were last solved.
@compute @workgroup_size(1)
fn solve_joints(thread: Thread) {
    if group_of(thread) >= params.islands {
        return;
    }
    let island = islands[group_of(thread)];
    for (var column = island.x; column < island.y; column++) {
        let impulse = joint_rows[column].impulse;
        if call.index == SINCE_REFRESH {
            joint_rows[column].impulse = Eight();
        } else if call.index == SINCE_SWEEP {
            joint_rows[column].impulse = impulse + (impulse - joint_rows[column].older) * call.beta;
            joint_rows[column].older = impulse;
        }
    }
    for (var turn = 0u; turn <= MOST_PASSES; turn++) {
        seat(island);
        if turn == MOST_PASSES {
            break;
        }
        if joint_rows[island.x].is_factored == 0u {
            factor(island);
        }
        correct(island);
        joint_rows[island.x].is_factored = u32(!review(island, turn >= HASTY_PASSES));
        if joint_rows[island.x].is_factored != 0u {
            break;
        }
    }
}

// Adds the joints' reactions to their statuses, at the end of a step.
@compute @workgroup_size(WORKGROUP)
fn load_joints(thread: Thread) {
    if status.stopped != 0u || item_of(thread) >= params.islands {
        return;
    }
    let island = islands[item_of(thread)];
    find_reactions(island);
    for (var column = island.x; column < island.y; column++) {
        let reaction = joint_rows[column].older;
        // A zero spelt with two names for its type would be defined twice in HLSL.
        var wrench = Eight();
        for (var row = 0u; row < 8u; row++) {
            wrench += joint_rows[column].wrenches[row] * reaction[row / 4u][row % 4u];
        }
        joint_statuses[column].impulse += wrench[0].xyz;
        joint_statuses[column].angular_impulse += wrench[1].xyz;
        joint_statuses[column].effort += reaction[1].y;
        joint_statuses[column].work += reaction[1].y * rows_speeds(column)[1].y;
    }
}
