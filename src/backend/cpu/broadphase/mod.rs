//! The broadphase opens an epoch. It sorts the grains in space, lists the pairs that could touch,
//! and lays them out for the solver.

mod colour;
mod pairs;
mod slabs;
mod slots;
mod sort;
mod tiles;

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
        sort::pose_midway(context, world, colliders);
    }
    let finder = PairFinder { context, plan, world, colliders };
    let pairs = finder.grain_pairs();
    if model.has_shapes() {
        // Tiles of shapes have large lists. Freeing them all at once leaves no holes in the heap as
        // the tiles change size.
        tiles.clear();
    }
    slabs::deal_pairs(context, world.grains.len(), pairs, &mut layout.slabs, tiles);
    slots::assign_slots(model, &plan.grid, &world.grains, &finder.body_pairs(), layout, tiles);
    let filler = TileFiller { context, plan, accepted, world, layout };
    tiles.par_iter_mut().for_each(|tile| filler.fill(tile));
}
