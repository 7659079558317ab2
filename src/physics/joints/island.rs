//! Solves all the joints of an island at once, by a sparse Cholesky factorisation of their rows.
//!
//! Limits and motors of limited strength form an active set: each row is either solved for or held
//! at a bound. When the solution shows that a row should switch, the island is factored and solved
//! again.

use super::block::{Algebra, Block, BlockAndTranspose, Eight};
use super::joint::{LIMIT, MOTOR, Rows, SPRING};
use crate::model::{Island, Islands};
use crate::physics::number::Real;

/// The compliance of a rigid row, as a fraction of its inverse effective mass. The first value is
/// just above the rounding of a pivot in single precision. The second is for redundant rows, which
/// divide their rounding by it and so need more.
pub const SOFTNESS: [f64; 2] = [4e-6, 3e-5];
/// After this many solves, only one row switches at a time, so that the active set cannot cycle.
pub const HASTY_PASSES: u32 = 3;
pub const MOST_PASSES: u32 = 24;
/// A held row is released only by a residual above this fraction of its bias, and so not by
/// rounding.
pub const RELEASE: f64 = 1e-5;

/// What has happened to the motions since the last joint solve, besides the contacts' impulses.
#[derive(Clone, Copy, Debug)]
pub enum Since {
    /// The motions have been recomputed, without the joints.
    Refresh,
    /// The motions have been extrapolated by this momentum, and swept.
    Sweep(f64),
    /// The motions have been swept backwards, in the same iteration.
    Return,
}

impl Since {
    /// Applies the same change to a quantity that the motions are linear in.
    #[inline(always)]
    pub fn follow<R: Real>(self, a: impl Algebra<R>, latest: &mut Eight<R>, older: &mut Eight<R>) {
        match self {
            Self::Refresh => *latest = Eight::default(),
            Self::Sweep(beta) => {
                let change = a.plus(latest, older, R::of(-1.0));
                *older = *latest;
                *latest = a.plus(latest, &change, R::of(beta));
            }
            Self::Return => {}
        }
    }
}

/// The joint solver's data. Its methods take one motion for each body, with the world's last. A
/// motion's fourth element is the inverse mass.
#[derive(Default)]
pub struct Mechanism<R> {
    /// The rows of each joint, in the order of the factor's columns.
    pub rows: Vec<Rows<R>>,
    /// The blocks of the Cholesky factor. Each diagonal block is stored inverted and transposed.
    pub factors: Vec<BlockAndTranspose<R>>,
    work: Vec<Eight<R>>,
    /// Whether each island's factor is up to date.
    is_factored: Vec<bool>,
}

impl<R: Real> Mechanism<R> {
    /// Prepares for a step, once its rows have been made.
    #[inline(always)]
    pub fn begin(&mut self, a: impl Algebra<R>, islands: &Islands) {
        self.factors.resize(islands.blocks.len(), BlockAndTranspose::default());
        self.work.resize(islands.columns.len(), Eight::default());
        self.is_factored.clear();
        self.is_factored.resize(islands.all.len(), false);
        for rows in &mut self.rows {
            for jacobian in &mut rows.jacobians {
                jacobian.plain = a.transposed(&jacobian.turned);
            }
        }
    }

    #[inline(always)]
    pub fn solve(
        &mut self,
        a: impl Algebra<R>,
        islands: &Islands,
        index: usize,
        motions: &mut [Eight<R>],
    ) {
        let island = &islands.all[index];
        for pass in 0..=MOST_PASSES {
            for rows in &mut self.rows[island.columns.clone()] {
                rows.seat(a, motions);
            }
            if pass == MOST_PASSES {
                break;
            }
            if !self.is_factored[index] {
                self.factor(a, islands, island, motions);
            }
            self.correct(a, islands, island, motions);
            self.is_factored[index] = !self.review(a, island, motions, pass >= HASTY_PASSES);
            if self.is_factored[index] {
                break;
            }
        }
    }

