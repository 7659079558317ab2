//! Avoids solving every joint in every sweep, when contacts touch few of an island's bodies.
//!
//! Until the solve ends, only the touched bodies' motions matter, and without joint limits they
//! respond to each other linearly. Sweeps that use these precomputed responses give the same
//! iterates as full joint solves, up to rounding.

use std::ops::Range;

use crate::model::{Island, Islands};
use crate::physics::Real;
use crate::physics::joints::block::{Algebra, Block, BlockAndTranspose, Eight};
use crate::physics::joints::island::{Mechanism, Since};
use crate::physics::joints::joint::{LIMIT, MOTOR, Rows};

#[derive(Default)]
pub struct Responses<R> {
    /// The responses of each island, once computed. An island that is solved in full has `None`.
    served: Vec<Option<IslandResponses>>,
    touched: Vec<Touched<R>>,
    /// For each two touched bodies, the joints' response on one to the other's velocity gain.
    blocks: Vec<Block<R>>,
    /// For each touched body and column, the body's Jacobian after forward substitution through the
    /// factor. Most are zero.
    traces: Vec<Option<BlockAndTranspose<R>>>,
}

/// Where an island's entries lie in `touched` and `blocks`.
struct IslandResponses {
    touched: Range<usize>,
    first_block: usize,
}

struct Touched<R> {
    body: usize,
    /// The part of the body's motion that no joint impulse accounts for yet.
    deferred: Eight<R>,
    /// The value of `deferred` in the previous sweep.
    older: Eight<R>,
}

/// The motion of each body, and last that of the world.
#[derive(Default)]
pub struct Motions<R> {
    pub latest: Vec<Eight<R>>,
    /// The motion that the contacts have just added, for each body that has contacts.
    pub gains: Vec<Option<Eight<R>>>,
}

fn is_linear<R: Real>(rows: &Rows<R>) -> bool {
    let can_stall = rows.most[MOTOR] > R::ZERO && rows.most[MOTOR] < R::of(f32::MAX.into());
    rows.most[LIMIT] == R::ZERO && !can_stall
}

impl<R: Real> Responses<R> {
    /// Applies the joints' response to the contacts. Without `since` the solve is over, and the
    /// deferred full solves are done.
    #[inline(always)]
    pub fn solve(
        &mut self,
        a: impl Algebra<R>,
        mechanism: &mut Mechanism<R>,
        islands: &Islands,
        motions: &mut Motions<R>,
        since: Option<Since>,
    ) {
        match since {
            None => self.take_back(a, &mut motions.latest),
            Some(Since::Refresh) => self.served.clear(),
            Some(since) => {
                for it in &mut self.touched {
                    since.follow(a, &mut it.deferred, &mut it.older);
                }
            }
        }
        for rows in &mut mechanism.rows {
            since.unwrap_or(Since::Return).follow(a, &mut rows.impulse, &mut rows.older);
        }
        for index in 0..islands.all.len() {
            let is_served = self.served.get(index).is_some_and(Option::is_some);
            if is_served == since.is_none() {
                mechanism.solve(a, islands, index, &mut motions.latest);
            } else if is_served {
                self.answer(a, index, motions);
            }
        }
        if since.is_none() {
            self.served.clear();
        }
        // The first sweep gets a full solve, which also corrects the rounding of the first solve.
        if self.served.is_empty() && matches!(since, Some(Since::Sweep(_))) {
            self.touched.clear();
            self.blocks.clear();
            for island in &islands.all {
                let served = self.compute_responses(a, mechanism, islands, island, motions);
                self.served.push(served);
            }
        }
    }

    #[inline(always)]
    fn take_back(&self, a: impl Algebra<R>, motions: &mut [Eight<R>]) {
        for it in self.touched.iter().filter(|_| !self.served.is_empty()) {
            motions[it.body] = a.plus(&motions[it.body], &it.deferred, R::of(-1.0));
        }
    }

    #[inline(always)]
    fn answer(&mut self, a: impl Algebra<R>, island: usize, motions: &mut Motions<R>) {
        let Some(served) = &self.served[island] else { return };
        let mut blocks = self.blocks[served.first_block..].iter();
        let one = R::of(1.0);
        for own in served.touched.clone() {
            let mut change = Eight::default();
            for (other, block) in self.touched[served.touched.clone()].iter().zip(&mut blocks) {
                if let Some(gain) = &motions.gains[other.body] {
                    change = a.plus(&change, &a.times(block, gain), one);
                }
            }
            let Touched { body, deferred, .. } = &mut self.touched[own];
            *deferred = a.plus(deferred, &change, one);
            motions.latest[*body] = a.plus(&motions.latest[*body], &change, one);
        }
    }

    /// Computes an island's responses, unless it is non-linear or too many of its bodies are
    /// touched.
    #[inline(always)]
    fn compute_responses(
        &mut self,
        a: impl Algebra<R>,
        mechanism: &Mechanism<R>,
        islands: &Islands,
        island: &Island,
        motions: &Motions<R>,
    ) -> Option<IslandResponses> {
        let rows = &mechanism.rows[island.columns.clone()];
        let ends = rows.iter().flat_map(|rows| rows.ends);
        let mut bodies: Vec<_> = ends.filter(|&end| motions.gains[end].is_some()).collect();
        bodies.sort_unstable();
        bodies.dedup();
        if bodies.len().pow(2) > rows.len() || !rows.iter().all(is_linear) {
            return None;
        }
        self.traces.resize(bodies.len() * rows.len(), None);
        for (&body, trace) in bodies.iter().zip(self.traces.chunks_mut(rows.len())) {
            forward_substitute(a, mechanism, islands, island, body, trace);
        }
        let (first, first_block) = (self.touched.len(), self.blocks.len());
        for (&body, own) in bodies.iter().zip(self.traces.chunks(rows.len())) {
            self.touched.push(Touched {
                body,
                deferred: Eight::default(),
                older: Eight::default(),
            });
            for other in self.traces.chunks(rows.len()) {
                let mut block = Block::default();
                for both in own.iter().zip(other) {
                    if let (Some(left), Some(right)) = both {
                        let factor = -motions.latest[body][3];
                        a.add_product(&mut block, &left.turned, &right.plain, factor);
                    }
                }
                self.blocks.push(block);
            }
        }
        Some(IslandResponses { touched: first..self.touched.len(), first_block })
    }
}

/// The forward substitution of a body's Jacobian, through the columns that it reaches.
#[inline(always)]
fn forward_substitute<R: Real>(
    a: impl Algebra<R>,
    mechanism: &Mechanism<R>,
    islands: &Islands,
    island: &Island,
    body: usize,
    trace: &mut [Option<BlockAndTranspose<R>>],
) {
    let first = island.columns.start;
    let factors = &mechanism.factors;
    for (trace, rows) in trace.iter_mut().zip(&mechanism.rows[first..]) {
        *trace = rows.ends.iter().position(|&end| end == body).map(|side| rows.jacobians[side]);
    }
    for column in island.columns.clone() {
        let blocks = &islands.columns[column].blocks;
        let mut own = Block::default();
        let Some(reached) = &mut trace[column - first] else { continue };
        a.add_product(&mut own, &factors[blocks.start].turned, &reached.plain, R::of(1.0));
        *reached = a.both(own);
        for index in blocks.start + 1..blocks.end {
            let later = trace[islands.blocks[index].row - first].get_or_insert_default();
            a.add_product(&mut later.plain, &factors[index].plain, &own, R::of(-1.0));
        }
    }
}
