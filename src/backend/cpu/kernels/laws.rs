//! Restitution, cohesion and resistance to rolling, for rows of spheres and of shapes alike.

use crate::backend::cpu::data::laws::TwistBlock;
use crate::backend::cpu::data::manifolds::Constraint;
use crate::backend::cpu::data::records::{
    Fields, Memory, NEVER_CLOSES, RowBlock, gather, load_vector, scatter, splat_step, store_vector,
};
use crate::backend::cpu::data::sweep::Sweep;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::backend::plan::Plan;
use crate::model::{Hold, V3};
use crate::physics::contact::laws::{self, Terms};
use crate::physics::contact::{Probe, Step};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, Real, TINY};

/// What a tile's rows from the block `first` on are readied with.
pub struct Enriching<'a, R> {
    pub first: usize,
    pub unforced: &'a [Record<R>],
    /// Turnings among shapes, or else probes.
    pub ends: &'a [Record<R>],
    pub plan: &'a Plan,
    pub cling: f64,
    pub fall: V3<f64>,
}

#[inline(always)]
pub fn enrich<L: Lanes>(lanes: L, tile: &mut Tile<L::Real>, how: &Enriching<L::Real>) {
    const LANES: [u32; BLOCK] = [0, 1, 2, 3, 4, 5, 6, 7];
    let step = splat_step(lanes, &how.plan.step);
    let fall = V3::new(lanes.splat(how.fall.x), lanes.splat(how.fall.y), lanes.splat(how.fall.z));
    let limits = (&step, lanes.splat(how.cling), fall);
    for index in how.first..tile.rows.len() {
        let shares = (!tile.chains.levers.is_empty()).then(|| tile.terms_by_row(index, how));
        let (block, source) = (&mut tile.rows[index], &tile.sources[index]);
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let (row, ends) = (block.row(lanes, at), gather(lanes, how.unforced, block.ends(at)));
            let memory = Memory::from_fields(lanes.gather(&tile.memories, &source.pairs[at..]));
            let inverse_mass = memory.stuff(None).inverse_mass;
            let (terms, velocity, mobility) = match &shares {
                Some(shares) => {
                    let lever = tile.chains.levers[index].load(lanes, at);
                    let velocity = lever.velocity(row.normal, &ends);
                    store_vector(lanes, velocity, &mut tile.chains.slips[index], at);
                    (lanes.gather(shares, &LANES[at..]), velocity, lever.mobility(&ends))
                }
                None => {
                    let terms = lanes.gather(&tile.terms, &source.pairs[at..]);
                    (terms, ends[0].velocity - ends[1].velocity, inverse_mass)
                }
            };
            // Spare lanes repeat a pair, and must add nothing to it.
            let (mut terms, zero) = (Terms::from_fields(terms), lanes.splat(0.0));
            let real = row.bias.if_below(lanes.splat(NEVER_CLOSES), zero.like(1.0), zero);
            terms.hold =
                Hold { torque: terms.hold.torque * real, approach: terms.hold.approach * real };
            terms.cohesion = terms.cohesion * real;
            let contact = (&row, velocity.dot(row.normal));
            let extra = laws::extra(&terms, contact, [inverse_mass, mobility], &ends, limits);
            lanes.store(row.bias - extra.bounce.lift, &mut block.bias[at..]);
            let stored = &mut tile.extras[index];
            lanes.store(extra.bounce.lift, &mut stored.lift[at..]);
            lanes.store(extra.bounce.most, &mut stored.most[at..]);
            lanes.store(extra.pull, &mut stored.pull[at..]);
            lanes.store(extra.mobility, &mut stored.mobility[at..]);
            lanes.store(extra.approach, &mut stored.approach[at..]);

            let Some(twists) = tile.twists.get_mut(index) else { continue };
            store_vector(lanes, extra.twist, &mut twists.latest, at);
            store_vector(lanes, extra.twist, &mut twists.older, at);
            let [a, b] = block.ends(at);
            let mut fields = [lanes.gather(how.ends, a), lanes.gather(how.ends, b)];
            if shares.is_none() {
                // A wall spins as a sphere of the grain's own radius would.
                let own = Probe::from_fields(fields[0]).radius;
                let other =
                    zero.if_below(ends[1].inverse_mass, Probe::from_fields(fields[1]).radius, own);
                (fields[0][0], fields[1][0]) = (zero.like(1.0) / own, zero.like(1.0) / other);
            }
            for (side, fields) in fields.iter().enumerate() {
                lanes.store(terms.arms[side], &mut twists.arms[side][at..]);
                let used = if shares.is_none() { 1 } else { 7 };
                for (stored, &field) in twists.axles[side].iter_mut().zip(fields).take(used) {
                    lanes.store(field, &mut stored[at..]);
                }
            }
        }
    }
}

