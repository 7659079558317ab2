//! Counts the bytes that each stage reads and writes, for the benchmarks.

use super::data::layout::Layout;
use super::data::manifolds::JacobianBlock;
use super::data::records::RowBlock;
use super::data::tile::{Tile, count_pairs};
use super::lanes::{BLOCK, Record};
use crate::backend::stage::Stage;
use crate::model::Grain;
use crate::physics::Real;

/// The bytes that a stage, or one plain sweep, reads and writes, whether or not they are in cache.
pub fn bytes_moved<R: Real>(stage: Stage, layout: &Layout, tiles: &[Tile<R>]) -> u64 {
    let (record, grain) = (size_of::<Record<R>>() as u64, size_of::<Grain<R>>() as u64);
    let row = (size_of::<RowBlock<R>>() / BLOCK) as u64;
    let jacobians: usize = tiles.iter().map(|tile| tile.manifolds.jacobians.len()).sum();
    let jacobians = (jacobians * size_of::<JacobianBlock<R>>()) as u64;
    let rows: u64 = tiles.iter().map(|tile| (tile.rows.len() * BLOCK) as u64).sum();
    let grains = layout.first_slots.len() as u64;
    let slots = layout.owners.len() as u64;
    let pairs = count_pairs(tiles);
    let impulse = 3 * size_of::<R>() as u64;
    match stage {
        Stage::Broadphase => 4 * grains * grain + 3 * pairs * record,
        Stage::Narrowphase => {
            slots * (grain + 2 * record)
                + (pairs + rows) * (8 + 3 * record)
                + rows * row
                + jacobians
        }
        Stage::WarmStart => rows * (8 + 2 * impulse + 4 * record),
        Stage::Sweeps => rows * (row + impulse + 4 * record) + jacobians + slots * 4 * record,
        Stage::Refine => 3 * grains * grain + pairs * (2 * grain + record) + rows * row + jacobians,
        Stage::Integrate => rows * 2 * (impulse + record) + grains * (2 * grain + 3 * record),
        Stage::Measure => grains * grain + pairs * record,
    }
}
