//! The mass balance: where each grain left, how long it stayed, and that none is lost.

use std::fmt::Debug;

use serde::Serialize;

use super::Simulation;
use super::ledger::ledgers;
use super::observed::Passage;
use crate::backend::{Caught, Status};
use crate::model::{Grain, Kind, Sink};
use crate::physics::fluid::diameter;
use crate::{Error, Result};

/// The masses of a run, in kilograms: `initial + fed + grown = removed + present`.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct MassBalance {
    pub initial: f64,
    pub fed: f64,
    pub grown: f64,
    pub removed: f64,
    pub present: f64,
}

impl MassBalance {
    /// The relative error in mass that single precision may cause.
    pub const ROUNDING: f64 = 1e-5;
}

impl Simulation {
    pub(crate) fn mass_balance(&self) -> MassBalance {
        let initial = self.ledger.initial_mass;
        let [added, taken] = self.ledger.edited_mass;
        let fed = self.feeds.iter().map(|feed| feed.mass).sum::<f64>() + added;
        let removed = self.ledger.removed() + taken;
        let present = self.controller.statistics().mass * self.model.units.kilograms;
        let grown =
            if self.model.fastest_growth() > 0.0 { removed + present - initial - fed } else { 0.0 };
        MassBalance { initial, fed, grown, removed, present }
    }

    /// Records the grains that sinks removed in an accepted epoch, and checks the mass balance.
    pub(super) fn account_for(&mut self, status: &Status) -> Result<()> {
        self.births.resize(self.controller.next_id() as usize, self.time);
        let mut caught = status.caught.clone();
        caught.sort_unstable_by_key(|it| it.grain.id);
        for caught @ Caught { grain, .. } in &caught {
            let sink = usize::from(grain.sink.unwrap_or_default());
            let units = self.model.units;
            if let Some(source) =
                self.feeder.sources.iter().position(|it| it.recycles == Some(sink))
            {
                self.feeds[source].take_back(caught);
            }
            let times = [self.births[grain.id as usize], self.time];
            let mass = self.model.mass_of(grain.inverse_mass);
            let size = self.sieve_size(grain);
            for ledger in ledgers(&mut self.ledger, &mut self.own_ledger) {
                ledger.add_stay(sink, times[1] - times[0]);
                ledger.sieve(&self.model, sink, size, mass);
            }
            self.passages.extend(self.settings.writes_residence.then(|| Passage {
                id: grain.id,
                sink,
                group: self.model.materials[usize::from(grain.material)].group,
                times,
                radius: self.given_radius(grain).unwrap_or(grain.radius * units.metres),
                mass: units.kilograms * mass,
            }));
        }
        let mut sinks = self.model.sinks.iter().zip(&status.statistics.removed);
        if sinks.any(|(sink, taken)| sink.name == Sink::ESCAPED && taken.0 > 0)
            && self.settings.domain.is_some()
        {
            self.warnings.extend(self.watchdog.watch_escapes(self.time));
        }
        let MassBalance { initial, fed, grown, removed, present } = self.mass_balance();
        if (initial + fed + grown - removed - present).abs()
            > MassBalance::ROUNDING * (initial + fed)
        {
            return Err(Error::simulation(format!(
                "at t = {} s the mass does not balance: {initial} kg at the start and {fed} kg fed, but {present} kg present \
                 and {removed} kg removed; report this, with the scene",
                self.time
            )));
        }
        Ok(())
    }

    /// The diameter of a sphere of the grain's volume, in metres.
    fn sieve_size(&self, grain: &Grain<f64>) -> f64 {
        let model = &self.model;
        let is_round =
            model.shapes.as_ref().is_none_or(|it| it.form_of(grain).kind == Kind::Sphere);
        let volume =
            model.mass_of(grain.inverse_mass) * model.materials[usize::from(grain.material)].bulk;
        let given = self.given_radius(grain).filter(|_| is_round);
        given.map_or(diameter(volume) * model.units.metres, |radius| 2.0 * radius)
    }

    /// The residence records of the grains removed since the last call.
    pub(crate) fn take_passages(&mut self) -> Vec<Passage> {
        std::mem::take(&mut self.passages)
    }
}
