// The eight rows of a joint in one step. Up to five rows lock degrees of freedom. The last three
// act along the free one: a motor, a limit and a spring.

import package::base::params::params;
import package::base::point::Point;
import package::base::threads::call;
import package::host::buffers::{JOINTS_BUFFER, JOINT_ROWS_BUFFER, JOINT_STATUSES_BUFFER};
import package::host::constants::{
    LEAST_LOOKAHEAD, LIMIT, MOTOR, NO_ROW, POSES, PRISMATIC, REVOLUTE, SPAN, SPHERICAL, SPRING,
    TINY, UNLIMITED,
};
import package::physics::contact::jacobian::InertiaFrame;
import package::physics::dynamics::collider::{
    body_as_grain, collider_advanced, collider_unconstrained, inertia_frame_of,
};
import package::physics::dynamics::motion::Motion;
import package::physics::dynamics::rotation::{TAU, axes_of, product, rotated, unrotated};
import package::physics::joints::block::Eight;
import package::state::solids::bodies;

// A joint. A hinge's angles are measured from the start of the epoch, so that many turns cost no
// precision.
struct Joint {
    // The position of an end that is fixed to the world.
    anchor_low: vec3<u32>,
    kind: u32,
    anchor_high: vec3<i32>,
    has_motor: u32,
    arms: array<vec4<f32>, 2>,
    turns: array<vec4<f32>, 2>,
    // The stiffness, the damping and the position at rest.
    spring: vec3<f32>,
    softness: f32,
    // The two bodies. The world is `NO_ROW`.
    ends: vec2<u32>,
    // The range of blocks in the joint's column of the factor.
    blocks: vec2<u32>,
    limits: vec2<f32>,
    width: f32,
    length: f32,
    strength: f32,
    catch_up: f32,
    // The motor's target position and speed for each step.
    aims: array<vec2<f32>, POSES>,
}

struct JointStatus {
    impulse: vec3<f32>,
    position: f32,
    angular_impulse: vec3<f32>,
    error: f32,
    effort: f32,
    work: f32,
    padding: vec2<u32>,
}

struct JointRows {
    // For each end, the quarters of its Jacobian's transpose.
    jacobians: array<mat4x4<f32>, 8>,
    bias: Eight,
    // The velocity error allowed per unit of impulse. It is a spring's own, or just enough to keep
    // rigid rows solvable.
    compliance: Eight,
    // The greatest impulse of each row.
    most: Eight,
    // One for each row that is solved for, and zero for each whose impulse is `held` at a bound.
    on: Eight,
    held: Eight,
    impulse: Eight,
    // The impulses that the previous sweep left.
    older: Eight,
    work: Eight,
    // For each row, the force and the torque on the first end.
    wrenches: array<mat2x4<f32>, 8>,
    // Whether the island's factor is up to date. Only an island's first column uses this.
    is_factored: u32,
}

// A body, or the world, as its joints see it in a step.
struct JointBody {
    position: Point,
    turn: vec4<f32>,
    // The orientation at the end of the step, at the present velocities. `guess` is those
    // velocities, as the sweeps hold them.
    next_turn: vec4<f32>,
    guess: Motion,
    inertia_frame: InertiaFrame,
}

// These three buffers are indexed by the joint's column in the factor.
@group(0) @binding(JOINTS_BUFFER) var<storage, read_write> joints: array<Joint>;
@group(0) @binding(JOINT_ROWS_BUFFER) var<storage, read_write> joint_rows: array<JointRows>;
@group(0) @binding(JOINT_STATUSES_BUFFER) var<storage, read_write> joint_statuses: array<JointStatus>;

fn joint_body_at(column: u32, side: u32) -> JointBody {
    let upright = vec4(1.0, 0.0, 0.0, 0.0);
    let end = joints[column].ends[side];
    if end == NO_ROW {
        return JointBody(Point(joints[column].anchor_low, joints[column].anchor_high), upright, upright, Motion(), InertiaFrame(upright, vec3(0.0)));
    }
    var grain = body_as_grain(bodies[end]);
    grain.orientation = normalize(grain.orientation);
    let inertia_frame = inertia_frame_of(grain);
    var guess = collider_unconstrained(grain, false, inertia_frame);
    guess.velocity = grain.velocity;
    return JointBody(grain.position, grain.orientation, collider_advanced(grain, inertia_frame, guess).orientation, guess, inertia_frame);
}

struct Geometry {
    kind: u32,
    // The axes of the second end, the joint axis of the first, and the rotation of the first
    // relative to the second.
    axes: mat3x3<f32>,
    axis: vec3<f32>,
    relative: vec4<f32>,
    // The vectors to the first end's point: from the second end's point, and from the first body's
    // centre.
    between: vec3<f32>,
    arm: vec3<f32>,
}

// `apart` leads from the second centre to the first.
fn geometry_of(column: u32, apart: vec3<f32>, first_turn: vec4<f32>, second_turn: vec4<f32>) -> Geometry {
    let first = product(first_turn, joints[column].turns[0]);
    let second = product(second_turn, joints[column].turns[1]);
    let arm = rotated(first_turn, joints[column].arms[0].xyz);
    let between = apart + arm - rotated(second_turn, joints[column].arms[1].xyz);
    return Geometry(joints[column].kind, axes_of(second), axes_of(first)[2], product(vec4(second.x, -second.yzw), first), between, arm);
}

