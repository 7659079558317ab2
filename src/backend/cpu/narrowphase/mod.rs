//! The narrowphase begins a step. It sets each slot to its unconstrained motion, measures the
//! listed pairs, and makes a row wherever the step could close a gap.

pub mod fluid;
mod free_bodies;
mod free_shapes;
mod free_spheres;
pub mod joints;
mod manifolds;
pub mod refine;
mod shape_rows;

use rayon::prelude::*;

use self::manifolds::ManifoldBuilder;
use super::colliders::Colliders;
use super::context::Context;
use super::data::layout::Layout;
use super::data::slots::Slots;
use super::data::tile::Tile;
use super::data::world::World;
use crate::backend::plan::Plan;
use crate::backend::status::Extremes;
use crate::physics::Real;

/// Runs the narrowphase, and returns the worst overlaps and impacts that it found.
pub fn run<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    world: &World<R>,
    layout: &Layout,
    colliders: &mut Colliders<R>,
    slots: &mut Slots<R>,
    tiles: &mut [Tile<R>],
) -> Extremes {
    colliders.pose_walls(&context.model, plan, world.steps_done);
    let has_shapes = context.model.has_shapes();
    if has_shapes {
        free_shapes::predict(context, plan, world, layout, colliders, slots);
    }
    if !has_shapes || layout.is_mixed {
        free_spheres::predict(context, plan, world, layout, &colliders.walls, slots);
    }
    if !has_shapes {
        free_bodies::predict(&context.model, plan, world, layout, slots);
    }
    let builder = ManifoldBuilder { context, plan, layout, colliders, slots };
    tiles.par_iter_mut().for_each(|tile| match tile.has_shapes {
        true => builder.make_rows(tile),
        false => {
            context.kernels.make_sphere_rows(tile, &slots.spare[tile.slots.clone()], &plan.step)
        }
    });
    tiles.iter().fold(Extremes::default(), |worst, tile| worst.max(tile.extremes))
}
