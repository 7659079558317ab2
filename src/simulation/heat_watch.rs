//! Warns when a run's heat leaves the range in which its model holds.

use serde::{Deserialize, Serialize};

use super::heat::HeatBalance;
use crate::backend::Statistics;
use crate::model::Model;
use crate::scene::check::heat::HOTTEST;

/// The number of transfer units beyond which a fluid would take on much of a bed's temperature.
const MOST_TRANSFER_UNITS: f64 = 0.3;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct HeatWatch {
    was_unbalanced: bool,
    was_too_hot: bool,
    warmed_the_fluid: bool,
}

impl HeatWatch {
    pub fn watch(
        &mut self,
        model: &Model,
        statistics: &Statistics,
        balance: &HeatBalance,
        time: f64,
    ) -> Vec<String> {
        let is_news =
            |holds: bool, has_warned: &mut bool| holds && !std::mem::replace(has_warned, true);
        let mut warnings = Vec::new();
        if is_news(!balance.closes(), &mut self.was_unbalanced) {
            warnings.push(format!(
                "at t = {time:.4} s the heat does not balance; report this, with the scene"
            ));
        }
        if is_news(balance.max_temperature > HOTTEST, &mut self.was_too_hot) {
            warnings.push(format!(
                "at t = {time:.4} s a grain is above {HOTTEST} K, where radiation, which is left out, carries most heat; \
                 check that `heat_source` is in W/m³"
            ));
        }
        let units = transfer_units(model, statistics);
        if is_news(units > MOST_TRANSFER_UNITS, &mut self.warmed_the_fluid) {
            warnings.push(format!(
                "at t = {time:.4} s the bed would bring the fluid {:.0}% of the way to its own temperature, but the fluid \
                 keeps `fluid.temperature`, so they exchange too much heat; use a shallower bed or a faster flow",
                100.0 * (1.0 - (-units).exp())
            ));
        }
        warnings
    }
}

/// The conductance between the bed and the fluid, over the heat capacity of the fluid that passes
/// through the bed in a second.
fn transfer_units(model: &Model, statistics: &Statistics) -> f64 {
    /// The packing of a bed, by which `Heat::bed_conductance` weighs its grains.
    const PACKED: f64 = 0.6;
    let Some(fluid) = model.fluid.as_ref().filter(|_| statistics.heat.bed_conductance > 0.0) else {
        return 0.0;
    };
    let [x, y, z] = statistics.bounds.size().map(|side| side + 2.0 * model.largest_radius);
    let falling = model.least_radius
        * (statistics.speed_over_radius_squares / statistics.grains as f64).sqrt();
    let flow = match fluid.grid.velocities.is_empty() {
        true => fluid.velocity.map(f64::abs).dot([y * z, z * x, x * y].into()),
        false => fluid.top_speed() * (x * y * z).powf(2.0 / 3.0),
    };
    let capacity = fluid.density * fluid.heat_capacity * (flow + falling * x * y);
    statistics.heat.bed_conductance / PACKED / capacity
}
