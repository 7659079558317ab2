//! Moves the shapes, and the bodies among them.

use super::margins::StepMargins;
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
use crate::physics::dynamics::motion::{SweptSphere, offset};

pub struct ShapeIntegrator<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub layout: &'a Layout,
    pub colliders: &'a Colliders<R>,
    pub slots: &'a Slots<R>,
}

impl<R: Real> ShapeIntegrator<'_, R> {
    /// Moves a grain or a body. Returns how far rotation and growth moved its surface, and the
    /// margin that it needed. Returns `None` if its motion is not finite.
    #[inline]
    fn move_shape(&self, grain: &mut Grain<R>, owner: usize) -> Option<(R, f64)> {
        let shapes = &self.context.shapes;
        let seconds = R::of(self.plan.step.seconds);
        let slot = self.layout.own_slot(owner);
        let motion = self.slots.motion(slot);
        let guess = &self.colliders.posed[owner];
        if !(motion.velocity.dot(motion.velocity) + motion.spin.dot(motion.spin)).get().is_finite()
        {
            return None;
        }
        let tried = self.colliders.tried.get(owner).copied();
        *grain = tried.unwrap_or_else(|| self.slots.advanced(shapes, grain, slot, seconds));
        let rotation_bound = shapes.rotation_bound(grain, seconds);
        let astray = motion
            .velocity
            .plus(guess.velocity, R::of(-0.5))
            .length()
            .mul_add(seconds, rotation_bound);
        Some((
            rotation_bound,
            ((astray - guess.speculative_margin) / guess.solid.inner).get() + self.plan.margin,
        ))
    }

    pub fn move_grains(
        &self,
        slab: &Slab,
        grains: &mut [Grain<R>],
        swept_spheres: &mut [SweptSphere<R>],
    ) -> StepMargins {
        let shapes = &self.context.shapes;
        let sinks = self.context.model.sinks_in_order();
        let mut margins = StepMargins::default();
        for ((owner, grain), swept_sphere) in slab.grains.clone().zip(grains).zip(swept_spheres) {
            if self.layout.is_mixed && self.context.kinds.is_plain(grain) {
                continue;
            }
            let radius = grain.radius;
            let Some((rotation_bound, margin_needed)) = self.move_shape(grain, owner) else {
                margins = margins
                    .max(StepMargins { non_finite: Some(Culprit::Grain(grain.id)), ..margins });
                continue;
            };
            grain.mark_removed(&sinks);
            swept_sphere.radius = swept_sphere.radius + (grain.radius - radius) - rotation_bound;
            let from_centre = offset::<R>(grain.position, swept_sphere.centre);
            let room = swept_sphere.radius - grain.radius;
            let inner = self.colliders.posed[owner].solid.inner;
            margins.margin_needed = margins.margin_needed.max(margin_needed);
            if from_centre.exceeds(room) {
                margins.overrun =
                    margins.overrun.max(((from_centre.length() - room) / inner).get());
            }
            let next = from_centre.plus(grain.velocity, R::of(self.plan.step.seconds));
            margins.is_exhausted |= next
                .exceeds(room - rotation_bound - R::of(self.plan.margin) * inner)
                || is_ripe(grain, shapes.form_of(grain));
        }
        margins
    }

    pub fn move_bodies(&self, world: &mut World<R>) -> StepMargins {
        let model = &self.context.model;
        let mut margins = StepMargins::default();
        for index in 0..world.bodies.len() {
            let mut grain = world.body_as_grain(model, index);
            let Some((rotation_bound, margin_needed)) =
                self.move_shape(&mut grain, world.grains.len() + index)
            else {
                margins.non_finite.get_or_insert(Culprit::Body(index));
                continue;
            };
            let free = &mut world.bodies[index];
            free.state = Body::from_grain(&grain.map(R::get));
            let path = free.state.velocity.length() * self.plan.step.seconds + rotation_bound.get();
            margins = margins.max(StepMargins {
                margin_needed,
                ..free.travel(path, self.plan, model.least_radius)
            });
        }
        margins
    }
}
