//! Gives the bodies the impulses that their contacts start from.

use rayon::prelude::*;

use super::contacts::NEVER_CLOSES;
use super::kernels::Kernels;
use super::lanes::{Lanes, Record};
use super::phases::Then;
use super::records::{Fields, load_vector};
use super::shaped::rows::{gather, scatter};
use super::storage::{each, fit};
use super::tiles::Tile;
use super::{GRAINS_PER_TASK, Host};
use crate::backend::{Plan, Watch};
use crate::physics::dynamics::motion::Motion;
use crate::physics::joints::island::Since;
use crate::physics::{Number, Real, contact};

impl<R: Real> Host<R> {
    pub(super) fn warm_start(&mut self, plan: &Plan, watch: Watch) {
        self.enrich(plan, false);
        if plan.needs_unforced(&self.model, watch) {
            fit(&mut self.unforced, self.motions.len());
            copy(&self.motions, &mut self.unforced);
        }
        if watch.measures(&self.model.solver) {
            let mass = |slot: usize| Motion::from_fields(self.motions[slot].0).inverse_mass;
            each(self.motions.len()).map(mass).collect_into_vec(&mut self.whole);
        }
        self.apply_impulses();
    }

    /// Works the velocities out anew from the latest impulses.
    pub(super) fn refresh(&mut self) {
        copy(&self.unforced, &mut self.motions);
        self.apply_impulses();
    }

    fn apply_impulses(&mut self) {
        let pass = |kernels: &dyn Kernels<R>, tile: &mut Tile<R>, motions: &mut [Record<R>]| {
            kernels.warm_start(tile, motions)
        };
        self.pass_forwards(&[(pass, Then::Rest)], Since::Refresh);
    }
}

fn copy<R: Real>(from: &[Record<R>], to: &mut [Record<R>]) {
    let parts = from.par_chunks(GRAINS_PER_TASK).zip(to.par_chunks_mut(GRAINS_PER_TASK));
    parts.for_each(|(from, to)| to.copy_from_slice(from));
}

/// Copies of hubs still have the whole mass here; the shares that they are left with divide it.
#[inline(always)]
pub fn apply_impulses<L: Lanes>(lanes: L, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
    let never = lanes.splat(NEVER_CLOSES);
    for (index, (block, source)) in tile.rows.iter().zip(&tile.sources).enumerate() {
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let joint = Motion::from_fields(lanes.gather_joint(motions, block.ends(at)));
            let normal = load_vector(lanes, &block.normal, at);
            let mut impulse = load_vector(lanes, &block.impulses[tile.latest], at);
            if let Some(extras) = tile.extras.get(index) {
                impulse = impulse.plus(normal, -lanes.load(&extras.pull[at..]));
            }
            let kick = contact::kick(impulse, normal);
            let real = lanes.load(&block.bias[at..]).if_below(
                never,
                contact::hub_share(joint.inverse_mass),
                kick.share,
            );
            lanes.scatter_kick(Motion { share: real, ..kick }.fields(), motions, block.ends(at));
            if let Some(twists) = tile.twists.get(index) {
                let mut ends = gather(lanes, motions, block.ends(at));
                twists.apply(lanes, (at, false), &mut ends);
                scatter(lanes, ends, motions, block.ends(at));
            }
        }
    }
}
