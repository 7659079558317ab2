//! Gives every end of every pair a slot.
//!
//! The solver works on slots. Each grain has one; after it come its copies, and one slot for each
//! surface that it could touch. Which ends get copies is all that tells Gauss-Seidel (those on
//! hubs) from block Jacobi (also those from another block) and Jacobi (all). A last slab holds the
//! bodies, and their markers' pairs.

use rayon::prelude::*;

use super::Host;
use super::bodies::Grip;
use super::slabs::Slab;
use super::storage::{each, fit, split};
use super::tiles::Tile;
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
}

impl Usage {
    fn copies(&self, hub_degree: u32) -> u32 {
        // A grain that lends copies to other blocks needs one for its own block too.
        if self.pairs > hub_degree { self.pairs } else { self.foreign + self.foreign.min(1) }
    }
}

/// The slots that a grain has left to give.
#[derive(Clone, Copy, Default)]
struct Seats {
    /// That of the pairs without a copy of their own, or `HUB`.
    shared: u32,
    next_copy: u32,
    next_surface: u32,
    block: u32,
}

const HUB: u32 = u32::MAX;

impl Seats {
    /// The slot for one more pair of `block`.
    #[inline]
    fn take(&mut self, block: u32) -> u32 {
        if self.shared != HUB && block == self.block {
            return self.shared;
        }
        self.next_copy += 1;
        self.next_copy - 1
    }
}

/// A slot on a surface, with the two ends of its pair.
type Face = (u32, Partner, Partner);

impl<R: Real> Host<R> {
    /// Turns the grains and partners in each tile's `ends` into their slots.
    pub(super) fn assign_slots(&mut self, plan: &Plan) {
        let usage = self.count_usage(plan);
        let mut seats = self.lay_out_slots(&usage);
        let marker_pairs = self.add_body_slots(plan);
        for (index, tile) in self.tiles.iter_mut().enumerate() {
            let start = self.slabs.get(index).map_or(0, |slab| slab.slots.start);
            let end = self.slabs.get(index + 1).map_or(self.owners.len(), |slab| slab.slots.end);
            tile.slots = start..end;
        }
        let faces = by_turns(&mut self.tiles, &self.slabs, &mut seats, take_seats);
        self.name_faces(&faces);
        if !self.bodies.is_empty() {
            self.tiles[self.slabs.len() - 1].set_ends(marker_pairs.into_iter());
        }
    }

    fn count_usage(&mut self, plan: &Plan) -> Vec<Usage> {
        let (grains, by_block) = (&self.grains, self.model.solver.method == Method::BlockJacobi);
        let block = |at: usize| if by_block { plan.grid.block(grains[at].position) } else { 0 };
        let mut usage: Vec<_> =
            each(grains.len()).map(|at| Usage { block: block(at), ..Usage::default() }).collect();
        by_turns(&mut self.tiles, &self.slabs, &mut usage, |tile, first, usage| {
            for (&grain, &partner) in tile.ends[0].iter().zip(&tile.ends[1]) {
                let own = &mut usage[grain as usize - first];
                own.pairs += 1;
                let Some(other) = Partner(partner).grain() else {
                    own.surfaces += 1;
                    continue;
                };
                let (block, other) = (own.block, &mut usage[other - first]);
                other.pairs += 1;
                other.foreign += u32::from(other.block != block);
            }
        });
        usage
    }

