//! Applies the warm-start impulses of the rows of spheres.

use crate::backend::cpu::data::records::{
    Fields, NEVER_CLOSES, gather_spheres, load_vector, scatter_spheres,
};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{Lanes, Record};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, contact};

/// Applies the impulses, and adds each row's mass share to its slots. Sub-bodies still have their
/// grain's whole mass here; the merge that follows divides it by these shares.
#[inline(always)]
pub fn apply_impulses<L: Lanes>(lanes: L, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
    let never = lanes.splat(NEVER_CLOSES);
    let [to_slots, from_slots] = tile.spin_scales(lanes);
    for (index, (block, source)) in tile.rows.iter().zip(&tile.sources).enumerate() {
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let relative = Motion::from_fields(lanes.gather_relative(motions, block.ends(at)));
            let normal = load_vector(lanes, &block.normal, at);
            let mut impulse = load_vector(lanes, &block.impulses[tile.latest], at);
            if let Some(law_rows) = tile.law_rows.get(index) {
                impulse = impulse.plus(normal, -lanes.load(&law_rows.pull[at..]));
            }
            let impulse_response =
                contact::impulse_response(impulse, normal).with_spin_times(to_slots);
            let real = lanes.load(&block.bias[at..]).if_below(
                never,
                contact::mass_share(relative.inverse_mass),
                impulse_response.share,
            );
            lanes.scatter_response(
                Motion { share: real, ..impulse_response }.fields(),
                motions,
                block.ends(at),
            );
            if let Some(rolling) = tile.rolling.get(index) {
                let mut ends = gather_spheres(lanes, motions, block.ends(at), from_slots);
                rolling.apply(lanes, at, false, &mut ends);
                scatter_spheres(lanes, ends, motions, block.ends(at), to_slots);
            }
        }
    }
}
