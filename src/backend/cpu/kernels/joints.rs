//! The rows of the joints in a step, and their solution on vector lanes.

use glam::DVec3;

use super::responses::{Motions, Responses};
use crate::backend::status::JointStatus;
use crate::model::Islands;
use crate::physics::Real;
use crate::physics::joints::block::Algebra;
use crate::physics::joints::island::{Mechanism, Since};
use crate::physics::joints::joint::{JointBody, JointPose, MOTOR};

#[derive(Default)]
pub struct Joints<R> {
    pub statuses: Vec<JointStatus>,
    pub mechanism: Mechanism<R>,
    pub responses: Responses<R>,
    /// The pose of each joint, in the order of the islands' columns.
    pub poses: Vec<JointPose>,
    /// One entry for each body, and a last one for the world.
    pub members: Vec<JointBody>,
    pub motions: Motions<R>,
}

impl<R: Real> Joints<R> {
    #[inline(always)]
    pub fn work(&mut self, algebra: impl Algebra<R>, islands: &Islands, task: Task) {
        match task {
            Task::Begin => self.mechanism.begin(algebra, islands),
            Task::Solve(since) => {
                self.responses.solve(
                    algebra,
                    &mut self.mechanism,
                    islands,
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
        for ((column, rows), pose) in
            islands.columns.iter().zip(&self.mechanism.rows).zip(&self.poses)
        {
            let status = &mut self.statuses[column.joint];
            let reaction = rows.older.map(R::get);
            let total = |part: usize| -> DVec3 {
                (0..8).map(|row| pose.wrenches[row][part] * reaction[row]).sum()
            };
            status.impulse = status.impulse + total(0).into();
            status.angular_impulse = status.angular_impulse + total(1).into();
            status.effort += reaction[MOTOR];
            status.work +=
                reaction[MOTOR] * rows.speeds(algebra, &self.motions.latest)[MOTOR].get();
        }
    }
}

/// An operation on the joints, to be run on vector lanes.
#[derive(Clone, Copy)]
pub enum Task {
    /// Prepares the new rows of a step for solving.
    Begin,
    /// Solves the joints after a pass over the contacts. `None` ends the solve.
    Solve(Option<Since>),
    /// Adds the step's reactions and motor work to the joints' statuses.
    Load,
}
