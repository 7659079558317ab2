//! Restitution, cohesion and resistance to rolling, for rows of spheres and of shapes alike.

use crate::backend::cpu::data::manifolds::Constraint;
use crate::backend::cpu::data::records::{
    Fields, NEVER_CLOSES, PairRecord, gather, load_vector, splat_step, store_vector,
};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::backend::plan::Plan;
use crate::model::{RollingHistory, V3};
use crate::physics::contact::laws::{self, LawParameters};
use crate::physics::contact::{PredictedSphere, Step};
use crate::physics::dynamics::motion::Motion;
use crate::physics::{Number, Real, TINY};

/// The inputs for preparing the law rows of a tile, from the block `first` on.
pub struct LawInputs<'a, R> {
    pub first: usize,
    pub unconstrained: &'a [Record<R>],
    /// The inertia frame of each slot among shapes, or its predicted sphere among spheres.
    pub ends: &'a [Record<R>],
    pub plan: &'a Plan,
    pub cohesion_range: f64,
    /// The velocity that gravity adds in one step.
    pub fall: V3<f64>,
    /// What all forces add to each slot's motion in one step. It is empty if gravity is the only one.
    pub gains: &'a [Record<R>],
}

#[inline(always)]
pub fn prepare_laws<L: Lanes>(lanes: L, tile: &mut Tile<L::Real>, how: &LawInputs<L::Real>) {
    const LANES: [u32; BLOCK] = [0, 1, 2, 3, 4, 5, 6, 7];
    let step = splat_step(lanes, &how.plan.step);
    let fall = V3::new(lanes.splat(how.fall.x), lanes.splat(how.fall.y), lanes.splat(how.fall.z));
    let cohesion_range = lanes.splat(how.cohesion_range);
    for index in how.first..tile.rows.len() {
        let shares =
            (!tile.manifolds.jacobians.is_empty()).then(|| tile.law_parameters_by_row(index, how));
        let block = &mut tile.rows[index];
        let source = &tile.sources[index];
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let row = block.row(lanes, at);
            let ends = gather(lanes, how.unconstrained, block.ends(at));
            let pair_record =
                PairRecord::from_fields(lanes.gather(&tile.pair_records, &source.pairs[at..]));
            let inverse_mass = pair_record.properties(None).inverse_mass;
            let (law_parameters, velocity, mobility) = match &shares {
                Some(shares) => {
                    let jacobian = tile.manifolds.jacobians[index].load(lanes, at);
                    let velocity = jacobian.velocity(row.normal, &ends);
                    store_vector(lanes, velocity, &mut tile.manifolds.slips[index], at);
                    (lanes.gather(shares, &LANES[at..]), velocity, jacobian.mobility(&ends))
                }
                None => {
                    let law_parameters = lanes.gather(&tile.law_parameters, &source.pairs[at..]);
                    (law_parameters, ends[0].velocity - ends[1].velocity, inverse_mass)
                }
            };
            // Spare lanes repeat a pair, and must add nothing to it.
            let mut law_parameters = LawParameters::from_fields(law_parameters);
            let zero = lanes.splat(0.0);
            let real = row.bias.if_below(lanes.splat(NEVER_CLOSES), zero.like(1.0), zero);
            law_parameters.rolling_history = RollingHistory {
                torque: law_parameters.rolling_history.torque * real,
                approach: law_parameters.rolling_history.approach * real,
            };
            law_parameters.cohesion = law_parameters.cohesion * real;
            let contact = (&row, velocity.dot(row.normal));
            let fall = if how.gains.is_empty() {
                fall * zero.if_below(ends[1].inverse_mass, zero, zero.like(1.0))
            } else {
                let [a, b] = gather(lanes, how.gains, block.ends(at));
                a.velocity - b.velocity
            };
            let limits = (&step, cohesion_range, fall);
            let law_row =
                laws::law_row(&law_parameters, contact, [inverse_mass, mobility], &ends, limits);
            lanes.store(row.bias - law_row.bounce.lift, &mut block.bias[at..]);
            let stored = &mut tile.law_rows[index];
            lanes.store(law_row.bounce.lift, &mut stored.lift[at..]);
            lanes.store(law_row.bounce.most, &mut stored.most[at..]);
            lanes.store(law_row.pull, &mut stored.pull[at..]);
            lanes.store(law_row.mobility, &mut stored.mobility[at..]);
            lanes.store(law_row.approach, &mut stored.approach[at..]);

            let Some(rolling) = tile.rolling.get_mut(index) else { continue };
            store_vector(lanes, law_row.angular_impulse, &mut rolling.latest, at);
            store_vector(lanes, law_row.angular_impulse, &mut rolling.older, at);
            let [a, b] = block.ends(at);
            let mut fields = [lanes.gather(how.ends, a), lanes.gather(how.ends, b)];
            if shares.is_none() {
                // A wall's spin is scaled as if the wall were a sphere of the grain's own radius.
                let own = PredictedSphere::from_fields(fields[0]).radius;
                let other = zero.if_below(
                    ends[1].inverse_mass,
                    PredictedSphere::from_fields(fields[1]).radius,
                    own,
                );
                (fields[0][0], fields[1][0]) = (zero.like(1.0) / own, zero.like(1.0) / other);
            }
            for (side, fields) in fields.iter().enumerate() {
                lanes.store(law_parameters.arms[side], &mut rolling.arms[side][at..]);
                let used = if shares.is_none() { 1 } else { 7 };
                for (stored, &field) in
                    rolling.angular_mobility[side].iter_mut().zip(fields).take(used)
                {
                    lanes.store(field, &mut stored[at..]);
                }
            }
        }
    }
}

