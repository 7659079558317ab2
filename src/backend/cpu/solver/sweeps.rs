//! Runs the scene's method for one step: so many sweeps, or under the convergence monitor.

use rayon::prelude::*;

use super::joints::hold_joints;
use super::passes::{Then, finish_slots, most_passes, pass_backwards, pass_forwards};
use super::system::System;
use super::warm_start::refresh;
use crate::backend::cpu::data::records::Track;
use crate::backend::cpu::data::sweep::Sweep;
use crate::backend::cpu::data::tile::{Tile, count_rows};
use crate::backend::cpu::kernels::Kernels;
use crate::backend::cpu::lanes::Record;
use crate::backend::plan::{Interrupt, Plan, Watch};
use crate::backend::status::Solves;
use crate::model::Method;
use crate::physics::Real;
use crate::physics::contact::Rates;
use crate::physics::joints::island::Since;
use crate::physics::solver::momentum::REFRESH_EVERY;
use crate::physics::solver::monitor::{self, Referee, Rules, Tally};

pub fn solve<R: Real>(system: &mut System<R>, plan: &Plan, watch: Watch, solves: &mut Solves) {
    let solver = system.context.model.solver;
    let answer = if watch.needs_referee(&solver) {
        let referee = refereed_solve(system, plan, watch, solves);
        solves.diverged |= solver.needs_referee() && referee.diverged(&plan.rules);
        solves.unconverged +=
            u32::from(solver.tolerance.is_some_and(|most| referee.best.residual > most));
        referee.answer()
    } else {
        plain_solve(system, plan);
        system.tiles.iter_mut().for_each(|tile| tile.tracks.clear());
        let tally = if watch == Watch::Answer { assess(system) } else { Tally::default() };
        monitor::Quality {
            iteration: plan.sweeps,
            ..Referee::start(&solver, &plan.rules, &tally).best
        }
    };
    hold_joints(system, None);
    solves.iterations += u64::from(answer.iteration);
    solves.step_iterations += answer.iteration;
    (solves.last, solves.constraints) = (answer, count_rows(system.tiles));
    solves.rounds += 1;
}

fn plain_solve<R: Real>(system: &mut System<R>, plan: &Plan) {
    let mut owed = 0.0;
    let turn = |(sweep, beta): (u32, f64)| {
        let then = if sweep < plan.sweeps { Then::Extrapolate { beta } } else { Then::Rest };
        (std::mem::replace(&mut owed, beta), then)
    };
    let turns: Vec<_> =
        (1..).zip(plan.momentum(system.context.model.solver.law)).map(turn).collect();
    for (spell, turns) in turns.chunks(REFRESH_EVERY as usize).enumerate() {
        if plan.interrupt.is_raised() {
            return;
        }
        if spell > 0 {
            refresh(system);
        }
        sweep(system, turns, 1.0, &plan.interrupt);
    }
}

fn refereed_solve<R: Real>(
    system: &mut System<R>,
    plan: &Plan,
    watch: Watch,
    solves: &mut Solves,
) -> Referee {
    let (solver, rules) = (system.context.model.solver, &plan.rules);
    for tile in &mut *system.tiles {
        tile.tracks.clear();
        tile.tracks.resize(tile.rows.len(), Track::default());
    }
    let mut referee = Referee::start(&solver, rules, &assess(system));
    solves.history.clear();
    let mut record = |referee: &Referee| {
        solves.history.extend((watch == Watch::History).then_some(referee.latest))
    };
    record(&referee);
    let mut betas = std::iter::once(0.0).chain(plan.momentum(system.context.model.solver.law));
    while !referee.done && !plan.interrupt.is_raised() {
        let done = referee.latest.iteration;
        react(system, &referee, rules, done > 0 && done.is_multiple_of(REFRESH_EVERY));
        if solver.method != Method::Apgd {
            let beta = betas.next().unwrap_or_default();
            finish_slots(system, Then::Extrapolate { beta });
            sweep(system, &[(beta, Then::Rest)], referee.latest.damping, &plan.interrupt);
        }
        if referee.judge(&solver, rules, plan.sweeps, &assess(system)) {
            record(&referee);
        }
    }
    react(system, &referee, rules, false);
    referee
}

/// Tile by tile, so that threads cannot change the rounding.
fn assess<R: Real>(system: &mut System<R>) -> Tally<f64> {
    let (kernels, motions, law) =
        (&system.context.kernels, &system.slots.motions, system.context.model.solver.law);
    let slots =
        |tile: &Tile<R>| (&motions[tile.slots.clone()], &system.slots.whole[tile.slots.clone()]);
    let assess = |tile: &mut Tile<R>| kernels.assess(tile, slots(tile), law);
    let tallies: Vec<_> = system.tiles.par_iter_mut().map(assess).collect();
    tallies.into_iter().fold(Tally::default(), Tally::merged)
}

fn react<R: Real>(system: &mut System<R>, referee: &Referee, rules: &Rules, refresh_due: bool) {
    let (kernels, solver) = (&system.context.kernels, &system.context.model.solver);
    system.tiles.par_iter_mut().for_each(|tile| kernels.react(tile, solver, referee, rules));
    if solver.rewrites_impulses() || refresh_due {
        refresh(system);
    }
}

/// A sweep for each of `turns`: the momentum that its impulses owe, and what follows it.
fn sweep<R: Real>(
    system: &mut System<R>,
    turns: &[(f64, Then)],
    damping: f64,
    interrupt: &Interrupt,
) {
    let (solver, rates) = (system.context.model.solver, Rates::of(&system.context.model, damping));
    let pass = |beta: f64, backwards: bool| {
        let sweep = Sweep { law: solver.law, rates, beta, backwards };
        move |kernels: &dyn Kernels<R>, tile: &mut Tile<R>, slots: &mut [Record<R>]| {
            kernels.sweep(tile, slots, &sweep)
        }
    };
    if solver.symmetric {
        for &(beta, then) in turns.iter().take_while(|_| !interrupt.is_raised()) {
            pass_forwards(system, &[(pass(beta, false), Then::Rest)], Since::Sweep(beta));
            pass_backwards(system, &pass(0.0, true), then);
        }
        return;
    }
    let passes: Vec<_> = turns.iter().map(|&(beta, then)| (pass(beta, false), then)).collect();
    let most = most_passes(system);
    let batches = passes.chunks(most).zip(turns.chunks(most));
    for (passes, turns) in batches.take_while(|_| !interrupt.is_raised()) {
        pass_forwards(system, passes, Since::Sweep(turns[0].0));
    }
}
