//! Keeps the step short enough for grains that fly and bounce.
//!
//! A step foresees only the blows on free paths. One that follows another within the step does not
//! bounce, and loses energy that it should have kept. In a dense bed the next few blows would have
//! taken that energy anyway, so the more contacts bear lasting loads, the more is allowed.

use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::backend::Status;

/// What such blows may lose, as shares of all that is dissipated and of all that bounces.
const OF_DISSIPATED: f64 = 0.03;
const OF_BOUNCED: f64 = 0.0005;
/// What the first share gains for each lasting contact that a grain has.
const PER_CONTACT: f64 = 2.0;
/// An epoch is undone only if it loses this share of the kinetic energy too.
const OF_KINETIC: f64 = 0.0003;
/// With fewer lasting contacts each, grains are in flight.
const FLYING: f64 = 0.1;
/// What the running sums keep from one epoch to the next.
const MEMORY: f64 = 0.9;

/// What an epoch lost by blows that it did not foresee, and what it might have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loss {
    pub missed: f64,
    pub allowed: f64,
    /// Above one, the epoch should be taken again.
    pub error: f64,
    is_flying: bool,
}

impl Loss {
    /// `scales` has the census that the epoch started from.
    pub fn of(scales: &Scales, status: &Status, dissipated: f64) -> Self {
        let laws = status.work.laws;
        let contacts = scales.lasting_contacts();
        let allowed = (OF_DISSIPATED + PER_CONTACT * contacts) * dissipated.max(laws.missed)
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
    /// Whether a grain that is struck may enter its neighbour a little, and so strike it a step later.
    pub has_leeway: bool,
}

impl Rebounds {
    pub fn note_failure(&mut self, loss: &Loss) {
        self.has_leeway |= loss.is_flying;
    }

    /// Returns the factor by which the step may change.
    pub fn follow(&mut self, loss: &Loss, status: &Status) -> f64 {
        self.missed = MEMORY * self.missed + loss.missed;
        self.allowed = MEMORY * self.allowed + loss.allowed;
        let is_losing = self.missed > self.allowed;
        // Leeway that outlasted the blows would let resting grains sink into each other.
        let is_lively = self.allowed > 1e-6 * status.statistics.kinetic_energy;
        self.has_leeway = loss.is_flying && (is_losing || self.has_leeway && is_lively);
        if self.missed <= 0.0 {
            return f64::MAX;
        }
        let factor = (self.allowed / self.missed).powf(0.1).max(0.7);
        // What a longer step lost is no reason to shorten this one again.
        self.missed *= factor.min(1.0).powi(3);
        factor
    }
}
