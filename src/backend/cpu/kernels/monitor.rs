//! The convergence monitor's work on the rows: measuring an iterate, and applying the decision.

use crate::backend::cpu::data::records::{Fields, NEVER_CLOSES, gather, load_vector, store_vector};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::lanes::{BLOCK, Lanes, Record};
use crate::model::{FrictionLaw, Method, Solver};
use crate::physics::Number;
use crate::physics::dynamics::motion::Motion;
use crate::physics::solver::monitor::{
    self, ConvergenceMonitor, Iterate, ResidualSums, SolveCriteria,
};

/// Sums the residuals of the latest impulses. If the tile keeps tracks, it also stores those
/// impulses as the trial iterate.
#[inline(always)]
pub fn assess<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    (motions, whole): (&[Record<L::Real>], &[L::Real]),
    law: FrictionLaw,
) -> ResidualSums<f64> {
    let zero = lanes.splat(0.0);
    let never = lanes.splat(NEVER_CLOSES);
    let [_, from_slots] = tile.spin_scales(lanes);
    let mut total = ResidualSums {
        residual: zero,
        change: zero,
        objective: zero,
        leap: zero,
        curvature: zero,
        response: zero,
        uphill: zero,
        violation: zero,
        complementarity: zero,
    };
    for (index, (block, source)) in tile.rows.iter().zip(&tile.sources).enumerate() {
        let [a, b] = &block.slots;
        let inverse_masses: [_; BLOCK] =
            std::array::from_fn(|lane| whole[a[lane] as usize] + whole[b[lane] as usize]);
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let row = block.row(lanes, at);
            let impulse = load_vector(lanes, &block.impulses[tile.latest], at);
            let velocity = match tile.manifolds.jacobians.get(index) {
                Some(jacobians) => {
                    let ends = gather(lanes, motions, block.ends(at));
                    jacobians.load(lanes, at).velocity(row.normal, &ends)
                }
                None => {
                    let relative =
                        Motion::from_fields(lanes.gather_relative(motions, block.ends(at)));
                    relative.velocity + row.normal.cross(relative.spin * from_slots)
                }
            };
            let mut trial = Iterate::of(&row, impulse, velocity);
            trial.velocity = trial.velocity * row.bias.if_below(never, zero.like(1.0), zero);
            let mut iterates = [trial; 3];
            if let Some(track) = tile.tracks.get_mut(index) {
                track.trial.store(lanes, trial, at);
                iterates = [trial, track.kept.load(lanes, at), track.lead.load(lanes, at)];
            }
            total = total.merged(ResidualSums::of(
                law,
                &row,
                lanes.load(&inverse_masses[at..]),
                iterates,
            ));
        }
    }
    ResidualSums {
        residual: lanes.total(total.residual),
        change: lanes.total(total.change),
        objective: lanes.total(total.objective),
        leap: lanes.total(total.leap),
        curvature: lanes.total(total.curvature),
        response: lanes.total(total.response),
        uphill: lanes.total(total.uphill),
        violation: lanes.largest(total.violation),
        complementarity: lanes.largest(total.complementarity),
    }
}

/// Applies the monitor's decision on the trial iterate, and sets the impulses to continue from.
#[inline(always)]
pub fn react<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    solver: &Solver,
    monitor: &ConvergenceMonitor,
    criteria: &SolveCriteria,
) {
    let beta = lanes.splat(monitor.beta);
    let step = lanes.splat(monitor.lipschitz.recip());
    for (block, track) in tile.rows.iter_mut().zip(&mut tile.tracks) {
        if monitor.improved {
            track.best = track.trial.impulse;
        }
        if monitor.accepted {
            for at in (0..BLOCK).step_by(L::WIDTH) {
                let lead = track.trial.load(lanes, at).beyond(track.kept.load(lanes, at), beta);
                track.lead.store(lanes, lead, at);
            }
            track.kept = track.trial;
        }
        if monitor.done || solver.method != Method::Apgd {
            block.impulses[tile.latest] = track.best;
            continue;
        }
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let row = block.row(lanes, at);
            let lead = track.lead.load(lanes, at);
            let next = if monitor.probing {
                let size = row.bias.if_below(
                    lanes.splat(NEVER_CLOSES),
                    lanes.splat(criteria.probe),
                    lanes.splat(0.0),
                );
                lead.impulse.plus(monitor::ones(row.normal), size)
            } else {
                let sliding = track.kept.load(lanes, at).velocity;
                monitor::descend(
                    &row,
                    lead.impulse,
                    monitor::gradient(solver.law, &row, lead.velocity, sliding),
                    step,
                )
            };
            store_vector(lanes, next, &mut block.impulses[tile.latest], at);
        }
    }
}
