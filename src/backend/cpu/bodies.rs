//! Free bodies on the host. They are few, so they are worked on one thread, in double precision.

use super::Host;
use super::contacts::low_words;
use super::integrate::Travel;
use super::records::Fields;
use crate::backend::{Culprit, Plan};
use crate::model::{Body, Marker, Partner, V3};
use crate::physics::Real;
use crate::physics::collision::lookahead::along_path;
use crate::physics::contact::Probe;
use crate::physics::dynamics::body::{self, advanced, top_speed};
use crate::physics::dynamics::motion::{Motion, moved, offset};
use crate::physics::joints::island::Since;

/// A body in an epoch.
pub struct Free {
    pub state: Body,
    /// How much further its points may travel before a grain that was not listed could be hit.
    pub room: f64,
    /// The slot of its own motion, in which the spin is its angular velocity.
    pub slot: usize,
    pub grips: Vec<Grip>,
    /// Among shapes, the sum of their shares, and what their last merge added to its motion.
    pub shares: f64,
    pub gain: [f64; 8],
}

impl Free {
    /// Its own, and then those of its grips.
    pub fn slots(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.slot).chain(self.grips.iter().map(|grip| grip.slot))
    }

    /// Takes the `path` of its points in a step from its room.
    pub fn travel(&mut self, path: f64, plan: &Plan, radius: f64) -> Travel {
        self.room -= path;
        let spent = self.room < path + plan.margin * radius;
        Travel { outrun: -self.room / radius, spent, ..Travel::default() }
    }
}

/// A listed pair that has a body at one end, and that end's slot.
#[derive(Clone, Copy)]
pub struct Grip {
    pub slot: usize,
    /// The grain or the marker, and the surface.
    pub pair: (Partner, usize),
    arm: V3<f64>,
    yielding: f64,
}

impl Grip {
    pub fn new(slot: u32, first: Partner, surface: usize) -> Self {
        Self { slot: slot as usize, pair: (first, surface), arm: V3::default(), yielding: 0.0 }
    }
}

impl<R: Real> Host<R> {
    pub(super) fn body_states(&self) -> Vec<Body> {
        self.bodies.iter().map(|body| body.state).collect()
    }

    /// Sets the probes and the motions of every grip, and the probes of the walls that markers touch.
    pub(super) fn release_bodies(&mut self, plan: &Plan) {
        let (states, fall) = (self.body_states(), self.model.gravity * plan.step.seconds);
        for (index, rigid) in self.model.bodies.iter().enumerate() {
            let (state, free) = (&states[index], &mut self.bodies[index]);
            let (velocity, spin) = (state.velocity + fall, state.angular_velocity);
            self.motions[free.slot] = motion(velocity, rigid.inverse_mass, spin, 0.0);
            for grip in &mut free.grips {
                let (first, surface) = grip.pair;
                let (centre, radius) = match first.marker() {
                    Some(Marker { body, part: corner }) => {
                        let (arm, radius) =
                            body::marker(&self.model.bodies[body], &states[body], corner);
                        (body::beside(states[body].position, arm), radius)
                    }
                    None => (
                        self.grains[first.0 as usize].position,
                        self.grains[first.0 as usize].radius.get(),
                    ),
                };
                let own = match first.marker() {
                    Some(marker) => states[marker.body].velocity,
                    None => self.grains[first.0 as usize].velocity.map(R::get),
                };
                let theirs =
                    self.model.body_of(surface).map_or(fall * -1.0, |it| states[it].velocity);
                let path = (own - theirs) * if radius > 0.0 { plan.step.foresight } else { 0.0 };
                let measure =
                    |way| body::distance(&self.model, &states, surface, body::beside(centre, way));
                let plane = along_path(measure(V3::default()), (radius, path), measure);
                let (distance, normal) = (plane.distance, plane.normal);
                let owns_surface = self.model.body_of(surface) == Some(index);
                let to_touch = match owns_surface {
                    true => (path * plane.ahead).across(normal).plus(normal, -distance),
                    false => normal * -radius,
                };
                grip.arm = offset(centre, state.position) + to_touch;
                grip.yielding = body::yield_at(rigid, state, grip.arm, normal);
                let moving = velocity + spin.cross(grip.arm);
                self.motions[grip.slot] = motion(moving, grip.yielding, V3::default(), 0.0);

                // A marker poses as a sphere as wide as its body, and a surface as one that leaves the true gap.
                let posed = first
                    .marker()
                    .map_or(radius, |marker| self.model.bodies[marker.body].inner_radius);
                let probe = |centre, radius: f64, velocity: V3<f64>, stray: f64| {
                    let (radius, velocity, stray) =
                        (R::of(radius), velocity.map(R::of), R::of(stray));
                    Probe { place: low_words(centre), radius, velocity, stray }.record()
                };
                let facing = (moved(centre, normal * -2.0), 2.0 - (distance - radius) - posed);
                let stray = 0.5 * plan.step.seconds * moving.length()
                    + plan.margin * self.model.least_radius;
                if owns_surface {
                    self.spare[grip.slot] = probe(facing.0, facing.1, moving, stray);
                    continue;
                }
                self.spare[grip.slot] = probe(centre, posed, moving, stray);
                if self.model.body_of(surface).is_none() {
                    self.spare[grip.slot + 1] = probe(facing.0, facing.1, V3::default(), 0.0);
                    self.motions[grip.slot + 1] = motion(V3::default(), 0.0, V3::default(), 0.0);
                }
            }
        }
    }

