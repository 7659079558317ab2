//! Moves the spheres, and the bodies among them.

use super::margins::StepMargins;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::{Layout, Slab};
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::world::FreeBody;
use crate::backend::cpu::kernels::advance::{Advance, Advanced};
use crate::backend::plan::Plan;
use crate::backend::status::Culprit;
use crate::model::{Body, Columns, Grain, Model};
use crate::physics::Real;
use crate::physics::dynamics::body::{advanced, top_speed};
use crate::physics::dynamics::motion::{Motion, SweptSphere};

/// Moves the plain spheres among the `grains` of a slab.
pub fn move_grains<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    layout: &Layout,
    slab: &Slab,
    (slots, columns): (&Slots<R>, &Columns<R>),
    grains: &mut [Grain<R>],
    swept_spheres: &[SweptSphere<R>],
) -> StepMargins {
    let how = Advance {
        kinds: &context.kinds,
        shapes: &context.shapes,
        sinks: &context.model.sinks_in_order(),
        motions: &slots.motions,
        columns,
        first: slab.grains.start,
        slots: &layout.first_slots[slab.grains.clone()],
        swept_spheres,
        spin_scale: layout.spin_scale(),
        gravity: context.model.gravity,
        seconds: plan.step.seconds,
        margin: plan.margin,
    };
    let Advanced { margin_needed, overrun, is_exhausted, non_finite } =
        context.kernels.advance(grains, &how);
    let non_finite = non_finite.map(Culprit::Grain);
    StepMargins { margin_needed, overrun, is_exhausted, non_finite, ..StepMargins::default() }
}

pub fn move_bodies<R: Real>(
    model: &Model,
    plan: &Plan,
    layout: &Layout,
    slots: &Slots<R>,
    bodies: &mut [FreeBody],
) -> StepMargins {
    let mut margins = StepMargins::default();
    let seconds = plan.step.seconds;
    let radius = model.least_radius;
    for (index, (free, rigid)) in bodies.iter_mut().zip(&model.bodies).enumerate() {
        let Motion { velocity, spin, .. } =
            Motion::from_fields(slots.motions[layout.bodies[index].slot].0.map(R::get));
        if !(velocity.dot(velocity) + spin.dot(spin)).is_finite() {
            margins.non_finite.get_or_insert(Culprit::Body(index));
            continue;
        }
        let unconstrained = free.state.velocity.plus(model.gravity, seconds);
        let margin_needed =
            top_speed(rigid, velocity - unconstrained, spin - free.state.angular_velocity);
        free.state =
            advanced(rigid, &Body { velocity, angular_velocity: spin, ..free.state }, seconds);
        let path = top_speed(rigid, velocity, spin) * seconds;
        margins = margins.max(StepMargins {
            margin_needed: margin_needed * seconds / radius,
            ..free.travel(path, plan, radius)
        });
    }
    margins
}
