//! The heat balance of a run.

use serde::{Deserialize, Serialize};

use crate::backend::{Heat, Statistics, Status};
use crate::model::{Column, Model, State};

/// A step of the heat takes this share of the time in which the quickest grain follows its
/// surroundings. Once the quick changes have died away it may take the second share.
pub const HEAT_STEPS: [f64; 2] = [0.04, 0.4];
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
