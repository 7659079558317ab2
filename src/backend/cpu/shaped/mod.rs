//! The stages of a scene with shapes, where they differ from those of spheres.
//!
//! A pair has a chain of constraints, each with a row and a lever. Grains and bodies are both
//! *owners* here, the bodies after the grains.

mod bodies;
mod contacts;
mod integrate;
mod laws;
mod refine;
mod release;
pub mod rows;
pub mod screen;

use std::ops::Range;

use rayon::prelude::*;

use super::lanes::{BLOCK, Record};
use super::storage::{bytes, push};
use super::tiles::Tile;
use super::{GRAINS_PER_TASK, Host};
use crate::model::{Contact, Grain, Model, Part, Partner, Shapes, Touch, V3};
use crate::physics::Real;
use crate::physics::collision::query::{Meeting, Obstacle};
use crate::physics::dynamics::collider::Mover;

/// The end of a chain.
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Shaped<R> {
    /// Empty in a scene of spheres.
    pub shapes: Shapes<R>,
    /// At the start of the step and then in the trial pose: by owner, then `most_parts` for each
    /// body, and a last that stands for the walls.
    movers: Vec<Mover<R>>,
    most_parts: usize,
    outlines: screen::Outlines<R>,
    /// The grains in their trial pose, if that has stood; otherwise none.
    tried: Vec<Grain<R>>,
    /// By slot.
    pub turnings: Vec<Record<R>>,
}

impl<R: Real> Shaped<R> {
    pub fn new(model: &Model) -> Self {
        let shapes = model.shapes.as_ref().map(|shapes| shapes.map(R::of));
        Self {
            shapes: shapes.unwrap_or_default(),
            most_parts: model.most_parts(),
            ..Self::default()
        }
    }

    pub fn bytes(&self) -> u64 {
        bytes(&self.movers) + bytes(&self.outlines.0) + bytes(&self.tried) + bytes(&self.turnings)
    }
}

/// What a tile holds for its shapes.
#[derive(Default)]
pub struct Chains<R> {
    /// Where each pair's chain begins.
    firsts: Vec<u32>,
    screened: Vec<screen::Screened<R>>,
    constraints: Vec<Constraint<R>>,
    /// Beside each block of rows.
    pub levers: Vec<rows::LeverBlock<R>>,
    /// Likewise, if the scene has laws: each row's velocity without any impulse.
    pub slips: Vec<[[R; BLOCK]; 3]>,
    /// The colour and the blocks of each part of a sweep. No part has two rows of one pair.
    parts: Vec<(u32, Range<usize>)>,
    pub freedom: V3<f64>,
}

#[derive(Clone, Copy)]
struct Constraint<R> {
    touch: Touch<R>,
    /// The gap that the row foresees for a step without motion.
    gap: R,
    next: u32,
    row: u32,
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
    fn chain(constraints: &[Constraint<R>], first: u32) -> impl Iterator<Item = &Constraint<R>> {
        let at = |index: u32| constraints.get(index as usize);
        std::iter::successors(at(first), move |constraint| at(constraint.next))
    }

