//! Groups the pairs into tiles that stay in cache, and colours each.
//!
//! Tile k holds the pairs that begin in slab k and end in slab k or k + 1, so the even tiles can
//! run at once, and then the odd ones. A last tile takes the few pairs that reach further.

use std::ops::Range;

use rayon::prelude::*;

use super::lanes::{BLOCK, Record};
use super::laws::{ExtraBlock, TwistBlock};
use super::neighbours::Pair;
use super::records::{Fields, Memory, RowBlock, RowSource, Track};
use super::shaped::Chains;
use super::storage::{bytes, renew};
use super::{Host, colour};
use crate::backend::{Extremes, Plan, Work};
use crate::model::{History, Order, Partner, V3};
use crate::physics::Real;
use crate::physics::contact::spring::INHERITED;

#[derive(Default)]
pub struct Tile<R> {
    /// The slots that it may touch. Those in `ends` and `rows` count from the first.
    pub slots: Range<usize>,

    /// The two slots of each pair, by colour, with a spare block at the end.
    pub ends: [Vec<u32>; 2],
    pub memories: Vec<Record<R>>,
    /// Beside each memory and each block of rows, if the scene has laws beyond friction.
    pub terms: Vec<Record<R>>,
    pub extras: Vec<ExtraBlock<R>>,
    /// Beside each memory, if the scene has moduli: the pair's stiffness and damping.
    pub moduli: Vec<[R; 2]>,
    /// Beside each block, if it has resistance.
    pub twists: Vec<TwistBlock<R>>,
    /// The low words of the period.
    pub period: Option<[u32; 3]>,
    /// Where each colour's pairs end.
    pub colours: Vec<u32>,
    pub rows: Vec<RowBlock<R>>,
    /// Where each colour's blocks of rows end.
    pub row_colours: Vec<u32>,
    pub sources: Vec<RowSource>,
    /// Empty, unless a referee watches the solve.
    pub tracks: Vec<Track<R>>,
    /// Which of a row's two impulses is the latest.
    pub latest: usize,
    pub kept: Vec<u32>,
    /// Each block with rows on walls or bodies, and a bit for each of those.
    pub wall_rows: Vec<(u32, u32)>,
    pub extremes: Extremes,
    pub wall_impulses: Vec<V3<f64>>,
    pub work: Work,
    pub chains: Chains<R>,
}

impl<R> Tile<R> {
    pub fn bytes(&self) -> u64 {
        let by_pair = 2 * bytes(&self.ends[0]) + bytes(&self.memories) + bytes(&self.terms);
        let by_row = bytes(&self.rows) + bytes(&self.sources) + bytes(&self.tracks);
        let for_laws = bytes(&self.extras) + bytes(&self.twists) + bytes(&self.moduli);
        by_pair + by_row + for_laws + bytes(&self.kept) + self.chains.bytes()
    }

    pub fn pairs_of(&self, colour: usize) -> Range<usize> {
        let start = colour.checked_sub(1).map_or(0, |before| self.colours[before]);
        start as usize..self.colours[colour] as usize
    }
}

impl<R: Real> Host<R> {
    pub(super) fn lay_out_tiles(&mut self, found: Vec<Vec<Pair>>, plan: &Plan) {
        if self.has_shapes() {
            // Their lists are large. Freed all at once, they leave no holes as the tiles change size.
            self.tiles.clear();
        }
        self.deal_pairs(found);
        self.assign_slots(plan);
        let mut tiles = std::mem::take(&mut self.tiles);
        tiles.par_iter_mut().for_each(|tile| self.fill_tile(tile, plan));
        self.tiles = tiles;
    }

    /// Orders a tile's pairs by colour, and gives each what it remembers from the last epoch.
    fn fill_tile(&self, tile: &mut Tile<R>, plan: &Plan) {
        let owners = &self.owners[tile.slots.clone()];
        let id = |slot: u32| owners[slot as usize].renumbered(|grain| self.grains[grain].id).0;
        let mut pairs: Vec<_> =
            tile.ends[0].iter().zip(&tile.ends[1]).map(|(&a, &b)| [a, b]).collect();
        if self.model.solver.order == Order::List {
            pairs.sort_by_key(|&[a, b]| (id(a), id(b)));
            tile.colours = (1..=pairs.len() as u32).collect();
        } else {
            if self.slabs.first().is_some_and(|slab| slab.grains.len() == self.grains.len()) {
                // The GPU's order, so that the back ends can be compared sweep by sweep.
                pairs.sort_by_cached_key(|&[a, b]| !colour::priority(id(a), id(b)));
            }
            pairs = colour::greedily(&pairs, owners.len(), &mut tile.colours);
        }
        tile.set_ends(pairs.iter().copied());
        tile.ends.iter_mut().for_each(|ends| ends.extend([0; BLOCK]));
        let recall = |&[a, b]: &[u32; 2]| self.recall(owners[a as usize], owners[b as usize], plan);
        renew(&mut tile.memories, pairs.len());
        tile.memories.extend(pairs.iter().map(|pair| recall(pair).record()));
        // The last epoch's rows are the best guess at how many there will be.
        let blocks = tile.rows.len();
        renew(&mut tile.rows, blocks);
        renew(&mut tile.sources, blocks);
        self.recall_terms(tile);
        tile.period = self.model.period.map(|period| period.words());
        if self.has_shapes() {
            self.recall_chains(tile);
        }
        tile.work = Work::default();
        tile.wall_impulses.clear();
        tile.wall_impulses.resize(2 * self.model.wall_names.len(), V3::default());
    }

    /// The material and the inner radius of an end. A wall's is infinite.
    #[inline(always)]
    pub(super) fn stuff_of(&self, end: Partner) -> (u16, f64) {
        let model = &self.model;
        if let Some(grain) = end.grain().map(|place| &self.grains[place]) {
            let inner =
                if self.has_shapes() { self.shaped.shapes.inner(grain) } else { grain.radius };
            return (grain.material, inner.get());
        }
        let Some(body) = model.body_at(end) else {
            return (model.surfaces[end.surface().unwrap_or_default()].material, f64::INFINITY);
        };
        let part = if self.has_shapes() { end.part() } else { 0 };
        (model.surfaces[model.surface_of(body)].material, model.bodies[body].parts[part].inner)
    }

    #[inline(always)]
    fn inverse_backing(&self, end: Partner) -> R {
        match end.grain() {
            Some(place) => self.grains[place].inverse_mass,
            None => R::of(
                self.model.body_at(end).map_or(0.0, |it| self.model.bodies[it].inverse_backing),
            ),
        }
    }

    #[inline]
    fn recall(&self, first: Partner, partner: Partner, plan: &Plan) -> Memory<R> {
        let (model, own, other) = (&self.model, self.stuff_of(first), self.stuff_of(partner));
        let inverse_mass = self.inverse_backing(first) + self.inverse_backing(partner);
        let signed_inverse_mass =
            if partner.grain().is_some() { inverse_mass } else { -inverse_mass };
        let [first, partner] =
            [first, partner].map(|end| end.renumbered(|place| self.origins[place]));
        let mut history: History<R> =
            self.accepted.contacts.of(first, partner).next().unwrap_or_default();
        if plan.inherit {
            history.allowance = R::of(INHERITED);
        }
        Memory {
            history,
            friction: R::of(model.friction[model.pairing(own.0, other.0)]),
            signed_inverse_mass,
            width: R::of(2.0 * own.1.min(other.1)),
        }
    }
}
