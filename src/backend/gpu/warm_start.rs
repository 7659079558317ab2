//! Applies gravity and the first guesses.

use super::Gpu;
use super::layout::Call;
use super::layout::launch::{EACH_GRAIN, EACH_HUB, EACH_OPEN_PAIR, EACH_SLOT, EVERY_ROW};
use super::recorder::Threads::Scheduled;
use super::solve::after;
use crate::Result;
use crate::backend::{Plan, Watch};
use crate::model::Method;
use crate::physics::joints::island::Since;

impl Gpu {
    pub(super) fn warm_start(&mut self, plan: &Plan, watch: Watch) -> Result<()> {
        self.dispatch("release", Scheduled(EACH_GRAIN))?;
        self.dispatch("lend", Scheduled(EACH_HUB))?;
        if self.variant.has_laws {
            self.dispatch("enrich", Scheduled(EACH_OPEN_PAIR))?;
        }
        if plan.needs_unforced(&self.model, watch) {
            self.dispatch("keep_unforced", Scheduled(EACH_SLOT))?;
        }
        if watch.measures(&self.model.solver) {
            self.dispatch("keep_masses", Scheduled(EACH_SLOT))?;
        }
        if self.model.solver.method == Method::BlockJacobi && self.model.shapes.is_none() {
            self.dispatch("locate_rows", Scheduled(EVERY_ROW))?;
        }
        if self.model.shapes.is_some() {
            return self.pass_over_colours(Since::Refresh, after(0));
        }
        self.dispatch("link_rows", Scheduled(EVERY_ROW))?;
        self.dispatch_with("collect_impulses", Scheduled(EACH_SLOT), Call::default(), after(0))?;
        self.merge(Since::Refresh)
    }
}