/// The twists of some blocks of spheres, which no slot has two of.
#[inline(always)]
pub fn resist<L: Lanes>(
    lanes: L,
    blocks: &[RowBlock<L::Real>],
    twists: &mut [TwistBlock<L::Real>],
    motions: &mut [Record<L::Real>],
    (at, target, sweep): (usize, usize, &Sweep),
) {
    for (block, twists) in blocks.iter().zip(twists) {
        let mut ends = gather(lanes, motions, block.ends(at));
        let (normal, impulse) = (
            load_vector(lanes, &block.normal, at),
            load_vector(lanes, &block.impulses[target], at),
        );
        twists.update(lanes, (at, false), (normal, impulse, sweep), &mut ends);
        scatter(lanes, ends, motions, block.ends(at));
    }
}

/// Among spheres, before the histories are renewed.
#[inline(always)]
pub fn remember<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &[Record<L::Real>],
    step: &Step<L::Value>,
) {
    let mut sums = [lanes.splat(0.0); 3];
    for index in 0..tile.extras.len() {
        let (block, source) = (&tile.rows[index], &tile.sources[index]);
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let mut terms = Terms::from_fields(lanes.gather(&tile.terms, &source.pairs[at..]));
            let (row, extra) = (block.row(lanes, at), tile.extra(lanes, index, at));
            let pressure = load_vector(lanes, &block.impulses[tile.latest], at).dot(row.normal);
            terms.hold = laws::held(terms.hold.torque, &extra, pressure, step);
            lanes.scatter(terms.fields(), &mut tile.terms, &source.pairs[at..]);

            let memory = Memory::from_fields(lanes.gather(&tile.memories, &source.pairs[at..]));
            let opening = Motion::from_fields(lanes.gather_joint(motions, block.ends(at)))
                .velocity
                .dot(row.normal);
            let it = laws::exchange(
                (&extra, terms.restitution),
                [row.bias, pressure, opening],
                memory.history.load,
                step,
            );
            sums = [sums[0] + it.cohesion, sums[1] + it.bounced, sums[2] + it.missed];
        }
    }
    tile.work.laws.cohesion += lanes.total(sums[0]);
    tile.work.laws.bounced += lanes.total(sums[1]);
    tile.work.laws.missed += lanes.total(sums[2]);
}

impl<R: Real> Tile<R> {
    /// Rows share their pair's torque by their loads, and its pull evenly. Those that ReLCP adds
    /// have neither.
    fn terms_by_row(&self, block: usize, how: &Enriching<R>) -> [Record<R>; BLOCK] {
        let mut all = [Record::default(); BLOCK];
        for (lane, record) in all.iter_mut().enumerate().take(self.sources[block].count as usize) {
            let (pair, chain) = self.chain_of(block * BLOCK + lane);
            let (mut terms, mut clinging) = (Terms::from_fields(self.terms[pair].0), 0.0_f64);
            let load =
                Memory::from_fields(self.memories[pair].0).history.load.at_least(R::of(TINY));
            for Constraint { touch, gap, row, .. } in chain {
                clinging += f64::from(gap.get() < how.cling);
                if *row as usize == block * BLOCK + lane {
                    let torque = terms.hold.torque * (touch.load / load);
                    terms.hold = Hold { torque, approach: touch.approach };
                }
            }
            terms.cohesion = terms.cohesion * R::of(f64::from(how.first == 0) / clinging.max(1.0));
            *record = terms.record();
        }
        all
    }
}
