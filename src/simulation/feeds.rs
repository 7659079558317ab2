//! The progress of each source, and the grains that wait to be recycled.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::observed::SourceTotal;
use crate::backend::{Caught, Statistics};
use crate::insertion::feed::Source;
use crate::model::{Grain, Model};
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

    /// Recounts the batches up to `time`, if the checkpoint's batch interval differs from the
    /// source's.
    pub fn resumed(self, source: &Source, time: f64) -> Self {
        if self.every == Some(source.every) {
            return self;
        }
        let batches =
            ((time.min(source.window[1]) - source.window[0]) / source.every - 1e-9) as u64;
        Self { batches, every: Some(source.every), ..self }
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
        let mass = grain.inverse_mass.recip();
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