/// Stores the rolling histories of spheres, and sums the energy that the laws exchanged. It must
/// run before the contact histories are updated.
#[inline(always)]
pub fn remember<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &[Record<L::Real>],
    step: &Step<L::Value>,
) {
    let mut sums = [lanes.splat(0.0); 3];
    for index in 0..tile.law_rows.len() {
        let (block, source) = (&tile.rows[index], &tile.sources[index]);
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let mut law_parameters =
                LawParameters::from_fields(lanes.gather(&tile.law_parameters, &source.pairs[at..]));
            let row = block.row(lanes, at);
            let law_row = tile.law_row(lanes, index, at);
            let pressure = load_vector(lanes, &block.impulses[tile.latest], at).dot(row.normal);
            law_parameters.rolling_history = laws::next_rolling_history(
                law_parameters.rolling_history.torque,
                &law_row,
                pressure,
                step,
            );
            lanes.scatter(law_parameters.fields(), &mut tile.law_parameters, &source.pairs[at..]);

            let pair_record =
                PairRecord::from_fields(lanes.gather(&tile.pair_records, &source.pairs[at..]));
            let opening = Motion::from_fields(lanes.gather_relative(motions, block.ends(at)))
                .velocity
                .dot(row.normal);
            let it = laws::exchange(
                &law_row,
                law_parameters.restitution,
                [row.bias, pressure, opening],
                pair_record.history.load,
                step,
            );
            sums = [sums[0] + it.cohesion, sums[1] + it.bounced, sums[2] + it.missed];
        }
    }
    tile.laws.cohesion += lanes.total(sums[0]);
    tile.laws.bounced += lanes.total(sums[1]);
    tile.laws.missed += lanes.total(sums[2]);
}

impl<R: Real> Tile<R> {
    /// The law parameters of each row of a block. A pair's rows share its torque in proportion to
    /// their loads, and its cohesion equally. Rows that ReLCP adds get neither.
    fn law_parameters_by_row(&self, block: usize, how: &LawInputs<R>) -> [Record<R>; BLOCK] {
        let mut all = [Record::default(); BLOCK];
        for (lane, record) in all.iter_mut().enumerate().take(self.sources[block].count as usize) {
            let (pair, manifold) = self.manifold_of(block * BLOCK + lane);
            let mut law_parameters = LawParameters::from_fields(self.law_parameters[pair].0);
            let mut cohering = 0.0_f64;
            let load =
                PairRecord::from_fields(self.pair_records[pair].0).history.load.max(R::of(TINY));
            for Constraint { manifold_point, gap, row, .. } in manifold {
                cohering += f64::from(gap.get() < how.cohesion_range);
                if *row as usize == block * BLOCK + lane {
                    let torque =
                        law_parameters.rolling_history.torque * (manifold_point.load / load);
                    law_parameters.rolling_history =
                        RollingHistory { torque, approach: manifold_point.approach };
                }
            }
            law_parameters.cohesion =
                law_parameters.cohesion * R::of(f64::from(how.first == 0) / cohering.max(1.0));
            *record = law_parameters.record();
        }
        all
    }
}
