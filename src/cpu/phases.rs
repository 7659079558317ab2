//! Runs a pass over every tile in turn, on as many threads as cannot touch the same slot.

use rayon::prelude::*;

use super::Host;
use super::hubs;
use super::kernels::Kernels;
use super::lanes::Record;
use super::tiles::{Tile, split};
use crate::physics::Real;

/// What to do with the slots after a pass, besides merging the copies of hubs.
#[derive(Clone, Copy, PartialEq)]
pub enum Then {
    Rest,
    Extrapolate { beta: f64 },
}

impl<R: Real> Host<R> {
    /// The order of the tiles is fixed, so the threads have no say in the result.
    pub(super) fn pass_over_tiles(
        &mut self,
        pass: impl Fn(&dyn Kernels<R>, &mut Tile<R>, &mut [Record<R>]) + Sync,
        then: Then,
    ) {
        let (kernels, slabs) = (&*self.kernels, &self.slabs);
        let Some((far_reaching, tiles)) = self.tiles.split_last_mut() else { return };
        pass(kernels, far_reaching, &mut self.motions);

        let even = slabs.chunks(2).map(|both| both.iter().map(|slab| slab.slots.len()).sum());
        let tasks: Vec<_> =
            tiles.iter_mut().step_by(2).zip(split(&mut self.motions, even)).collect();
        tasks.into_par_iter().for_each(|(tile, motions)| pass(kernels, tile, motions));

        // The odd tiles are the last to touch their slabs, which are then finished while in cache.
        let (first, rest) = slabs.split_at(slabs.len().min(1));
        let groups = || std::iter::once(first).chain(rest.chunks(2));
        let odd = || groups().map(|group| group.iter().map(|slab| slab.slots.len()).sum());
        let tiles = std::iter::once(None).chain(tiles.iter_mut().skip(1).step_by(2).map(Some));
        let slots = split(&mut self.motions, odd()).zip(split(&mut self.before, odd()));
        let tasks: Vec<_> = groups().zip(tiles).zip(slots).collect();
        tasks.into_par_iter().for_each(|((group, tile), (motions, before))| {
            if let Some(tile) = tile {
                pass(kernels, tile, motions);
            }
            for slab in group {
                let motions = &mut motions[slab.slots.start - group[0].slots.start..];
                slab.hubs.iter().for_each(|hub| hubs::merge(&mut motions[hub.clone()]));
            }
            if let Then::Extrapolate { beta } = then {
                kernels.extrapolate(motions, before, beta);
            }
        });
    }
}
