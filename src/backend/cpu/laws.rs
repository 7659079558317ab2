//! What the rows have for restitution, cohesion and resistance, among spheres and shapes alike.

use rayon::prelude::*;

use super::lanes::{BLOCK, Lanes, OneLane, Record};
use super::records::{Fields, Memory, RowBlock, load_vector, splat_step, store_vector};
use super::shaped::rows::{gather, scatter};
use super::sweep::Sweep;
use super::tiles::Tile;
use super::{Host, listed};
use crate::backend::Plan;
use crate::model::{Contact, Hold, Kind, Partner, Shapes, V3};
use crate::physics::contact::bounce::Bounce;
use crate::physics::contact::jacobian::Turning;
use crate::physics::contact::laws::{self, Axles, CLING, Extra, Terms};
use crate::physics::contact::spring::Hertz;
use crate::physics::contact::{Probe, Step};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, Real};

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct ExtraBlock<R> {
    lift: [R; BLOCK],
    most: [R; BLOCK],
    pub pull: [R; BLOCK],
    approach: [R; BLOCK],
    mobility: [R; BLOCK],
}

#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct TwistBlock<R> {
    arms: [[R; BLOCK]; 2],
    /// The results of the last sweep and of the one before.
    latest: [[R; BLOCK]; 3],
    older: [[R; BLOCK]; 3],
    /// For each end, a turning; among spheres, only one over its radius.
    axles: [[[R; BLOCK]; 7]; 2],
}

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

impl<R: Real> ExtraBlock<R> {
    #[inline(always)]
    pub fn bounce<L: Lanes<Real = R>>(&self, lanes: L, at: usize) -> Bounce<L::Value> {
        Bounce { lift: lanes.load(&self.lift[at..]), most: lanes.load(&self.most[at..]) }
    }
}

impl<R: Real> TwistBlock<R> {
    #[inline(always)]
    fn axles<L: Lanes<Real = R>>(&self, lanes: L, at: usize, shaped: bool) -> Axles<L::Value> {
        let mut fields =
            [[lanes.load(&self.axles[0][0][at..]); 8], [lanes.load(&self.axles[1][0][at..]); 8]];
        if !shaped {
            return Axles::Spheres([fields[0][0], fields[1][0]]);
        }
        for (fields, stored) in fields.iter_mut().zip(&self.axles) {
            for (field, stored) in fields.iter_mut().zip(stored) {
                *field = lanes.load(&stored[at..]);
            }
        }
        Axles::Shapes([Turning::from_fields(fields[0]), Turning::from_fields(fields[1])])
    }

    #[inline(always)]
    pub fn apply<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        (at, shaped): (usize, bool),
        ends: &mut [Motion<L::Value>; 2],
    ) {
        self.axles(lanes, at, shaped).apply(load_vector(lanes, &self.latest, at), ends);
    }

    /// Follows the update that gave its row `impulse`.
    #[inline(always)]
    pub fn update<L: Lanes<Real = R>>(
        &mut self,
        lanes: L,
        (at, shaped): (usize, bool),
        (normal, impulse, sweep): (V3<L::Value>, V3<L::Value>, &Sweep),
        ends: &mut [Motion<L::Value>; 2],
    ) {
        let latest = load_vector(lanes, &self.latest, at);
        let twist =
            latest.plus(latest - load_vector(lanes, &self.older, at), lanes.splat(sweep.beta));
        if !sweep.backwards {
            store_vector(lanes, latest, &mut self.older, at);
        }
        let arms = [lanes.load(&self.arms[0][at..]), lanes.load(&self.arms[1][at..])];
        let solved =
            self.axles(lanes, at, shaped).resist(twist, (normal, impulse.dot(normal), arms), ends);
        store_vector(lanes, solved, &mut self.latest, at);
    }
}

