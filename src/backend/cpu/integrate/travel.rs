//! How close a step came to the limits that the plan set for it.

use crate::backend::cpu::data::world::FreeBody;
use crate::backend::plan::Plan;
use crate::backend::status::Culprit;

/// How close the grains came to what the plan had not foreseen, in radii.
#[derive(Clone, Copy, Default)]
pub struct Travel {
    pub kick: f64,
    pub outrun: f64,
    /// In diameters, and in diameters a second.
    pub breach: f64,
    pub skim: f64,
    /// Whether the next step could take a grain beyond its reach.
    pub spent: bool,
    pub non_finite: Option<Culprit>,
}

impl Travel {
    pub fn max(self, other: Self) -> Self {
        Self {
            kick: self.kick.max(other.kick),
            outrun: self.outrun.max(other.outrun),
            breach: self.breach.max(other.breach),
            skim: self.skim.max(other.skim),
            spent: self.spent || other.spent,
            non_finite: self.non_finite.into_iter().chain(other.non_finite).min(),
        }
    }
}

impl FreeBody {
    /// Takes the `path` of its points in a step from its room.
    pub fn travel(&mut self, path: f64, plan: &Plan, radius: f64) -> Travel {
        self.room -= path;
        let spent = self.room < path + plan.margin * radius;
        Travel { outrun: -self.room / radius, spent, ..Travel::default() }
    }
}