    /// Gives each body the impulses that its grips took, and renews them.
    pub(super) fn merge_bodies(&mut self, since: Since) {
        if self.has_shapes() {
            return self.merge_shaped_bodies(since);
        }
        for (free, rigid) in self.bodies.iter().zip(&self.model.bodies) {
            let read = |slot: usize| Motion::from_fields(self.motions[slot].0.map(R::get));
            let old = read(free.slot);
            let (mut push, mut twist, mut shares) = (V3::default(), V3::default(), 0.0);
            for (grip, copy) in free.grips.iter().map(|grip| (grip, read(grip.slot))) {
                if copy.share > 0.0 {
                    let impulse = (copy.velocity - old.velocity - old.spin.cross(grip.arm))
                        * copy.inverse_mass.recip();
                    (push, twist) = (push + impulse, twist + grip.arm.cross(impulse));
                    shares += copy.share / grip.yielding;
                }
            }
            let velocity = old.velocity.plus(push, rigid.inverse_mass);
            let spin = old.spin + body::spun_by(rigid, &free.state, twist);
            self.motions[free.slot] = motion(velocity, rigid.inverse_mass, spin, 0.0);
            for grip in &free.grips {
                let share = Motion::from_fields(self.motions[grip.slot].0).share.get();
                if share > 0.0 {
                    let split = grip.yielding * shares / (share / grip.yielding);
                    self.motions[grip.slot] =
                        motion(velocity + spin.cross(grip.arm), split, V3::default(), share);
                }
            }
        }
    }

    pub(super) fn move_bodies(&mut self, plan: &Plan) -> Travel {
        let (mut travel, seconds, radius) =
            (Travel::default(), plan.step.seconds, self.model.least_radius);
        for (index, (free, rigid)) in self.bodies.iter_mut().zip(&self.model.bodies).enumerate() {
            let Motion { velocity, spin, .. } =
                Motion::from_fields(self.motions[free.slot].0.map(R::get));
            if !(velocity.dot(velocity) + spin.dot(spin)).is_finite() {
                travel.non_finite.get_or_insert(Culprit::Body(index));
                continue;
            }
            let unforced = free.state.velocity.plus(self.model.gravity, seconds);
            let kick = top_speed(rigid, velocity - unforced, spin - free.state.angular_velocity);
            free.state =
                advanced(rigid, &Body { velocity, angular_velocity: spin, ..free.state }, seconds);
            let path = top_speed(rigid, velocity, spin) * seconds;
            travel = travel
                .max(Travel { kick: kick * seconds / radius, ..free.travel(path, plan, radius) });
        }
        travel
    }
}

fn motion<R: Real>(
    velocity: V3<f64>,
    inverse_mass: f64,
    spin: V3<f64>,
    share: f64,
) -> crate::backend::cpu::lanes::Record<R> {
    crate::backend::cpu::lanes::Record(
        Motion { velocity, inverse_mass, spin, share }.fields().map(R::of),
    )
}
