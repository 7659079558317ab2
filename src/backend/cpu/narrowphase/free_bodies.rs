//! Sets the bodies among spheres moving as they would if nothing touched them. They are few, so they
//! are worked on one thread, in double precision.

use crate::backend::cpu::data::layout::{Grip, Layout};
use crate::backend::cpu::data::records::{Fields, low_words};
use crate::backend::cpu::data::slots::{Slots, body_record};
use crate::backend::cpu::data::world::World;
use crate::backend::plan::Plan;
use crate::model::{Marker, Model, V3};
use crate::physics::Real;
use crate::physics::collision::lookahead::along_path;
use crate::physics::contact::Probe;
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{moved, offset};

/// Sets the probes and the motions of every grip, and the probes of the walls that markers touch.
pub fn predict<R: Real>(
    model: &Model,
    plan: &Plan,
    world: &World<R>,
    layout: &Layout,
    slots: &mut Slots<R>,
) {
    let (states, fall) = (world.body_states(), model.gravity * plan.step.seconds);
    for (index, rigid) in model.bodies.iter().enumerate() {
        let (state, free) = (&states[index], &layout.bodies[index]);
        let (velocity, spin) = (state.velocity + fall, state.angular_velocity);
        slots.motions[free.slot] = body_record(velocity, rigid.inverse_mass, spin, 0.0);
        for (grip, contact) in free.grips.iter().zip(&mut slots.bodies[index].arms) {
            let Grip { first, surface, .. } = *grip;
            let (centre, radius) = match first.marker() {
                Some(Marker { body, part: corner }) => {
                    let (arm, radius) = body::marker(&model.bodies[body], &states[body], corner);
                    (body::beside(states[body].position, arm), radius)
                }
                None => (
                    world.grains[first.0 as usize].position,
                    world.grains[first.0 as usize].radius.get(),
                ),
            };
            let own = match first.marker() {
                Some(marker) => states[marker.body].velocity,
                None => world.grains[first.0 as usize].velocity.map(R::get),
            };
            let theirs = model.body_of(surface).map_or(fall * -1.0, |it| states[it].velocity);
            let path = (own - theirs) * if radius > 0.0 { plan.step.foresight } else { 0.0 };
            let measure = |way| body::distance(model, &states, surface, body::beside(centre, way));
            let plane = along_path(measure(V3::default()), (radius, path), measure);
            let (distance, normal) = (plane.distance, plane.normal);
            let owns_surface = model.body_of(surface) == Some(index);
            let to_touch = match owns_surface {
                true => (path * plane.ahead).across(normal).plus(normal, -distance),
                false => normal * -radius,
            };
            contact.arm = offset(centre, state.position) + to_touch;
            contact.yielding = body::yield_at(rigid, state, contact.arm, normal);
            let moving = velocity + spin.cross(contact.arm);
            slots.motions[grip.slot] = body_record(moving, contact.yielding, V3::default(), 0.0);

            // A marker poses as a sphere as wide as its body, and a surface as one that leaves the true gap.
            let posed =
                first.marker().map_or(radius, |marker| model.bodies[marker.body].inner_radius);
            let probe = |centre, radius: f64, velocity: V3<f64>, stray: f64| {
                let (radius, velocity, stray) = (R::of(radius), velocity.map(R::of), R::of(stray));
                Probe { place: low_words(centre), radius, velocity, stray }.record()
            };
            let facing = (moved(centre, normal * -2.0), 2.0 - (distance - radius) - posed);
            let stray =
                0.5 * plan.step.seconds * moving.length() + plan.margin * model.least_radius;
            if owns_surface {
                slots.spare[grip.slot] = probe(facing.0, facing.1, moving, stray);
                continue;
            }
            slots.spare[grip.slot] = probe(centre, posed, moving, stray);
            if model.body_of(surface).is_none() {
                slots.spare[grip.slot + 1] = probe(facing.0, facing.1, V3::default(), 0.0);
                slots.motions[grip.slot + 1] = body_record(V3::default(), 0.0, V3::default(), 0.0);
            }
        }
    }
}
