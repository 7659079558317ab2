//! Runs passes over the tiles in parallel, such that no two threads touch the same slot at once.
//!
//! A pass has two *levels*: the even tiles, and then the odd ones. A tile waits only for the two
//! beside it on the level before, so any order that respects this gives the same bits. Each thread
//! takes a stretch of slabs through several levels while they are in cache, leaving out one more
//! tile at each end on each level; then the gaps between the stretches are filled in.

use std::ops::Range;

use rayon::prelude::*;

use super::mass_splitting::{self, merge_bodies};
use super::system::System;
use crate::backend::cpu::data::layout::Slab;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::kernels::Kernels;
use crate::backend::cpu::lanes::Record;
use crate::backend::cpu::storage::split;
use crate::physics::Real;
use crate::physics::joints::island::Since;

/// Each thread gets several stretches, so that a slow core does not hold up the rest.
const STRETCHES_PER_THREAD: usize = 4;

/// How much cache the tiles that one thread has under way may occupy.
const CACHE_BYTES: usize = 4 << 20;

const BYTES_PER_SLOT: usize = 220;

const EVEN: Range<usize> = 0..1;

const ODD: Range<usize> = 1..2;

/// What to do with the slots after a pass, besides merging sub-bodies.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Rest,
    Extrapolate { beta: f64 },
}

pub trait Pass<R>: Fn(&dyn Kernels<R>, &mut Tile<R>, &mut [Record<R>]) + Sync {}

impl<R, F: Fn(&dyn Kernels<R>, &mut Tile<R>, &mut [Record<R>]) + Sync> Pass<R> for F {}

/// A slab's tiles, and the slots of their two slabs. The odd level begins with the first slab and no
/// tile.
struct Visit<'a, R> {
    kernels: &'a dyn Kernels<R>,
    tiles: &'a mut [Tile<R>],
    slabs: &'a [Slab],
    motions: &'a mut [Record<R>],
    before: &'a mut [Record<R>],
    active: Option<&'a [u32]>,
}

impl<R: Real> Visit<'_, R> {
    fn pass(&mut self, pass: &impl Pass<R>) -> &mut Self {
        for tile in &mut *self.tiles {
            pass(self.kernels, tile, self.motions);
        }
        self
    }

    fn merge(&mut self) -> &mut Self {
        for slab in self.slabs {
            let motions = &mut self.motions[slab.slots.start - self.slabs[0].slots.start..];
            slab.split_grains
                .iter()
                .for_each(|split_grain| mass_splitting::merge(&mut motions[split_grain.clone()]));
        }
        self
    }

    fn finish(&mut self, then: Then) {
        if let Then::Extrapolate { beta } = then {
            let first = self.slabs[0].slots.start;
            let own = self.active.map(|all| {
                let place = |slot: usize| all.partition_point(|&it| (it as usize) < slot);
                &all[place(first)..place(first + self.motions.len())]
            });
            self.kernels.extrapolate(self.motions, self.before, own.map(|it| (it, first)), beta);
        }
    }
}

/// How many passes may be under way at once. Bodies, far pairs and other ranks tie all the slabs together.
pub fn most_passes<R: Real>(system: &System<R>) -> usize {
    let has_far = system.tiles[near_tiles(system)..].iter().any(|tile| !tile.rows.is_empty());
    if has_far
        || system.seam.is_some()
        || !system.layout.bodies.is_empty()
        || system.layout.slabs.is_empty()
    {
        return 1;
    }
    let in_cache =
        CACHE_BYTES / (BYTES_PER_SLOT * system.layout.owners.len() / system.layout.slabs.len());
    (in_cache / 2).min((stretch(system) + 2) / 4).max(1)
}

/// Runs `passes` over all the tiles in forward order. There must be at most [`most_passes`].
pub fn pass_forwards<R: Real>(
    system: &mut System<R>,
    passes: &[(impl Pass<R>, Then)],
    since: Since,
) {
    far_tile(system, &passes[0].0);
    // The odd tiles are the last to touch their slabs, which can then be finished while in
    // cache, unless a body spans them.
    let has_bodies = !system.layout.bodies.is_empty();
    visit(system, 0..2 * passes.len(), &|level, visit| {
        let (pass, then) = &passes[level / 2];
        visit.pass(pass);
        if level % 2 == 1 {
            visit.merge().finish(if has_bodies { Then::Rest } else { *then });
        }
    });
    if has_bodies {
        merge_bodies(system, since);
        finish_slots(system, passes[0].1);
    }
    // Merging is linear, so it may follow the extrapolation.
    system.across_seam(|halo, copies| halo.merge(since, copies));
}

pub fn pass_backwards<R: Real>(system: &mut System<R>, pass: &impl Pass<R>, then: Then) {
    visit(system, ODD, &|_, visit| _ = visit.pass(pass));
    visit(system, EVEN, &|_, visit| _ = visit.pass(pass));
    far_tile(system, pass);
    merge_bodies(system, Since::Return);
    visit(system, ODD, &|_, visit| visit.merge().finish(then));
    system.across_seam(|halo, copies| halo.merge(Since::Return, copies));
}

