//! Mass splitting: a body, or a grain with many neighbours, gives each contact a sub-body with a share
//! of its mass. After a sweep the sub-bodies are merged.

use super::joints::hold_joints;
use super::system::System;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::slots::{Slots, body_record};
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::lanes::Record;
use crate::model::{Model, V3};
use crate::physics::Real;
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::joints::island::Since;

/// Adds the momentum that the copies gained to the hub, which comes first, and renews them.
pub fn merge<R: Real>(slots: &mut [Record<R>]) {
    let Some((own, copies)) = slots.split_first_mut() else { return };
    let (hub, shares) = gather(own, copies.iter());
    *own = hub.record();
    copies.iter_mut().for_each(|copy| renew(&hub, shares, copy));
}

/// The hub with what its copies gained, and the sum of their shares.
#[inline(always)]
fn gather<'a, R: Real>(
    own: &Record<R>,
    copies: impl Iterator<Item = &'a Record<R>>,
) -> (Motion<R>, R) {
    let old = Motion::from_fields(own.0);
    let (mut hub, mut shares) = (old, R::ZERO);
    for copy in copies.map(|copy| Motion::from_fields(copy.0)) {
        if copy.share > R::ZERO {
            let weight = old.inverse_mass / copy.inverse_mass;
            hub.velocity = hub.velocity.plus(copy.velocity - old.velocity, weight);
            hub.spin = hub.spin.plus(copy.spin - old.spin, weight);
            shares = shares + copy.share;
        }
    }
    (hub, shares)
}

#[inline(always)]
fn renew<R: Real>(hub: &Motion<R>, shares: R, copy: &mut Record<R>) {
    let share = Motion::from_fields(copy.0).share;
    if share > R::ZERO {
        *copy = Motion { inverse_mass: hub.inverse_mass * shares / share, share, ..*hub }.record();
    }
}

/// Gives each body the impulses that its contacts took, and renews its sub-bodies.
pub fn merge_bodies<R: Real>(system: &mut System<R>, since: Since) {
    if system.context.model.has_shapes() {
        merge_among_shapes(system, since);
    } else {
        merge_among_spheres(&system.context.model, system.world, system.layout, system.slots);
    }
}

fn merge_among_spheres<R: Real>(
    model: &Model,
    world: &World<R>,
    layout: &Layout,
    slots: &mut Slots<R>,
) {
    let Slots { motions, bodies, .. } = slots;
    for (index, (own, rigid)) in layout.bodies.iter().zip(&model.bodies).enumerate() {
        let grips = || own.grips.iter().map(|grip| grip.slot).zip(&bodies[index].arms);
        let read = |slot: usize| Motion::from_fields(motions[slot].0.map(R::get));
        let old = read(own.slot);
        let mut push = V3::default();
        let mut twist = V3::default();
        let mut shares = 0.0;
        for (copy, contact) in grips().map(|(slot, contact)| (read(slot), contact)) {
            if copy.share > 0.0 {
                let impulse = (copy.velocity - old.velocity - old.spin.cross(contact.arm))
                    * copy.inverse_mass.recip();
                push = push + impulse;
                twist = twist + contact.arm.cross(impulse);
                shares += copy.share / contact.yielding;
            }
        }
        let velocity = old.velocity.plus(push, rigid.inverse_mass);
        let spin = old.spin + body::spun_by(rigid, &world.bodies[index].state, twist);
        motions[own.slot] = body_record(velocity, rigid.inverse_mass, spin, 0.0);
        for (slot, contact) in grips() {
            let share = Motion::from_fields(motions[slot].0).share.get();
            if share > 0.0 {
                let split = contact.yielding * shares / (share / contact.yielding);
                motions[slot] =
                    body_record(velocity + spin.cross(contact.arm), split, V3::default(), share);
            }
        }
    }
}

/// A body is split as a grain is, but its sub-bodies lie apart. Its joints answer before they are renewed.
fn merge_among_shapes<R: Real>(system: &mut System<R>, since: Since) {
    let Slots { motions, bodies, .. } = system.slots;
    for (own, split) in system.layout.bodies.iter().zip(bodies).filter(|it| !it.0.grips.is_empty())
    {
        let old = motions[own.slot];
        let (hub, shares) = gather(&old, own.grips.iter().map(|grip| &motions[grip.slot]));
        motions[own.slot] = hub.record();
        split.shares = shares.get();
        split.gain = std::array::from_fn(|at| (hub.fields()[at] - old.0[at]).get());
    }
    hold_joints(system, Some(since));
    let Slots { motions, bodies, .. } = system.slots;
    for (own, split) in system.layout.bodies.iter().zip(bodies) {
        let hub = Motion::from_fields(motions[own.slot].0);
        for grip in &own.grips {
            renew(&hub, R::of(split.shares), &mut motions[grip.slot]);
        }
    }
}