    #[inline(always)]
    fn factor(
        &mut self,
        a: impl Algebra<R>,
        islands: &Islands,
        island: &Island,
        motions: &[Eight<R>],
    ) {
        let one = R::of(1.0);
        for column in island.columns.clone() {
            let own = &self.rows[column];
            let blocks = islands.columns[column].blocks.clone();
            for index in blocks.clone() {
                let entry = &islands.blocks[index];
                let mut block = self.rows[entry.row].coupling(a, own, motions);
                for &[left, right] in &islands.terms[entry.terms.clone()] {
                    let [left, right] = [&self.factors[left].plain, &self.factors[right].turned];
                    a.add_product(&mut block, left, right, -one);
                }
                let mut factor = Block::default();
                if index == blocks.start {
                    let compliances =
                        a.plus_each(&a.plus(&[one; 8], &own.on, -one), &own.compliance, &own.on);
                    (0..8).for_each(|at| block.0[at][at] = block.0[at][at] + compliances[at]);
                    factor = a.inverse_cholesky(block, a.scaled(&compliances, R::of(0.5)));
                } else {
                    a.add_product(&mut factor, &block, &self.factors[blocks.start].plain, one);
                }
                self.factors[index] = a.both(factor);
            }
        }
    }

    /// Forward and back substitution, which turns `work` from velocities into the impulses that
    /// would give them.
    #[inline(always)]
    fn substitute(&mut self, a: impl Algebra<R>, islands: &Islands, island: &Island) {
        let work = &mut self.work;
        let factors = &self.factors;
        let less = R::of(-1.0);
        for column in island.columns.clone() {
            let blocks = &islands.columns[column].blocks;
            work[column] = a.times(&factors[blocks.start].turned, &work[column]);
            let below = blocks.start + 1..blocks.end;
            for (block, factor) in islands.blocks[below.clone()].iter().zip(&factors[below]) {
                let row = block.row;
                work[row] = a.plus(&work[row], &a.times(&factor.plain, &work[column]), less);
            }
        }
        for column in island.columns.clone().rev() {
            let blocks = &islands.columns[column].blocks;
            let mut own = work[column];
            for index in blocks.start + 1..blocks.end {
                let later = &work[islands.blocks[index].row];
                own = a.plus(&own, &a.times(&factors[index].turned, later), less);
            }
            work[column] = a.times(&factors[blocks.start].plain, &own);
        }
    }

    #[inline(always)]
    fn correct(
        &mut self,
        a: impl Algebra<R>,
        islands: &Islands,
        island: &Island,
        motions: &mut [Eight<R>],
    ) {
        for column in island.columns.clone() {
            let rows = &self.rows[column];
            self.work[column] =
                a.each_times(&rows.residual(a, motions), &a.scaled(&rows.on, R::of(-1.0)));
        }
        self.substitute(a, islands, island);
        for column in island.columns.clone() {
            self.rows[column].push(a, &self.work[column], motions);
        }
    }

    /// Updates the active set, and returns whether a row switched. With `is_careful`, at most one
    /// does.
    #[inline(always)]
    fn review(
        &mut self,
        a: impl Algebra<R>,
        island: &Island,
        motions: &[Eight<R>],
        is_careful: bool,
    ) -> bool {
        let mut changed = false;
        for rows in &mut self.rows[island.columns.clone()] {
            for row in [MOTOR, LIMIT] {
                changed |= !(changed && is_careful) && rows.review(a, row, motions);
            }
        }
        changed
    }