pub fn finish_slots<R: Real>(system: &mut System<R>, then: Then) {
    if then != Then::Rest {
        visit(system, ODD, &|_, visit| visit.finish(then));
    }
}

/// The number of tiles that belong to a slab.
fn near_tiles<R>(system: &System<R>) -> usize {
    system.layout.slabs.len() * system.layout.tiles_per_slab()
}

/// Runs a pass over the last tiles, whose pairs may span any slabs.
fn far_tile<R: Real>(system: &mut System<R>, pass: &impl Pass<R>) {
    let near = near_tiles(system);
    for tile in &mut system.tiles[near..] {
        pass(&*system.context.kernels, tile, &mut system.slots.motions);
    }
}

/// The number of slabs in a stretch, which is even.
fn stretch<R>(system: &System<R>) -> usize {
    match rayon::current_num_threads() {
        1 => system.layout.slabs.len().next_multiple_of(2),
        threads => {
            (system.layout.slabs.len() / (STRETCHES_PER_THREAD * threads)).next_multiple_of(2)
        }
    }
    .max(2)
}

fn visit<R: Real>(
    system: &mut System<R>,
    levels: Range<usize>,
    work: &(dyn Fn(usize, &mut Visit<R>) + Sync),
) {
    let count = system.layout.slabs.len();
    let stretch = stretch(system);
    let depth = levels.end - 1;
    let kernels = &*system.context.kernels;
    let slabs = &system.layout.slabs[..];
    let per_slab = system.layout.tiles_per_slab();
    let tiles = &mut system.tiles[..count * per_slab];
    let motions = &mut system.slots.motions[..];
    let before = &mut system.slots.spare[..];
    let active = system.slots.active.as_deref();
    // With one slab of grains, even listing the tasks would noticeably slow a sweep.
    if stretch >= count {
        let all = Stretch { kernels, first: 0, slabs, tiles, motions, before, active };
        return all.climb(levels, |_| 0..count + 1, work);
    }
    for is_gap in [false, true] {
        let shift = if is_gap { stretch / 2 } else { 0 };
        let spans = || {
            let firsts = (0..=count + shift).step_by(stretch);
            firsts.map(|at| at.saturating_sub(shift)..count.min(at + stretch - shift))
        };
        let slots = || spans().map(|it| slabs[it].iter().map(|slab| slab.slots.len()).sum());
        let parts = split(tiles, spans().map(|span| span.len() * per_slab))
            .zip(split(motions, slots()).zip(split(before, slots())));
        let tasks: Vec<_> = spans().zip(parts).enumerate().collect();
        let is_needed = if is_gap { depth > 0 } else { 2 * levels.start + 2 <= stretch };
        if !is_needed {
            continue;
        }
        tasks.into_par_iter().for_each(|(index, (span, (tiles, (motions, before))))| {
            let edge = index * stretch;
            let seams = |level: usize| match is_gap {
                true => (edge + 1).saturating_sub(level)..(edge + level).min(count + 1),
                false => edge + level + 1..(edge + stretch - level).min(count + 1),
            };
            let first = span.start;
            let slabs = &slabs[span];
            let own = Stretch { kernels, first, slabs, tiles, motions, before, active };
            own.climb(levels.clone(), seams, work);
        });
    }
}

/// A run of slabs that starts at slab `first`, with their tiles and slots.
struct Stretch<'a, R> {
    kernels: &'a dyn Kernels<R>,
    first: usize,
    slabs: &'a [Slab],
    tiles: &'a mut [Tile<R>],
    motions: &'a mut [Record<R>],
    before: &'a mut [Record<R>],
    active: Option<&'a [u32]>,
}

impl<R: Real> Stretch<'_, R> {
    /// Visits the `seams` of each level, diagonal by diagonal. Seam k lies before slab k.
    fn climb(
        self,
        levels: Range<usize>,
        seams: impl Fn(usize) -> Range<usize>,
        work: &dyn Fn(usize, &mut Visit<R>),
    ) {
        let Some(base) = self.slabs.first().map(|slab| slab.slots.start) else { return };
        for diagonal in (self.first | 1..self.first + self.slabs.len() + levels.end).step_by(2) {
            for level in levels.clone().filter(|&level| level <= diagonal) {
                if !seams(level).contains(&(diagonal - level)) {
                    continue;
                }
                let seam = diagonal - level - self.first;
                let slabs = &self.slabs[seam.saturating_sub(1)..self.slabs.len().min(seam + 1)];
                let slots = slabs[0].slots.start - base..slabs[slabs.len() - 1].slots.end - base;
                let per_slab = self.tiles.len() / self.slabs.len();
                let mut visit = Visit {
                    kernels: self.kernels,
                    tiles: &mut self.tiles[seam.saturating_sub(1) * per_slab..seam * per_slab],
                    slabs,
                    motions: &mut self.motions[slots.clone()],
                    before: &mut self.before[slots],
                    active: self.active,
                };
                work(level, &mut visit);
            }
        }
    }
}
