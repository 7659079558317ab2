//! Moves the spheres, and the bodies among them.

use super::margins::StepMargins;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::world::FreeBody;
use crate::backend::cpu::narrowphase::free_spheres::free_flight;
use crate::backend::plan::Plan;
use crate::backend::status::Culprit;
use crate::model::{Body, Grain, Model};
use crate::physics::Real;
use crate::physics::dynamics::body::{advanced, top_speed};
use crate::physics::dynamics::motion::{Motion, SweptSphere, moved, offset};
use crate::physics::dynamics::rotation::turned;

pub fn move_grains<R: Real>(
    model: &Model,
    plan: &Plan,
    first_slots: &[u32],
    slots: &Slots<R>,
    grains: &mut [Grain<R>],
    swept_spheres: &mut [SweptSphere<R>],
) -> StepMargins {
    let seconds = R::of(plan.step.seconds);
    let margin = R::of(plan.margin);
    let sinks = model.sinks_in_order();
    let flight = free_flight(model, plan);
    let mut margin_needed = R::ZERO;
    let mut overrun = R::ZERO;
    let mut is_exhausted = false;
    let mut non_finite = None;
    for ((grain, &slot), swept_sphere) in grains.iter_mut().zip(first_slots).zip(swept_spheres) {
        let Motion { velocity, spin, .. } = slots.motion(slot as usize);
        if !(velocity.dot(velocity) + spin.dot(spin)).get().is_finite() {
            non_finite = Some(non_finite.map_or(grain.id, |id: u32| id.min(grain.id)));
            continue;
        }
        let per_radius = R::of(1.0) / grain.radius;
        let path = velocity * seconds;
        let (free, speculative_margin) = flight(grain);
        grain.velocity = velocity;
        grain.spin = spin;
        grain.position = moved(grain.position, path);
        grain.mark_removed(&sinks);

        let astray = path.plus(free, seconds * R::of(-0.5));
        if astray.exceeds((margin_needed - margin).mul_add(grain.radius, speculative_margin)) {
            margin_needed = margin_needed
                .max((astray.length() - speculative_margin).mul_add(per_radius, margin));
        }
        let from_centre = offset(grain.position, swept_sphere.centre);
        let room = swept_sphere.radius - grain.radius;
        if from_centre.exceeds(room) {
            overrun = overrun.max((from_centre.length() - room) * per_radius);
        }
        is_exhausted |= (from_centre + path).exceeds(room - margin * grain.radius);
    }
    // A separate short loop lets the processor overlap the long dependency chains of several
    // grains.
    for grain in grains {
        grain.orientation = turned(grain.orientation, grain.spin * (seconds / grain.radius));
    }
    StepMargins {
        margin_needed: margin_needed.get(),
        overrun: overrun.get(),
        is_exhausted,
        non_finite: non_finite.map(Culprit::Grain),
        ..StepMargins::default()
    }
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
