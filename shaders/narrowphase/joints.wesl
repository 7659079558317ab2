// Makes the rows of the joints for a step.

import package::base::params::params;
import package::base::point::offset;
import package::base::status::{raise, status};
import package::base::threads::{Thread, item_of};
import package::host::constants::{EXCESS, LIMIT, MOTOR, OVERLAP, SPRING, WORKGROUP};
import package::physics::joints::joint::{
    JointRows, coordinate, geometry_of, joint_body_at, joint_rows, joint_spring, joint_statuses,
    joints, row_target, store_jacobian,
};

// `call.index` steps are done. Each row targets its value at the end of the step, which is
// predicted from the bodies' present velocities and includes the arcs of their rotation.
@compute @workgroup_size(WORKGROUP)
fn make_joint_rows(thread: Thread) {
    let column = item_of(thread);
    if status.stopped != 0u || column >= params.joints {
        return;
    }
    let a = joint_body_at(column, 0u);
    let b = joint_body_at(column, 1u);
    let apart = offset(a.position, b.position);
    let start = geometry_of(column, apart, a.turn, b.turn);
    let end = geometry_of(column, apart + (a.guess.velocity - b.guess.velocity) * params.seconds, a.next_turn, b.next_turn);
    let position = coordinate(start, MOTOR, joint_statuses[column].position).value;
    joint_rows[column] = JointRows();
    var error = 0.0;
    for (var row = 0u; row < 8u; row++) {
        let now = coordinate(start, min(row, MOTOR), position);
        let next = coordinate(end, min(row, MOTOR), position).value;
        let demand = row_target(column, row, now.value, next);
        let push = now.push * demand.sign;
        let torque = now.torque * demand.sign;
        let size = dot(push, push) + dot(torque, torque) / (joints[column].length * joints[column].length);
        if size == 0.0 {
            continue;
        }
        let both = store_jacobian(column, row, 0u, a, push, cross(start.arm, push) + torque, size)
            + store_jacobian(column, row, 1u, b, -push, -cross(apart + start.arm, push) - torque, size);
        let arc = demand.sign * (next - now.value) / params.seconds - both.x;
        var bias_and_compliance = vec2(demand.room / params.seconds - demand.speed + arc, joints[column].softness * both.y);
        if row == SPRING {
            bias_and_compliance = joint_spring(joints[column].spring, position, both.y);
        }
        joint_rows[column].bias[row / 4u][row % 4u] = bias_and_compliance.x;
        joint_rows[column].compliance[row / 4u][row % 4u] = bias_and_compliance.y;
        joint_rows[column].most[row / 4u][row % 4u] = demand.strength * params.seconds;
        joint_rows[column].on[row / 4u][row % 4u] = f32(row != LIMIT);
        joint_rows[column].wrenches[row] = mat2x4(vec4(push, 0.0), vec4(torque, 0.0));
        let out_by = demand.error / select(1.0, joints[column].width, all(torque == vec3(0.0)));
        error += out_by * out_by;
    }
    joint_statuses[column].position = position;
    joint_statuses[column].error = max(joint_statuses[column].error, sqrt(error));
    raise(OVERLAP, sqrt(error));
    raise(EXCESS, sqrt(error));
}
