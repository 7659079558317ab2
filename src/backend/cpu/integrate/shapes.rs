//! Moves the shapes, and the bodies among them.

use super::travel::Travel;
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::{Layout, Slab};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::world::World;
use crate::backend::plan::Plan;
use crate::backend::status::Culprit;
use crate::model::{Body, Grain};
use crate::physics::Real;
use crate::physics::dynamics::growth::is_ripe;
use crate::physics::dynamics::motion::{Reach, offset};

pub struct ShapeIntegrator<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub layout: &'a Layout,
    pub colliders: &'a Colliders<R>,
    pub slots: &'a Slots<R>,
}

impl<R: Real> ShapeIntegrator<'_, R> {
    /// Moves an owner. Returns how far its surface has turned and grown, and its kick.
    #[inline]
    fn move_shape(&self, grain: &mut Grain<R>, owner: usize) -> Option<(R, f64)> {
        let (shapes, seconds) = (&self.context.shapes, R::of(self.plan.step.seconds));
        let slot = self.layout.own_slot(owner);
        let motion = self.slots.motion(slot);
        let guess = &self.colliders.movers[owner];
        if !(motion.velocity.dot(motion.velocity) + motion.spin.dot(motion.spin)).get().is_finite()
        {
            return None;
        }
        let tried = self.colliders.tried.get(owner).copied();
        *grain = tried.unwrap_or_else(|| self.slots.advanced(shapes, grain, slot, seconds));
        let sway = shapes.sway(grain, seconds);
        let astray =
            motion.velocity.plus(guess.velocity, R::of(-0.5)).length().times_plus(seconds, sway);
        Some((sway, ((astray - guess.stray) / guess.solid.inner).get() + self.plan.margin))
    }

    pub fn move_grains(
        &self,
        slab: &Slab,
        grains: &mut [Grain<R>],
        reaches: &mut [Reach<R>],
    ) -> Travel {
        let (shapes, sinks, mut travel) =
            (&self.context.shapes, self.context.model.sinks_in_order(), Travel::default());
        for ((owner, grain), reach) in slab.grains.clone().zip(grains).zip(reaches) {
            let radius = grain.radius;
            let Some((sway, kick)) = self.move_shape(grain, owner) else {
                travel =
                    travel.max(Travel { non_finite: Some(Culprit::Grain(grain.id)), ..travel });
                continue;
            };
            grain.mark_sunk(&sinks);
            reach.radius = reach.radius + (grain.radius - radius) - sway;
            let (from_centre, room) =
                (offset::<R>(grain.position, reach.centre), reach.radius - grain.radius);
            let inner = self.colliders.movers[owner].solid.inner;
            travel.kick = travel.kick.max(kick);
            if from_centre.exceeds(room) {
                travel.outrun = travel.outrun.max(((from_centre.length() - room) / inner).get());
            }
            let next = from_centre.plus(grain.velocity, R::of(self.plan.step.seconds));
            travel.spent |= next.exceeds(room - sway - R::of(self.plan.margin) * inner)
                || is_ripe(grain, shapes.form_of(grain));
        }
        travel
    }

    pub fn move_bodies(&self, world: &mut World<R>) -> Travel {
        let model = &self.context.model;
        let mut travel = Travel::default();
        for index in 0..world.bodies.len() {
            let mut grain = world.body_as_grain(model, index);
            let Some((sway, kick)) = self.move_shape(&mut grain, world.grains.len() + index) else {
                travel.non_finite.get_or_insert(Culprit::Body(index));
                continue;
            };
            let free = &mut world.bodies[index];
            free.state = Body::from_grain(&grain.map(R::get));
            let path = free.state.velocity.length() * self.plan.step.seconds + sway.get();
            travel =
                travel.max(Travel { kick, ..free.travel(path, self.plan, model.least_radius) });
        }
        travel
    }
}
