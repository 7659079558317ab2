//! The rows of shapes, which have Jacobians: how they are built, applied and swept.

use crate::backend::cpu::data::records::{
    Fields, NEVER_CLOSES, gather, load_vector, scatter, splat_rates, store_vector,
};
use crate::backend::cpu::data::sweep::Sweep;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, OneLane, Record};
use crate::model::{FrictionLaw, Solver, V3};
use crate::physics::contact::hub_share;
use crate::physics::contact::jacobian::{Lever, Turning};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, Real};

/// Turns the arms of the blocks from `first` on into levers.
#[inline(always)]
pub fn build<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    first: usize,
    turnings: &[Record<L::Real>],
    solver: &Solver,
) {
    for (block, levers) in tile.rows.iter().zip(&mut tile.chains.levers).skip(first) {
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let [a, b] = block.ends(at);
            let ends = [
                Turning::from_fields(lanes.gather(turnings, a)),
                Turning::from_fields(lanes.gather(turnings, b)),
            ];
            let arms = [
                load_vector(lanes, &levers.twists[0][0], at),
                load_vector(lanes, &levers.twists[1][0], at),
            ];
            levers.store(lanes, &Lever::new(solver, &block.row(lanes, at), arms, ends), at);
        }
    }
}

#[inline(always)]
fn freedom<L: Lanes>(lanes: L, tile: &Tile<L::Real>) -> V3<L::Value> {
    let V3 { x, y, z } = tile.chains.freedom;
    V3::new(lanes.splat(x), lanes.splat(y), lanes.splat(z))
}

#[inline(always)]
pub fn apply_impulses<L: Lanes>(lanes: L, tile: &Tile<L::Real>, motions: &mut [Record<L::Real>]) {
    let (freedom, never, zero) =
        (freedom(lanes, tile), lanes.splat(NEVER_CLOSES), lanes.splat(0.0));
    for (index, (block, levers)) in tile.rows.iter().zip(&tile.chains.levers).enumerate() {
        let source = &tile.sources[index];
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let (row, mut ends) = (block.row(lanes, at), gather(lanes, motions, block.ends(at)));
            let mut impulse = load_vector(lanes, &block.impulses[tile.latest], at);
            if let Some(extras) = tile.extras.get(index) {
                impulse = impulse.plus(row.normal, -lanes.load(&extras.pull[at..]));
            }
            if let Some(twists) = tile.twists.get(index) {
                twists.apply(lanes, (at, true), &mut ends);
            }
            levers.load(lanes, at).kick(row.normal, impulse, freedom, &mut ends);
            let share = row.bias.if_below(
                never,
                hub_share(ends[0].inverse_mass + ends[1].inverse_mass),
                zero,
            );
            for end in &mut ends {
                end.share = share.times_plus(end.inverse_mass, end.share);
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
    let (rates, beta, freedom) =
        (splat_rates(lanes, &sweep.rates), lanes.splat(sweep.beta), freedom(lanes, tile));
    let parts = &tile.chains.parts;
    for turn in 0..parts.len() {
        for index in parts[if sweep.backwards { parts.len() - 1 - turn } else { turn }].1.clone() {
            let (block, levers) = (&mut tile.rows[index], &tile.chains.levers[index]);
            for at in (0..tile.sources[index].lanes::<L>()).step_by(L::WIDTH) {
                let mut ends = gather(lanes, motions, block.ends(at));
                let impulse = load_vector(lanes, &block.impulses[latest], at);
                let impulse =
                    impulse.plus(impulse - load_vector(lanes, &block.impulses[older], at), beta);
                let (row, mut bounce) = (block.row(lanes, at), None);
                if let Some(extras) = tile.extras.get(index) {
                    let slip = load_vector(lanes, &tile.chains.slips[index], at);
                    bounce = Some((extras.bounce(lanes, at), slip));
                }
                let lever = levers.load(lanes, at);
                let solved =
                    lever.update(law, (&row, impulse, bounce), (&rates, freedom), &mut ends);
                if let Some(twists) = tile.twists.get_mut(index) {
                    twists.update(lanes, (at, true), (row.normal, solved, sweep), &mut ends);
                }
                store_vector(lanes, solved, &mut block.impulses[target], at);
                scatter(lanes, ends, motions, block.ends(at));
            }
        }
    }
    tile.latest = target;
}

/// The velocity that the solve gives one row's second end where it is touched.
pub fn velocity_of_partner<R: Real>(tile: &Tile<R>, motions: &[Record<R>], row: usize) -> V3<R> {
    let (scalar, block, lane) = (OneLane::default(), row / BLOCK, row % BLOCK);
    let (rows, lever) = (&tile.rows[block], tile.chains.levers[block].load(scalar, lane));
    let ends = [Motion::from_fields([R::ZERO; 8]), gather(scalar, motions, rows.ends(lane))[1]];
    lever.velocity(load_vector(scalar, &rows.normal, lane), &ends) * R::of(-1.0)
}

/// How fast the solve has one row's gap grow.
pub fn opening<R: Real>(tile: &Tile<R>, motions: &[Record<R>], row: usize) -> R {
    let (scalar, block, lane) = (OneLane::default(), row / BLOCK, row % BLOCK);
    let (rows, lever) = (&tile.rows[block], tile.chains.levers[block].load(scalar, lane));
    let normal = load_vector(scalar, &rows.normal, lane);
    lever.velocity(normal, &gather(scalar, motions, rows.ends(lane))).dot(normal)
}
