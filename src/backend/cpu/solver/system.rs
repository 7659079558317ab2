//! The data that the solver borrows for a step.

use super::seam::Seam;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::joints::Joints;
use crate::backend::halo::{Copies, Halo};
use crate::physics::Real;

/// The solver changes the velocities in the slots, and the impulses of the rows and the joints.
pub struct System<'a, R> {
    pub context: &'a Context<R>,
    pub world: &'a World<R>,
    pub layout: &'a Layout,
    pub slots: &'a mut Slots<R>,
    pub tiles: &'a mut [Tile<R>],
    pub joints: &'a mut Joints<R>,
    pub seam: Option<&'a Seam>,
}

impl<R: Real> System<'_, R> {
    /// Lets `work` act on the grains that other ranks share, if there are other ranks.
    pub fn across_seam(&mut self, work: impl FnOnce(&Halo, &mut dyn Copies)) {
        if let Some(seam) = self.seam {
            work(&seam.halo, &mut seam.among(&mut self.slots.motions));
        }
    }
}
