//! The velocities that the solver works on.

use super::layout::{BodySlots, Layout};
use super::records::Fields;
use crate::backend::cpu::lanes::Record;
use crate::backend::cpu::storage::{bytes, fit};
use crate::model::{Grain, Shapes, V3};
use crate::physics::Real;
use crate::physics::contact::jacobian::InertiaFrame;
use crate::physics::dynamics::motion::Motion;

/// The narrowphase sets each slot to its unconstrained motion, and the solver adds the contact
/// impulses.
#[derive(Default)]
pub struct Slots<R> {
    pub motions: Vec<Record<R>>,
    /// Holds the predicted spheres until the sweeps begin, then the motions from the previous
    /// sweep.
    pub spare: Vec<Record<R>>,
    /// Among shapes, each slot's inertia frame, which converts its spin to an angular velocity.
    pub inertia_frames: Vec<Record<R>>,
    /// The inverse masses before mass splitting, if the solve will be measured.
    pub whole: Vec<R>,
    /// The motions without any impulse, if the solve will need them.
    pub unconstrained: Vec<Record<R>>,
    pub bodies: Vec<SplitBody>,
    /// If the rows are few, the slots that the sweeps can change, in order.
    pub active: Option<Vec<u32>>,
}

/// How a body's mass is split among its contacts.
#[derive(Default)]
pub struct SplitBody {
    /// Among spheres, one arm for each of the body's contacts.
    pub arms: Vec<ContactArm>,
    /// Among shapes, the sum of the sub-bodies' mass shares.
    pub shares: f64,
    /// Among shapes, what the last merge of the sub-bodies added to the body's motion.
    pub gain: [f64; 8],
}

#[derive(Clone, Copy, Default)]
pub struct ContactArm {
    /// The vector from the body's centre to the contact point.
    pub arm: V3<f64>,
    pub inverse_effective_mass: f64,
}

impl<R: Real> Slots<R> {
    pub fn fit(&mut self, layout: &Layout) {
        fit(&mut self.motions, layout.owners.len());
        fit(&mut self.spare, layout.owners.len());
        let split = |body: &BodySlots| SplitBody {
            arms: vec![ContactArm::default(); body.body_contacts.len()],
            ..SplitBody::default()
        };
        self.bodies = layout.bodies.iter().map(split).collect();
    }

    #[inline]
    pub fn motion(&self, slot: usize) -> Motion<R> {
        Motion::from_fields(self.motions[slot].0)
    }

    #[inline]
    pub fn inertia_frame(&self, slot: usize) -> InertiaFrame<R> {
        InertiaFrame::from_fields(self.inertia_frames[slot].0)
    }

    /// Returns a shape advanced by one step with the motion in its slot.
    #[inline]
    pub fn advanced(
        &self,
        shapes: &Shapes<R>,
        grain: &Grain<R>,
        slot: usize,
        seconds: R,
    ) -> Grain<R> {
        shapes.advanced(grain, &self.inertia_frame(slot), &self.motion(slot), seconds)
    }

    pub fn bytes(&self) -> u64 {
        let motions = bytes(&self.motions) + bytes(&self.spare) + bytes(&self.unconstrained);
        motions + bytes(&self.inertia_frames) + bytes(&self.whole)
    }
}

/// Packs a body's motion, which is computed in double precision, into a slot's record.
pub fn body_record<R: Real>(
    velocity: V3<f64>,
    inverse_mass: f64,
    spin: V3<f64>,
    share: f64,
) -> Record<R> {
    Record(Motion { velocity, inverse_mass, spin, share }.fields().map(R::of))
}
