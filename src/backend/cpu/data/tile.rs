//! A tile is a group of pairs that stays in cache, with their histories and their rows.
//!
//! Tile k holds the pairs that begin in slab k and end in slab k or k + 1, so the even tiles can
//! run at once, and then the odd ones. A last tile takes the few pairs that reach further.

use std::ops::Range;

use super::laws::{LawBlock, RollingBlock};
use super::manifolds::{Constraint, Manifolds};
use super::records::{Fields, PairRecord, RowBlock, RowSource, Track, load_vector};
use crate::backend::cpu::lanes::{BLOCK, Lanes, OneLane, Record};
use crate::backend::cpu::storage::{bytes, renew};
use crate::backend::status::{Extremes, Toll};
use crate::model::{ColliderId, Contact, History, ManifoldPoint, Readings, RollingHistory, V3};
use crate::physics::Real;
use crate::physics::contact::laws::{Exchange, LawParameters, LawRow};
use crate::physics::contact::spring::Hertz;

#[derive(Default)]
pub struct Tile<R> {
    /// The slots that the tile may touch. Slot numbers in `ends` and `rows` count from the first.
    pub slots: Range<usize>,
    /// Whether its pairs have manifolds and Jacobians, or else use the kernels of spheres.
    pub has_shapes: bool,
    /// See [`super::layout::Layout::spin_scale`].
    pub spin_scale: f64,

    /// The two slots of each pair, sorted by colour, with a spare block at the end.
    pub ends: [Vec<u32>; 2],
    pub pair_records: Vec<Record<R>>,
    /// The law parameters of each pair, if the scene has contact laws beyond friction.
    pub law_parameters: Vec<Record<R>>,
    /// The law rows of each block of rows, if the scene has contact laws beyond friction.
    pub law_rows: Vec<LawBlock<R>>,
    /// The Hertz stiffness and damping of each pair, if the scene has moduli.
    pub moduli: Vec<[R; 2]>,
    /// The rolling data of each block of rows, if the scene has resistance to rolling or spinning.
    pub rolling: Vec<RollingBlock<R>>,
    /// The low words of the periodic box's size.
    pub period: Option<[u32; 3]>,
    /// Where each colour's pairs end.
    pub colours: Vec<u32>,
    pub rows: Vec<RowBlock<R>>,
    /// The blocks of rows that the tile had when it was released.
    pub released_blocks: usize,
    /// Where each colour's blocks of rows end.
    pub row_colours: Vec<u32>,
    pub sources: Vec<RowSource>,
    /// The iterates of each block. It is empty unless the convergence monitor is running.
    pub tracks: Vec<Track<R>>,
    /// Which of a row's two impulses is the latest.
    pub latest: usize,
    /// Scratch space for the pairs of one colour that need a row.
    pub kept: Vec<u32>,
    /// The index of each block with rows on walls or bodies, and a bit for each such row.
    pub wall_rows: Vec<(u32, u32)>,
    pub extremes: Extremes,
    pub wall_impulses: Vec<V3<f64>>,
    pub tolls: Vec<Toll>,
    pub laws: Exchange<f64>,
    pub readings: Readings,
    pub manifolds: Manifolds<R>,
}

impl<R> Tile<R> {
    pub fn bytes(&self) -> u64 {
        let by_pair =
            2 * bytes(&self.ends[0]) + bytes(&self.pair_records) + bytes(&self.law_parameters);
        let by_row = bytes(&self.rows) + bytes(&self.sources) + bytes(&self.tracks);
        let for_laws = bytes(&self.law_rows) + bytes(&self.rolling) + bytes(&self.moduli);
        by_pair + by_row + for_laws + bytes(&self.kept) + self.manifolds.bytes()
    }

    pub fn pairs_of(&self, colour: usize) -> Range<usize> {
        let start = colour.checked_sub(1).map_or(0, |before| self.colours[before]);
        start as usize..self.colours[colour] as usize
    }
}

impl<R> Tile<R> {
    pub fn set_ends(&mut self, pairs: impl ExactSizeIterator<Item = [u32; 2]> + Clone) {
        for (side, ends) in self.ends.iter_mut().enumerate() {
            renew(ends, pairs.len() + BLOCK);
            ends.extend(pairs.clone().map(|pair| pair[side]));
        }
    }
}

impl<R: Real> Tile<R> {
    /// Frees the tile's lists.
    pub fn release(&mut self) {
        let released_blocks = self.rows.len();
        *self = Self { released_blocks, has_shapes: self.has_shapes, ..Self::default() };
    }

