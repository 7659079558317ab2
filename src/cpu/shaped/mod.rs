//! The stages of a scene with shapes, where they differ from those of spheres.
//!
//! A pair has a chain of constraints, each with a row and a lever. Grains and bodies are both
//! *owners* here, the bodies after the grains.

mod contacts;
mod integrate;
mod refine;
mod release;
pub mod rows;

use std::ops::Range;

use rayon::prelude::*;

use super::lanes::Record;
use super::tiles::Tile;
use super::{GRAINS_PER_TASK, Host};
use crate::model::{Contact, Grain, Model, Partner, Shapes, Touch, V3};
use crate::physics::Real;
use crate::physics::meeting::{Meeting, Obstacle};
use crate::physics::motion::Reach;
use crate::physics::mover::Mover;

/// The end of a chain.
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct Shaped<R> {
    /// Empty in a scene of spheres.
    pub shapes: Shapes<R>,
    /// By owner, at the start of the step and in the trial pose.
    movers: Vec<Mover<R>>,
    trials: Vec<Mover<R>>,
    /// By slot.
    turnings: Vec<Record<R>>,
}

impl<R: Real> Shaped<R> {
    pub fn new(model: &Model) -> Self {
        let shapes = model.shapes.as_ref().map(|shapes| shapes.map(R::of));
        Self { shapes: shapes.unwrap_or_default(), ..Self::default() }
    }
}

/// What a tile holds for its shapes.
#[derive(Default)]
pub struct Chains<R> {
    /// By pair.
    links: Vec<Link<R>>,
    /// Those of this step, and those of the one before.
    constraints: Vec<Constraint<R>>,
    earlier: Vec<Constraint<R>>,
    /// Beside each block of rows.
    pub levers: Vec<rows::LeverBlock<R>>,
    /// The colour and the blocks of each part of a sweep. No part has two rows of one pair.
    parts: Vec<(u32, Range<usize>)>,
    pub freedom: V3<f64>,
}

#[derive(Clone, Copy)]
struct Link<R> {
    first: u32,
    /// The normal that the last search ended with.
    seed: V3<R>,
    /// At the start of the step, or less.
    gap: R,
}

#[derive(Clone, Copy)]
struct Constraint<R> {
    touch: Touch<R>,
    /// The gap that the row foresees for a step without motion.
    gap: R,
    next: u32,
    row: u32,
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
        let mut next = self.links[pair].first;
        while let Some(constraint) = self.constraints.get(next as usize) {
            (tail, next, rank) = (Some(next), constraint.next, rank + 1);
        }
        match tail {
            Some(tail) => self.constraints[tail as usize].next = number,
            None => self.links[pair].first = number,
        }
        self.constraints.push(Constraint { touch, gap, next: NONE, row: NONE });
        (number, rank)
    }

    /// The rows of a pair, in their order.
    pub fn rows_of(&self, pair: usize) -> impl Iterator<Item = usize> {
        let first = self.links.get(pair).map_or(NONE, |link| link.first);
        Self::chain(&self.constraints, first).map(|it| it.row as usize)
    }
}

impl<R: Real> Host<R> {
    pub(super) fn has_shapes(&self) -> bool {
        self.model.shapes.is_some()
    }

    /// None for a wall.
    #[inline]
    fn owner_of(&self, end: Partner) -> Option<usize> {
        end.grain().or_else(|| {
            let body = end.marker().map(|marker| marker.body);
            Some(self.grains.len() + body.or_else(|| self.model.body_of(end.surface()?))?)
        })
    }

    fn body_as_grain(&self, body: usize) -> Grain<R> {
        self.bodies[body].state.as_grain(&self.model.bodies[body]).map(R::of)
    }

    /// A listed pair among `movers`, and its two ends. A wall's does not move.
    #[inline]
    fn meet<'a>(
        &'a self,
        movers: &'a [Mover<R>],
        tile: &Tile<R>,
        pair: usize,
    ) -> (Meeting<'a, R>, [&'a Mover<R>; 2]) {
        let end = |side: usize| self.owners[tile.slots.start + tile.ends[side][pair] as usize];
        let mover = |side: usize| &movers[self.owner_of(end(side)).unwrap_or(movers.len() - 1)];
        let ends = [mover(0), mover(1)];
        let second = match end(1).surface().filter(|&index| index < self.model.surface_of(0)) {
            Some(wall) => Obstacle::Wall(self.model.surfaces[wall].anchor, &self.surfaces[wall]),
            None => Obstacle::Solid(&ends[1].solid),
        };
        (Meeting::new(&ends[0].solid, second, &self.shaped.shapes.members), ends)
    }

    /// Drops the pairs of grains whose outer balls could meet, but whose surfaces could not.
    pub(super) fn sift_pairs(&mut self) {
        let Shaped { shapes, movers, .. } = &mut self.shaped;
        let grains = self.grains.par_iter().zip(&self.reaches).with_min_len(GRAINS_PER_TASK);
        let midway = |(grain, reach): (&Grain<R>, &Reach<R>)| Mover {
            solid: shapes.solid(&Grain { position: reach.centre, ..*grain }),
            stray: reach.radius - grain.radius,
            ..Mover::default()
        };
        grains.map(midway).collect_into_vec(movers);
        self.search.found.par_iter_mut().for_each(|pairs| {
            pairs.retain(|&(first, partner)| {
                let Some(second) = partner.grain() else { return true };
                let (a, b) = (&movers[first as usize], &movers[second]);
                let meeting = Meeting::new(&a.solid, Obstacle::Solid(&b.solid), &shapes.members);
                meeting.deepest(&mut V3::default(), a.stray + b.stray).is_some()
            });
        });
    }

    /// Gives each pair of a tile the constraints that it remembers from the last epoch.
    pub(super) fn recall_chains(&self, tile: &mut Tile<R>) {
        let chains = &mut tile.chains;
        chains.freedom = self.shaped.shapes.medium.freedom.map(R::get);
        chains.constraints.clear();
        chains.links.clear();
        chains
            .links
            .resize(tile.memories.len(), Link { first: NONE, seed: V3::default(), gap: R::ZERO });
        for pair in 0..tile.memories.len() {
            let [first, partner] = [0, 1].map(|side| {
                let end = self.owners[tile.slots.start + tile.ends[side][pair] as usize];
                end.renumbered(|place| self.origins[place])
            });
            for touch in self.accepted.touches.of(first, partner) {
                chains.append(pair, touch, R::ZERO);
            }
        }
    }
}

/// The loaded constraints of a tile, naming grains by place.
pub fn touches<'a, R: Real>(
    tile: &'a Tile<R>,
    owners: &'a [Partner],
) -> impl Iterator<Item = Contact<Touch<R>>> + 'a {
    super::listed(tile, owners).zip(&tile.chains.links).flat_map(|(contact, link)| {
        let chain = Chains::chain(&tile.chains.constraints, link.first);
        chain.filter(|it| it.touch.load > R::ZERO).map(move |it| contact.map(|_| it.touch))
    })
}
