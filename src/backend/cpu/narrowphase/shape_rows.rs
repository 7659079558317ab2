//! Stores new rows of shapes in blocks, such that no block has two rows of one pair.

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::manifolds::JacobianBlock;
use crate::backend::cpu::data::records::{NEVER_CLOSES, RowBlock, RowSource, store_vector};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::cpu::storage::push;
use crate::model::V3;
use crate::physics::Real;
use crate::physics::contact::Row;

/// A row that has not yet been stored in a block.
#[derive(Clone, Copy)]
pub struct PendingRow<R> {
    pub pair: u32,
    pub constraint: u32,
    pub rank: u32,
    pub row: Row<R>,
    pub arms: [V3<R>; 2],
    pub impulse: V3<R>,
}
/// Stores the pending rows of one colour, to be swept after that colour's existing rows.
pub fn add_rows<R: Real>(
    context: &Context<R>,
    slots: &Slots<R>,
    tile: &mut Tile<R>,
    colour: usize,
    pending_rows: &mut Vec<PendingRow<R>>,
) {
    let first = tile.rows.len();
    let scalar = OneLane::default();
    let mut rank = 0;
    while !pending_rows.is_empty() {
        let start = tile.rows.len();
        let mut lane = BLOCK;
        pending_rows.retain(|pending| {
            if pending.rank > rank {
                return true;
            }
            if lane == BLOCK {
                open_block(tile, pending);
                lane = 0;
            }
            let block = tile.rows.len() - 1;
            let rows = &mut tile.rows[block];
            let jacobians = &mut tile.manifolds.jacobians[block];
            for side in 0..2 {
                rows.slots[side][lane] = tile.ends[side][pending.pair as usize];
                store_vector(
                    scalar,
                    pending.arms[side],
                    &mut jacobians.angular_parts[side][0],
                    lane,
                );
            }
            store_vector(scalar, pending.row.normal, &mut rows.normal, lane);
            store_vector(scalar, pending.impulse, &mut rows.impulses[tile.latest], lane);
            rows.bias[lane] = pending.row.bias;
            rows.friction[lane] = pending.row.friction;
            rows.softness[lane] = pending.row.softness;
            tile.sources[block].pairs[lane] = pending.pair;
            tile.manifolds.constraints[pending.constraint as usize].row =
                (block * BLOCK + lane) as u32;
            lane += 1;
            tile.sources[block].count = lane as u32;
            false
        });
        let parts = &mut tile.manifolds.parts;
        let place = parts.partition_point(|part| part.0 as usize <= colour);
        parts.insert(place, (colour as u32, start..tile.rows.len()));
        rank += 1;
    }
    context.kernels.build_jacobians(
        tile,
        first,
        &slots.inertia_frames[tile.slots.clone()],
        &context.model.solver,
    );
}

/// Appends a block in which every lane is a spare lane that repeats the pair of `pending`.
#[inline]
fn open_block<R: Real>(tile: &mut Tile<R>, pending: &PendingRow<R>) {
    push(
        &mut tile.rows,
        RowBlock {
            slots: [0, 1].map(|side| [tile.ends[side][pending.pair as usize]; BLOCK]),
            normal: pending.row.normal.to_array().map(|part| [part; BLOCK]),
            bias: [R::of(NEVER_CLOSES); BLOCK],
            ..RowBlock::default()
        },
    );
    push(&mut tile.manifolds.jacobians, JacobianBlock::default());
    tile.sources.push(RowSource { pairs: [pending.pair; BLOCK], count: 0 });
}
