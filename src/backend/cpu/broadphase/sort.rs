//! Copies the accepted state in spatial order, and bounds each grain's path with a swept sphere.

use rayon::prelude::*;

use crate::backend::cpu::buckets::Buckets;
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::accepted::Accepted;
use crate::backend::cpu::data::world::{FreeBody, World};
use crate::backend::cpu::storage::{GRAINS_PER_TASK, each, renew};
use crate::backend::plan::Plan;
use crate::model::{Body, Grain};
use crate::physics::Real;
use crate::physics::collision::solid::Solid;
use crate::physics::dynamics::motion::{SweptSphere, swept_sphere};

/// The order depends only on positions and ids, so an exported state continues identically.
pub fn sort<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    accepted: &Accepted<R>,
    world: &mut World<R>,
) {
    let old = &accepted.grains;
    let grid = &plan.grid;
    let key =
        |at: usize| old[at].sink.is_none().then(|| grid.bucket(grid.finest, old[at].position));
    let id = |at: u32| old[at as usize].id;
    world.origins = Buckets::new([old.len(), grid.buckets as usize], key, id).members;
    let origins = &world.origins;
    renew(&mut world.grains, origins.len());
    world.grains.par_extend(each(origins.len()).map(|at| old[origins[at] as usize]));
    world.columns = accepted.columns.picked(origins.iter().map(|&old| old as usize));
    let free = |(index, &state): (usize, &Body)| FreeBody {
        state,
        room: plan.room(&context.model, index, &state),
    };
    world.bodies = accepted.bodies.iter().enumerate().map(free).collect();
    world.steps_done = 0;
    bound_paths(context, plan, &world.grains, &mut world.swept_spheres);
}

fn bound_paths<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    grains: &[Grain<R>],
    swept_spheres: &mut Vec<SweptSphere<R>>,
) {
    let seconds = R::of(plan.seconds());
    let skin = R::of(plan.skin);
    let fall = (context.model.gravity * plan.fall()).map(R::of);
    let bound = |grain| match context.model.has_shapes() {
        true => context.shapes.swept_sphere(grain, seconds, R::of(plan.fall()), skin),
        false => swept_sphere(grain, seconds, fall, skin),
    };
    grains.par_iter().with_min_len(GRAINS_PER_TASK).map(bound).collect_into_vec(swept_spheres);
}

/// A shape at the centre of its swept sphere, and the rest of that sphere as its margin.
#[inline]
pub fn midway<R: Real>(context: &Context<R>, world: &World<R>, place: usize) -> (Solid<R>, R) {
    let grain = &world.grains[place];
    let swept_sphere = &world.swept_spheres[place];
    let solid = context.shapes.solid(&Grain { position: swept_sphere.centre, ..*grain });
    (solid, swept_sphere.radius - grain.radius)
}

/// Poses the bodies, and each grain [`midway`]. A mixed epoch needs too few grains to pose all.
pub fn pose_midway<R: Real>(
    context: &Context<R>,
    world: &World<R>,
    is_mixed: bool,
    colliders: &mut Colliders<R>,
) {
    colliders.pose_grains(
        &context.model,
        world.grains.len(),
        |_| !is_mixed,
        |place, collider| {
            (collider.solid, collider.speculative_margin) = midway(context, world, place);
            (world.grains[place].orientation, collider.speculative_margin)
        },
    );
    for index in 0..world.bodies.len() {
        colliders.pose_parts(context, index, &world.body_as_grain(&context.model, index));
    }
}
