//! Gives every end of every pair a slot, and cuts the slots into slabs.
//!
//! The solver works on slots. Each grain has one; after it come its copies, and one slot for each
//! surface that it could touch. Which ends get copies is all that tells Gauss-Seidel (those on
//! hubs) from block Jacobi (also those from another block) and Jacobi (all). A last slab holds the
//! bodies, and their markers' pairs.

use super::Host;
use super::bodies::Grip;
use super::tiles::{Slab, Tile};
use crate::backend::{HUB_DEGREE, Plan};
use crate::model::{Method, Order, Partner};
use crate::physics::Real;

/// How the listed pairs use a grain.
#[derive(Clone, Copy, Default)]
struct Usage {
    pairs: u32,
    surfaces: u32,
    /// The pairs that reach it from another block.
    foreign: u32,
    block: u32,
    is_hub: bool,
    /// Its last partner in the sorted order, short of those across the wrap of the hash.
    furthest: u32,
    slab: u32,
    /// The slot that the pairs without a copy of their own share.
    shared_slot: u32,
    next_copy: u32,
    next_surface: u32,
}

impl Usage {
    /// The slot for one more pair of `block`, and its slab.
    fn take_slot(&mut self, block: u32) -> (u32, usize) {
        let own = self.is_hub || block != self.block;
        self.next_copy += u32::from(own);
        (if own { self.next_copy - 1 } else { self.shared_slot }, self.slab as usize)
    }
}

impl<R: Real> Host<R> {
    pub(super) fn assign_slots(&mut self, plan: &Plan) {
        let mut usage = self.count_usage(plan);
        self.cut_slabs(&mut usage);
        let marker_pairs = self.add_body_slots(plan);
        self.deal_pairs(&mut usage);
        if !self.bodies.is_empty() {
            self.tiles[self.slabs.len() - 1].listed = marker_pairs;
        }
    }

    fn count_usage(&self, plan: &Plan) -> Vec<Usage> {
        let (count, solver) = (self.grains.len(), &self.model.solver);
        let mut usage = vec![Usage::default(); count];
        if solver.method == Method::BlockJacobi {
            usage
                .iter_mut()
                .zip(&self.grains)
                .for_each(|(usage, grain)| usage.block = plan.grid.block(grain.position));
        }
        for &(a, partner) in self.search.found.iter().flatten() {
            let a = a as usize;
            usage[a].pairs += 1;
            let Some(b) = partner.grain() else {
                usage[a].surfaces += 1;
                continue;
            };
            usage[b].pairs += 1;
            usage[b].foreign += u32::from(usage[a].block != usage[b].block);
            let (low, high) = (a.min(b), a.max(b));
            if high - low < count / 4 {
                usage[low].furthest = usage[low].furthest.max(high as u32);
            }
        }
        let most = match (solver.method, solver.order) {
            (Method::Jacobi, _) => 0,
            (_, Order::List) => u32::MAX,
            _ => HUB_DEGREE,
        };
        usage.iter_mut().for_each(|usage| usage.is_hub = usage.pairs > most);
        usage
    }

    /// Makes each slab thick enough to hold the far ends of the pairs of the one before.
    fn cut_slabs(&mut self, usage: &mut [Usage]) {
        self.slabs.clear();
        self.owners.clear();
        self.first_slots.clear();
        let (mut start, mut needed) = (0, 0);
        while start < usage.len() {
            let end = start.saturating_add(self.slab_size).max(needed);
            let end =
                if end.saturating_add(self.slab_size) > usage.len() { usage.len() } else { end };
            let (first_slot, mut hubs) = (self.owners.len(), Vec::new());
            for (grain, usage) in (start..end).zip(&mut usage[start..end]) {
                let slot = self.owners.len() as u32;
                // A grain that lends copies to other blocks needs one for its own block too.
                let copies =
                    if usage.is_hub { usage.pairs } else { usage.foreign + usage.foreign.min(1) };
                if copies > 0 {
                    let first = slot as usize - first_slot;
                    hubs.push(first..first + 1 + copies as usize);
                }
                self.first_slots.push(slot);
                self.owners
                    .resize((slot + 1 + copies + usage.surfaces) as usize, Partner(grain as u32));
                needed = needed.max(usage.furthest as usize + 1);
                usage.slab = self.slabs.len() as u32;
                (usage.shared_slot, usage.next_copy, usage.next_surface) =
                    (slot + copies, slot + 1, slot + 1 + copies);
            }
            self.slabs.push(Slab {
                grains: start..end,
                slots: first_slot..self.owners.len(),
                hubs,
            });
            start = end;
        }
    }

    /// Returns the slots of the markers' pairs, counted from the slab's first.
    fn add_body_slots(&mut self, plan: &Plan) -> Vec<[u32; 2]> {
        let (first, mut pairs) = (self.owners.len(), Vec::new());
        for (index, body) in self.bodies.iter_mut().enumerate() {
            body.slot = self.owners.len();
            self.owners.push(Partner::from_surface(self.model.surface_of(index)));
        }
        for &(marker, other) in &self.model.marker_pairs {
            let (slot, surface) = (self.owners.len() as u32, other.surface().unwrap_or_default());
            let stands = plan.time < self.model.surfaces[surface].until;
            if !stands || self.has_shapes() && !self.could_touch(marker, other, plan) {
                continue;
            }
            self.owners.extend([marker.partner(), other]);
            pairs.push([slot, slot + 1].map(|slot| slot - first as u32));
            self.bodies[marker.body].grips.push(Grip::new(slot, marker.partner(), surface));
            if let Some(other) = self.model.body_of(surface) {
                self.bodies[other].grips.push(Grip::new(slot + 1, marker.partner(), surface));
            }
        }
        if !self.bodies.is_empty() {
            self.slabs.push(Slab { slots: first..self.owners.len(), ..Slab::default() });
        }
        pairs
    }

    fn deal_pairs(&mut self, usage: &mut [Usage]) {
        let slabs = &self.slabs;
        self.tiles.resize_with(slabs.len() + 1, Tile::default);
        for (index, tile) in self.tiles.iter_mut().enumerate() {
            let start = slabs.get(index).map_or(0, |slab| slab.slots.start);
            tile.slots =
                start..slabs.get(index + 1).map_or(self.owners.len(), |slab| slab.slots.end);
            tile.listed.clear();
        }
        for &(a, partner) in self.search.found.iter().flatten() {
            let block = usage[a as usize].block;
            let (slot_a, slab_a) = usage[a as usize].take_slot(block);
            let (slot_b, slab_b) = if let Some(surface) = partner.surface() {
                let slot = usage[a as usize].next_surface;
                usage[a as usize].next_surface += 1;
                self.owners[slot as usize] = partner;
                if let Some(body) = self.model.body_of(surface) {
                    self.bodies[body].grips.push(Grip::new(slot, Partner(a), surface));
                }
                (slot, slab_a)
            } else {
                usage[partner.0 as usize].take_slot(block)
            };
            let tile = if slab_a.abs_diff(slab_b) <= 1 { slab_a.min(slab_b) } else { slabs.len() };
            let tile = &mut self.tiles[tile];
            tile.listed.push([slot_a, slot_b].map(|slot| slot - tile.slots.start as u32));
        }
    }
}
