//! What joints and the parts of bodies need on the device, and their dispatches.

use glam::DQuat;

use super::Gpu;
use super::layout::launch::EACH_HUB;
use super::layout::{self, Call, Joint, NO_ROW, Part, Point, UNLIMITED, since};
use super::recorder::Threads::{Count, Scheduled};
use super::transfer::{narrow, widen};
use crate::Result;
use crate::backend::{JointStatus, Plan};
use crate::model::{self, Column, JointKind, Model, Spring};
use crate::physics::joints::island::{SOFTNESS, Since};

impl Gpu {
    pub(super) fn upload_mechanisms(&self) {
        let (model, most) = (&self.model, self.model.most_parts());
        self.upload(
            "marker_pairs",
            model.marker_pairs.iter().map(|(marker, other)| [marker.partner().0, other.0]),
        );
        let padded = |rigid: &model::Rigid| {
            (0..most)
                .map(|at| rigid.parts.get(at).map(part).unwrap_or_default())
                .collect::<Vec<_>>()
        };
        self.upload("parts", model.bodies.iter().flat_map(padded));
        let (islands, words) = (&model.islands, |numbers: [usize; 4]| numbers.map(|it| it as u32));
        self.upload(
            "islands",
            islands
                .all
                .iter()
                .map(|it| words([it.columns.start, it.columns.end, it.is_redundant.into(), 0])),
        );
        self.upload(
            "entries",
            islands.blocks.iter().map(|it| words([it.row, it.terms.start, it.terms.end, 0])),
        );
        self.upload("products", islands.terms.iter().map(|blocks| blocks.map(|it| it as u32)));
    }

    pub(super) fn upload_joints(&self, plan: &Plan) {
        self.upload(
            "joints",
            self.model.islands.columns.iter().map(|column| joint(&self.model, plan, column)),
        );
    }

    pub(super) fn pose_parts(&mut self, is_trial: bool) -> Result<()> {
        if !self.variant.has_bodies || self.model.shapes.is_none() {
            return Ok(());
        }
        let parts = Count((self.model.bodies.len() * self.model.most_parts()) as u32);
        self.dispatch_with(
            "pose_parts",
            parts,
            Call::flag(is_trial),
            &[("new_surfaces", "surfaces")],
        )
    }

    pub(super) fn make_joint_rows(&mut self) -> Result<()> {
        match self.model.joints.len() as u32 {
            0 => Ok(()),
            joints => self.dispatch_with(
                "make_joint_rows",
                Count(joints),
                Call::index(self.steps_done),
                &[],
            ),
        }
    }

    /// Gives hubs and bodies what their copies gained, and lets the joints answer.
    pub(super) fn merge(&mut self, since: Since) -> Result<()> {
        self.dispatch("merge", Scheduled(EACH_HUB))?;
        if self.model.joints.is_empty() {
            return Ok(());
        }
        let (index, beta) = match since {
            Since::Refresh => (since::SINCE_REFRESH, 0.0),
            Since::Sweep(beta) => (since::SINCE_SWEEP, beta as f32),
            Since::Return => (since::SINCE_RETURN, 0.0),
        };
        self.dispatch_with(
            "hold_joints",
            Scheduled(EACH_HUB),
            Call { beta, ..Call::index(index as u32) },
            &[],
        )?;
        self.dispatch("renew_bodies", Scheduled(EACH_HUB))
    }

    pub(super) fn load_joints(&mut self) -> Result<()> {
        match self.model.islands.all.len() as u32 {
            0 => Ok(()),
            islands => self.dispatch("load_joints", Count(islands)),
        }
    }
}

fn part(part: &model::Part) -> Part {
    Part {
        offset: narrow(part.offset),
        form: part.form,
        turn: part.turn.map(|it| it as f32),
        radius: part.radius as f32,
        inner: part.inner as f32,
        padding: [0; 2],
    }
}

/// What the device measures a joint's position from.
fn origin(model: &Model, plan: &Plan, joint: usize) -> f64 {
    if model.joints[joint].kind == JointKind::Revolute { plan.joints[joint] } else { 0.0 }
}

fn joint(model: &Model, plan: &Plan, column: &Column) -> Joint {
    let (joint, origin) = (&model.joints[column.joint], origin(model, plan, column.joint));
    let (anchor, seconds) = (Point::from(joint.anchor), plan.step.seconds);
    let bounded = |value: f64| value.clamp(-UNLIMITED, UNLIMITED) as f32;
    let turns = [joint.ends[0].turn * DQuat::from_rotation_z(-origin), joint.ends[1].turn];
    let Spring { stiffness, damping, rest } = joint.spring;
    let aim = |steps: usize| {
        let aim = joint.aim(plan.start + steps as f64 * seconds, seconds);
        [aim.position - origin, aim.speed].map(bounded)
    };
    Joint {
        anchor_low: anchor.low.into(),
        kind: joint.kind as u32,
        anchor_high: anchor.high.into(),
        has_motor: joint.motor.is_some().into(),
        arms: joint.ends.map(|end| end.arm.as_vec3().extend(0.0).into()),
        turns: turns.map(|it| [it.w, it.x, it.y, it.z].map(bounded)),
        spring: [stiffness, damping, rest - origin].map(bounded),
        softness: SOFTNESS[usize::from(model.islands.all[column.island].is_redundant)] as f32,
        ends: joint.ends.map(|end| end.body.map_or(NO_ROW, |body| body as u32)),
        blocks: [column.blocks.start as u32, column.blocks.end as u32],
        limits: joint.limits.map(|limit| bounded(limit - origin)),
        width: joint.width as f32,
        length: joint.length as f32,
        strength: joint.motor.as_ref().map_or(0.0, |motor| bounded(motor.strength)),
        catch_up: joint.motor.as_ref().map_or(0.0, |motor| bounded(motor.catch_up())),
        aims: std::array::from_fn(aim),
    }
}

/// From the order of the columns to that of the scene.
pub fn joint_statuses(
    model: &Model,
    plan: &Plan,
    by_column: &[layout::JointStatus],
) -> Vec<JointStatus> {
    let mut statuses = vec![JointStatus::default(); model.joints.len()];
    for (column, it) in model.islands.columns.iter().zip(by_column) {
        statuses[column.joint] = JointStatus {
            position: origin(model, plan, column.joint) + f64::from(it.position),
            error: it.error.into(),
            impulse: widen(&it.impulse),
            twist: widen(&it.twist),
            effort: it.effort.into(),
            work: it.work.into(),
        };
    }
    statuses
}
