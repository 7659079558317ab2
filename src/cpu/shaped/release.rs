//! Sets every shape moving as it would if nothing touched it.

use rayon::prelude::*;

use crate::backend::Plan;
use crate::cpu::lanes::Record;
use crate::cpu::records::Fields;
use crate::cpu::tiles::split;
use crate::cpu::{Host, hubs};
use crate::model::{Grain, Shapes};
use crate::physics::Real;
use crate::physics::mover::Mover;

/// The mover of a grain, and the motion and the turning of each of its slots.
#[inline]
fn release<R: Real>(
    shapes: &Shapes<R>,
    grain: &Grain<R>,
    plan: &Plan,
) -> (Mover<R>, [Record<R>; 2]) {
    let (turning, seconds) = (shapes.turning(grain), R::of(plan.step.seconds));
    let unforced = shapes.unforced(grain, &turning, seconds);
    (
        shapes.mover(grain, &unforced, seconds, R::of(plan.margin)),
        [unforced.record(), turning.record()],
    )
}

impl<R: Real> Host<R> {
    pub(super) fn release_shapes(&mut self, plan: &Plan) {
        let bodies: Vec<_> = (0..self.bodies.len()).map(|body| self.body_as_grain(body)).collect();
        let super::Shaped { shapes, movers, turnings, .. } = &mut self.shaped;
        // The last stands for every wall.
        movers.truncate(self.grains.len());
        movers.resize(self.grains.len() + bodies.len() + 1, Mover::default());
        turnings.resize(self.owners.len(), Record::default());

        let slots = || self.slabs.iter().map(|slab| slab.slots.len());
        let records = split(&mut self.motions, slots()).zip(split(turnings, slots()));
        let parts = split(movers, self.slabs.iter().map(|slab| slab.grains.len()));
        let tasks: Vec<_> = self.slabs.iter().zip(parts).zip(records).collect();
        tasks.into_par_iter().for_each(|((slab, movers), (motions, turnings))| {
            let (mut last, mut records) = (None, Default::default());
            for ((owner, motion), turning) in
                self.owners[slab.slots.clone()].iter().zip(motions).zip(turnings)
            {
                let Some(grain) = owner.grain() else {
                    (*motion, *turning) = Default::default();
                    continue;
                };
                if last.replace(grain) != Some(grain) {
                    (movers[grain - slab.grains.start], records) =
                        release(shapes, &self.grains[grain], plan);
                }
                [*motion, *turning] = records;
            }
        });
        for (index, (free, body)) in self.bodies.iter().zip(&bodies).enumerate() {
            let (mover, records) = release(shapes, body, plan);
            movers[self.grains.len() + index] = mover;
            for slot in free.slots() {
                [self.motions[slot], turnings[slot]] = records;
            }
        }
    }

    /// Among shapes, a body is a hub whose copies lie apart.
    pub(in crate::cpu) fn merge_shaped_bodies(&mut self) {
        for free in &self.bodies {
            let mut records: Vec<_> = free.slots().map(|slot| self.motions[slot]).collect();
            hubs::merge(&mut records);
            free.slots().zip(records).for_each(|(slot, record)| self.motions[slot] = record);
        }
    }
}
