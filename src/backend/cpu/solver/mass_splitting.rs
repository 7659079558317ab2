//! Mass splitting: a body, or a grain with many neighbours, gives each contact a sub-body with a
//! share of its mass. After a sweep the sub-bodies are merged.

use std::hint::select_unpredictable;

use super::joints::solve_joints;
use super::system::System;
use crate::backend::cpu::data::layout::BodySlots;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::slots::{ContactArm, Slots, body_record};
use crate::backend::cpu::lanes::Record;
use crate::model::V3;
use crate::physics::Real;
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::joints::island::Since;

/// Adds the momentum that the sub-bodies gained to the split grain, which is in the first slot, and
/// renews the sub-bodies.
pub fn merge<R: Real>(slots: &mut [Record<R>]) {
    let Some((own, sub_bodies)) = slots.split_first_mut() else { return };
    let (merged, shares) = gather(own, sub_bodies.iter());
    *own = merged.record();
    sub_bodies.iter_mut().for_each(|sub_body| renew(&merged, shares, sub_body));
}

/// Returns the split grain's motion plus what its sub-bodies gained, and the sum of their shares.
#[inline(always)]
fn gather<'a, R: Real>(
    own: &Record<R>,
    sub_bodies: impl Iterator<Item = &'a Record<R>>,
) -> (Motion<R>, R) {
    let old = Motion::from_fields(own.0);
    let mut sums = own.0;
    let mut shares = R::ZERO;
    // Which sub-bodies have a row cannot be predicted, so the others get a weight of zero.
    for sub_body in sub_bodies {
        let Motion { inverse_mass, share, .. } = Motion::from_fields(sub_body.0);
        let weight =
            select_unpredictable(share > R::ZERO, old.inverse_mass / inverse_mass, R::ZERO);
        sums = std::array::from_fn(|at| (sub_body.0[at] - own.0[at]).mul_add(weight, sums[at]));
        shares = shares + share;
    }
    let Motion { velocity, spin, .. } = Motion::from_fields(sums);
    (Motion { velocity, spin, ..old }, shares)
}

/// Gives a sub-body the velocity of its split grain, and its share of the mass.
#[inline(always)]
fn renew<R: Real>(merged: &Motion<R>, shares: R, sub_body: &mut Record<R>) {
    let share = Motion::from_fields(sub_body.0).share;
    let split = merged.inverse_mass * shares / share;
    let inverse_mass = select_unpredictable(share > R::ZERO, split, merged.inverse_mass);
    *sub_body = Motion { inverse_mass, share, ..*merged }.record();
}

/// Gives each body the impulses that its contacts took, and renews its sub-bodies.
pub fn merge_bodies<R: Real>(system: &mut System<R>, since: Since) {
    if system.context.model.has_shapes() {
        merge_among_shapes(system, since);
    } else {
        merge_among_spheres(system);
    }
}

/// Adds what each body gained on the other ranks to what it gained here.
fn sum_over_ranks<R, const N: usize>(system: &System<R>, gains: &mut [[f64; N]]) {
    if let Some(seam) = system.seam.filter(|_| !gains.is_empty()) {
        seam.halo.network.sum(gains.as_flattened_mut());
    }
}

/// The impulse and the angular impulse that a body's sub-bodies took, and the sum of their shares.
fn impulses_on<R: Real>(own: &BodySlots, arms: &[ContactArm], motions: &[Record<R>]) -> [f64; 7] {
    let read = |slot: usize| Motion::from_fields(motions[slot].0.map(R::get));
    let old = read(own.slot);
    let mut push = V3::default();
    let mut turn = V3::default();
    let mut shares = 0.0;
    for (sub_body, contact) in own.body_contacts.iter().map(|it| read(it.slot)).zip(arms) {
        if sub_body.share > 0.0 {
            let impulse = (sub_body.velocity - old.velocity - old.spin.cross(contact.arm))
                * sub_body.inverse_mass.recip();
            push = push + impulse;
            turn = turn + contact.arm.cross(impulse);
            shares += sub_body.share / contact.inverse_effective_mass;
        }
    }
    [push.x, push.y, push.z, turn.x, turn.y, turn.z, shares]
}

fn merge_among_spheres<R: Real>(system: &mut System<R>) {
    let System { context, world, layout, .. } = *system;
    let splits = layout.bodies.iter().zip(&system.slots.bodies);
    let mut gains: Vec<_> =
        splits.map(|(own, it)| impulses_on(own, &it.arms, &system.slots.motions)).collect();
    sum_over_ranks(system, &mut gains);
    let Slots { motions, bodies, .. } = system.slots;
    for (index, (own, rigid)) in layout.bodies.iter().zip(&context.model.bodies).enumerate() {
        let [x, y, z, about_x, about_y, about_z, shares] = gains[index];
        let old = Motion::from_fields(motions[own.slot].0.map(R::get));
        let velocity = old.velocity.plus(V3::new(x, y, z), rigid.inverse_mass);
        let angular_impulse = V3::new(about_x, about_y, about_z);
        let spin = old.spin + body::spun_by(rigid, &world.bodies[index].state, angular_impulse);
        motions[own.slot] = body_record(velocity, rigid.inverse_mass, spin, 0.0);
        for (slot, contact) in own.body_contacts.iter().map(|it| it.slot).zip(&bodies[index].arms) {
            let share = Motion::from_fields(motions[slot].0).share.get();
            if share > 0.0 {
                let split = contact.inverse_effective_mass * shares
                    / (share / contact.inverse_effective_mass);
                motions[slot] =
                    body_record(velocity + spin.cross(contact.arm), split, V3::default(), share);
            }
        }
    }
}

/// Merges bodies as split grains are merged, although their sub-bodies' slots are not adjacent. The
/// joints are solved before the sub-bodies are renewed.
fn merge_among_shapes<R: Real>(system: &mut System<R>, since: Since) {
    let motions = &system.slots.motions;
    let gain_of = |own: &BodySlots| {
        let old = motions[own.slot];
        let (merged, shares) = gather(&old, own.body_contacts.iter().map(|it| &motions[it.slot]));
        let gain = |at: usize| merged.fields()[at].get() - old.0[at].get();
        std::array::from_fn(|at| if at < 8 { gain(at) } else { shares.get() })
    };
    let mut gains: Vec<[f64; 9]> = system.layout.bodies.iter().map(gain_of).collect();
    sum_over_ranks(system, &mut gains);
    let Slots { motions, bodies, .. } = system.slots;
    for ((own, split), [gain @ .., shares]) in system.layout.bodies.iter().zip(bodies).zip(gains) {
        let fields = &mut motions[own.slot].0;
        *fields = std::array::from_fn(|at| R::of(fields[at].get() + gain[at]));
        split.shares = shares;
        split.gain = gain;
    }
    solve_joints(system, Some(since));
    let Slots { motions, bodies, .. } = system.slots;
    for (own, split) in system.layout.bodies.iter().zip(bodies) {
        let merged = Motion::from_fields(motions[own.slot].0);
        for body_contact in &own.body_contacts {
            renew(&merged, R::of(split.shares), &mut motions[body_contact.slot]);
        }
    }
}
