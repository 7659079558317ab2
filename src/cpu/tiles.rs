//! Cuts the sorted grains into slabs, and their pairs into tiles that stay in cache.
//!
//! The solver works on slots. Each grain has one; after it come a copy for each pair if it is a
//! hub, and one that stands for each wall that it could touch. Tile k holds the pairs that begin
//! in slab k and end in slab k or k + 1, so the even tiles can run at once, and then the odd ones.
//! A last tile takes the few pairs that reach further.

use std::ops::Range;

use rayon::prelude::*;

use super::lanes::{BLOCK, Record};
use super::records::{Fields, Memory, RowBlock, RowSource};
use super::{Host, colour};
use crate::backend::{Extremes, HUB_DEGREE, INHERITED, Plan};
use crate::model::{History, Partner, V3};
use crate::physics::Real;

#[derive(Default)]
pub struct Slab {
    pub grains: Range<usize>,
    pub slots: Range<usize>,
    /// For each hub, its own slot and then its copies, counted from the slab's first.
    pub hubs: Vec<Range<usize>>,
}

#[derive(Default)]
pub struct Tile<R> {
    /// The slots that it may touch. Those in `ends` and `rows` count from the first.
    pub slots: Range<usize>,
    listed: Vec<[u32; 2]>,
    /// The two slots of each pair, by colour, with a spare block at the end.
    pub ends: [Vec<u32>; 2],
    pub memories: Vec<Record<R>>,
    /// Where each colour's pairs end.
    pub colours: Vec<u32>,
    pub rows: Vec<RowBlock<R>>,
    /// Where each colour's blocks of rows end.
    pub row_colours: Vec<u32>,
    pub sources: Vec<RowSource>,
    /// Which of a row's two impulses is the latest.
    pub latest: usize,
    pub kept: Vec<u32>,
    /// Each block with rows on walls, and a bit for each of those.
    pub wall_rows: Vec<(u32, u32)>,
    pub extremes: Extremes,
    pub wall_impulses: Vec<V3<f64>>,
}

impl<R: Real> Host<R> {
    pub(super) fn lay_out_tiles(&mut self, plan: &Plan) {
        let count = self.grains.len();
        let mut usage = vec![Usage::default(); count];
        for &(a, partner) in self.search.found.iter().flatten() {
            usage[a as usize].pairs += 1;
            let Some(b) = partner.grain() else {
                usage[a as usize].walls += 1;
                continue;
            };
            usage[b].pairs += 1;
            let (low, high) = (b.min(a as usize), b.max(a as usize));
            if high - low < count / 4 {
                usage[low].furthest = usage[low].furthest.max(high as u32);
            }
        }
        self.cut_slabs(&mut usage);
        self.deal_pairs(&mut usage);

        let mut tiles = std::mem::take(&mut self.tiles);
        tiles.par_iter_mut().for_each(|tile| self.fill_tile(tile, plan));
        self.tiles = tiles;
        for records in [&mut self.probes, &mut self.motions, &mut self.before] {
            records.resize(self.owners.len(), Record::default());
        }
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
                let slot = self.owners.len();
                let copies = if usage.pairs > HUB_DEGREE { usage.pairs as usize } else { 0 };
                if copies > 0 {
                    hubs.push(slot - first_slot..slot - first_slot + 1 + copies);
                }
                self.first_slots.push(slot as u32);
                self.owners.resize(slot + 1 + copies + usage.walls as usize, Partner(grain as u32));
                needed = needed.max(usage.furthest as usize + 1);
                usage.slab = self.slabs.len() as u32;
                usage.next_slot = (slot + copies.min(1)) as u32;
                usage.next_wall = (slot + 1 + copies) as u32;
            }
            self.slabs.push(Slab {
                grains: start..end,
                slots: first_slot..self.owners.len(),
                hubs,
            });
            start = end;
        }
        self.first_slots.push(self.owners.len() as u32);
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
            let (slot_a, slab_a) = usage[a as usize].take_slot();
            let (slot_b, slab_b) = if let Some(b) = partner.grain() {
                usage[b].take_slot()
            } else {
                let slot = usage[a as usize].next_wall;
                usage[a as usize].next_wall += 1;
                self.owners[slot as usize] = partner;
                (slot, slab_a)
            };
            let tile = if slab_a.abs_diff(slab_b) <= 1 { slab_a.min(slab_b) } else { slabs.len() };
            let tile = &mut self.tiles[tile];
            tile.listed.push([slot_a, slot_b].map(|slot| slot - tile.slots.start as u32));
        }
    }

    /// Orders a tile's pairs by colour, and gives each what it remembers from the last epoch.
    fn fill_tile(&self, tile: &mut Tile<R>, plan: &Plan) {
        let owners = &self.owners[tile.slots.clone()];
        let id = |slot: u32| owners[slot as usize].renumbered(|grain| self.grains[grain].id).0;
        if self.slabs.len() == 1 {
            // The GPU's order, so that the back ends can be compared sweep by sweep.
            tile.listed.sort_by_cached_key(|&[a, b]| !colour::priority(id(a), id(b)));
        }
        let by_colour = colour::greedily(&tile.listed, owners.len(), &mut tile.colours);
        let pairs = by_colour.iter().map(|&pair| tile.listed[pair as usize]);
        for (side, ends) in tile.ends.iter_mut().enumerate() {
            ends.clear();
            ends.extend(pairs.clone().map(|pair| pair[side]).chain([0; BLOCK]));
        }
        tile.memories.clear();
        tile.memories.extend(pairs.map(|[a, b]| {
            self.recall(owners[a as usize].0 as usize, owners[b as usize], plan).record()
        }));
        tile.wall_impulses.clear();
        tile.wall_impulses.resize(self.model.wall_names.len(), V3::default());
    }

    fn recall(&self, grain: usize, partner: Partner, plan: &Plan) -> Memory<R> {
        let (material, wall) = match partner.surface().map(|index| &self.model.surfaces[index]) {
            Some(surface) => (surface.material, surface.wall as f64),
            None => (self.grains[partner.0 as usize].material, -1.0),
        };
        let friction = self.model.friction_between(self.grains[grain].material, material);
        let partner = partner.renumbered(|place| self.origins[place]);
        let mut history: History<R> = self.accepted.history(self.origins[grain], partner);
        if plan.inherit {
            history.allowance = R::of(INHERITED);
        }
        Memory { history, friction: R::of(friction), wall: R::of(wall) }
    }
}

/// How the listed pairs use a grain.
#[derive(Clone, Copy, Default)]
struct Usage {
    pairs: u32,
    walls: u32,
    /// Its last partner in the sorted order, short of those across the wrap of the hash.
    furthest: u32,
    slab: u32,
    next_slot: u32,
    next_wall: u32,
}

impl Usage {
    /// The slot for one more pair, and its slab.
    fn take_slot(&mut self) -> (u32, usize) {
        let slot = self.next_slot;
        self.next_slot += u32::from(self.pairs > HUB_DEGREE);
        (slot, self.slab as usize)
    }
}

/// Cuts `items` into consecutive parts of the given lengths.
pub fn split<T>(
    mut items: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |length| {
        let (part, rest) = std::mem::take(&mut items).split_at_mut(length);
        items = rest;
        part
    })
}
