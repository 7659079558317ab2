//! Runs a pass over every tile in turn, on as many threads as cannot touch the same slot.

use rayon::prelude::*;

use super::Host;
use super::hubs;
use super::kernels::Kernels;
use super::lanes::Record;
use super::tiles::{Slab, Tile, split};
use crate::physics::Real;
use crate::physics::island::Since;

/// What to do with the slots after a pass, besides merging copies.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Rest,
    Extrapolate { beta: f64 },
}

pub trait Pass<R>: Fn(&dyn Kernels<R>, &mut Tile<R>, &mut [Record<R>]) + Sync {}
impl<R, F: Fn(&dyn Kernels<R>, &mut Tile<R>, &mut [Record<R>]) + Sync> Pass<R> for F {}

fn no_pass<R>(_: &dyn Kernels<R>, _: &mut Tile<R>, _: &mut [Record<R>]) {}

/// With one slab of grains, even listing the tasks would show in the time of a sweep.
fn share_out<T: Send>(
    slabs: &[Slab],
    tasks: impl Iterator<Item = T>,
    work: impl Fn(T) + Sync + Send,
) {
    if slabs.get(1).is_none_or(|slab| slab.grains.is_empty()) {
        tasks.for_each(work);
    } else {
        tasks.collect::<Vec<_>>().into_par_iter().for_each(work);
    }
}

impl<R: Real> Host<R> {
    /// The order of the tiles is fixed, so the threads have no say in the result.
    pub(super) fn pass_forwards(&mut self, pass: &impl Pass<R>, since: Since, then: Then) {
        self.far_tile(pass);
        self.even_tiles(pass);
        // The odd tiles are the last to touch their slabs, which can then be finished while in
        // cache, unless a body spans them.
        if self.bodies.is_empty() {
            self.odd_tiles(pass, true, then);
        } else {
            self.odd_tiles(pass, true, Then::Rest);
            self.merge_bodies(since);
            self.finish_slots(then);
        }
    }

    pub(super) fn pass_backwards(&mut self, pass: &impl Pass<R>, then: Then) {
        self.odd_tiles(pass, false, Then::Rest);
        self.even_tiles(pass);
        self.far_tile(pass);
        self.merge_bodies(Since::Return);
        self.odd_tiles(&no_pass, true, then);
    }

    pub(super) fn finish_slots(&mut self, then: Then) {
        if then != Then::Rest {
            self.odd_tiles(&no_pass, false, then);
        }
    }

    fn far_tile(&mut self, pass: &impl Pass<R>) {
        if let Some(tile) = self.tiles.last_mut() {
            pass(&*self.kernels, tile, &mut self.motions);
        }
    }

    fn even_tiles(&mut self, pass: &impl Pass<R>) {
        let lengths =
            self.slabs.chunks(2).map(|both| both.iter().map(|slab| slab.slots.len()).sum());
        let tiles = self.tiles[..self.slabs.len()].iter_mut().step_by(2);
        let tasks = tiles.zip(split(&mut self.motions, lengths));
        share_out(&self.slabs, tasks, |(tile, motions)| pass(&*self.kernels, tile, motions));
    }

    fn odd_tiles(&mut self, pass: &impl Pass<R>, merge: bool, then: Then) {
        let (kernels, slabs) = (&*self.kernels, &self.slabs);
        let (first, rest) = slabs.split_at(slabs.len().min(1));
        let groups = || std::iter::once(first).chain(rest.chunks(2));
        let lengths = || groups().map(|group| group.iter().map(|slab| slab.slots.len()).sum());
        let tiles = self.tiles[..slabs.len()].iter_mut().skip(1).step_by(2);
        let tiles = std::iter::once(None).chain(tiles.map(Some));
        let slots = split(&mut self.motions, lengths()).zip(split(&mut self.before, lengths()));
        share_out(slabs, groups().zip(tiles).zip(slots), |((group, tile), (motions, before))| {
            if let Some(tile) = tile {
                pass(kernels, tile, motions);
            }
            for slab in group.iter().filter(|_| merge) {
                let motions = &mut motions[slab.slots.start - group[0].slots.start..];
                slab.hubs.iter().for_each(|hub| hubs::merge(&mut motions[hub.clone()]));
            }
            if let Then::Extrapolate { beta } = then {
                kernels.extrapolate(motions, before, beta);
            }
        });
    }
}
