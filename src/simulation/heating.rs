//! Keeps a run's [heat balance](super::heat), and lets heat flow through a bed that sleeps.

use super::Simulation;
use super::heat::{HEAT_STEPS, HeatBalance};
use super::ledger::ledgers;
use crate::Result;
use crate::backend::{Plan, Status};

/// The most steps of the heat between two epochs of a sleeping bed.
const MOST_HEAT_STEPS: f64 = 512.0;

impl Simulation {
    pub(crate) fn heat_balance(&self) -> Option<HeatBalance> {
        let heat = &self.controller.statistics().heat;
        let has_grains = self.grain_count() > 0;
        self.model.has_heat.then(|| HeatBalance {
            stored: heat.stored * self.model.units.kilograms,
            mean_temperature: if has_grains { heat.stored / heat.capacity } else { 0.0 },
            max_temperature: if has_grains { heat.hottest } else { 0.0 },
            ..self.heat
        })
    }

    /// Enters the heat of an accepted epoch, and checks it.
    pub(super) fn account_for_heat(&mut self, status: &Status) {
        self.heat.enter(&self.model, status);
        if let Some(balance) = self.heat_balance() {
            let statistics = self.controller.statistics();
            self.warnings.extend(self.heat_watch.watch(
                &self.model,
                statistics,
                &balance,
                self.time,
            ));
        }
    }

    /// Lets heat flow through the sleeping bed towards `until`, with the contacts of the epoch that
    /// `plan` ran. Returns the time that it reaches.
    pub(super) fn conduct_asleep(&mut self, plan: &Plan, until: f64) -> Result<f64> {
        if !self.model.has_heat || until <= self.time {
            return Ok(until);
        }
        let rate = self.controller.statistics().heat.rate;
        let step = HEAT_STEPS[0]
            * self.sleep.undisturbed().clamp(rate.recip(), HEAT_STEPS[1] / HEAT_STEPS[0] / rate);
        let until = until.min(self.time + MOST_HEAT_STEPS * step);
        let heat_seconds = until - self.time;
        let heat_steps = (heat_seconds / step).ceil().max(1.0) as u32;
        let next = self.controller.plan([self.time, self.time + self.sliver()], plan.seconds()).0;
        let status = self.attempt(&Plan { steps: 0, heat_seconds, heat_steps, ..next })?;
        self.backend.accept();
        self.controller.set_heat(status.statistics.heat);
        ledgers(&mut self.ledger, &mut self.own_ledger).for_each(|it| it.add_tolls(&status));
        self.account_for_heat(&status);
        Ok(until)
    }
}
