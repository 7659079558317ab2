//! Remembers the forces, moves everything, and divides ripe cells.

use super::Gpu;
use super::layout::Call;
use super::layout::launch::{EACH_GRAIN, EACH_PAIR};
use super::recorder::Threads::{Count, Scheduled};
use crate::Result;
use crate::backend::{Plan, Watch};
use crate::model::Gauge;

impl Gpu {
    pub(super) fn integrate(&mut self, plan: &Plan, watch: Watch) -> Result<()> {
        let impulses = self.answer(plan, watch);
        if self.model.gauges.iter().any(Gauge::watches_contacts) {
            self.dispatch_with("gauge_contacts", Scheduled(EACH_PAIR), Call::default(), impulses)?;
        }
        self.load_joints()?;
        self.steps_done += 1;
        self.dispatch_with("remember", Scheduled(EACH_PAIR), Call::default(), impulses)?;
        self.dispatch("move_grains", Scheduled(EACH_GRAIN))?;
        match (self.model.bodies.len(), &self.model.shapes) {
            (0, _) | (_, Some(_)) => Ok(()),
            (bodies, None) => self.dispatch("move_bodies", Count(bodies as u32)),
        }
    }

    pub(super) fn divide(&mut self, plan: &Plan) -> Result<()> {
        self.dispatch("mark_ripe", Count(self.accepted.survivors))?;
        self.scan(plan.next_id + 1, &[("values", "ripe_ranks")])?;
        self.dispatch("divide", Count(self.accepted.survivors))
    }
}
