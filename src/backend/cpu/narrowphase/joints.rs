//! Makes the rows of the joints for a step.

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::joints::{Joints, Task};
use crate::backend::plan::Plan;
use crate::backend::status::Extremes;
use crate::physics::Real;
use crate::physics::joints::island::SOFTNESS;
use crate::physics::joints::joint::{self, JointBody, JointStep};

/// Makes the rows, and returns the worst joint error as an overlap.
pub fn make_rows<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    world: &World<R>,
    joints: &mut Joints<R>,
) -> Extremes {
    let model = &*context.model;
    let seconds = plan.step.seconds;
    let Some(shapes) = model.shapes.as_ref().filter(|_| !model.joints.is_empty()) else {
        return Extremes::default();
    };
    let bodies = model.bodies.iter().zip(&world.bodies);
    joints.members.clear();
    joints
        .members
        .extend(bodies.map(|(rigid, free)| JointBody::new(shapes, rigid, &free.state, seconds)));
    joints.members.push(JointBody::default());
    joints.mechanism.rows.clear();
    joints.poses.clear();
    let time = plan.start + f64::from(world.steps_done) * seconds;
    let mut worst = 0.0_f64;
    for column in &model.islands.columns {
        let joint = &plan.joint(model, column.joint);
        let status = &mut joints.statuses[column.joint];
        let joint_step = JointStep {
            members: &joints.members,
            seconds,
            weight: plan.step.weight,
            freedom: shapes.medium.freedom.into(),
            softness: SOFTNESS[usize::from(model.islands.all[column.island].is_redundant)],
            aim: joint.aim(time, seconds),
            last_position: status.position,
        };
        let (rows, pose) = joint::rows(joint, &joint_step);
        status.position = pose.position;
        status.error = status.error.max(pose.error);
        worst = worst.max(pose.error);
        joints.mechanism.rows.push(rows);
        joints.poses.push(pose);
    }
    context.kernels.joints(joints, &model.islands, Task::Begin);
    Extremes { overlap: worst, excess: worst, ..Extremes::default() }
}
