//! Gives every end of every pair a slot.
//!
//! The solver works on slots. Each grain has one, followed by one for each of its sub-bodies and
//! one for each surface that it could touch. The methods differ only in which ends get sub-bodies:
//! under Gauss-Seidel, those on grains with many neighbours; under block Jacobi, also those whose
//! pair belongs to another block; under Jacobi, all. A last slab holds the bodies, and the pairs of
//! their body colliders.

use rayon::prelude::*;

use crate::backend::SPLIT_DEGREE;
use crate::backend::cpu::data::layout::{BodyContact, BodySlots, Layout, Slab};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::storage::{each, fit, split};
use crate::model::{BodyCollider, ColliderId, Grain, Method, Model, Order};
use crate::physics::Real;
use crate::physics::collision::grid::Grid;

/// How the listed pairs use a grain.
#[derive(Clone, Copy, Default)]
struct Usage {
    pairs: u32,
    surfaces: u32,
    /// The number of the grain's pairs that belong to another block of block Jacobi.
    foreign: u32,
    block: u32,
}

impl Usage {
    fn sub_bodies(&self, split_degree: u32) -> u32 {
        // A grain that gives sub-bodies to other blocks needs one for its own block too.
        if self.pairs > split_degree { self.pairs } else { self.foreign + self.foreign.min(1) }
    }
}

/// The next unassigned slots of a grain.
#[derive(Clone, Copy, Default)]
struct SlotCursor {
    /// The slot shared by the pairs that have no sub-body of their own, or `NONE_SHARED`.
    shared: u32,
    next_sub_body: u32,
    next_surface: u32,
    block: u32,
}

const NONE_SHARED: u32 = u32::MAX;

impl SlotCursor {
    /// Assigns a slot to one more pair, which belongs to `block`.
    #[inline]
    fn take(&mut self, block: u32) -> u32 {
        if self.shared != NONE_SHARED && block == self.block {
            return self.shared;
        }
        self.next_sub_body += 1;
        self.next_sub_body - 1
    }
}

/// A slot on a surface, with the two ends of its pair.
type SurfaceSlot = (u32, ColliderId, ColliderId);

/// Turns the grains and partners in each tile's `ends` into their slots.
pub fn assign_slots<R: Real>(
    model: &Model,
    grid: &Grid,
    grains: &[Grain<R>],
    body_pairs: &[(BodyCollider, ColliderId)],
    layout: &mut Layout,
    tiles: &mut [Tile<R>],
) {
    let usage = count_usage(model, grid, grains, &layout.slabs, tiles);
    let mut cursors = lay_out_slots(model, &usage, layout);
    let body_pairs = add_body_slots(model, body_pairs, layout);
    for (index, tile) in tiles.iter_mut().enumerate() {
        let start = layout.slabs.get(index).map_or(0, |slab| slab.slots.start);
        let end = layout.slabs.get(index + 1).map_or(layout.owners.len(), |slab| slab.slots.end);
        tile.slots = start..end;
    }
    let surface_slots = even_then_odd(tiles, &layout.slabs, &mut cursors, assign_tile_slots);
    set_surface_owners(model, &surface_slots, layout);
    if !layout.bodies.is_empty() {
        tiles[layout.slabs.len() - 1].set_ends(body_pairs.into_iter());
    }
}

fn count_usage<R: Real>(
    model: &Model,
    grid: &Grid,
    grains: &[Grain<R>],
    slabs: &[Slab],
    tiles: &mut [Tile<R>],
) -> Vec<Usage> {
    let by_block = model.solver.method == Method::BlockJacobi;
    let block = |at: usize| if by_block { grid.block(grains[at].position) } else { 0 };
    let mut usage: Vec<_> =
        each(grains.len()).map(|at| Usage { block: block(at), ..Usage::default() }).collect();
    even_then_odd(tiles, slabs, &mut usage, |tile, first, usage| {
        for (&grain, &partner) in tile.ends[0].iter().zip(&tile.ends[1]) {
            let own = &mut usage[grain as usize - first];
            own.pairs += 1;
            let Some(other) = ColliderId(partner).grain() else {
                own.surfaces += 1;
                continue;
            };
            let block = own.block;
            let other = &mut usage[other - first];
            other.pairs += 1;
            other.foreign += u32::from(other.block != block);
        }
    });
    usage
}

