//! How close a step came to the limits that the plan set for it.

use crate::backend::cpu::data::world::FreeBody;
use crate::backend::plan::Plan;
use crate::backend::status::Culprit;

/// How close the grains came to what the plan had not foreseen, in radii.
#[derive(Clone, Copy, Default)]
pub struct StepMargins {
    pub margin_needed: f64,
    pub overrun: f64,
    /// In diameters, and in diameters a second.
    pub tunnelling: f64,
    pub wall_speed: f64,
    /// Whether the next step could take a grain beyond its reach.
    pub is_exhausted: bool,
    pub non_finite: Option<Culprit>,
}

impl StepMargins {
    pub fn max(self, other: Self) -> Self {
        Self {
            margin_needed: self.margin_needed.max(other.margin_needed),
            overrun: self.overrun.max(other.overrun),
            tunnelling: self.tunnelling.max(other.tunnelling),
            wall_speed: self.wall_speed.max(other.wall_speed),
            is_exhausted: self.is_exhausted || other.is_exhausted,
            non_finite: self.non_finite.into_iter().chain(other.non_finite).min(),
        }
    }
}

impl FreeBody {
    /// Takes the `path` of its points in a step from its room.
    pub fn travel(&mut self, path: f64, plan: &Plan, radius: f64) -> StepMargins {
        self.room -= path;
        let is_exhausted = self.room < path + plan.margin * radius;
        StepMargins { overrun: -self.room / radius, is_exhausted, ..StepMargins::default() }
    }
}
