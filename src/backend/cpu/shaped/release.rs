//! Sets every shape moving as it would if nothing touched it.

use rayon::prelude::*;

use crate::backend::Plan;
use crate::backend::cpu::Host;
use crate::backend::cpu::lanes::Record;
use crate::backend::cpu::records::Fields;
use crate::backend::cpu::storage::{fit, split};
use crate::model::{Grain, Shapes, V3};
use crate::physics::Real;
use crate::physics::contact::jacobian::Turning;
use crate::physics::dynamics::motion::{Motion, offset};

/// The motion and the turning of each of an owner's slots.
#[inline]
fn release<R: Real>(shapes: &Shapes<R>, grain: &Grain<R>, seconds: R) -> [Record<R>; 2] {
    let turning = shapes.turning(grain);
    [shapes.unforced(grain, &turning, seconds).record(), turning.record()]
}

impl<R: Real> Host<R> {
    pub(super) fn release_shapes(&mut self, plan: &Plan) {
        let (seconds, margin) = (R::of(plan.step.seconds), R::of(plan.margin));
        let crate::backend::cpu::shaped::Shaped { shapes, turnings, .. } = &mut self.shaped;
        fit(turnings, self.owners.len());
        let slots = || self.slabs.iter().map(|slab| slab.slots.len());
        let records = split(&mut self.motions, slots()).zip(split(turnings, slots()));
        let tasks: Vec<_> = self.slabs.iter().zip(records).collect();
        tasks.into_par_iter().for_each(|(slab, (motions, turnings))| {
            for ((owner, motion), turning) in
                self.owners[slab.slots.clone()].iter().zip(motions).zip(turnings)
            {
                [*motion, *turning] = owner
                    .grain()
                    .map_or_else(Default::default, |at| release(shapes, &self.grains[at], seconds));
            }
        });
        self.pose_grains(|host, place, mover| {
            let (grain, (_, unforced)) =
                (&host.grains[place], host.solved(host.first_slots[place] as usize));
            *mover = host.shaped.shapes.mover(grain, &unforced, seconds, margin);
            (grain.orientation, mover.stray)
        });
        for index in 0..self.bodies.len() {
            let body = self.body_as_grain(index);
            let (records, shaped) =
                (release(&self.shaped.shapes, &body, seconds), &mut self.shaped);
            let unforced = Motion::from_fields(records[0].0);
            shaped.movers[self.grains.len() + index] =
                shaped.shapes.mover(&body, &unforced, seconds, margin);
            for slot in self.bodies[index].slots() {
                [self.motions[slot], shaped.turnings[slot]] = records;
            }
            self.pose_parts(index, &body);
        }
        if self.model.has_moving_walls() {
            self.release_walls();
        }
    }

    /// A wall's slot follows one of the grain or the marker that could touch it.
    fn release_walls(&mut self) {
        let (one, zero, mut met) = (R::of(1.0), R::ZERO, 0);
        let turning = Turning { frame: [one, zero, zero, zero], inverse: V3::new(one, one, one) };
        for (slot, &end) in self.owners.iter().enumerate() {
            if let Some(mover) = self.mover_of(end) {
                met = if end.surface().is_some() { met } else { mover };
                continue;
            }
            let wall = &self.walls[end.surface().unwrap_or_default()];
            let point = offset(self.shaped.movers[met].solid.position, wall.anchor);
            let is_belt = wall.belt != V3::default();
            let normal = if is_belt { wall.distance(&self.forest, point).1 } else { V3::default() };
            let velocity = wall.velocity_at(point, normal);
            self.motions[slot] =
                Motion { velocity, inverse_mass: zero, spin: wall.spin, share: zero }.record();
            self.shaped.turnings[slot] = turning.record();
        }
    }
}
