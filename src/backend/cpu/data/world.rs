//! The grains and bodies as an epoch advances them.

use crate::backend::cpu::storage::bytes;
use crate::model::{Body, Column, Columns, Grain, Model};
use crate::physics::Real;
use crate::physics::dynamics::motion::SweptSphere;

/// The working state. The broadphase fills it from the accepted state, and only the integrator
/// changes it after that.
#[derive(Default)]
pub struct World<R> {
    /// The grains, sorted in space.
    pub grains: Vec<Grain<R>>,
    pub columns: Columns<R>,
    /// Each grain's index in the accepted state.
    pub origins: Vec<u32>,
    pub swept_spheres: Vec<SweptSphere<R>>,
    pub bodies: Vec<FreeBody>,
    pub steps_done: u32,
    /// The highest rate of drag so far.
    pub drag_rate: f64,
}

pub struct FreeBody {
    pub state: Body,
    /// How much further the body's points may travel before they could hit an unlisted grain.
    pub room: f64,
}

#[inline]
pub fn is_ghost<R: Real>(columns: &Columns<R>, place: usize) -> bool {
    columns.get(Column::HaloCopy, place).is_some_and(|copy| copy < R::ZERO)
}

impl<R: Real> World<R> {
    pub fn body_states(&self) -> Vec<Body> {
        self.bodies.iter().map(|body| body.state).collect()
    }

    /// Whether the grain at `place` belongs to another rank.
    #[inline]
    pub fn is_ghost(&self, place: usize) -> bool {
        is_ghost(&self.columns, place)
    }

    pub fn body_as_grain(&self, model: &Model, body: usize) -> Grain<R> {
        self.bodies[body].state.as_grain(&model.bodies[body]).map(R::of)
    }

    pub fn bytes(&self) -> u64 {
        bytes(&self.grains)
            + self.columns.bytes()
            + bytes(&self.swept_spheres)
            + bytes(&self.origins)
    }
}
