//! Stores new rows of shapes in blocks, such that no block has two rows of one pair.

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::manifolds::LeverBlock;
use crate::backend::cpu::data::records::{NEVER_CLOSES, RowBlock, RowSource, store_vector};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::cpu::storage::push;
use crate::model::V3;
use crate::physics::Real;
use crate::physics::contact::Row;

/// A row that has no place yet.
#[derive(Clone, Copy)]
pub struct Draft<R> {
    pub pair: u32,
    pub constraint: u32,
    pub rank: u32,
    pub row: Row<R>,
    pub arms: [V3<R>; 2],
    pub impulse: V3<R>,
}
/// Stores the drafts of one colour, to be swept after the rows that it has.
pub fn add_rows<R: Real>(
    context: &Context<R>,
    slots: &Slots<R>,
    tile: &mut Tile<R>,
    colour: usize,
    drafts: &mut Vec<Draft<R>>,
) {
    let (first, scalar) = (tile.rows.len(), OneLane::default());
    let mut rank = 0;
    while !drafts.is_empty() {
        let (start, mut lane) = (tile.rows.len(), BLOCK);
        drafts.retain(|draft| {
            if draft.rank > rank {
                return true;
            }
            if lane == BLOCK {
                open_block(tile, draft);
                lane = 0;
            }
            let block = tile.rows.len() - 1;
            let (rows, levers) = (&mut tile.rows[block], &mut tile.chains.levers[block]);
            for side in 0..2 {
                rows.slots[side][lane] = tile.ends[side][draft.pair as usize];
                store_vector(scalar, draft.arms[side], &mut levers.twists[side][0], lane);
            }
            store_vector(scalar, draft.row.normal, &mut rows.normal, lane);
            store_vector(scalar, draft.impulse, &mut rows.impulses[tile.latest], lane);
            (rows.bias[lane], rows.friction[lane]) = (draft.row.bias, draft.row.friction);
            rows.softness[lane] = draft.row.softness;
            tile.sources[block].pairs[lane] = draft.pair;
            tile.chains.constraints[draft.constraint as usize].row = (block * BLOCK + lane) as u32;
            lane += 1;
            tile.sources[block].count = lane as u32;
            false
        });
        let parts = &mut tile.chains.parts;
        let place = parts.partition_point(|part| part.0 as usize <= colour);
        parts.insert(place, (colour as u32, start..tile.rows.len()));
        rank += 1;
    }
    context.kernels.build_levers(
        tile,
        first,
        &slots.turnings[tile.slots.clone()],
        &context.model.solver,
    );
}

/// A block whose lanes are all spare ones of the pair of `draft`.
#[inline]
fn open_block<R: Real>(tile: &mut Tile<R>, draft: &Draft<R>) {
    push(
        &mut tile.rows,
        RowBlock {
            slots: [0, 1].map(|side| [tile.ends[side][draft.pair as usize]; BLOCK]),
            normal: draft.row.normal.to_array().map(|part| [part; BLOCK]),
            bias: [R::of(NEVER_CLOSES); BLOCK],
            ..RowBlock::default()
        },
    );
    push(&mut tile.chains.levers, LeverBlock::default());
    tile.sources.push(RowSource { pairs: [draft.pair; BLOCK], count: 0 });
}