impl<R: Real> Tile<R> {
    /// For the lanes of a block whose pairs these are.
    #[inline(always)]
    pub fn hertz<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        pairs: &[u32; BLOCK],
        at: usize,
    ) -> Option<Hertz<L::Value>> {
        if self.moduli.is_empty() {
            return None;
        }
        let mut fields = [[R::ZERO; BLOCK]; 2];
        for lane in at..at + L::WIDTH {
            [fields[0][lane], fields[1][lane]] = self.moduli[pairs[lane] as usize];
        }
        Some(Hertz {
            stiffness: lanes.load(&fields[0][at..]),
            damping: lanes.load(&fields[1][at..]),
        })
    }

    pub fn hertz_of(&self, pair: usize) -> Option<Hertz<R>> {
        self.moduli.get(pair).map(|&[stiffness, damping]| Hertz { stiffness, damping })
    }

    #[inline(always)]
    pub fn extra<L: Lanes<Real = R>>(&self, lanes: L, block: usize, at: usize) -> Extra<L::Value> {
        let (extra, zero) = (&self.extras[block], lanes.splat(0.0));
        Extra {
            bounce: extra.bounce(lanes, at),
            pull: lanes.load(&extra.pull[at..]),
            approach: lanes.load(&extra.approach[at..]),
            mobility: lanes.load(&extra.mobility[at..]),
            twist: match self.twists.get(block) {
                Some(twists) => load_vector(lanes, &twists.latest, at),
                None => V3::new(zero, zero, zero),
            },
        }
    }

    /// The impulse and the twist that a row gives its first end, cohesion included.
    #[inline]
    pub fn net(&self, row: usize) -> [V3<f64>; 2] {
        let (scalar, block, lane) = (OneLane::default(), &self.rows[row / BLOCK], row % BLOCK);
        let impulse = load_vector(scalar, &block.impulses[self.latest], lane);
        if self.extras.is_empty() {
            return [impulse.map(R::get), V3::default()];
        }
        let extra = self.extra(scalar, row / BLOCK, lane);
        let impulse = impulse.plus(load_vector(scalar, &block.normal, lane), -extra.pull);
        [impulse.map(R::get), extra.twist.map(R::get)]
    }
}

impl<R: Real> Host<R> {
    pub(super) fn recall_terms(&self, tile: &mut Tile<R>) {
        tile.terms.clear();
        tile.moduli.clear();
        let has_moduli = self.model.has_moduli();
        for pair in (0..tile.memories.len()).take_while(|_| !self.model.laws.is_empty()) {
            let ends = [0, 1].map(|side| self.end_of(tile, pair, side));
            let [own, other] = ends.map(|end| self.stuff_of(end));
            let [first, partner] = ends.map(|end| end.renumbered(|place| self.origins[place]));
            let hold = self.accepted.holds.of(first, partner).next().unwrap_or_default();
            let law = &self.model.laws[self.model.pairing(own.0, other.0)];
            let terms = Terms::of(law, [own.1, other.1], hold.map(R::get));
            tile.terms.push(Record(terms.fields().map(R::of)));
            if has_moduli {
                let hertz =
                    Hertz::of(law.modulus, law.damping, ends.map(|end| self.curvature_radius(end)));
                tile.moduli.push([hertz.stiffness, hertz.damping].map(R::of));
            }
        }
    }

    /// A box is as flat as a wall.
    fn curvature_radius(&self, end: Partner) -> f64 {
        let is_box =
            self.model.body_at(end).map(|it| &self.model.bodies[it]).is_some_and(|rigid| {
                let of_part =
                    |shapes: &Shapes<f64>| shapes.forms[rigid.parts[end.part()].form as usize].kind;
                self.model.shapes.as_ref().map_or(rigid.kind, of_part) == Kind::Box
            });
        if is_box { f64::INFINITY } else { self.stuff_of(end).1 }
    }

    /// Gives extras to all rows, or only to those that a round of ReLCP has `added`.
    pub(super) fn enrich(&mut self, plan: &Plan, added: bool) {
        if self.model.laws.is_empty() {
            return;
        }
        let unforced = if added { &self.unforced } else { &self.motions };
        let ends = if self.has_shapes() { &self.shaped.turnings } else { &self.spare };
        let (kernels, resists) = (&self.kernels, self.model.has_resistance());
        let (cling, fall) =
            (CLING * self.model.least_radius, self.model.gravity * plan.step.seconds);
        self.tiles.par_iter_mut().for_each(|tile| {
            let first = if added { tile.extras.len() } else { 0 };
            tile.extras.resize(tile.rows.len(), ExtraBlock::default());
            tile.chains.slips.resize(tile.chains.levers.len(), Default::default());
            tile.twists.resize(if resists { tile.rows.len() } else { 0 }, TwistBlock::default());
            let (unforced, ends) = (&unforced[tile.slots.clone()], &ends[tile.slots.clone()]);
            kernels.enrich(tile, &Enriching { first, unforced, ends, plan, cling, fall });
        });
    }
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
            let real = row.bias.if_below(
                lanes.splat(crate::backend::cpu::contacts::NEVER_CLOSES),
                zero.like(1.0),
                zero,
            );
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

/// The pairs of a tile that hold anything, naming grains by place.
pub fn holds<'a, R: Real>(
    tile: &'a Tile<R>,
    owners: &'a [Partner],
) -> impl Iterator<Item = Contact<Hold<R>>> + 'a {
    let all = tile.terms.iter().zip(listed(tile, owners)).filter(|(_, it)| it.history.matters());
    let all = all.map(|(terms, contact)| contact.map(|_| Terms::from_fields(terms.0).hold));
    all.filter(|contact| contact.history != Hold::default())
}
