//! Merges the grains that this rank shares with others, through their slots.

use std::sync::Arc;

use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::lanes::Record;
use crate::backend::halo::{Copies, Halo};
use crate::model::{ColliderId, Column};
use crate::physics::Real;
use crate::physics::dynamics::motion::Motion;

/// An epoch's halo, and where its copies lie.
pub struct Seam {
    pub halo: Arc<Halo>,
    /// The slots of each copy: its own, and then its sub-bodies'.
    slots: Vec<std::ops::Range<usize>>,
}

pub struct SeamSlots<'a, R> {
    seam: &'a Seam,
    motions: &'a mut [Record<R>],
}

impl Seam {
    pub fn new<R: Real>(halo: &Arc<Halo>, world: &World<R>, layout: &Layout) -> Self {
        let mut slots = vec![0..0; halo.copies()];
        for (place, number) in world.columns.of(Column::HaloCopy).enumerate() {
            if let Some(copy) = (number.get().abs() as usize).checked_sub(1) {
                let first = layout.own_slot(place);
                let owners = layout.owners[first..].iter();
                slots[copy] =
                    first..first + owners.take_while(|&&it| it == ColliderId(place as u32)).count();
            }
        }
        Self { halo: Arc::clone(halo), slots }
    }

    pub fn among<'a, R>(&'a self, motions: &'a mut [Record<R>]) -> SeamSlots<'a, R> {
        SeamSlots { seam: self, motions }
    }
}

impl<R: Real> Copies for SeamSlots<'_, R> {
    fn motion(&self, copy: usize) -> Motion<f64> {
        let slots = &self.motions[self.seam.slots[copy].clone()];
        let share = slots.iter().map(|slot| Motion::from_fields(slot.0).share.get()).sum();
        Motion { share, ..Motion::from_fields(slots[0].0.map(R::get)) }
    }

    fn set_motion(&mut self, copy: usize, motion: Motion<f64>) {
        let slots = &mut self.motions[self.seam.slots[copy].clone()];
        let new = Motion::from_fields(motion.fields().map(R::of));
        let factor = new.inverse_mass / Motion::from_fields(slots[0].0).inverse_mass;
        for (index, slot) in slots.iter_mut().enumerate() {
            let old = Motion::from_fields(slot.0);
            let inverse_mass =
                if index == 0 { new.inverse_mass } else { old.inverse_mass * factor };
            *slot = Motion { inverse_mass, share: old.share, ..new }.record();
        }
    }
}