    /// Adds a constraint to the end of a pair's chain. Returns its number, and its rank there.
    fn append(&mut self, pair: usize, touch: Touch<R>, gap: R) -> (u32, u32) {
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

impl<R: Real> Host<R> {
    pub(super) fn has_shapes(&self) -> bool {
        self.model.shapes.is_some()
    }

    #[inline]
    pub(super) fn end_of(&self, tile: &Tile<R>, pair: usize, side: usize) -> Partner {
        self.owners[tile.slots.start + tile.ends[side][pair] as usize]
    }

    /// None for a wall.
    #[inline]
    fn owner_of(&self, end: Partner) -> Option<usize> {
        end.grain().or_else(|| Some(self.grains.len() + self.model.body_at(end)?))
    }

    /// The place of a grain's mover, or of a part's.
    #[inline]
    fn mover_of(&self, end: Partner) -> Option<usize> {
        end.grain().or_else(|| Some(self.part_place(self.model.body_at(end)?, end.part())))
    }

    #[inline]
    fn part_place(&self, body: usize, part: usize) -> usize {
        self.grains.len() + self.bodies.len() + body * self.shaped.most_parts + part
    }

    fn body_as_grain(&self, body: usize) -> Grain<R> {
        self.bodies[body].state.as_grain(&self.model.bodies[body]).map(R::of)
    }

    /// A listed pair, and its two ends. A wall's holds only its motion, and none if it stands still.
    #[inline(always)]
    fn meet<'a>(
        &'a self,
        tile: &Tile<R>,
        pair: usize,
        (moving, seconds): (&'a mut Option<Mover<R>>, R),
    ) -> (Meeting<'a, R>, [&'a Mover<R>; 2]) {
        let (movers, members) = (&self.shaped.movers, &self.shaped.shapes.members);
        let end = |side: usize| self.end_of(tile, pair, side);
        let mover = |side: usize| &movers[self.mover_of(end(side)).unwrap_or(movers.len() - 1)];
        let [a, b] = [mover(0), mover(1)];
        let is_carried = b.solid.inner > R::of(0.1 * Part::BOUNDLESS);
        let is_wall = |&index: &usize| is_carried || index < self.model.surface_of(0);
        let Some(index) = end(1).surface().filter(is_wall) else {
            let period = self.model.period.as_ref().filter(|_| end(1).grain().is_some());
            return (
                Meeting::new(&a.solid, Obstacle::Solid(&b.solid), members).wrapped(period),
                [a, b],
            );
        };
        let wall = &self.walls[index];
        let b = match (is_carried, wall.moves) {
            (true, _) => moving.insert(b.round(&a.solid)),
            (false, true) => moving.insert(Mover::of_wall(wall, &a.solid, seconds)),
            (false, false) => b,
        };
        (Meeting::new(&a.solid, Obstacle::Wall(wall, &self.forest), members), [a, b])
    }

    /// Puts each grain in the middle of its reach, with its room for a stray.
    pub(super) fn pose_midway(&mut self) {
        self.pose_grains(|host, place, mover| {
            let (grain, reach) = (&host.grains[place], &host.reaches[place]);
            mover.solid = host.shaped.shapes.solid(&Grain { position: reach.centre, ..*grain });
            mover.stray = reach.radius - grain.radius;
            (grain.orientation, mover.stray)
        });
        for index in 0..self.bodies.len() {
            self.pose_parts(index, &self.body_as_grain(index));
        }
    }

    /// Those of `found` whose surfaces could meet, and not only their outer balls.
    pub(super) fn sifted(&self, found: &[(u32, Partner)]) -> Vec<(u32, Partner)> {
        let Shaped { shapes, movers, outlines, .. } = &self.shaped;
        let could_meet = |(first, partner): (u32, Partner)| {
            partner.grain().is_none_or(|second| {
                let (a, b) = (&movers[first as usize], &movers[second]);
                Meeting::new(&a.solid, Obstacle::Solid(&b.solid), &shapes.members)
                    .wrapped(self.model.period.as_ref())
                    .could_be_within(a.stray + b.stray)
            })
        };
        let mut kept = Vec::new();
        for pairs in found.chunks(BLOCK) {
            let [judged, far] = self.kernels.sift(outlines, pairs);
            for (lane, &pair) in pairs.iter().enumerate() {
                if if judged >> lane & 1 == 1 { far >> lane & 1 == 0 } else { could_meet(pair) } {
                    kept.push(pair);
                }
            }
        }
        kept.shrink_to_fit();
        kept
    }

    /// `pose` sets a grain's mover, and returns the orientation and the stray of its outline.
    fn pose_grains(&mut self, pose: impl Fn(&Self, usize, &mut Mover<R>) -> ([R; 4], R) + Sync) {
        let (mut movers, mut outlines) =
            (std::mem::take(&mut self.shaped.movers), std::mem::take(&mut self.shaped.outlines));
        let (grains, last) = (self.grains.len(), self.part_place(self.bodies.len(), 0));
        movers.resize(last + 1, Mover::default());
        outlines.0.resize(2 * grains + 2, Record::default());
        movers[last] = Mover::default();
        outlines.1 = self.model.period.map(|period| period.words());
        outlines.0[2 * grains..].fill(Record::default());
        let each =
            movers[..grains].par_iter_mut().zip(outlines.0.par_chunks_exact_mut(2)).enumerate();
        each.with_min_len(GRAINS_PER_TASK).for_each(|(place, (mover, records))| {
            let (orientation, stray) = pose(self, place, mover);
            records.copy_from_slice(&screen::outline(mover, orientation, stray));
        });
        (self.shaped.movers, self.shaped.outlines) = (movers, outlines);
    }

    fn screen(&self, tile: &mut Tile<R>, seconds: f64, slack: f64) {
        let (owners, how) =
            (&self.owners[tile.slots.clone()], screen::Screening { seconds, slack });
        self.kernels.screen(tile, owners, &self.shaped.outlines, how);
    }

    /// Gives each pair of a tile the constraints that it remembers from the last epoch.
    pub(super) fn recall_chains(&self, tile: &mut Tile<R>) {
        let chains = &mut tile.chains;
        chains.freedom = self.shaped.shapes.medium.freedom.map(R::get);
        chains.firsts = vec![NONE; tile.memories.len()];
        chains.screened = vec![Default::default(); tile.memories.len().div_ceil(BLOCK)];
        for pair in 0..tile.memories.len() {
            let [first, partner] = [0, 1].map(|side| {
                let end = self.owners[tile.slots.start + tile.ends[side][pair] as usize];
                end.renumbered(|place| self.origins[place])
            });
            for touch in self.accepted.touches.of(first, partner) {
                chains.append(pair, touch, R::ZERO);
            }
        }
        // About a quarter of the rows carry no load, and each colour ends in a block that is not full.
        let (loaded, spare) = (chains.constraints.len(), chains.constraints.len() / 4);
        chains.constraints.reserve_exact(spare);
        chains.levers.reserve_exact((loaded + spare) / BLOCK + tile.colours.len());
        tile.rows.reserve_exact(chains.levers.capacity());
    }
}

/// The loaded constraints of a tile, naming grains by place.
pub fn touches<'a, R: Real>(
    tile: &'a Tile<R>,
    owners: &'a [Partner],
) -> impl Iterator<Item = Contact<Touch<R>>> + 'a {
    crate::backend::cpu::listed(tile, owners).zip(&tile.chains.firsts).flat_map(
        |(contact, &first)| {
            let chain = Chains::chain(&tile.chains.constraints, first);
            chain.filter(|it| it.touch.load > R::ZERO).map(move |it| contact.map(|_| it.touch))
        },
    )
}
