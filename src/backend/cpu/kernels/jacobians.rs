//! Builds the Jacobians of the rows of shapes, applies their warm start, and sweeps them.

use crate::backend::cpu::data::records::{
    Fields, NEVER_CLOSES, gather, load_vector, scatter, splat_rates, store_vector,
};
use crate::backend::cpu::data::sweep::Sweep;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, OneLane, Record};
use crate::model::{FrictionLaw, Solver, V3};
use crate::physics::contact::jacobian::{InertiaFrame, Jacobian};
use crate::physics::contact::mass_share;
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, Real};

/// Builds the Jacobians of the blocks from `first` on, from the contact arms stored in them.
#[inline(always)]
pub fn build<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    first: usize,
    inertia_frames: &[Record<L::Real>],
    solver: &Solver,
) {
    for (block, jacobians) in tile.rows.iter().zip(&mut tile.manifolds.jacobians).skip(first) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let [a, b] = block.ends(at);
            let ends = [
                InertiaFrame::from_fields(lanes.gather(inertia_frames, a)),
                InertiaFrame::from_fields(lanes.gather(inertia_frames, b)),
            ];
            let arms = [
                load_vector(lanes, &jacobians.angular_parts[0][0], at),
                load_vector(lanes, &jacobians.angular_parts[1][0], at),
            ];
            jacobians.store(lanes, &Jacobian::new(solver, &block.row(lanes, at), arms, ends), at);
        }
    }
}

#[inline(always)]
fn freedom<L: Lanes>(lanes: L, tile: &Tile<L::Real>) -> V3<L::Value> {
    let V3 { x, y, z } = tile.manifolds.freedom;
    V3::new(lanes.splat(x), lanes.splat(y), lanes.splat(z))
}

#[inline(always)]
pub fn apply_impulses<L: Lanes>(lanes: L, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
    let freedom = freedom(lanes, tile);
    let never = lanes.splat(NEVER_CLOSES);
    let zero = lanes.splat(0.0);
    for (index, (block, jacobians)) in tile.rows.iter().zip(&tile.manifolds.jacobians).enumerate() {
        let source = &tile.sources[index];
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let row = block.row(lanes, at);
            let mut ends = gather(lanes, motions, block.ends(at));
            let mut impulse = load_vector(lanes, &block.impulses[tile.latest], at);
            if let Some(law_rows) = tile.law_rows.get(index) {
                impulse = impulse.plus(row.normal, -lanes.load(&law_rows.pull[at..]));
            }
            if let Some(rolling) = tile.rolling.get(index) {
                rolling.apply(lanes, at, true, &mut ends);
            }
            jacobians.load(lanes, at).apply_impulse(row.normal, impulse, freedom, &mut ends);
            let share = row.bias.if_below(
                never,
                mass_share(ends[0].inverse_mass + ends[1].inverse_mass),
                zero,
            );
            for end in &mut ends {
                end.share = share.mul_add(end.inverse_mass, end.share);
            }
            scatter(lanes, ends, motions, block.ends(at));
        }
    }
}

#[inline(always)]
pub fn sweep<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &mut [Record<L::Real>],
    law: FrictionLaw,
    sweep: &Sweep,
) {
    let [latest, older, target] = sweep.impulses(tile.latest);
    let rates = splat_rates(lanes, &sweep.rates);
    let beta = lanes.splat(sweep.beta);
    let freedom = freedom(lanes, tile);
    let parts = &tile.manifolds.parts;
    for turn in 0..parts.len() {
        for index in parts[if sweep.backwards { parts.len() - 1 - turn } else { turn }].1.clone() {
            let block = &mut tile.rows[index];
            let jacobians = &tile.manifolds.jacobians[index];
            for at in (0..tile.sources[index].lanes::<L>()).step_by(L::WIDTH) {
                let mut ends = gather(lanes, motions, block.ends(at));
                let impulse = load_vector(lanes, &block.impulses[latest], at);
                let impulse =
                    impulse.plus(impulse - load_vector(lanes, &block.impulses[older], at), beta);
                let row = block.row(lanes, at);
                let mut bounce = None;
                if let Some(law_rows) = tile.law_rows.get(index) {
                    let slip = load_vector(lanes, &tile.manifolds.slips[index], at);
                    bounce = Some((law_rows.bounce(lanes, at), slip));
                }
                let jacobian = jacobians.load(lanes, at);
                let solved =
                    jacobian.update(law, (&row, impulse, bounce), (&rates, freedom), &mut ends);
                if let Some(rolling) = tile.rolling.get_mut(index) {
                    rolling.update(lanes, (at, true), (row.normal, solved, sweep), &mut ends);
                }
                store_vector(lanes, solved, &mut block.impulses[target], at);
                scatter(lanes, ends, motions, block.ends(at));
            }
        }
    }
    tile.latest = target;
}

/// The solved velocity of a row's second end at the contact point.
pub fn velocity_of_partner<R: Real>(tile: &Tile<R>, motions: &[Record<R>], row: usize) -> V3<R> {
    let scalar = OneLane::default();
    let block = row / BLOCK;
    let lane = row % BLOCK;
    let rows = &tile.rows[block];
    let jacobian = tile.manifolds.jacobians[block].load(scalar, lane);
    let ends = [Motion::from_fields([R::ZERO; 8]), gather(scalar, motions, rows.ends(lane))[1]];
    jacobian.velocity(load_vector(scalar, &rows.normal, lane), &ends) * R::of(-1.0)
}

/// The solved velocity of a row's first end against its second, at the contact point.
pub fn velocity<R: Real>(tile: &Tile<R>, motions: &[Record<R>], row: usize) -> V3<R> {
    let scalar = OneLane::default();
    let rows = &tile.rows[row / BLOCK];
    let lane = row % BLOCK;
    let jacobian = tile.manifolds.jacobians[row / BLOCK].load(scalar, lane);
    jacobian.velocity(
        load_vector(scalar, &rows.normal, lane),
        &gather(scalar, motions, rows.ends(lane)),
    )
}

/// The rate at which a row's gap grows under the solved motions.
pub fn opening<R: Real>(tile: &Tile<R>, motions: &[Record<R>], row: usize) -> R {
    let normal = load_vector(OneLane::default(), &tile.rows[row / BLOCK].normal, row % BLOCK);
    velocity(tile, motions, row).dot(normal)
}
