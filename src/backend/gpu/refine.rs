//! The rounds of ReLCP.

use super::Gpu;
use super::layout::Call;
use super::layout::launch::{EACH_OPEN_PAIR, EACH_SLOT};
use super::recorder::Threads::{Count, Scheduled};
use super::solve::IMPULSES;
use crate::Result;
use crate::backend::{Plan, Stage, Watch};

impl Gpu {
    /// Records as many rounds as the budget has. The device skips those that the step does not need.
    pub(super) fn further_rounds(&mut self, plan: &Plan, watch: Watch) -> Result<()> {
        let later = plan.later();
        for round in 1..=self.capacity.solves {
            self.record(Stage::Refine, |gpu| {
                gpu.refine(if round == 1 { plan } else { &later }, watch)
            })?;
            if round < self.capacity.solves {
                self.refresh(IMPULSES[0])?;
                self.record(Stage::Sweeps, |gpu| gpu.solve(&later, watch))?;
            }
        }
        Ok(())
    }

    /// Ends the round whose solve went by `plan`.
    pub(super) fn refine(&mut self, plan: &Plan, watch: Watch) -> Result<()> {
        if self.model.refines() {
            self.dispatch("try_poses", Scheduled(EACH_SLOT))?;
            self.pose_parts(true)?;
            self.pose_walls(self.steps_done + 1)?;
            self.dispatch("refine", Scheduled(EACH_OPEN_PAIR))?;
            if self.variant.has_laws {
                let (call, unforced) = (Call::flag(true), &[("motions", "unforced")]);
                self.dispatch_with("enrich", Scheduled(EACH_OPEN_PAIR), call, unforced)?;
            }
        }
        let call =
            Call { index: plan.sweeps, ..Call::flag(watch.needs_referee(&self.model.solver)) };
        self.dispatch_with("after_refining", Count(1), call, &[])
    }
}