    /// Ends a step. `older` gets the reactions: the impulses, less the self-stress of redundant
    /// rows.
    #[inline(always)]
    pub fn find_reactions(&mut self, a: impl Algebra<R>, islands: &Islands) {
        for rows in &mut self.rows {
            rows.older = rows.impulse;
        }
        // Solving for compliance times impulse keeps the self-stress, and little else.
        for island in islands.all.iter().filter(|island| island.is_redundant) {
            for round in 0..4 {
                for column in island.columns.clone() {
                    let rows = &self.rows[column];
                    let impulse = if round % 2 == 0 { &rows.older } else { &self.work[column] };
                    self.work[column] =
                        a.each_times(&a.each_times(impulse, &rows.compliance), &rows.on);
                    self.work[column][SPRING] = R::ZERO;
                }
                self.substitute(a, islands, island);
                for column in island.columns.clone().filter(|_| round % 2 == 1) {
                    let older = &mut self.rows[column].older;
                    *older = a.plus(older, &self.work[column], R::of(-1.0));
                }
            }
        }
    }
}

impl<R: Real> Rows<R> {
    #[inline(always)]
    pub fn speeds(&self, a: impl Algebra<R>, motions: &[Eight<R>]) -> Eight<R> {
        let first = a.times(&self.jacobians[0].plain, &motions[self.ends[0]]);
        a.plus(&first, &a.times(&self.jacobians[1].plain, &motions[self.ends[1]]), R::of(1.0))
    }

    #[inline(always)]
    fn residual(&self, a: impl Algebra<R>, motions: &[Eight<R>]) -> Eight<R> {
        let wanted = a.plus_each(&self.bias, &self.compliance, &self.impulse);
        a.plus(&self.speeds(a, motions), &wanted, R::of(1.0))
    }

    #[inline(always)]
    fn push(&mut self, a: impl Algebra<R>, change: &Eight<R>, motions: &mut [Eight<R>]) {
        self.impulse = a.plus(&self.impulse, change, R::of(1.0));
        for (&end, jacobian) in self.ends.iter().zip(&self.jacobians) {
            motions[end] =
                a.plus(&motions[end], &a.times(&jacobian.turned, change), motions[end][3]);
        }
    }

    /// Sets the impulses of held rows to their bounds.
    #[inline(always)]
    fn seat(&mut self, a: impl Algebra<R>, motions: &mut [Eight<R>]) {
        let away = a.plus(&self.held, &self.impulse, R::of(-1.0));
        let change = a.plus(&away, &a.each_times(&away, &self.on), R::of(-1.0));
        if change[MOTOR] != R::ZERO || change[LIMIT] != R::ZERO {
            self.push(a, &change, motions);
        }
    }

    #[inline(always)]
    fn review(&mut self, a: impl Algebra<R>, row: usize, motions: &[Eight<R>]) -> bool {
        let (impulse, most) = (self.impulse[row], self.most[row]);
        let least = if row == LIMIT { R::ZERO } else { -most };
        let changes = if self.on[row] > R::ZERO {
            self.held[row] = impulse.max(least).min(most);
            self.held[row] != impulse
        } else {
            let inward = if self.held[row] > least { R::of(1.0) } else { R::of(-1.0) };
            most > R::ZERO
                && self.residual(a, motions)[row] * inward > R::of(RELEASE) * self.bias[row].abs()
        };
        if changes {
            self.on[row] = R::of(1.0) - self.on[row];
        }
        changes
    }

    /// The matrix block that couples these rows to those of `other`, through the bodies that they
    /// share.
    #[inline(always)]
    fn coupling(&self, a: impl Algebra<R>, other: &Self, motions: &[Eight<R>]) -> Block<R> {
        let mut block = Block::default();
        for (own, theirs) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            let inverse_mass = motions[self.ends[own]][3];
            if self.ends[own] == other.ends[theirs] && inverse_mass > R::ZERO {
                let [left, right] = [&self.jacobians[own].plain, &other.jacobians[theirs].turned];
                a.add_product(&mut block, left, right, inverse_mass);
            }
        }
        for (column, on) in block.0.iter_mut().zip(other.on) {
            *column = a.each_times(column, &a.scaled(&self.on, on));
        }
        block
    }
}
