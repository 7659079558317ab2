//! The eight rows of a joint in one step.
//!
//! Up to five rows lock degrees of freedom. The last three act along the free one: a motor, a limit
//! and a spring.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use super::block::{BlockAndTranspose, Eight};
use crate::model::{Aim, Body, BodyProperties, Joint, JointKind, Point, Shapes, Spring};
use crate::physics::dynamics::motion::{Motion, offset};
use crate::physics::dynamics::rotation::quaternion;
use crate::physics::number::Real;

pub const MOTOR: usize = 5;
pub const LIMIT: usize = 6;
pub const SPRING: usize = 7;

/// The least fraction of a step that a spring looks ahead, which keeps the row of a slack spring
/// finite.
pub const LEAST_LOOKAHEAD: f64 = 1e-3;

/// A body, or the world, as its joints see it in a step.
#[derive(Clone, Copy, Default)]
pub struct JointBody {
    position: Point,
    turn: DQuat,
    /// The displacement and the final orientation of a step at the present velocities.
    path: DVec3,
    next_turn: DQuat,
    /// The present velocities and the inverse mass, as the sweeps hold them.
    pub guess: Eight<f64>,
    frame: DQuat,
    inverse_gyration: DVec3,
}

impl JointBody {
    pub fn new(shapes: &Shapes<f64>, rigid: &BodyProperties, body: &Body, seconds: f64) -> Self {
        let turn = quaternion(body.orientation).normalize();
        let body = Body { orientation: [turn.w, turn.x, turn.y, turn.z], ..*body };
        let grain = body.as_grain(rigid);
        let inertia_frame = shapes.inertia_frame(&grain);
        let motion = Motion {
            velocity: body.velocity,
            ..shapes.unconstrained(&grain, false, &inertia_frame, seconds)
        };
        let Motion { velocity: v, spin: s, inverse_mass, .. } = motion;
        Self {
            position: body.position,
            turn,
            path: DVec3::from(v) * seconds,
            next_turn: quaternion(
                shapes.advanced(&grain, &inertia_frame, &motion, seconds).orientation,
            ),
            guess: [v.x, v.y, v.z, inverse_mass, s.x, s.y, s.z, 0.0],
            frame: quaternion(inertia_frame.frame),
            inverse_gyration: inertia_frame.inverse.into(),
        }
    }

    /// The same body, at rest and with unit mass.
    pub fn of_unit_mass(self) -> Self {
        Self { guess: [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0], next_turn: self.turn, ..self }
    }
}

/// The coordinates of the five locks and then of the free axis. Each has a value, and the force and
/// the torque on the first end that increase it.
struct Geometry {
    values: [f64; 6],
    pushes: [DVec3; 6],
    torques: [DVec3; 6],
    /// The vectors from each body's centre to the joint's point on the first body.
    arms: [DVec3; 2],
}

/// `apart` leads from the second centre to the first. A hinge's angle is the one nearest `near`.
#[inline(always)]
fn geometry(joint: &Joint, apart: DVec3, turns: [DQuat; 2], near: f64) -> Geometry {
    let [first, second] = [turns[0] * joint.ends[0].turn, turns[1] * joint.ends[1].turn];
    let arm = turns[0] * joint.ends[0].arm;
    let between = apart + arm - turns[1] * joint.ends[1].arm;
    let [x, y, z, axis] =
        [second * DVec3::X, second * DVec3::Y, second * DVec3::Z, first * DVec3::Z];
    let relative = second.inverse() * first;
    let none = DVec3::ZERO;
    let angle = |sine: f64| 2.0 * (sine * relative.w.signum()).atan2(relative.w.abs());
    let shift = |way: DVec3| (between.dot(way), way, none);
    let tilt = |way: DVec3| (axis.dot(way), none, axis.cross(way));
    let free = (0.0, none, none);
    let rows = match joint.kind {
        JointKind::Spherical => [
            shift(x),
            shift(y),
            shift(z),
            free,
            free,
            (angle(relative.xyz().length()).abs(), none, none),
        ],
        JointKind::Revolute => {
            let angle = angle(relative.z);
            let turn = (angle + TAU * ((near - angle) / TAU).round(), none, z);
            [shift(x), shift(y), shift(z), tilt(x), tilt(y), turn]
        }
        JointKind::Prismatic => {
            [shift(x), shift(y), (angle(relative.z), none, z), tilt(x), tilt(y), shift(z)]
        }
        JointKind::Span => [free, free, free, free, free, shift(between.normalize_or(z))],
    };
    Geometry {
        values: rows.map(|row| row.0),
        pushes: rows.map(|row| row.1),
        torques: rows.map(|row| row.2),
        arms: [arm, apart + arm],
    }
}

