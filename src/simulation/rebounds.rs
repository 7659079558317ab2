//! Keeps the step short enough for grains that fly and bounce.
//!
//! A step predicts only the impacts on free paths. An impact that follows another within one step
//! does not bounce, and loses energy that it should have kept. In a dense bed the next few impacts
//! would have dissipated that energy anyway, so the more contacts bear lasting loads, the more loss
//! is allowed.

use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::backend::Status;

/// Unpredicted impacts may lose this share of all the energy dissipated: in a crowd, where the loss
/// adds up steadily, and the extra for a lone solid, where it comes in rare lumps.
const OF_DISSIPATED: [f64; 2] = [0.012, 0.018];
/// They may also lose this share of the energy of the impacts that bounce.
const OF_BOUNCED: f64 = 0.0005;
/// The addition to `OF_DISSIPATED` for each lasting contact per grain.
const PER_CONTACT: f64 = 2.0;
/// An epoch is undone only if it also loses this share of the kinetic energy.
const OF_KINETIC: f64 = 0.0003;
/// With fewer lasting contacts per grain than this, the grains are in flight.
const FLYING: f64 = 0.1;
/// The decay of the running sums from one epoch to the next.
const MEMORY: f64 = 0.9;

/// The energy that an epoch lost in unpredicted impacts, and the loss that was allowed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loss {
    pub missed: f64,
    pub allowed: f64,
    /// The loss over its limit. Above one, the epoch should be repeated.
    pub error: f64,
    is_flying: bool,
}

impl Loss {
    /// `scales` has the statistics from the start of the epoch.
    pub fn of(scales: &Scales, status: &Status, dissipated: f64) -> Self {
        let laws = status.laws;
        let contacts = scales.lasting_contacts();
        let share = OF_DISSIPATED[0] + OF_DISSIPATED[1] * scales.fewness();
        let allowed = (share + PER_CONTACT * contacts) * dissipated.max(laws.missed)
            + OF_BOUNCED * laws.bounced;
        let limit = 2.0 * allowed + OF_KINETIC * scales.statistics.kinetic_energy;
        let error = laws.missed / limit.max(f64::MIN_POSITIVE);
        Self { missed: laws.missed, allowed, error, is_flying: contacts < FLYING }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Rebounds {
    missed: f64,
    allowed: f64,
    /// Whether a struck grain may overlap its neighbour slightly, and so strike it a step later.
    pub has_leeway: bool,
}

impl Rebounds {
    pub fn note_failure(&mut self, loss: &Loss) {
        self.has_leeway |= loss.is_flying;
    }

    /// Adds an epoch's loss to the running sums. Returns the largest factor to apply to the time
    /// step.
    pub fn follow(&mut self, loss: &Loss, status: &Status) -> f64 {
        self.missed = MEMORY * self.missed + loss.missed;
        self.allowed = MEMORY * self.allowed + loss.allowed;
        let is_losing = self.missed > self.allowed;
        // Leeway that outlasted the impacts would let resting grains sink into each other.
        let is_lively = self.allowed > 1e-6 * status.statistics.kinetic_energy;
        self.has_leeway = loss.is_flying && (is_losing || self.has_leeway && is_lively);
        if self.missed <= 0.0 {
            return f64::MAX;
        }
        let factor = (self.allowed / self.missed).powf(0.1).max(0.7);
        // The loss at a longer time step must not shorten the new step a second time.
        self.missed *= factor.min(1.0).powi(3);
        factor
    }
}
