//! The joints of a step on the host: their rows, their place in a sweep, and their reactions.

use glam::DVec3;

use super::Host;
use super::responses::{Motions, Responses};
use crate::backend::{Extremes, JointStatus, Plan};
use crate::model::Islands;
use crate::physics::Real;
use crate::physics::joints::block::{Algebra, Eight};
use crate::physics::joints::island::{Mechanism, SOFTNESS, Since};
use crate::physics::joints::joint::{self, MOTOR, Member, Moment, Stance};

#[derive(Default)]
pub struct Joints<R> {
    pub statuses: Vec<JointStatus>,
    mechanism: Mechanism<R>,
    responses: Responses<R>,
    /// By column.
    stances: Vec<Stance>,
    /// By body, and last for the world.
    members: Vec<Member>,
    motions: Motions<R>,
}

/// What the kernels can do with the joints.
#[derive(Clone, Copy)]
pub enum Task {
    Begin,
    Hold(Option<Since>),
    Load,
}

impl<R: Real> Joints<R> {
    #[inline(always)]
    pub fn work(&mut self, algebra: impl Algebra<R>, islands: &Islands, task: Task) {
        match task {
            Task::Begin => self.mechanism.begin(algebra, islands),
            Task::Hold(since) => {
                self.responses.hold(
                    algebra,
                    (&mut self.mechanism, islands),
                    &mut self.motions,
                    since,
                );
            }
            Task::Load => self.load(algebra, islands),
        }
    }

    #[inline(always)]
    fn load(&mut self, algebra: impl Algebra<R>, islands: &Islands) {
        self.mechanism.find_reactions(algebra, islands);
        for ((column, rows), stance) in
            islands.columns.iter().zip(&self.mechanism.rows).zip(&self.stances)
        {
            let (status, reaction) = (&mut self.statuses[column.joint], rows.older.map(R::get));
            let total = |part: usize| -> DVec3 {
                (0..8).map(|row| stance.wrenches[row][part] * reaction[row]).sum()
            };
            status.impulse = status.impulse + total(0).into();
            status.twist = status.twist + total(1).into();
            status.effort += reaction[MOTOR];
            status.work +=
                reaction[MOTOR] * rows.speeds(algebra, &self.motions.latest)[MOTOR].get();
        }
    }
}

impl<R: Real> Host<R> {
    pub(super) fn open_joints(&mut self, plan: &Plan) {
        let status = |&position| JointStatus { position, ..JointStatus::default() };
        self.joints.statuses = plan.joints.iter().map(status).collect();
    }

    /// Returns their errors, as overlaps.
    pub(super) fn make_joint_rows(&mut self, plan: &Plan) -> Extremes {
        let (model, it, seconds) = (&*self.model, &mut self.joints, plan.step.seconds);
        let Some(shapes) = model.shapes.as_ref().filter(|_| !model.joints.is_empty()) else {
            return Extremes::default();
        };
        let bodies = model.bodies.iter().zip(&self.bodies);
        it.members.clear();
        it.members
            .extend(bodies.map(|(rigid, free)| Member::new(shapes, rigid, &free.state, seconds)));
        it.members.push(Member::default());
        it.mechanism.rows.clear();
        it.stances.clear();
        let (time, mut worst) = (plan.start + f64::from(self.steps_done) * seconds, 0.0_f64);
        for column in &model.islands.columns {
            let (joint, status) = (&model.joints[column.joint], &mut it.statuses[column.joint]);
            let moment = Moment {
                members: &it.members,
                seconds,
                weight: plan.step.weight,
                freedom: shapes.medium.freedom.into(),
                softness: SOFTNESS[usize::from(model.islands.all[column.island].is_redundant)],
                aim: joint.aim(time, seconds),
                last_position: status.position,
            };
            let (rows, stance) = joint::rows(joint, &moment);
            (status.position, status.error) = (stance.position, status.error.max(stance.error));
            worst = worst.max(stance.error);
            it.mechanism.rows.push(rows);
            it.stances.push(stance);
        }
        self.kernels.joints(it, &model.islands, Task::Begin);
        Extremes { overlap: worst, excess: worst, ..Extremes::default() }
    }

    /// Works on the bodies' own slots, and leaves their copies to be renewed. Without `since`, it
    /// ends a solve.
    pub(super) fn hold_joints(&mut self, since: Option<Since>) {
        if self.model.joints.is_empty() {
            return;
        }
        let Motions { latest, gains } = &mut self.joints.motions;
        latest.resize(self.bodies.len() + 1, Eight::default());
        gains.resize(self.bodies.len() + 1, None);
        for ((free, motion), gain) in self.bodies.iter().zip(latest).zip(gains) {
            *motion = self.motions[free.slot].0;
            *gain = (free.shares > 0.0).then(|| free.gain.map(R::of));
        }
        self.kernels.joints(&mut self.joints, &self.model.islands, Task::Hold(since));
        for (free, &motion) in self.bodies.iter().zip(&self.joints.motions.latest) {
            self.motions[free.slot].0 = motion;
        }
    }

    pub(super) fn load_joints(&mut self) {
        if !self.model.joints.is_empty() {
            self.kernels.joints(&mut self.joints, &self.model.islands, Task::Load);
        }
    }
}