#[derive(Clone, Copy, Default)]
pub struct Rows<R> {
    /// The joint's two bodies. The world's index comes after the last body's.
    pub ends: [usize; 2],
    /// The Jacobian of each end, which `Mechanism::begin` completes.
    pub jacobians: [BlockAndTranspose<R>; 2],
    pub bias: Eight<R>,
    /// The velocity error allowed per unit of impulse. It is a spring's own, or just enough to keep
    /// rigid rows solvable.
    pub compliance: Eight<R>,
    /// The greatest impulse of each row.
    pub most: Eight<R>,
    /// One for each row that is solved for, and zero for each whose impulse is `held` at a bound.
    pub on: Eight<R>,
    pub held: Eight<R>,
    pub impulse: Eight<R>,
    /// The impulses that the previous sweep left.
    pub older: Eight<R>,
}

/// The position and the geometry that a joint's rows were made from.
#[derive(Clone, Copy, Default)]
pub struct JointPose {
    pub position: f64,
    /// The norm of the constraint errors, with lengths in widths and angles in radians.
    pub error: f64,
    /// For each row, the force and the torque on the first end.
    pub wrenches: [[DVec3; 2]; 8],
}

/// The inputs of a joint's rows in one step, besides the joint itself.
pub struct JointStep<'a> {
    /// Each body, followed by the world.
    pub members: &'a [JointBody],
    pub seconds: f64,
    /// The fraction of an error that the step corrects.
    pub weight: f64,
    pub freedom: DVec3,
    /// The compliance of a rigid row, as a fraction of its inverse effective mass.
    pub softness: f64,
    pub aim: Aim,
    pub last_position: f64,
}

/// Makes a joint's rows. Each targets its coordinate at the end of the step, which is predicted
/// along the true arcs at the bodies' present velocities.
pub fn rows<R: Real>(joint: &Joint, joint_step: &JointStep) -> (Rows<R>, JointPose) {
    let seconds = joint_step.seconds;
    let world = joint_step.members.len() - 1;
    let ends = joint.ends.map(|end| end.body.unwrap_or(world));
    let [a, b] = ends.map(|end| &joint_step.members[end]);
    let [from, to] =
        [1, 0].map(|side| joint.ends[side].body.map_or(joint.anchor, |_| [a, b][side].position));
    let apart = DVec3::from(offset::<f64>(to, from));
    let now = geometry(joint, apart, [a.turn, b.turn], joint_step.last_position);
    let position = now.values[MOTOR];
    let next =
        geometry(joint, apart + a.path - b.path, [a.next_turn, b.next_turn], position).values;

    let mut rows = Rows { ends, ..Rows::default() };
    let mut pose = JointPose { position, ..JointPose::default() };

    let stabilisation_factor = joint_step.weight / seconds;
    for row in 0..8 {
        let at = row.min(MOTOR);
        let Some(target) = row_target(
            joint,
            row,
            [now.values[at], next[at]],
            joint_step.aim,
            stabilisation_factor,
        ) else {
            continue;
        };
        let (push, torque) = (now.pushes[at] * target.sign, now.torques[at] * target.sign);
        let size = push.length_squared() + torque.length_squared() / joint.length.powi(2);
        if size == 0.0 {
            continue;
        }
        let mut guessed = 0.0;
        let mut inverse_effective_mass = 0.0;
        for (side, (member, sign)) in [(a, 1.0), (b, -1.0)].into_iter().enumerate() {
            let moving = push * joint_step.freedom * sign;
            let angular = member.frame.inverse()
                * (now.arms[side].cross(push) + torque)
                * (member.inverse_gyration * sign);
            let [vx, vy, vz, inverse_mass, sx, sy, sz, _] = member.guess;
            guessed += moving.dot(DVec3::new(vx, vy, vz)) + angular.dot(DVec3::new(sx, sy, sz));
            inverse_effective_mass +=
                inverse_mass * size.max(moving.length_squared() + angular.length_squared());
            rows.jacobians[side].turned.0[row] =
                [moving.x, moving.y, moving.z, 0.0, angular.x, angular.y, angular.z, 0.0]
                    .map(R::of);
        }
        let arc = target.sign * (next[at] - now.values[at]) / seconds - guessed;
        let (bias, compliance) = match row {
            SPRING => spring(&joint.spring, position, inverse_effective_mass, seconds),
            _ => (target.bias(seconds) + arc, joint_step.softness * inverse_effective_mass),
        };
        (rows.bias[row], rows.compliance[row]) = (R::of(bias), R::of(compliance));
        rows.most[row] = R::of((target.strength * seconds).min(f32::MAX.into()));
        rows.on[row] = R::of(f64::from(row != LIMIT));
        pose.wrenches[row] = [push, torque];
        pose.error +=
            (target.error / if torque == DVec3::ZERO { joint.width } else { 1.0 }).powi(2);
    }

    (rows, JointPose { error: pose.error.sqrt(), ..pose })
}

