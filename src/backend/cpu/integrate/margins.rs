//! How close a step came to the limits that the plan set for it.

use crate::backend::cpu::data::world::FreeBody;
use crate::backend::plan::Plan;
use crate::backend::status::Culprit;

/// How close the solids came in one step to moving further than the plan allowed for.
#[derive(Clone, Copy, Default)]
pub struct StepMargins {
    /// The margin that would have covered the step's impacts, in radii.
    pub margin_needed: f64,
    /// How far a solid went beyond its swept sphere or its room, in radii.
    pub overrun: f64,
    /// How far the step drove a grain into a wall, in diameters, if far enough to matter.
    pub tunnelling: f64,
    /// The highest speed along a wall that could be concave, in diameters per second.
    pub wall_speed: f64,
    /// Whether the epoch must end, as when the next step could take a grain out of its swept
    /// sphere.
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
    /// Subtracts `path`, the distance that the body's points moved in a step, from its room.
    pub fn travel(&mut self, path: f64, plan: &Plan, radius: f64) -> StepMargins {
        self.room -= path;
        let is_exhausted = self.room < path + plan.margin * radius;
        StepMargins { overrun: -self.room / radius, is_exhausted, ..StepMargins::default() }
    }
}
