//! Spares the sweeps a solve of every joint, where contacts touch few of an island's bodies.
//!
//! Until the solve ends, only those bodies' motions matter, and without limits they answer to each
//! other linearly. The sweeps then take the same course as with whole solves, to rounding.

use std::ops::Range;

use crate::model::{Island, Islands};
use crate::physics::Real;
use crate::physics::joints::block::{Algebra, Block, Both, Eight};
use crate::physics::joints::island::{Mechanism, Since};
use crate::physics::joints::joint::{LIMIT, MOTOR, Rows};

#[derive(Default)]
pub struct Responses<R> {
    /// By island, once they have been worked out. None for one that is solved whole.
    served: Vec<Option<Served>>,
    touched: Vec<Touched<R>>,
    /// What the joints make of one touched body's gain in another.
    blocks: Vec<Block<R>>,
    /// By touched body and column: its Jacobian, divided by the factor. Most are zero.
    traces: Vec<Option<Both<R>>>,
}

struct Served {
    touched: Range<usize>,
    first_block: usize,
}

struct Touched<R> {
    body: usize,
    /// The part of its motion that no joint's impulse accounts for yet, and that of the sweep before.
    owed: Eight<R>,
    older: Eight<R>,
}

/// By body, and last for the world.
#[derive(Default)]
pub struct Motions<R> {
    pub latest: Vec<Eight<R>>,
    /// What the contacts have just added, for each body that has some.
    pub gains: Vec<Option<Eight<R>>>,
}

fn is_linear<R: Real>(rows: &Rows<R>) -> bool {
    let can_stall = rows.most[MOTOR] > R::ZERO && rows.most[MOTOR] < R::of(f32::MAX.into());
    rows.most[LIMIT] == R::ZERO && !can_stall
}

impl<R: Real> Responses<R> {
    /// Lets the joints answer. Without `since` the solve is over, and what was put off is done.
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
                    since.follow(a, &mut it.owed, &mut it.older);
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
        // The first sweep is solved whole, which also mends the rounding of the first solve.
        if self.served.is_empty() && matches!(since, Some(Since::Sweep(_))) {
            self.touched.clear();
            self.blocks.clear();
            for island in &islands.all {
                let served = self.work_out(a, mechanism, islands, island, motions);
                self.served.push(served);
            }
        }
    }

    #[inline(always)]
    fn take_back(&self, a: impl Algebra<R>, motions: &mut [Eight<R>]) {
        for it in self.touched.iter().filter(|_| !self.served.is_empty()) {
            motions[it.body] = a.plus(&motions[it.body], &it.owed, R::of(-1.0));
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
            let Touched { body, owed, .. } = &mut self.touched[own];
            *owed = a.plus(owed, &change, one);
            motions.latest[*body] = a.plus(&motions.latest[*body], &change, one);
        }
    }

    #[inline(always)]
    fn work_out(
        &mut self,
        a: impl Algebra<R>,
        mechanism: &Mechanism<R>,
        islands: &Islands,
        island: &Island,
        motions: &Motions<R>,
    ) -> Option<Served> {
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
            follow_through(a, mechanism, islands, island, body, trace);
        }
        let (first, first_block) = (self.touched.len(), self.blocks.len());
        for (&body, own) in bodies.iter().zip(self.traces.chunks(rows.len())) {
            self.touched.push(Touched { body, owed: Eight::default(), older: Eight::default() });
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
        Some(Served { touched: first..self.touched.len(), first_block })
    }
}

/// The forward substitution of a body's Jacobian, through the columns that it reaches.
#[inline(always)]
fn follow_through<R: Real>(
    a: impl Algebra<R>,
    mechanism: &Mechanism<R>,
    islands: &Islands,
    island: &Island,
    body: usize,
    trace: &mut [Option<Both<R>>],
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
