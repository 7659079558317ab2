//! The contact manifolds of shapes. A pair has any number of points, each with a row and a
//! Jacobian.

use std::ops::Range;

use super::records::{load_vector, store_vector};
use crate::backend::cpu::lanes::{BLOCK, Lanes, OneLane};
use crate::backend::cpu::storage::{bytes, push};
use crate::model::{ManifoldPoint, V3};
use crate::physics::Real;
use crate::physics::contact::jacobian::Jacobian;

/// Ends the linked list of a manifold's constraints.
pub const NONE: u32 = u32::MAX;

/// The manifolds of a tile's pairs.
#[derive(Default)]
pub struct Manifolds<R> {
    /// The index in `constraints` of each pair's first constraint, or `NONE`.
    pub firsts: Vec<u32>,
    pub screened: Vec<Screened<R>>,
    pub constraints: Vec<Constraint<R>>,
    /// The Jacobians of each block of rows.
    pub jacobians: Vec<JacobianBlock<R>>,
    /// The unconstrained relative velocity of each row, by block, if the scene has contact laws.
    pub slips: Vec<[[R; BLOCK]; 3]>,
    /// The colour and the blocks of each part of a sweep. No part has two rows of the same pair.
    pub parts: Vec<(u32, Range<usize>)>,
    /// One for each axis along which solids move, and zero for the normal of a planar scene.
    pub freedom: V3<f64>,
}

/// One point of a manifold, linked to the manifold's `next` point and to its own `row`.
#[derive(Clone, Copy)]
pub struct Constraint<R> {
    pub manifold_point: ManifoldPoint<R>,
    /// The gap that the row predicts for a step without motion.
    pub gap: R,
    pub next: u32,
    pub row: u32,
}

impl<R> Manifolds<R> {
    pub fn bytes(&self) -> u64 {
        bytes(&self.firsts)
            + bytes(&self.screened)
            + bytes(&self.constraints)
            + bytes(&self.jacobians)
            + bytes(&self.slips)
    }
}

impl<R: Real> Manifolds<R> {
    pub fn manifold(
        constraints: &[Constraint<R>],
        first: u32,
    ) -> impl Iterator<Item = &Constraint<R>> {
        let at = |index: u32| constraints.get(index as usize);
        std::iter::successors(at(first), move |constraint| at(constraint.next))
    }

    /// Appends a constraint to a pair's manifold. Returns its index, and its rank in the manifold.
    pub fn append(&mut self, pair: usize, manifold_point: ManifoldPoint<R>, gap: R) -> (u32, u32) {
        let number = self.constraints.len() as u32;
        let mut rank = 0;
        let mut tail = None;
        let mut next = self.firsts[pair];
        while let Some(constraint) = self.constraints.get(next as usize) {
            tail = Some(next);
            next = constraint.next;
            rank += 1;
        }
        match tail {
            Some(tail) => self.constraints[tail as usize].next = number,
            None => self.firsts[pair] = number,
        }
        push(&mut self.constraints, Constraint { manifold_point, gap, next: NONE, row: NONE });
        (number, rank)
    }

    /// The rows of a pair, in the order of its manifold.
    pub fn rows_of(&self, pair: usize) -> impl Iterator<Item = usize> {
        let first = self.firsts.get(pair).copied().unwrap_or(NONE);
        Self::manifold(&self.constraints, first).map(|it| it.row as usize)
    }
}

/// The results of screening and searching a block of pairs.
#[derive(Clone, Copy, Default)]
pub struct Screened<R> {
    /// The normal that each pair's last search ended with, from which the next search starts.
    pub seeds: [[R; BLOCK]; 3],
    /// A lower bound on each pair's gap at the start of the step.
    pub gaps: [R; BLOCK],
    /// A bit for each pair whose gap is certainly beyond the screening limit.
    pub far: u8,
    /// A bit for each pair whose gap and seed are exact.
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
pub struct JacobianBlock<R> {
    pub tangent: Vectors<R>,
    /// Until the Jacobians are built, the first vector of each end holds that end's contact arm.
    pub angular_parts: [[Vectors<R>; 3]; 2],
    pub inverse_effective_masses: [[[R; BLOCK]; 2]; 2],
}

impl<R: Real> JacobianBlock<R> {
    #[inline(always)]
    pub fn load<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Jacobian<L::Value> {
        let tangent = load_vector(lanes, &self.tangent, at);
        let mut jacobian = Jacobian {
            tangent,
            angular_parts: [[tangent; 3]; 2],
            inverse_effective_masses: [[tangent.x; 2]; 2],
        };
        for side in 0..2 {
            for axis in 0..3 {
                jacobian.angular_parts[side][axis] =
                    load_vector(lanes, &self.angular_parts[side][axis], at);
            }
            let [along, across] = &self.inverse_effective_masses[side];
            jacobian.inverse_effective_masses[side] =
                [lanes.load(&along[at..]), lanes.load(&across[at..])];
        }
        jacobian
    }

    #[inline(always)]
    pub fn store<L: Lanes<Real = R>>(
        &mut self,
        lanes: L,
        jacobian: &Jacobian<L::Value>,
        at: usize,
    ) {
        store_vector(lanes, jacobian.tangent, &mut self.tangent, at);
        for side in 0..2 {
            for axis in 0..3 {
                store_vector(
                    lanes,
                    jacobian.angular_parts[side][axis],
                    &mut self.angular_parts[side][axis],
                    at,
                );
            }
            for part in 0..2 {
                lanes.store(
                    jacobian.inverse_effective_masses[side][part],
                    &mut self.inverse_effective_masses[side][part][at..],
                );
            }
        }
    }
}
