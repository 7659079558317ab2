//! Puts a bed at rest to [sleep](super::sleep), and wakes it.

use super::Simulation;
use super::ledger::ledgers;
use super::sleep::{LEAST_GRAINS, is_quiet};
use crate::Result;
use crate::backend::{Plan, Status};
use crate::model::Press;

impl Simulation {
    /// Follows an accepted epoch of a span that ends at `end`: watches the bed, or lets it sleep.
    pub(super) fn rest(&mut self, plan: &Plan, status: &Status, end: f64) -> Result<()> {
        let scales = self.controller.scales();
        // A slow press may be on its way to the bed, however quiet that is.
        let advances = |press: &Press| {
            let speed = status.bodies[press.body].velocity.length();
            press.stage_at(plan.time).is_some_and(|at| speed > 0.5 * press.stages[at].max_speed)
        };
        let is_pressing = self.model.presses.iter().any(advances);
        if !self.may_sleep(plan.time) || is_pressing || !is_quiet(&self.model, scales, status) {
            return self.wake();
        }
        if self.sleep.is_napping(self.time) {
            let end = self.conduct_asleep(plan, self.sleep.until(self.time, end))?;
            let until = self.sleep.nap(self.time, end);
            for ledger in ledgers(&mut self.ledger, &mut self.own_ledger) {
                ledger.repeat(&self.model, plan, status, until - self.time);
            }
            self.time = until;
        } else if self.sleep.is_due(self.time) {
            self.sleep.look(&self.backend.export()?, scales, self.time)?;
        }
        Ok(())
    }

    /// Ends any nap, and forgets that the bed has been at rest.
    pub(super) fn wake(&mut self) -> Result<()> {
        if self.sleep.owes_turns() {
            let bed = self.bed()?;
            self.backend.import(&bed)?;
        }
        self.sleep.reset(self.controller.scales(), self.time);
        Ok(())
    }

    /// Whether the scene allows sleep, and no wall moves at this time.
    pub(super) fn may_sleep(&self, time: f64) -> bool {
        let model = &self.model;
        let mut motions = model.surfaces.iter().flat_map(|surface| &surface.drives);
        self.settings.sleeps
            && (self.grain_count() >= LEAST_GRAINS || model.has_heat)
            && model.gravity.length() > 0.0
            && model.own_joints() == 0
            && !model.presses.iter().any(|press| press.is_changing(time))
            && !model.is_pulled()
            && !model.is_overdamped()
            && model.fastest_growth() == 0.0
            && !motions.any(|motion| (motion.window[0]..motion.window[1]).contains(&time))
    }
}
