//! Notices kinetic energy that gravity cannot have supplied. Contacts only take energy away, so
//! it comes from solves that went astray, however sound each looked.

use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::model::{Joint, Model};
use crate::physics::TINY;

/// In speeds of a fall through one radius.
const SUSPECT: f64 = 0.5;
const RUNAWAY: f64 = 4.0;

/// Speeds here are those at which all the starting mass would have the kinetic energy. Gravity
/// raises such a speed no faster than it does that of a falling grain.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct EnergyWatch {
    mass: f64,
    gravity: f64,
    gentle_speed: f64,
    speed: f64,
    top_speed: f64,
    /// The most that the speed has outgrown a free fall, over any span that ends now.
    unearned: f64,
}

impl EnergyWatch {
    pub fn new(model: &Model, is_fed: bool, scales: &Scales) -> Self {
        let Scales { gravity, gentle_speed, .. } = *scales;
        // No fall bounds the speed under drag or in a field, nor where walls, motors, bounces or sources add to it.
        let is_lively = model.laws.iter().any(|law| law.restitution + law.cohesion > 0.0)
            || model.joints.iter().any(Joint::is_lively);
        let is_driven =
            model.field_time.is_finite() || model.is_overdamped() || model.has_moving_walls();
        let gravity = if is_lively || is_driven || is_fed { f64::MAX } else { gravity };
        let bodies = model.bodies.iter().map(|body| body.inverse_mass.recip());
        let sunk = scales.census.sunk.iter().map(|sunk| sunk.1);
        let mass = (scales.census.mass + bodies.chain(sunk).sum::<f64>()).max(TINY);
        let speed = (2.0 * scales.census.kinetic_energy / mass).sqrt();
        Self { mass, gravity, gentle_speed, speed, top_speed: speed, unearned: 0.0 }
    }

    pub fn after(self, seconds: f64, kinetic_energy: f64) -> Self {
        let speed = (2.0 * kinetic_energy / self.mass).sqrt();
        let unearned = (self.unearned + speed - self.speed - self.gravity * seconds).max(0.0);
        Self { speed, top_speed: self.top_speed.max(speed), unearned, ..self }
    }

    pub fn is_suspect(&self) -> bool {
        self.exceeds(SUSPECT)
    }

    pub fn has_run_away(&self) -> bool {
        self.exceeds(RUNAWAY)
    }

    /// Pushing overlap out adds a little, and more after fast impacts.
    fn exceeds(&self, limit: f64) -> bool {
        self.unearned > limit * (self.gentle_speed + 0.05 * self.top_speed)
    }
}
