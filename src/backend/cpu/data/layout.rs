//! Where each grain, body and end of a pair has its slot in the solver's lists.

use std::ops::Range;

use super::tile::Tile;
use crate::backend::cpu::kinds::gyration;
use crate::backend::cpu::storage::bytes;
use crate::model::ColliderId;

/// A grain and a partner that could touch it. Grains are named by their index in the sorted order.
pub type Pair = (u32, ColliderId);

/// The slabs and slots of an epoch. The broadphase builds it, and no later stage changes it.
#[derive(Default)]
pub struct Layout {
    pub slabs: Vec<Slab>,
    /// The slot of each grain's own motion.
    pub first_slots: Vec<u32>,
    /// The grain, body or surface that each slot belongs to.
    pub owners: Vec<ColliderId>,
    pub bodies: Vec<BodySlots>,
    /// Whether plain spheres keep their own kernels among shapes. Each slab then has two tiles:
    /// one for the pairs of plain spheres, and one for all others.
    pub is_mixed: bool,
    /// In a mixed epoch, whether each grain needs a collider, being a shape or near one.
    pub posed: Vec<bool>,
}

/// A run of the sorted grains, which one thread works on at a time.
#[derive(Default)]
pub struct Slab {
    pub grains: Range<usize>,
    pub slots: Range<usize>,
    /// The slots of each split grain, counted from the slab's first: its own, then its sub-bodies'.
    pub split_grains: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct BodySlots {
    /// The slot of the body's own motion. Among spheres, its spin field is the angular velocity.
    pub slot: usize,
    pub body_contacts: Vec<BodyContact>,
}

/// A listed pair that has a body at one end, and that end's slot.
#[derive(Clone, Copy)]
pub struct BodyContact {
    pub slot: usize,
    /// The pair's first end, which is a grain or a part of a body.
    pub first: ColliderId,
    /// The surface at the pair's second end.
    pub surface: usize,
}

impl Layout {
    pub fn tiles_per_slab(&self) -> usize {
        1 + usize::from(self.is_mixed)
    }

    #[inline]
    pub fn is_posed(&self, grain: usize) -> bool {
        !self.is_mixed || self.posed[grain]
    }

    /// The spin in a plain sphere's slot, over its angular velocity times its radius. Among shapes,
    /// a slot has the angular velocity times the radius of gyration.
    pub fn spin_scale(&self) -> f64 {
        if self.is_mixed { gyration() } else { 1.0 }
    }

    #[inline]
    pub fn end_of<R>(&self, tile: &Tile<R>, pair: usize, side: usize) -> ColliderId {
        self.owners[tile.slots.start + tile.ends[side][pair] as usize]
    }

    /// The slot of an owner's own motion. The owners are the grains, and then the bodies.
    #[inline]
    pub fn own_slot(&self, owner: usize) -> usize {
        match self.first_slots.get(owner) {
            Some(&slot) => slot as usize,
            None => self.bodies[owner - self.first_slots.len()].slot,
        }
    }

    pub fn bytes(&self) -> u64 {
        bytes(&self.first_slots) + bytes(&self.owners)
    }
}
