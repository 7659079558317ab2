//! Feeds the sources' grains in batches, between epochs.

use super::Simulation;
use super::feeds::{Returning, statistics_of};
use super::heat::heat_of;
use crate::backend::{Selection, Statistics};
use crate::insertion::feed::{Feeder, Rate};
use crate::insertion::space::bounds_of;
use crate::model::{ColliderId, Column, Grain, State};
use crate::{Error, Result};

/// A source that has fallen behind catches up at no more than this many times its rate.
const HASTE: f64 = 2.0;

impl Simulation {
    /// Feeds every batch that is due by `now`.
    pub(super) fn feed(&mut self, now: f64) -> Result<()> {
        for index in 0..self.feeds.len() {
            while let Some(time) =
                self.feeds[index].next(&self.feeder.sources[index]).filter(|&time| time <= now)
            {
                self.feeds[index].batches += 1;
                let (due, radii): (Vec<_>, Vec<_>) = self.due(index, time).into_iter().unzip();
                if due.is_empty() {
                    self.feeds[index].shortfall = 0.0;
                    continue;
                }
                self.wake()?;
                let near =
                    Feeder::surroundings(&self.model, bounds_of(self.feeder.sources[index].region));
                let near = self.backend.part(Selection::Within(near))?;
                let placed = self.feeder.place(
                    &self.model,
                    &near,
                    index,
                    self.feeds[index].batches,
                    now,
                    &due,
                );
                let is_blocked = placed.len() < due.len();
                self.admit(index, placed, &radii)?;
                self.note_shortfall(index, time, is_blocked);
            }
        }
        Ok(())
    }

    /// The grains of a batch, each with its radius in metres if it is new.
    fn due(&self, index: usize, time: f64) -> Vec<(Grain<f64>, f64)> {
        let source = &self.feeder.sources[index];
        let feed = &self.feeds[index];
        let (rate, mut done) = match source.rate {
            Rate::Count(rate) => (rate, feed.count as f64),
            Rate::Mass(rate) => (rate, feed.mass),
            Rate::Any => (f64::INFINITY, 0.0),
        };
        let owed = feed.owed(source, time);
        let hurried = done + HASTE * rate * source.every;
        let new = (feed.count..).map_while(|number| self.feeder.make(&self.model, index, number));
        let returning = feed.waiting.iter().map(
            |&Returning { id, form, material, radius, inverse_mass, .. }| {
                (Grain { id, form, material, radius, inverse_mass, ..Grain::default() }, 0.0)
            },
        );
        let is_due = |(grain, _): &(Grain<f64>, f64)| {
            let amount = if let Rate::Mass(_) = source.rate {
                self.model.units.kilograms / grain.inverse_mass
            } else {
                1.0
            };
            let is_due = done + 0.5 * amount <= owed && done < hurried;
            done += amount;
            is_due
        };
        new.chain(returning).take_while(is_due).collect()
    }

    fn admit(&mut self, index: usize, placed: Vec<Grain<f64>>, radii: &[f64]) -> Result<()> {
        let feed = &mut self.feeds[index];
        let first = self.controller.next_id();
        let new = if self.feeder.sources[index].recycles.is_some() { 0 } else { placed.len() };
        if first as usize + new >= ColliderId::BODY_COLLIDER as usize {
            let problem = "a billion grains have been fed, and no id is left; start a new run from a checkpoint";
            return Err(Error::simulation(format!("at t = {} s {problem}", self.time)));
        }
        let statistics = statistics_of(&self.model, &placed);
        self.energy.feed(&statistics);
        let mut returned = feed.waiting.drain(..placed.len() - new).map(|it| it.columns);
        feed.count += statistics.grains;
        feed.mass += statistics.mass * self.model.units.kilograms;
        self.radii.resize(first as usize, 0.0);
        self.radii.extend(&radii[..new]);
        self.births.resize(self.radii.len(), 0.0);
        let mut state = State::default().with_columns_of(&self.model);
        for (id, mut grain) in (first..).zip(placed) {
            grain.id = if new > 0 { id } else { grain.id };
            self.births[grain.id as usize] = self.time;
            match returned.next().filter(|row| row.len() == state.columns.used.len()) {
                Some(row) => state.columns.values.extend(row),
                None => state.columns.push_initial(&self.model, &grain),
            }
            if let Some(kelvin) = self.feeder.sources[index].temperature {
                state.columns.set(Column::Temperature, state.grains.len(), kelvin);
            }
            state.grains.push(grain);
        }
        drop(returned);
        let statistics = Statistics { heat: heat_of(&self.model, &state), ..statistics };
        self.controller.admit(&statistics, new as u32);
        self.heat.edit(&self.model, &Statistics::default(), &statistics);
        self.backend.append(&state)
    }

    fn note_shortfall(&mut self, index: usize, time: f64, is_blocked: bool) {
        let source = &self.feeder.sources[index];
        let feed = &mut self.feeds[index];
        let owed = feed.owed(source, time);
        let behind = match source.rate {
            _ if source.recycles.is_some() => {
                feed.waiting.iter().map(|it| self.model.units.kilograms / it.inverse_mass).sum()
            }
            Rate::Count(_) => (owed.round() - feed.count as f64) * source.mean_mass,
            Rate::Mass(_) => owed - feed.mass,
            Rate::Any => 0.0,
        };
        // One blocked batch is soon made up for, so only a second one brings a warning.
        let is_buried = is_blocked && feed.shortfall > 0.0;
        feed.shortfall = if is_blocked || feed.shortfall > 0.0 && behind > source.mean_mass {
            behind.max(0.0)
        } else {
            0.0
        };
        if is_buried && !std::mem::replace(&mut feed.has_warned, true) {
            self.warnings.push(format!(
                "at t = {time:.4} s the source `{0}` finds no room, and falls behind; raise or enlarge its region, or give \
                 its grains a velocity. The column {0}_shortfall has the mass that it owes",
                source.name
            ));
        }
    }
}
