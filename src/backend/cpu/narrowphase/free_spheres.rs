//! Predicts the unconstrained motion of every sphere, and represents the walls near it as spheres.

use crate::physics::dynamics::push::Push;
use rayon::prelude::*;

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::{Fields, low_words};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kinds::is_simple_wall;
use crate::backend::cpu::storage::split;
use crate::backend::plan::Plan;
use crate::model::{Bvh, FACETS, Grain, SurfaceShape, V3, Wall};
use crate::physics::Real;
use crate::physics::contact::PredictedSphere;
use crate::physics::dynamics::motion::{Motion, moved, offset};

/// Sets the slots of the plain spheres, and of the walls that the kernels of spheres pair them with.
pub fn predict<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    world: &World<R>,
    layout: &Layout,
    walls: &[Wall<R>],
    slots: &mut Slots<R>,
) {
    let fall = (context.model.gravity * plan.step.seconds).map(R::of);
    let half_step = R::of(0.5 * plan.step.seconds);
    let margin = R::of(plan.margin);
    let spin_scale = R::of(layout.spin_scale());
    let times = [plan.step.seconds, plan.step.lookahead].map(R::of);
    let lengths = || layout.slabs.iter().map(|slab| slab.slots.len());
    let parts = split(&mut slots.spare, lengths()).zip(split(&mut slots.motions, lengths()));
    let tasks: Vec<_> =
        layout.slabs.iter().zip(parts).filter(|(slab, _)| !slab.grains.is_empty()).collect();
    tasks.into_par_iter().for_each(|(slab, (predictions, motions))| {
        // A wall's slot comes after the slot of the grain that could touch it.
        let mut grain = &world.grains[slab.grains.start];
        let mut free = Default::default();
        let mut faces = [Default::default(); FACETS];
        for ((owner, prediction), motion) in
            layout.owners[slab.slots.clone()].iter().zip(predictions).zip(motions)
        {
            if let Some(index) = owner.surface() {
                let is_plain = context.kinds.is_plain(grain);
                if !layout.is_mixed || is_plain && is_simple_wall(&context.model, *owner) {
                    let (sphere, wall) =
                        wall_as_sphere(&context.bvh, grain, free, &walls[index], &mut faces);
                    *prediction = sphere.record();
                    *motion = wall.with_spin_times(spin_scale).record();
                }
                continue;
            }
            grain = &world.grains[owner.0 as usize];
            if !context.kinds.is_plain(grain) {
                continue;
            }
            let Grain { position, radius, spin, inverse_mass, .. } = *grain;
            let velocity = context.kinds.free_velocity(&context.shapes, grain, fall, times[0]);
            let mut own = Motion { velocity, inverse_mass, spin, share: R::ZERO };
            if let Some(push) = Push::at(&world.columns, owner.0 as usize) {
                own = push.on_sphere(own, radius, times[0]);
            }
            let velocity = own.velocity;
            let speculative_margin = velocity.length().mul_add(half_step, margin * radius);
            free = (velocity, speculative_margin, times);
            *prediction = PredictedSphere {
                place: low_words(position),
                radius,
                velocity,
                speculative_margin,
            }
            .record();
            *motion = own.with_spin_times(spin_scale).record();
        }
    });
}

/// Represents a wall by a sphere with the same gap and normal, so that the kernels need no special
/// case for walls. Returns the predicted sphere and its motion. The first surface of a mesh fills
/// `faces` for all of that mesh's surfaces.
#[inline]
fn wall_as_sphere<R: Real>(
    bvh: &Bvh<R>,
    grain: &Grain<R>,
    free: (V3<R>, R, [R; 2]),
    wall: &Wall<R>,
    faces: &mut [(R, V3<R>); FACETS],
) -> (PredictedSphere<R>, Motion<R>) {
    let point = offset(grain.position, wall.anchor);
    let away @ (distance, normal) = match wall.shape {
        SurfaceShape::Mesh { facet, .. } => {
            if facet == 0 {
                *faces = wall.faces(bvh, (grain.position, grain.radius), free);
            }
            faces[facet as usize]
        }
        _ => wall.predicted(point, grain.radius, free.0, free.2[1]),
    };
    let motion = if wall.moves {
        wall.motion(point, grain.radius, away)
    } else {
        Motion::from_fields([R::ZERO; 8])
    };
    // The centre is within half the shortest period, so that no periodic image of it is nearer.
    let place = low_words(moved(grain.position, normal * R::of(-2.0)));
    let radius = R::of(2.0) - distance;
    (
        PredictedSphere { place, radius, velocity: motion.velocity, speculative_margin: R::ZERO },
        motion,
    )
}