    fn lay_out_slots(&mut self, usage: &[Usage]) -> Vec<Seats> {
        let hub_degree = match (self.model.solver.method, self.model.solver.order) {
            (Method::Jacobi, _) => 0,
            (_, Order::List) => u32::MAX,
            _ => HUB_DEGREE,
        };
        let slots = |usage: &Usage| (1 + usage.copies(hub_degree) + usage.surfaces) as usize;
        let sizes = self.slabs.par_iter().map(|slab| usage[slab.grains.clone()].iter().map(slots));
        let (sizes, mut end): (Vec<usize>, _) = (sizes.map(Iterator::sum).collect(), 0);
        for (slab, size) in self.slabs.iter_mut().zip(&sizes) {
            (slab.slots, end) = (end..end + size, end + size);
        }
        let mut seats = Vec::new();
        fit(&mut seats, usage.len());
        fit(&mut self.first_slots, usage.len());
        fit(&mut self.owners, end);
        let grains: Vec<_> = self.slabs.iter().map(|slab| slab.grains.len()).collect();
        let by_grain = split(&mut seats, grains.iter().copied())
            .zip(split(&mut self.first_slots, grains.iter().copied()));
        let parts = by_grain.zip(split(&mut self.owners, sizes.into_iter()));
        let tasks: Vec<_> = self.slabs.iter_mut().zip(parts).collect();
        tasks.into_par_iter().for_each(|(slab, ((seats, first_slots), owners))| {
            let mut at = 0;
            for ((grain, seats), first_slot) in slab.grains.clone().zip(seats).zip(first_slots) {
                let (usage, slot) = (&usage[grain], (slab.slots.start + at) as u32);
                let copies = usage.copies(hub_degree);
                if copies > 0 {
                    slab.hubs.push(at..at + 1 + copies as usize);
                }
                owners[at..at + slots(usage)].fill(Partner(grain as u32));
                (*first_slot, at) = (slot, at + slots(usage));
                *seats = Seats {
                    shared: if usage.pairs > hub_degree { HUB } else { slot + copies },
                    next_copy: slot + 1,
                    next_surface: slot + 1 + copies,
                    block: usage.block,
                };
            }
        });
        seats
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
        if let Some(slab) = self.slabs.last_mut().filter(|_| !self.bodies.is_empty()) {
            slab.slots.end = self.owners.len();
        }
        pairs
    }

    /// `faces` has a list for each tile, which all lie in its first slab.
    fn name_faces(&mut self, faces: &[Vec<Face>]) {
        let owners = split(&mut self.owners, self.slabs.iter().map(|slab| slab.slots.len()));
        let tasks: Vec<_> = self.slabs.iter().zip(owners).zip(faces).collect();
        tasks.into_par_iter().for_each(|((slab, owners), faces)| {
            for &(slot, _, surface) in faces {
                owners[slot as usize - slab.slots.start] = surface;
            }
        });
        let lists = if self.bodies.is_empty() { &[] } else { faces };
        for &(slot, grain, partner) in lists.iter().flatten() {
            let surface = partner.surface().unwrap_or_default();
            if let Some(body) = self.model.body_of(surface) {
                self.bodies[body].grips.push(Grip::new(slot, grain, surface));
            }
        }
    }
}

/// `seats` begin at the grain `first`.
fn take_seats<R>(tile: &mut Tile<R>, first: usize, seats: &mut [Seats]) -> Vec<Face> {
    let ([grains, partners], start, mut faces) = (&mut tile.ends, tile.slots.start, Vec::new());
    for (grain, partner) in grains.iter_mut().zip(partners) {
        let own = &mut seats[*grain as usize - first];
        let (block, slot) = (own.block, own.take(own.block));
        let other = match Partner(*partner).grain() {
            Some(other) => seats[other - first].take(block),
            None => {
                faces.push((own.next_surface, Partner(*grain), Partner(*partner)));
                own.next_surface += 1;
                own.next_surface - 1
            }
        };
        (*grain, *partner) = (slot - start as u32, other - start as u32);
    }
    faces
}

/// Gives each tile the number of its first grain, and the items of all those that it may touch.
fn by_turns<R: Real, Item: Send, T: Send + Default>(
    tiles: &mut [Tile<R>],
    slabs: &[Slab],
    by_grain: &mut [Item],
    work: impl Fn(&mut Tile<R>, usize, &mut [Item]) -> T + Sync,
) -> Vec<T> {
    let mut results: Vec<_> = tiles.iter().map(|_| T::default()).collect();
    for first in 0..slabs.len().min(2) {
        let lengths =
            slabs[first..].chunks(2).map(|two| two.iter().map(|it| it.grains.len()).sum());
        let parts = split(&mut by_grain[slabs[first].grains.start..], lengths);
        let own = tiles.iter_mut().zip(slabs).zip(&mut results).skip(first).step_by(2);
        own.zip(parts).collect::<Vec<_>>().into_par_iter().for_each(
            |(((tile, slab), result), items)| *result = work(tile, slab.grains.start, items),
        );
    }
    results[slabs.len()] = work(&mut tiles[slabs.len()], 0, by_grain);
    results
}
