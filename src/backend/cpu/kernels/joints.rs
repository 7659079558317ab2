//! The rows of the joints in a step, and their solution on vector lanes.

use glam::DVec3;

use super::responses::{Motions, Responses};
use crate::backend::status::JointStatus;
use crate::model::Islands;
use crate::physics::Real;
use crate::physics::joints::block::Algebra;
use crate::physics::joints::island::{Mechanism, Since};
use crate::physics::joints::joint::{MOTOR, Member, Stance};

#[derive(Default)]
pub struct Joints<R> {
    pub statuses: Vec<JointStatus>,
    pub mechanism: Mechanism<R>,
    pub responses: Responses<R>,
    /// By column.
    pub stances: Vec<Stance>,
    /// By body, and last for the world.
    pub members: Vec<Member>,
    pub motions: Motions<R>,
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

/// What the kernels can do with the joints.
#[derive(Clone, Copy)]
pub enum Task {
    Begin,
    Hold(Option<Since>),
    Load,
}
