//! Moves the spheres, and the bodies among them.

use super::travel::Travel;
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
use crate::physics::dynamics::motion::{Motion, Reach, moved, offset};
use crate::physics::dynamics::rotation::turned;

pub fn move_grains<R: Real>(
    model: &Model,
    plan: &Plan,
    first_slots: &[u32],
    slots: &Slots<R>,
    grains: &mut [Grain<R>],
    reaches: &mut [Reach<R>],
) -> Travel {
    let (seconds, margin) = (R::of(plan.step.seconds), R::of(plan.margin));
    let (sinks, flight) = (model.sinks_in_order(), free_flight(model, plan));
    let (mut kick, mut outrun, mut spent, mut non_finite) = (R::ZERO, R::ZERO, false, None);
    for ((grain, &slot), reach) in grains.iter_mut().zip(first_slots).zip(reaches) {
        let Motion { velocity, spin, .. } = slots.motion(slot as usize);
        if !(velocity.dot(velocity) + spin.dot(spin)).get().is_finite() {
            non_finite = Some(non_finite.map_or(grain.id, |id: u32| id.min(grain.id)));
            continue;
        }
        let per_radius = R::of(1.0) / grain.radius;
        let (path, (free, stray)) = (velocity * seconds, flight(grain));
        (grain.velocity, grain.spin) = (velocity, spin);
        grain.position = moved(grain.position, path);
        grain.mark_sunk(&sinks);

        let astray = path.plus(free, seconds * R::of(-0.5));
        if astray.exceeds((kick - margin).times_plus(grain.radius, stray)) {
            kick = kick.at_least((astray.length() - stray).times_plus(per_radius, margin));
        }
        let (from_centre, room) =
            (offset(grain.position, reach.centre), reach.radius - grain.radius);
        if from_centre.exceeds(room) {
            outrun = outrun.at_least((from_centre.length() - room) * per_radius);
        }
        spent |= (from_centre + path).exceeds(room - margin * grain.radius);
    }
    // In a short loop of their own, the long chains of several grains overlap.
    for grain in grains {
        grain.orientation = turned(grain.orientation, grain.spin * (seconds / grain.radius));
    }
    Travel {
        kick: kick.get(),
        outrun: outrun.get(),
        spent,
        non_finite: non_finite.map(Culprit::Grain),
        ..Travel::default()
    }
}

pub fn move_bodies<R: Real>(
    model: &Model,
    plan: &Plan,
    layout: &Layout,
    slots: &Slots<R>,
    bodies: &mut [FreeBody],
) -> Travel {
    let (mut travel, seconds, radius) = (Travel::default(), plan.step.seconds, model.least_radius);
    for (index, (free, rigid)) in bodies.iter_mut().zip(&model.bodies).enumerate() {
        let Motion { velocity, spin, .. } =
            Motion::from_fields(slots.motions[layout.bodies[index].slot].0.map(R::get));
        if !(velocity.dot(velocity) + spin.dot(spin)).is_finite() {
            travel.non_finite.get_or_insert(Culprit::Body(index));
            continue;
        }
        let unforced = free.state.velocity.plus(model.gravity, seconds);
        let kick = top_speed(rigid, velocity - unforced, spin - free.state.angular_velocity);
        free.state =
            advanced(rigid, &Body { velocity, angular_velocity: spin, ..free.state }, seconds);
        let path = top_speed(rigid, velocity, spin) * seconds;
        travel =
            travel.max(Travel { kick: kick * seconds / radius, ..free.travel(path, plan, radius) });
    }
    travel
}