/// What a row requires of its coordinate.
struct RowTarget {
    /// Minus one for an upper limit, so that every limit only pushes.
    sign: f64,
    /// The gap that the row may close in the step, and the speed that it must keep besides.
    room: f64,
    speed: f64,
    strength: f64,
    error: f64,
}

impl RowTarget {
    fn bias(&self, seconds: f64) -> f64 {
        self.room / seconds - self.speed
    }
}

#[inline(always)]
fn row_target(
    joint: &Joint,
    row: usize,
    [now, next]: [f64; 2],
    aim: Aim,
    stabilisation_factor: f64,
) -> Option<RowTarget> {
    let rigid = |error: f64| RowTarget {
        sign: 1.0,
        room: 0.0,
        speed: -error * stabilisation_factor,
        strength: f64::INFINITY,
        error,
    };
    match row {
        MOTOR => joint.motor.as_ref().map(|motor| {
            let lag = aim.position - now;
            if motor.strength.is_finite() {
                let speed = aim.speed + lag * motor.catch_up().min(stabilisation_factor);
                RowTarget { speed, strength: motor.strength, ..rigid(0.0) }
            } else {
                RowTarget { speed: aim.speed + lag * stabilisation_factor, ..rigid(lag) }
            }
        }),
        LIMIT => {
            let [low, high] = joint.limits;
            let (sign, gap) =
                if next - low < high - next { (1.0, now - low) } else { (-1.0, high - now) };
            gap.is_finite().then(|| RowTarget { sign, room: gap.max(0.0), ..rigid(gap.min(0.0)) })
        }
        SPRING => (joint.spring.stiffness + joint.spring.damping > 0.0).then(|| rigid(0.0)),
        _ => Some(rigid(now)),
    }
}

/// The bias and the compliance of a spring's row. A spring that the step resolves is explicit, and
/// so keeps its energy. A stiffer one looks ahead to the end of the step, and so stays stable.
fn spring(spring: &Spring, position: f64, inverse_effective_mass: f64, seconds: f64) -> (f64, f64) {
    let stiffness = spring.stiffness * seconds;
    let swing = stiffness * seconds * inverse_effective_mass;
    let lookahead = (swing / (1.0 + swing)).max(LEAST_LOOKAHEAD);
    let compliance = (seconds * (spring.damping + lookahead * stiffness)).recip();
    (stiffness * (position - spring.rest) * compliance, compliance)
}
