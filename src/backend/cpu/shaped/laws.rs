//! How the rows of a chain share what their pair has.

use super::rows::opening;
use super::{Chains, Constraint};
use crate::backend::Work;
use crate::backend::cpu::Host;
use crate::backend::cpu::lanes::{BLOCK, OneLane, Record};
use crate::backend::cpu::laws::Enriching;
use crate::backend::cpu::records::{Fields, Memory, load_vector};
use crate::backend::cpu::tiles::Tile;
use crate::model::{Hold, Point, V3};
use crate::physics::contact::Step;
use crate::physics::contact::laws::{Terms, exchange, held};
use crate::physics::{Real, TINY};

impl<R: Real> Tile<R> {
    fn chain_of(&self, row: usize) -> (usize, impl Iterator<Item = &Constraint<R>>) {
        let pair = self.sources[row / BLOCK].pairs[row % BLOCK] as usize;
        (pair, Chains::chain(&self.chains.constraints, self.chains.firsts[pair]))
    }

    /// Rows share their pair's torque by their loads, and its pull evenly. Those that ReLCP adds
    /// have neither.
    pub fn terms_by_row(&self, block: usize, how: &Enriching<R>) -> [Record<R>; BLOCK] {
        let mut all = [Record::default(); BLOCK];
        for (lane, record) in all.iter_mut().enumerate().take(self.sources[block].count as usize) {
            let (pair, chain) = self.chain_of(block * BLOCK + lane);
            let (mut terms, mut clinging) = (Terms::from_fields(self.terms[pair].0), 0.0_f64);
            let load =
                Memory::from_fields(self.memories[pair].0).history.load.at_least(R::of(TINY));
            for Constraint { touch, gap, row, .. } in chain {
                clinging += f64::from(gap.get() < how.cling);
                if *row as usize == block * BLOCK + lane {
                    let torque = terms.hold.torque * (touch.load / load);
                    terms.hold = Hold { torque, approach: touch.approach };
                }
            }
            terms.cohesion = terms.cohesion * R::of(f64::from(how.first == 0) / clinging.max(1.0));
            *record = terms.record();
        }
        all
    }

    /// Before the touches' loads are renewed.
    pub fn hold_chain(&mut self, pair: usize, motions: &[Record<R>], step: &Step<R>) {
        let (scalar, mut next) = (OneLane::default(), self.chains.firsts[pair] as usize);
        let (mut terms, mut torque) = (Terms::from_fields(self.terms[pair].0), V3::default());
        while let Some(constraint) = self.chains.constraints.get(next) {
            let (block, lane) = (constraint.row as usize / BLOCK, constraint.row as usize % BLOCK);
            let impulse = load_vector(scalar, &self.rows[block].impulses[self.latest], lane);
            let pressure = impulse.dot(load_vector(scalar, &self.rows[block].normal, lane));
            let whole = Step { weight: R::of(1.0), ..*step };
            let extra = self.extra(scalar, block, lane);
            let hold = held(V3::default(), &extra, pressure, &whole);
            let opening = if extra.pull + extra.bounce.lift > R::ZERO {
                opening(self, motions, constraint.row as usize)
            } else {
                R::ZERO
            };
            let row = [self.rows[block].bias[lane], pressure, opening];
            let laws =
                exchange((&extra, terms.restitution), row, constraint.touch.load, step).map(R::get);
            self.work.add(&Work { walls: 0.0, laws });
            let constraint = &mut self.chains.constraints[next];
            (constraint.touch.approach, torque) = (hold.approach, torque + hold.torque);
            next = constraint.next as usize;
        }
        terms.hold.torque = torque;
        self.terms[pair] = terms.record();
    }
}

impl<R: Real> Host<R> {
    /// For a row whose partner is a wall or a body, as [`Self::point_of`].
    pub fn shaped_point(&self, tile: &Tile<R>, row: usize, normal: V3<f64>) -> (Point, V3<f64>) {
        let (pair, mut chain) = tile.chain_of(row);
        let ball =
            chain.find(|it| it.row as usize == row).map(|it| it.touch.ball).unwrap_or_default();
        let [own, other] = [0, 1].map(|side| {
            self.mover_of(self.end_of(tile, pair, side)).map(|at| &self.shaped.movers[at].solid)
        });
        let Some(own) = own else { return Default::default() };
        // The ball is the body's if that was searched; the inner sphere must then stand in.
        let (at, radius) = match other {
            Some(other) if other.kind > own.kind => (V3::default(), own.inner),
            _ => (ball.at, ball.radius),
        };
        (own.position, own.arm_to(at).map(R::get).plus(normal, -radius.get()))
    }
}
