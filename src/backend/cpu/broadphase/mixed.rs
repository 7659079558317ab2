//! Gives the pairs of a mixed epoch to the kernels of spheres or to those of shapes.

use rayon::prelude::*;

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::tile::Tile;
use crate::model::Grain;
use crate::physics::Real;

/// Moves each tile's pairs that are not plain to a new tile behind it, and marks the grains that
/// need a collider.
pub fn separate<R: Real>(
    context: &Context<R>,
    grains: &[Grain<R>],
    layout: &mut Layout,
    tiles: &mut Vec<Tile<R>>,
) {
    let Context { model, kinds, .. } = context;
    let separated = |mut tile: Tile<R>| {
        let owners = &layout.owners[tile.slots.clone()];
        let is_plain = |slots: &[u32; 2]| {
            kinds.is_plain_pair(model, grains, slots.map(|slot| owners[slot as usize]))
        };
        let pairs = tile.ends[0].iter().zip(&tile.ends[1]).map(|(&a, &b)| [a, b]);
        let (plain, others): (Vec<_>, Vec<_>) = pairs.partition(is_plain);
        let mut shapes = Tile { slots: tile.slots.clone(), has_shapes: true, ..Tile::default() };
        shapes.set_ends(others.into_iter());
        tile.set_ends(plain.into_iter());
        [tile, shapes]
    };
    *tiles = std::mem::take(tiles).into_par_iter().flat_map_iter(separated).collect();
    layout.posed = grains.iter().map(|grain| !kinds.is_plain(grain)).collect();
    for tile in tiles.iter().filter(|tile| tile.has_shapes) {
        let owners = &layout.owners[tile.slots.clone()];
        for grain in tile.ends.iter().flatten().filter_map(|&slot| owners[slot as usize].grain()) {
            layout.posed[grain] = true;
        }
    }
}
