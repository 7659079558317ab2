//! Stores the solved forces of spheres in their pairs' histories.

use super::laws;
use crate::backend::cpu::data::records::{Fields, PairRecord, load_vector, splat_step};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{Lanes, Record};
use crate::physics::contact::{self, Step};

#[inline(always)]
pub fn remember<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &[Record<L::Real>],
    step: &Step<f64>,
) {
    let step = splat_step(lanes, step);
    laws::remember(lanes, tile, motions, &step);
    for (index, (block, source)) in tile.rows.iter().zip(&tile.sources).enumerate() {
        let impulses = &block.impulses[tile.latest];
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let mut pair_record =
                PairRecord::from_fields(lanes.gather(&tile.pair_records, &source.pairs[at..]));
            let mut impulse = load_vector(lanes, impulses, at);
            let normal = load_vector(lanes, &block.normal, at);
            if let Some(law_rows) = tile.law_rows.get(index) {
                impulse = law_rows.bounce(lanes, at).lasting(impulse);
            }
            pair_record.history = contact::remember(&pair_record.history, impulse, normal, &step);
            lanes.scatter(pair_record.fields(), &mut tile.pair_records, &source.pairs[at..]);

            let on_walls = lanes.below(pair_record.signed_inverse_mass, lanes.splat(0.0)) << at
                & ((1 << source.count) - 1);
            if on_walls != 0 {
                tile.wall_rows.push((index as u32, on_walls));
            }
        }
    }
}
