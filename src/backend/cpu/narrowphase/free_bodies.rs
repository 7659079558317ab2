//! Predicts the unconstrained motion of the bodies in a scene of spheres. They are few, so this
//! runs on one thread, in double precision.

use crate::backend::cpu::data::layout::{BodyContact, Layout};
use crate::backend::cpu::data::records::{Fields, low_words};
use crate::backend::cpu::data::slots::{Slots, body_record};
use crate::backend::cpu::data::world::World;
use crate::backend::plan::Plan;
use crate::model::{BodyCollider, Model, V3};
use crate::physics::Real;
use crate::physics::collision::lookahead::along_path;
use crate::physics::contact::PredictedSphere;
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{moved, offset};

/// Sets the predicted sphere and the motion of every body contact, and of each wall that a body
/// collider could touch.
pub fn predict<R: Real>(
    model: &Model,
    plan: &Plan,
    world: &World<R>,
    layout: &Layout,
    slots: &mut Slots<R>,
) {
    let states = world.body_states();
    let fall = model.gravity * plan.step.seconds;
    for (index, rigid) in model.bodies.iter().enumerate() {
        let state = &states[index];
        let free = &layout.bodies[index];
        let velocity = state.velocity + fall;
        let spin = state.angular_velocity;
        slots.motions[free.slot] = body_record(velocity, rigid.inverse_mass, spin, 0.0);
        for (body_contact, contact) in free.body_contacts.iter().zip(&mut slots.bodies[index].arms)
        {
            let BodyContact { first, surface, .. } = *body_contact;
            let (centre, radius) = match first.body_collider() {
                Some(BodyCollider { body, part: corner }) => {
                    let (arm, radius) =
                        body::body_collider(&model.bodies[body], &states[body], corner);
                    (body::beside(states[body].position, arm), radius)
                }
                None => (
                    world.grains[first.0 as usize].position,
                    world.grains[first.0 as usize].radius.get(),
                ),
            };
            let own = match first.body_collider() {
                Some(body_collider) => states[body_collider.body].velocity,
                None => world.grains[first.0 as usize].velocity.map(R::get),
            };
            let theirs = model.body_of(surface).map_or(fall * -1.0, |it| states[it].velocity);
            let path = (own - theirs) * if radius > 0.0 { plan.step.lookahead } else { 0.0 };
            let measure = |way| body::distance(model, &states, surface, body::beside(centre, way));
            let plane = along_path(measure(V3::default()), (radius, path), measure);
            let distance = plane.distance;
            let normal = plane.normal;
            let owns_surface = model.body_of(surface) == Some(index);
            let to_contact = match owns_surface {
                true => (path * plane.ahead).across(normal).plus(normal, -distance),
                false => normal * -radius,
            };
            contact.arm = offset(centre, state.position) + to_contact;
            contact.inverse_effective_mass =
                body::inverse_effective_mass_at(rigid, state, contact.arm, normal);
            let moving = velocity + spin.cross(contact.arm);
            slots.motions[body_contact.slot] =
                body_record(moving, contact.inverse_effective_mass, V3::default(), 0.0);

            // A body collider is represented by a sphere as wide as its body, and a surface by a
            // sphere that leaves the true gap.
            let posed = first
                .body_collider()
                .map_or(radius, |body_collider| model.bodies[body_collider.body].inner_radius);
            let prediction = |centre, radius: f64, velocity: V3<f64>, speculative_margin: f64| {
                let radius = R::of(radius);
                let velocity = velocity.map(R::of);
                let speculative_margin = R::of(speculative_margin);
                PredictedSphere { place: low_words(centre), radius, velocity, speculative_margin }
                    .record()
            };
            let facing = (moved(centre, normal * -2.0), 2.0 - (distance - radius) - posed);
            let speculative_margin =
                0.5 * plan.step.seconds * moving.length() + plan.margin * model.least_radius;
            if owns_surface {
                slots.spare[body_contact.slot] =
                    prediction(facing.0, facing.1, moving, speculative_margin);
                continue;
            }
            slots.spare[body_contact.slot] = prediction(centre, posed, moving, speculative_margin);
            if model.body_of(surface).is_none() {
                slots.spare[body_contact.slot + 1] =
                    prediction(facing.0, facing.1, V3::default(), 0.0);
                slots.motions[body_contact.slot + 1] =
                    body_record(V3::default(), 0.0, V3::default(), 0.0);
            }
        }
    }
}
