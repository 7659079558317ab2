//! Runs the scene's method for one step: so many sweeps, or under a referee.

use rayon::prelude::*;

use super::Host;
use super::contacts::NEVER_CLOSES;
use super::lanes::{BLOCK, Lanes, Record};
use super::phases::Then;
use super::records::{Fields, Track, load_vector, store_vector};
use super::shaped::rows::gather;
use super::tiles::Tile;
use crate::backend::{Plan, Solves, Watch};
use crate::model::{FrictionLaw, Method, Solver};
use crate::physics::dynamics::motion::Motion;
use crate::physics::solver::momentum::REFRESH_EVERY;
use crate::physics::solver::monitor::{self, Iterate, Referee, Rules, Tally};
use crate::physics::{Number, Real};

impl<R: Real> Host<R> {
    pub(super) fn solve(&mut self, plan: &Plan, watch: Watch, solves: &mut Solves) {
        let solver = self.model.solver;
        let answer = if watch.needs_referee(&solver) {
            let referee = self.refereed_solve(plan, watch, solves);
            solves.diverged |= solver.needs_referee() && referee.diverged(&plan.rules);
            solves.unconverged +=
                u32::from(solver.tolerance.is_some_and(|most| referee.best.residual > most));
            referee.answer()
        } else {
            self.plain_solve(plan);
            self.tiles.iter_mut().for_each(|tile| tile.tracks.clear());
            let tally = if watch == Watch::Answer { self.assess() } else { Tally::default() };
            monitor::Quality {
                iteration: plan.sweeps,
                ..Referee::start(&solver, &plan.rules, &tally).best
            }
        };
        self.hold_joints(None);
        solves.iterations += u64::from(answer.iteration);
        solves.step_iterations += answer.iteration;
        (solves.last, solves.constraints) = (answer, self.rows());
        solves.rounds += 1;
    }

    fn plain_solve(&mut self, plan: &Plan) {
        let mut owed = 0.0;
        let turn = |(sweep, beta): (u32, f64)| {
            let then = if sweep < plan.sweeps { Then::Extrapolate { beta } } else { Then::Rest };
            (std::mem::replace(&mut owed, beta), then)
        };
        let turns: Vec<_> = (1..).zip(plan.momentum(self.model.solver.law)).map(turn).collect();
        for (spell, turns) in turns.chunks(REFRESH_EVERY as usize).enumerate() {
            if plan.interrupt.is_raised() {
                return;
            }
            if spell > 0 {
                self.refresh();
            }
            self.sweep(turns, 1.0, &plan.interrupt);
        }
    }

    fn refereed_solve(&mut self, plan: &Plan, watch: Watch, solves: &mut Solves) -> Referee {
        let (solver, rules) = (self.model.solver, &plan.rules);
        for tile in &mut self.tiles {
            tile.tracks.clear();
            tile.tracks.resize(tile.rows.len(), Track::default());
        }
        let mut referee = Referee::start(&solver, rules, &self.assess());
        solves.history.clear();
        let mut record = |referee: &Referee| {
            solves.history.extend((watch == Watch::History).then_some(referee.latest))
        };
        record(&referee);
        let mut betas = std::iter::once(0.0).chain(plan.momentum(self.model.solver.law));
        while !referee.done && !plan.interrupt.is_raised() {
            let done = referee.latest.iteration;
            self.react(&referee, rules, done > 0 && done.is_multiple_of(REFRESH_EVERY));
            if solver.method != Method::Apgd {
                let beta = betas.next().unwrap_or_default();
                self.finish_slots(Then::Extrapolate { beta });
                self.sweep(&[(beta, Then::Rest)], referee.latest.damping, &plan.interrupt);
            }
            if referee.judge(&solver, rules, plan.sweeps, &self.assess()) {
                record(&referee);
            }
        }
        self.react(&referee, rules, false);
        referee
    }

    /// Tile by tile, so that threads cannot change the rounding.
    fn assess(&mut self) -> Tally<f64> {
        let (kernels, motions, law) = (&self.kernels, &self.motions, self.model.solver.law);
        let slots =
            |tile: &Tile<R>| (&motions[tile.slots.clone()], &self.whole[tile.slots.clone()]);
        let assess = |tile: &mut Tile<R>| kernels.assess(tile, slots(tile), law);
        let tallies: Vec<_> = self.tiles.par_iter_mut().map(assess).collect();
        tallies.into_iter().fold(Tally::default(), Tally::merged)
    }

    fn react(&mut self, referee: &Referee, rules: &Rules, refresh_due: bool) {
        let (kernels, solver) = (&self.kernels, &self.model.solver);
        self.tiles.par_iter_mut().for_each(|tile| kernels.react(tile, solver, referee, rules));
        if solver.rewrites_impulses() || refresh_due {
            self.refresh();
        }
    }
}

/// Measures the latest impulses, and notes them as the trial if the tile keeps tracks.
#[inline(always)]
pub fn assess<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    (motions, whole): (&[Record<L::Real>], &[L::Real]),
    law: FrictionLaw,
) -> Tally<f64> {
    let (zero, never) = (lanes.splat(0.0), lanes.splat(NEVER_CLOSES));
    let mut total = Tally {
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
            let (row, impulse) =
                (block.row(lanes, at), load_vector(lanes, &block.impulses[tile.latest], at));
            let velocity = match tile.chains.levers.get(index) {
                Some(levers) => {
                    let ends = gather(lanes, motions, block.ends(at));
                    levers.load(lanes, at).velocity(row.normal, &ends)
                }
                None => {
                    let joint = Motion::from_fields(lanes.gather_joint(motions, block.ends(at)));
                    joint.velocity + row.normal.cross(joint.spin)
                }
            };
            let mut trial = Iterate::of(&row, impulse, velocity);
            trial.velocity = trial.velocity * row.bias.if_below(never, zero.like(1.0), zero);
            let mut iterates = [trial; 3];
            if let Some(track) = tile.tracks.get_mut(index) {
                track.trial.store(lanes, trial, at);
                iterates = [trial, track.kept.load(lanes, at), track.lead.load(lanes, at)];
            }
            total = total.merged(Tally::of(law, &row, lanes.load(&inverse_masses[at..]), iterates));
        }
    }
    Tally {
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

/// Does what the referee decided of the trial, and sets the impulses to go on from.
#[inline(always)]
pub fn react<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    solver: &Solver,
    referee: &Referee,
    rules: &Rules,
) {
    let (beta, step) = (lanes.splat(referee.beta), lanes.splat(referee.lipschitz.recip()));
    for (block, track) in tile.rows.iter_mut().zip(&mut tile.tracks) {
        if referee.improved {
            track.best = track.trial.impulse;
        }
        if referee.accepted {
            for at in (0..BLOCK).step_by(L::WIDTH) {
                let lead = track.trial.load(lanes, at).beyond(track.kept.load(lanes, at), beta);
                track.lead.store(lanes, lead, at);
            }
            track.kept = track.trial;
        }
        if referee.done || solver.method != Method::Apgd {
            block.impulses[tile.latest] = track.best;
            continue;
        }
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let (row, lead) = (block.row(lanes, at), track.lead.load(lanes, at));
            let next = if referee.probing {
                let size = row.bias.if_below(
                    lanes.splat(NEVER_CLOSES),
                    lanes.splat(rules.probe),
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
