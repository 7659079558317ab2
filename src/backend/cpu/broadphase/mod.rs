//! The broadphase opens an epoch. It sorts the grains in space, lists the pairs that could touch,
//! and lays them out for the solver.

mod colour;
mod mixed;
mod pairs;
mod slabs;
mod slots;
mod sort;
mod tiles;
mod walls;

use rayon::prelude::*;

use self::pairs::PairFinder;
use self::tiles::TileFiller;
use super::colliders::Colliders;
use super::context::Context;
use super::data::accepted::Accepted;
use super::data::layout::Layout;
use super::data::tile::Tile;
use super::data::world::World;
use crate::backend::plan::Plan;
use crate::physics::Real;

/// A slab of a mixed epoch is as large as this many slabs of shapes, since most pairs are cheap.
const MIXED_SLABS: usize = 3;

/// `layout` must already say whether the epoch is mixed.
pub fn run<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    accepted: &Accepted<R>,
    world: &mut World<R>,
    colliders: &mut Colliders<R>,
    layout: &mut Layout,
    tiles: &mut Vec<Tile<R>>,
) {
    let model = &*context.model;
    sort::sort(context, plan, accepted, world);
    colliders.pose_walls(model, plan, 0);
    if model.has_shapes() {
        sort::pose_midway(context, world, layout.is_mixed, colliders);
    }
    let finder = PairFinder { context, plan, world, colliders, is_mixed: layout.is_mixed };
    let pairs = finder.grain_pairs();
    // Tiles of shapes have large lists. Freeing them all at once leaves no holes in the heap as the
    // tiles change size.
    tiles.retain(|tile| !tile.has_shapes);
    let slab_size = context.slab_size * if layout.is_mixed { MIXED_SLABS } else { 1 };
    slabs::deal_pairs(model, slab_size, world.grains.len(), pairs, &mut layout.slabs, tiles);
    slots::assign_slots(model, &plan.grid, &world.grains, &finder.body_pairs(), layout, tiles);
    if layout.is_mixed {
        mixed::separate(context, &world.grains, layout, tiles);
    } else {
        tiles.iter_mut().for_each(|tile| tile.has_shapes = model.has_shapes());
    }
    let filler = TileFiller { context, plan, accepted, world, layout };
    tiles.par_iter_mut().for_each(|tile| filler.fill(tile));
}