fn lay_out_slots(model: &Model, usage: &[Usage], layout: &mut Layout) -> Vec<SlotCursor> {
    let split_degree = match (model.solver.method, model.solver.order) {
        (Method::Jacobi, _) => 0,
        (_, Order::List) => u32::MAX,
        _ => SPLIT_DEGREE,
    };
    let slots = |usage: &Usage| (1 + usage.sub_bodies(split_degree) + usage.surfaces) as usize;
    let sizes = layout.slabs.par_iter().map(|slab| usage[slab.grains.clone()].iter().map(slots));
    let (sizes, mut end): (Vec<usize>, _) = (sizes.map(Iterator::sum).collect(), 0);
    for (slab, size) in layout.slabs.iter_mut().zip(&sizes) {
        slab.slots = end..end + size;
        end += size;
    }
    let mut cursors = Vec::new();
    fit(&mut cursors, usage.len());
    fit(&mut layout.first_slots, usage.len());
    fit(&mut layout.owners, end);
    let grains: Vec<_> = layout.slabs.iter().map(|slab| slab.grains.len()).collect();
    let by_grain = split(&mut cursors, grains.iter().copied())
        .zip(split(&mut layout.first_slots, grains.iter().copied()));
    let parts = by_grain.zip(split(&mut layout.owners, sizes.into_iter()));
    let tasks: Vec<_> = layout.slabs.iter_mut().zip(parts).collect();
    tasks.into_par_iter().for_each(|(slab, ((cursors, first_slots), owners))| {
        let mut at = 0;
        for ((grain, cursors), first_slot) in slab.grains.clone().zip(cursors).zip(first_slots) {
            let usage = &usage[grain];
            let slot = (slab.slots.start + at) as u32;
            let sub_bodies = usage.sub_bodies(split_degree);
            if sub_bodies > 0 {
                slab.split_grains.push(at..at + 1 + sub_bodies as usize);
            }
            owners[at..at + slots(usage)].fill(ColliderId(grain as u32));
            *first_slot = slot;
            at += slots(usage);
            *cursors = SlotCursor {
                shared: if usage.pairs > split_degree { NONE_SHARED } else { slot + sub_bodies },
                next_sub_body: slot + 1,
                next_surface: slot + 1 + sub_bodies,
                block: usage.block,
            };
        }
    });
    cursors
}

/// Makes the surfaces the owners of their slots, and lists the bodies' contacts with grains.
/// `surface_slots` has a list for each tile, whose slots all lie in that tile's first slab.
fn set_surface_owners(model: &Model, surface_slots: &[Vec<SurfaceSlot>], layout: &mut Layout) {
    let owners = split(&mut layout.owners, layout.slabs.iter().map(|slab| slab.slots.len()));
    let tasks: Vec<_> = layout.slabs.iter().zip(owners).zip(surface_slots).collect();
    tasks.into_par_iter().for_each(|((slab, owners), surface_slots)| {
        for &(slot, _, surface) in surface_slots {
            owners[slot as usize - slab.slots.start] = surface;
        }
    });
    let lists = if layout.bodies.is_empty() { &[] } else { surface_slots };
    for &(slot, grain, partner) in lists.iter().flatten() {
        let surface = partner.surface().unwrap_or_default();
        if let Some(body) = model.body_of(surface) {
            layout.bodies[body].body_contacts.push(BodyContact {
                slot: slot as usize,
                first: grain,
                surface,
            });
        }
    }
}

/// Adds the slots of the bodies and of their `pairs`. Returns each pair's two slots, counted from
/// the start of the bodies' slab.
fn add_body_slots(
    model: &Model,
    pairs: &[(BodyCollider, ColliderId)],
    layout: &mut Layout,
) -> Vec<[u32; 2]> {
    let Layout { slabs, owners, bodies, .. } = layout;
    let start = owners.len();
    bodies.clear();
    for index in 0..model.bodies.len() {
        bodies.push(BodySlots { slot: owners.len(), body_contacts: Vec::new() });
        owners.push(ColliderId::from_surface(model.surface_of(index)));
    }
    let mut ends = Vec::new();
    for &(body_collider, other) in pairs {
        let body_contact = BodyContact {
            slot: owners.len(),
            first: body_collider.id(),
            surface: other.surface().unwrap_or_default(),
        };
        owners.extend([body_contact.first, other]);
        ends.push([body_contact.slot, body_contact.slot + 1].map(|slot| (slot - start) as u32));
        bodies[body_collider.body].body_contacts.push(body_contact);
        if let Some(other) = model.body_of(body_contact.surface) {
            bodies[other]
                .body_contacts
                .push(BodyContact { slot: body_contact.slot + 1, ..body_contact });
        }
    }
    if let Some(slab) = slabs.last_mut().filter(|_| !bodies.is_empty()) {
        slab.slots.end = owners.len();
    }
    ends
}

/// Replaces a tile's `ends` by slots, and returns the slots on surfaces. `cursors` begins at the
/// grain `first`.
fn assign_tile_slots<R>(
    tile: &mut Tile<R>,
    first: usize,
    cursors: &mut [SlotCursor],
) -> Vec<SurfaceSlot> {
    let [grains, partners] = &mut tile.ends;
    let start = tile.slots.start;
    let mut surface_slots = Vec::new();
    for (grain, partner) in grains.iter_mut().zip(partners) {
        let own = &mut cursors[*grain as usize - first];
        let block = own.block;
        let slot = own.take(own.block);
        let other = match ColliderId(*partner).grain() {
            Some(other) => cursors[other - first].take(block),
            None => {
                surface_slots.push((own.next_surface, ColliderId(*grain), ColliderId(*partner)));
                own.next_surface += 1;
                own.next_surface - 1
            }
        };
        (*grain, *partner) = (slot - start as u32, other - start as u32);
    }
    surface_slots
}

/// Runs `work` on the even tiles, then the odd ones, then the last. Each tile gets the index of its
/// first grain, and the items of all the grains that it may touch.
fn even_then_odd<R: Real, Item: Send, T: Send + Default>(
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