// An angle, from the sine and the cosine of its half. A device's own arc tangent may be far too
// coarse.
fn angle_of(sine: f32, cosine: f32) -> f32 {
    var slope = select(sine, -sine, cosine < 0.0) / max(length(vec2(sine, cosine)) + abs(cosine), TINY);
    slope /= 1.0 + sqrt(1.0 + slope * slope);
    slope /= 1.0 + sqrt(1.0 + slope * slope);
    let square = slope * slope;
    return 16.0 * slope * (1.0 - square * (1.0 / 3.0 - square * (0.2 - square * (1.0 / 7.0 - square / 9.0))));
}

// A coordinate's value, and the force and the torque on the first end that increase it.
struct JointCoordinate {
    value: f32,
    push: vec3<f32>,
    torque: vec3<f32>,
}

// The coordinate of one of the five locks, or of the free axis. A hinge's angle is the one nearest
// `near`.
fn coordinate(it: Geometry, row: u32, near: f32) -> JointCoordinate {
    let none = vec3(0.0);
    if it.kind == SPAN {
        let way = select(it.axes[2], normalize(it.between), dot(it.between, it.between) > TINY) * f32(row == MOTOR);
        return JointCoordinate(dot(it.between, way), way, none);
    }
    // A prismatic joint swaps the translation along its axis with the rotation about it.
    let at = select(row, 2u + MOTOR - row, it.kind == PRISMATIC && (row == 2u || row == MOTOR));
    let way = it.axes[at % 3u];
    if at < 3u {
        return JointCoordinate(dot(it.between, way), way, none);
    }
    if it.kind == SPHERICAL {
        return JointCoordinate(abs(angle_of(length(it.relative.yzw), it.relative.x)), none, none);
    }
    if at < MOTOR {
        return JointCoordinate(dot(it.axis, way), none, cross(it.axis, way));
    }
    let angle = angle_of(it.relative.w, it.relative.x);
    return JointCoordinate(angle + select(0.0, TAU * round((near - angle) / TAU), it.kind == REVOLUTE), none, way);
}

// What a row requires of its coordinate.
struct RowTarget {
    // Minus one for an upper limit, so that every limit only pushes. It is zero for an unused row.
    sign: f32,
    // The gap that the row may close in the step, and the speed that it must keep besides.
    room: f32,
    speed: f32,
    strength: f32,
    error: f32,
}

fn row_target(column: u32, row: u32, now: f32, next: f32) -> RowTarget {
    let stabilisation_factor = params.weight / params.seconds;
    if row == MOTOR {
        let aim = joints[column].aims[call.index];
        let strength = joints[column].strength;
        let can_stall = strength < UNLIMITED;
        let speed = aim.y + (aim.x - now) * select(stabilisation_factor, min(joints[column].catch_up, stabilisation_factor), can_stall);
        return RowTarget(f32(joints[column].has_motor), 0.0, speed, strength, select(aim.x - now, 0.0, can_stall));
    }
    if row == LIMIT {
        let limits = joints[column].limits;
        let side = select(vec2(-1.0, limits.y - now), vec2(1.0, now - limits.x), next - limits.x < limits.y - next);
        let error = min(side.y, 0.0);
        return RowTarget(side.x * f32(side.y < 0.5 * UNLIMITED), max(side.y, 0.0), -error * stabilisation_factor, UNLIMITED, error);
    }
    if row == SPRING {
        return RowTarget(f32(joints[column].spring.x + joints[column].spring.y > 0.0), 0.0, 0.0, UNLIMITED, 0.0);
    }
    return RowTarget(1.0, 0.0, -now * stabilisation_factor, UNLIMITED, now);
}

// The bias and the compliance of a spring's row. A spring that the step resolves is explicit, and
// so keeps its energy. A stiffer one looks ahead to the end of the step, and so stays stable.
fn joint_spring(spring: vec3<f32>, position: f32, inverse_effective_mass: f32) -> vec2<f32> {
    let stiffness = spring.x * params.seconds;
    let swing = stiffness * params.seconds * inverse_effective_mass;
    let compliance = 1.0 / (params.seconds * (spring.y + max(swing / (1.0 + swing), LEAST_LOOKAHEAD) * stiffness));
    return vec2(stiffness * (position - spring.z) * compliance, compliance);
}

// Stores one end's Jacobian for a row. Returns that end's part of the row's predicted speed and of
// its inverse effective mass.
fn store_jacobian(column: u32, row: u32, side: u32, member: JointBody, push: vec3<f32>, torque: vec3<f32>, size: f32) -> vec2<f32> {
    let moving = push * params.medium.freedom;
    let angular = unrotated(member.inertia_frame.frame, torque) * member.inertia_frame.inverse;
    joint_rows[column].jacobians[4u * side + row / 4u][row % 4u] = vec4(moving, 0.0);
    joint_rows[column].jacobians[4u * side + 2u + row / 4u][row % 4u] = vec4(angular, 0.0);
    let guessed = dot(moving, member.guess.velocity) + dot(angular, member.guess.spin);
    return vec2(guessed, member.guess.inverse_mass * max(size, dot(moving, moving) + dot(angular, angular)));
}
