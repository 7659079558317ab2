//! The progress of each source, and the grains that wait to be recycled.

use crate::physics::contact::SPIN_MOBILITY;
use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::heat::heat_of;
use super::observed::SourceTotal;
use crate::backend::{Caught, Statistics};
use crate::insertion::feed::{Rate, Source};
use crate::model::{Grain, Kind, Model, State};
use crate::physics::collision::grid::Bounds;

/// The progress of one source.
#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Feed {
    pub batches: u64,
    /// The time between batches. Release 1 derived it from the duration, and did not store it.
    #[serde(default)]
    every: Option<f64>,
    pub count: u64,
    /// The mass fed so far, in kilograms.
    pub mass: f64,
    /// The mass still owed because batches found no room, in kilograms.
    pub shortfall: f64,
    pub waiting: VecDeque<Returning>,
    pub has_warned: bool,
    /// The time at which the source was last steered, and the grains or kilograms due until then.
    #[serde(default)]
    steered: [f64; 2],
}

/// A grain that a sink has removed, and that a source will put back.
#[derive(Clone, Deserialize, Serialize)]
pub struct Returning {
    pub id: u32,
    pub form: u32,
    pub material: u16,
    pub radius: f64,
    pub inverse_mass: f64,
    /// The grain's values in the per-grain columns. Checkpoints of format 1 have none.
    #[serde(default)]
    pub columns: Vec<f64>,
}

impl Feed {
    pub fn new(source: &Source) -> Self {
        Self { every: Some(source.every), ..Self::default() }
    }

    /// Recounts the batches up to `time`, if the source's batch interval has changed.
    pub fn resume(&mut self, source: &Source, time: f64) {
        if self.every.replace(source.every) != Some(source.every) {
            let seconds = time.min(source.window[1]) - source.window[0];
            self.batches = (seconds / source.every - 1e-9) as u64;
        }
    }

    /// The grains or the kilograms that are due by `time`, in all.
    pub fn owed(&self, source: &Source, time: f64) -> f64 {
        let [since, earlier] = self.steered;
        let [from, until] = source.window;
        match source.rate {
            Rate::Count(rate) | Rate::Mass(rate) => {
                earlier + rate * (time.min(until) - from.max(since)).max(0.0)
            }
            Rate::Any => f64::INFINITY,
        }
    }

    /// Settles what is due so far, before the source's rate or window changes.
    pub fn settle(&mut self, source: &Source, time: f64) {
        let owed = Some(self.owed(source, time)).filter(|owed| owed.is_finite());
        self.steered = [time, owed.unwrap_or(self.count as f64)];
        self.every = None;
    }

    /// The time of the source's next batch, if there is one.
    pub fn next(&self, Source { window: [from, until], every, .. }: &Source) -> Option<f64> {
        let last = from + self.batches as f64 * every;
        (last < until - 1e-9 * every).then_some((last + every).min(*until))
    }

    pub fn take_back(&mut self, caught: &Caught) {
        let Grain { id, form, material, radius, inverse_mass, .. } = caught.grain;
        let columns = caught.columns.clone();
        self.waiting.push_back(Returning { id, form, material, radius, inverse_mass, columns });
    }

    pub fn total(&self, source: &Source) -> SourceTotal {
        SourceTotal {
            name: source.name.clone(),
            count: self.count,
            mass: self.mass,
            shortfall: self.shortfall,
        }
    }
}

/// The statistics of new grains, ignoring any spin.
pub fn statistics_of(model: &Model, grains: &[Grain<f64>]) -> Statistics {
    let mut statistics = Statistics::empty(0);
    for grain in grains {
        let mass = model.mass_of(grain.inverse_mass);
        let speed = grain.velocity.length();
        let speed_over_radius =
            speed / model.shapes.as_ref().map_or(grain.radius, |shapes| shapes.inner(grain));
        statistics.merge(&Statistics {
            grains: 1,
            mass,
            bounds: Bounds::around(grain.position),
            kinetic_energy: 0.5 * mass * speed * speed,
            top_speed_over_radius: speed_over_radius,
            speed_over_radius_squares: speed_over_radius * speed_over_radius,
            ..Statistics::empty(0)
        });
    }
    statistics
}

/// The same, with their spin and their heat.
pub fn full_statistics(model: &Model, state: &State) -> Statistics {
    let grains = &state.grains;
    let mut statistics = Statistics { heat: heat_of(model, state), ..statistics_of(model, grains) };
    statistics.kinetic_energy = 0.0;
    for grain in grains {
        let mut squared_speed =
            grain.velocity.dot(grain.velocity) + grain.spin.dot(grain.spin) / SPIN_MOBILITY;
        if let Some(shapes) =
            model.shapes.as_ref().filter(|it| it.form_of(grain).kind != Kind::Sphere)
        {
            squared_speed = shapes.squared_speed(grain);
            statistics.top_speed_over_radius =
                statistics.top_speed_over_radius.max(shapes.speed_over_radius(grain));
            statistics.top_angular_speed =
                statistics.top_angular_speed.max(grain.spin.length() / grain.radius);
        }
        statistics.kinetic_energy += 0.5 * squared_speed / grain.inverse_mass;
    }
    statistics
}
