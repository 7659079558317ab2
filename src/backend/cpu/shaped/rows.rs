//! Rows with levers: how they are stored, built, applied and swept.

use crate::backend::cpu::Host;
use crate::backend::cpu::contacts::NEVER_CLOSES;
use crate::backend::cpu::lanes::{BLOCK, Lanes, OneLane, Record};
use crate::backend::cpu::records::{
    Fields, RowBlock, RowSource, load_vector, splat_rates, store_vector,
};
use crate::backend::cpu::storage::push;
use crate::backend::cpu::sweep::Sweep;
use crate::backend::cpu::tiles::Tile;
use crate::model::{FrictionLaw, Solver, V3};
use crate::physics::contact::jacobian::{Lever, Turning};
use crate::physics::contact::{Row, hub_share};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, Real};

type Vectors<R> = [[R; BLOCK]; 3];

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct LeverBlock<R> {
    tangent: Vectors<R>,
    /// Until the block is built, the first of each end holds its arm.
    twists: [[Vectors<R>; 3]; 2],
    yields: [[[R; BLOCK]; 2]; 2],
}

/// A row that has no place yet.
#[derive(Clone, Copy)]
pub(super) struct Draft<R> {
    pub pair: u32,
    pub constraint: u32,
    pub rank: u32,
    pub row: Row<R>,
    pub arms: [V3<R>; 2],
    pub impulse: V3<R>,
}

impl<R: Real> LeverBlock<R> {
    #[inline(always)]
    pub fn load<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Lever<L::Value> {
        let tangent = load_vector(lanes, &self.tangent, at);
        let mut lever = Lever { tangent, twists: [[tangent; 3]; 2], yields: [[tangent.x; 2]; 2] };
        for side in 0..2 {
            for axis in 0..3 {
                lever.twists[side][axis] = load_vector(lanes, &self.twists[side][axis], at);
            }
            let [along, across] = &self.yields[side];
            lever.yields[side] = [lanes.load(&along[at..]), lanes.load(&across[at..])];
        }
        lever
    }

    #[inline(always)]
    pub fn store<L: Lanes<Real = R>>(&mut self, lanes: L, lever: &Lever<L::Value>, at: usize) {
        store_vector(lanes, lever.tangent, &mut self.tangent, at);
        for side in 0..2 {
            for axis in 0..3 {
                store_vector(lanes, lever.twists[side][axis], &mut self.twists[side][axis], at);
            }
            for part in 0..2 {
                lanes.store(lever.yields[side][part], &mut self.yields[side][part][at..]);
            }
        }
    }
}

impl<R: Real> Host<R> {
    /// Stores the drafts of one colour, to be swept after the rows that it has.
    pub(super) fn add_rows(&self, tile: &mut Tile<R>, colour: usize, drafts: &mut Vec<Draft<R>>) {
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
                tile.chains.constraints[draft.constraint as usize].row =
                    (block * BLOCK + lane) as u32;
                lane += 1;
                tile.sources[block].count = lane as u32;
                false
            });
            let parts = &mut tile.chains.parts;
            let place = parts.partition_point(|part| part.0 as usize <= colour);
            parts.insert(place, (colour as u32, start..tile.rows.len()));
            rank += 1;
        }
        self.kernels.build_levers(
            tile,
            first,
            &self.shaped.turnings[tile.slots.clone()],
            &self.model.solver,
        );
    }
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
pub fn gather<L: Lanes>(
    lanes: L,
    motions: &[Record<L::Real>],
    [a, b]: [&[u32]; 2],
) -> [Motion<L::Value>; 2] {
    [Motion::from_fields(lanes.gather(motions, a)), Motion::from_fields(lanes.gather(motions, b))]
}

#[inline(always)]
pub fn scatter<L: Lanes>(
    lanes: L,
    ends: [Motion<L::Value>; 2],
    motions: &mut [Record<L::Real>],
    [a, b]: [&[u32]; 2],
) {
    lanes.scatter(ends[0].fields(), motions, a);
    lanes.scatter(ends[1].fields(), motions, b);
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
    let [latest, older, target] = sweep.impulses(tile);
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
pub(super) fn velocity_of_partner<R: Real>(
    tile: &Tile<R>,
    motions: &[Record<R>],
    row: usize,
) -> V3<R> {
    let (scalar, block, lane) = (OneLane::default(), row / BLOCK, row % BLOCK);
    let (rows, lever) = (&tile.rows[block], tile.chains.levers[block].load(scalar, lane));
    let ends = [Motion::from_fields([R::ZERO; 8]), gather(scalar, motions, rows.ends(lane))[1]];
    lever.velocity(load_vector(scalar, &rows.normal, lane), &ends) * R::of(-1.0)
}

/// How fast the solve has one row's gap grow.
pub(super) fn opening<R: Real>(tile: &Tile<R>, motions: &[Record<R>], row: usize) -> R {
    let (scalar, block, lane) = (OneLane::default(), row / BLOCK, row % BLOCK);
    let (rows, lever) = (&tile.rows[block], tile.chains.levers[block].load(scalar, lane));
    let normal = load_vector(scalar, &rows.normal, lane);
    lever.velocity(normal, &gather(scalar, motions, rows.ends(lane))).dot(normal)
}
