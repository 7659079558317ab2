//! The heat balance of a run, and the flow of heat through a bed that sleeps.

use serde::{Deserialize, Serialize};

use super::Simulation;
use super::ledger::ledgers;
use crate::Result;
use crate::backend::{Heat, Plan, Statistics, Status};
use crate::model::{Column, Model, State};

/// A step of the heat takes this share of the time in which the quickest grain follows its
/// surroundings. Once the quick changes have died away it may take the second share.
pub const HEAT_STEPS: [f64; 2] = [0.04, 0.4];
/// The most steps of the heat between two epochs of a sleeping bed.
const MOST_HEAT_STEPS: f64 = 512.0;
/// The share of the heat that rounding may lose.
const ROUNDING: f64 = 1e-5;

/// Where the heat of the grains has come from and gone since the start, in joules above absolute zero.
///
/// `stored` is `initial + fed + walls + fluid + generated`, less `removed`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[non_exhaustive]
pub struct HeatBalance {
    /// The heat at the start.
    pub initial: f64,
    /// The heat that sources and edits brought.
    pub fed: f64,
    /// The heat that walls gave.
    pub walls: f64,
    /// The heat that the fluid gave.
    pub fluid: f64,
    /// The heat that was made within the grains.
    pub generated: f64,
    /// The heat that sinks and edits took.
    pub removed: f64,
    /// The heat that the grains now hold.
    pub stored: f64,
    /// Their mean temperature by heat capacity, in kelvin.
    pub mean_temperature: f64,
    /// Their highest temperature, in kelvin.
    pub max_temperature: f64,
}

impl HeatBalance {
    pub(crate) fn closes(&self) -> bool {
        let terms = [
            self.initial,
            self.fed,
            self.walls,
            self.fluid,
            self.generated,
            -self.removed,
            -self.stored,
        ];
        terms.iter().sum::<f64>().abs()
            <= ROUNDING * terms.iter().map(|term| term.abs()).sum::<f64>()
    }

    pub(super) fn open(model: &Model, heat: &Heat) -> Self {
        Self { initial: (heat.stored + heat.removed) * model.units.kilograms, ..Self::default() }
    }

    pub(super) fn enter(&mut self, model: &Model, status: &Status) {
        let kilograms = model.units.kilograms;
        let heat = &status.statistics.heat;
        self.walls += status.tolls.iter().map(|toll| toll.heat).sum::<f64>() * kilograms;
        self.fluid += heat.from_fluid * kilograms;
        self.generated += heat.generated * kilograms;
        self.removed += heat.removed * kilograms;
    }

    /// Counts a feed or an edit that turned the grains `before` into the grains `after`.
    pub(super) fn edit(&mut self, model: &Model, before: &Statistics, after: &Statistics) {
        let gain = (after.heat.stored - before.heat.stored) * model.units.kilograms;
        self.fed += gain.max(0.0);
        self.removed += (-gain).max(0.0);
    }
}

/// The heat that the grains of a state hold.
pub fn heat_of(model: &Model, state: &State) -> Heat {
    let mut heat = Heat::default();
    let temperatures =
        state.columns.of(Column::Temperature).zip(state.columns.of(Column::TemperatureRest));
    for (grain, (temperature, rest)) in state.grains.iter().zip(temperatures) {
        let capacity = model.mass_of(grain.inverse_mass)
            * model.materials[usize::from(grain.material)].heat_capacity;
        heat.merge(&Heat {
            capacity,
            stored: capacity * (temperature + rest),
            hottest: temperature,
            ..Heat::default()
        });
    }
    heat
}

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