    /// The Hertz parameters of a block's `pairs`, from lane `at` on, if the scene has moduli.
    #[inline(always)]
    pub fn hertz<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        pairs: &[u32; BLOCK],
        at: usize,
    ) -> Option<Hertz<L::Value>> {
        if self.moduli.is_empty() {
            return None;
        }
        let mut fields = [[R::ZERO; BLOCK]; 2];
        for lane in at..at + L::WIDTH {
            [fields[0][lane], fields[1][lane]] = self.moduli[pairs[lane] as usize];
        }
        Some(Hertz {
            stiffness: lanes.load(&fields[0][at..]),
            damping: lanes.load(&fields[1][at..]),
        })
    }

    /// The factors that take a plain sphere's spin to its slot, and back.
    #[inline(always)]
    pub fn spin_scales<L: Lanes>(&self, lanes: L) -> [L::Value; 2] {
        [lanes.splat(self.spin_scale), lanes.splat(self.spin_scale.recip())]
    }

    pub fn hertz_of(&self, pair: usize) -> Option<Hertz<R>> {
        self.moduli.get(pair).map(|&[stiffness, damping]| Hertz { stiffness, damping })
    }

    #[inline(always)]
    pub fn law_row<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        block: usize,
        at: usize,
    ) -> LawRow<L::Value> {
        let law_row = &self.law_rows[block];
        let zero = lanes.splat(0.0);
        LawRow {
            bounce: law_row.bounce(lanes, at),
            pull: lanes.load(&law_row.pull[at..]),
            approach: lanes.load(&law_row.approach[at..]),
            mobility: lanes.load(&law_row.mobility[at..]),
            angular_impulse: match self.rolling.get(block) {
                Some(rolling) => load_vector(lanes, &rolling.latest, at),
                None => V3::new(zero, zero, zero),
            },
        }
    }

    /// The impulse and the angular impulse that a row gives its first end, cohesion included.
    #[inline]
    pub fn net(&self, row: usize) -> [V3<f64>; 2] {
        let scalar = OneLane::default();
        let block = &self.rows[row / BLOCK];
        let lane = row % BLOCK;
        let impulse = load_vector(scalar, &block.impulses[self.latest], lane);
        if self.law_rows.is_empty() {
            return [impulse.map(R::get), V3::default()];
        }
        let law_row = self.law_row(scalar, row / BLOCK, lane);
        let impulse = impulse.plus(load_vector(scalar, &block.normal, lane), -law_row.pull);
        [impulse.map(R::get), law_row.angular_impulse.map(R::get)]
    }
}

impl<R: Real> Tile<R> {
    pub fn manifold_of(&self, row: usize) -> (usize, impl Iterator<Item = &Constraint<R>>) {
        let pair = self.sources[row / BLOCK].pairs[row % BLOCK] as usize;
        (pair, Manifolds::manifold(&self.manifolds.constraints, self.manifolds.firsts[pair]))
    }

    /// Every listed pair with its history, naming grains by index. `owners` must cover all slots.
    pub fn listed<'a>(
        &'a self,
        owners: &'a [ColliderId],
    ) -> impl Iterator<Item = Contact<History<R>>> + 'a {
        let owners = &owners[self.slots.clone()];
        let ends = self.ends[0].iter().zip(&self.ends[1]);
        self.pair_records.iter().zip(ends).map(|(pair_record, (&a, &b))| Contact {
            grain: owners[a as usize].0,
            partner: owners[b as usize],
            history: PairRecord::from_fields(pair_record.0).history,
        })
    }

    /// The manifold points that carry a load.
    pub fn manifold_points<'a>(
        &'a self,
        owners: &'a [ColliderId],
    ) -> impl Iterator<Item = Contact<ManifoldPoint<R>>> + 'a {
        self.listed(owners).zip(&self.manifolds.firsts).flat_map(|(contact, &first)| {
            let manifold = Manifolds::manifold(&self.manifolds.constraints, first);
            manifold
                .filter(|it| it.manifold_point.load > R::ZERO)
                .map(move |it| contact.map(|_| it.manifold_point))
        })
    }

    /// The rolling histories of the pairs that hold a torque or have a bounce pending.
    pub fn rolling_histories<'a>(
        &'a self,
        owners: &'a [ColliderId],
    ) -> impl Iterator<Item = Contact<RollingHistory<R>>> + 'a {
        let all = self
            .law_parameters
            .iter()
            .zip(self.listed(owners))
            .filter(|(_, it)| it.history.matters());
        let all = all.map(|(law_parameters, contact)| {
            contact.map(|_| LawParameters::from_fields(law_parameters.0).rolling_history)
        });
        all.filter(|contact| contact.history != RollingHistory::default())
    }
}

pub fn count_pairs<R>(tiles: &[Tile<R>]) -> u64 {
    tiles.iter().map(|tile| tile.pair_records.len() as u64).sum()
}

pub fn count_rows<R>(tiles: &[Tile<R>]) -> u64 {
    tiles.iter().flat_map(|tile| &tile.sources).map(|source| u64::from(source.count)).sum()
}
