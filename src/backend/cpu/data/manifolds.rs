//! Among shapes, a pair has a manifold of any number of points, each with a row and a Jacobian.

use std::ops::Range;

use super::records::{load_vector, store_vector};
use crate::backend::cpu::lanes::{BLOCK, Lanes, OneLane};
use crate::backend::cpu::storage::{bytes, push};
use crate::model::{Touch, V3};
use crate::physics::Real;
use crate::physics::contact::jacobian::Lever;

/// The end of a chain.
pub const NONE: u32 = u32::MAX;

/// What a tile holds for its shapes.
#[derive(Default)]
pub struct Chains<R> {
    /// Where each pair's chain begins.
    pub firsts: Vec<u32>,
    pub screened: Vec<Screened<R>>,
    pub constraints: Vec<Constraint<R>>,
    /// Beside each block of rows.
    pub levers: Vec<LeverBlock<R>>,
    /// Likewise, if the scene has laws: each row's velocity without any impulse.
    pub slips: Vec<[[R; BLOCK]; 3]>,
    /// The colour and the blocks of each part of a sweep. No part has two rows of one pair.
    pub parts: Vec<(u32, Range<usize>)>,
    pub freedom: V3<f64>,
}

#[derive(Clone, Copy)]
pub struct Constraint<R> {
    pub touch: Touch<R>,
    /// The gap that the row foresees for a step without motion.
    pub gap: R,
    pub next: u32,
    pub row: u32,
}

impl<R> Chains<R> {
    pub fn bytes(&self) -> u64 {
        bytes(&self.firsts)
            + bytes(&self.screened)
            + bytes(&self.constraints)
            + bytes(&self.levers)
            + bytes(&self.slips)
    }
}

impl<R: Real> Chains<R> {
    pub fn chain(
        constraints: &[Constraint<R>],
        first: u32,
    ) -> impl Iterator<Item = &Constraint<R>> {
        let at = |index: u32| constraints.get(index as usize);
        std::iter::successors(at(first), move |constraint| at(constraint.next))
    }

    /// Adds a constraint to the end of a pair's chain. Returns its number, and its rank there.
    pub fn append(&mut self, pair: usize, touch: Touch<R>, gap: R) -> (u32, u32) {
        let (number, mut rank) = (self.constraints.len() as u32, 0);
        let mut tail = None;
        let mut next = self.firsts[pair];
        while let Some(constraint) = self.constraints.get(next as usize) {
            (tail, next, rank) = (Some(next), constraint.next, rank + 1);
        }
        match tail {
            Some(tail) => self.constraints[tail as usize].next = number,
            None => self.firsts[pair] = number,
        }
        push(&mut self.constraints, Constraint { touch, gap, next: NONE, row: NONE });
        (number, rank)
    }

    /// The rows of a pair, in their order.
    pub fn rows_of(&self, pair: usize) -> impl Iterator<Item = usize> {
        let first = self.firsts.get(pair).copied().unwrap_or(NONE);
        Self::chain(&self.constraints, first).map(|it| it.row as usize)
    }
}

/// What is known of a block of pairs.
#[derive(Clone, Copy, Default)]
pub struct Screened<R> {
    /// The normals that their last searches ended with.
    pub seeds: [[R; BLOCK]; 3],
    /// At the start of the step, or less.
    pub gaps: [R; BLOCK],
    /// A bit for each pair that is surely beyond the limit, and each whose gap and seed are exact.
    pub far: u8,
    pub settled: u8,
}

impl<R: Real> Screened<R> {
    #[inline]
    pub fn seed(&self, lane: usize) -> V3<R> {
        load_vector(OneLane::default(), &self.seeds, lane)
    }

    #[inline]
    pub fn set_seed(&mut self, lane: usize, seed: V3<R>) {
        store_vector(OneLane::default(), seed, &mut self.seeds, lane);
    }
}

type Vectors<R> = [[R; BLOCK]; 3];

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct LeverBlock<R> {
    pub tangent: Vectors<R>,
    /// Until the block is built, the first of each end holds its arm.
    pub twists: [[Vectors<R>; 3]; 2],
    pub yields: [[[R; BLOCK]; 2]; 2],
}

impl<R: Real> LeverBlock<R> {
    #[inline(always)]
    pub fn load<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Lever<L::Value> {
        let tangent = load_vector(lanes, &self.tangent, at);
        let mut lever = Lever { tangent, twists: [[tangent; 3]; 2], yields: [[tangent.x; 2]; 2] };
        for side in 0..2 {
            for axis in 0..3 {
                lever.twists[side][axis] = load_vector(lanes, &self.twists[side][axis], at);
            }
            let [along, across] = &self.yields[side];
            lever.yields[side] = [lanes.load(&along[at..]), lanes.load(&across[at..])];
        }
        lever
    }

    #[inline(always)]
    pub fn store<L: Lanes<Real = R>>(&mut self, lanes: L, lever: &Lever<L::Value>, at: usize) {
        store_vector(lanes, lever.tangent, &mut self.tangent, at);
        for side in 0..2 {
            for axis in 0..3 {
                store_vector(lanes, lever.twists[side][axis], &mut self.twists[side][axis], at);
            }
            for part in 0..2 {
                lanes.store(lever.yields[side][part], &mut self.yields[side][part][at..]);
            }
        }
    }
}
