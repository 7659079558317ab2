//! Predicts the unconstrained motion of every shape, and poses it for the step.

use crate::physics::dynamics::push::Push;
use rayon::prelude::*;

use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::lanes::Record;
use crate::backend::cpu::storage::{fit, split};
use crate::backend::plan::Plan;
use crate::model::{Column, Grain, Shapes, V3};
use crate::physics::Real;
use crate::physics::contact::jacobian::InertiaFrame;
use crate::physics::dynamics::motion::{Motion, offset};

/// The unconstrained motion and the inertia frame that all the slots of an owner start with.
#[inline]
fn free_records<R: Real>(
    shapes: &Shapes<R>,
    grain: &Grain<R>,
    is_newborn: bool,
    push: Option<Push<R>>,
    seconds: R,
) -> [Record<R>; 2] {
    let inertia_frame = shapes.inertia_frame(grain);
    let free = shapes.unconstrained(grain, is_newborn, &inertia_frame, seconds);
    let pushed = push.map_or(free, |push| push.on_shape(free, &inertia_frame, seconds));
    [pushed.record(), inertia_frame.record()]
}

pub fn predict<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    world: &World<R>,
    layout: &Layout,
    colliders: &mut Colliders<R>,
    slots: &mut Slots<R>,
) {
    let Context { model, shapes, .. } = context;
    let seconds = R::of(plan.step.seconds);
    let margin = R::of(plan.margin);
    predict_grains(context, world, layout, seconds, slots);
    colliders.pose_grains(
        model,
        world.grains.len(),
        |place| layout.is_posed(place),
        |place, collider| {
            let grain = &world.grains[place];
            *collider =
                shapes.collider(grain, &slots.motion(layout.own_slot(place)), seconds, margin);
            (grain.orientation, collider.speculative_margin)
        },
    );
    for (index, own) in layout.bodies.iter().enumerate() {
        let body = world.body_as_grain(model, index);
        let records = free_records(shapes, &body, false, None, seconds);
        let unconstrained = Motion::from_fields(records[0].0);
        colliders.posed[world.grains.len() + index] =
            shapes.collider(&body, &unconstrained, seconds, margin);
        for slot in own.body_contacts.iter().map(|body_contact| body_contact.slot).chain([own.slot])
        {
            [slots.motions[slot], slots.inertia_frames[slot]] = records;
        }
        colliders.pose_parts(context, index, &body);
    }
    if model.has_moving_walls() {
        predict_walls(context, layout, colliders, slots);
    }
}

fn predict_grains<R: Real>(
    context: &Context<R>,
    world: &World<R>,
    layout: &Layout,
    seconds: R,
    slots: &mut Slots<R>,
) {
    fit(&mut slots.inertia_frames, layout.owners.len());
    let of_grain = |place: usize| {
        let is_newborn = world.columns.get(Column::Newborn, place).is_some_and(|it| it > R::ZERO);
        let mut grain = world.grains[place];
        // The kernels of spheres need the spin in the axes of the world.
        if layout.is_mixed && context.kinds.is_plain(&grain) {
            grain.orientation = [R::of(1.0), R::ZERO, R::ZERO, R::ZERO];
        }
        let push = Push::at(&world.columns, place);
        let [free, frame] = free_records(&context.shapes, &grain, is_newborn, push, seconds);
        if context.model.is_fixed(grain.inverse_mass.get()) {
            return [
                Motion { velocity: V3::default(), ..Motion::from_fields(free.0) }.record(),
                frame,
            ];
        }
        [free, frame]
    };
    let lengths = || layout.slabs.iter().map(|slab| slab.slots.len());
    let records =
        split(&mut slots.motions, lengths()).zip(split(&mut slots.inertia_frames, lengths()));
    let tasks: Vec<_> = layout.slabs.iter().zip(records).collect();
    tasks.into_par_iter().for_each(|(slab, (motions, inertia_frames))| {
        for ((owner, motion), inertia_frame) in
            layout.owners[slab.slots.clone()].iter().zip(motions).zip(inertia_frames)
        {
            if owner.grain().is_none_or(|place| layout.is_posed(place)) {
                [*motion, *inertia_frame] = owner.grain().map_or_else(Default::default, of_grain);
            }
        }
    });
}

/// Gives each wall slot the wall's motion near the grain or body collider that could touch it,
/// which owns the nearest earlier slot that is not a surface's.
fn predict_walls<R: Real>(
    context: &Context<R>,
    layout: &Layout,
    colliders: &Colliders<R>,
    slots: &mut Slots<R>,
) {
    let one = R::of(1.0);
    let zero = R::ZERO;
    let mut met = 0;
    let inertia_frame =
        InertiaFrame { frame: [one, zero, zero, zero], inverse: V3::new(one, one, one) };
    for (slot, &end) in layout.owners.iter().enumerate() {
        if let Some(collider) = colliders.collider_of(&context.model, end) {
            met = if end.surface().is_some() { met } else { collider };
            continue;
        }
        if met < layout.first_slots.len() && !layout.is_posed(met) {
            continue;
        }
        let wall = &colliders.walls[end.surface().unwrap_or_default()];
        let point = offset(colliders.posed[met].solid.position, wall.anchor);
        let is_belt = wall.belt != V3::default();
        let normal = if is_belt { wall.distance(&context.bvh, point).1 } else { V3::default() };
        let velocity = wall.velocity_at(point, normal);
        slots.motions[slot] =
            Motion { velocity, inverse_mass: zero, spin: wall.spin, share: zero }.record();
        slots.inertia_frames[slot] = inertia_frame.record();
    }
}
