//! Solves one step by the scene's method, with a fixed number of sweeps or under the convergence
//! monitor.

use rayon::prelude::*;

use super::joints::solve_joints;
use super::passes::{Then, finish_slots, most_passes, pass_backwards, pass_forwards};
use super::system::System;
use super::warm_start::refresh;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::Track;
use crate::backend::cpu::data::sweep::Sweep;
use crate::backend::cpu::data::tile::{Tile, count_rows};
use crate::backend::cpu::kernels::Kernels;
use crate::backend::cpu::lanes::{BLOCK, Record};
use crate::backend::interrupt::Interrupt;
use crate::backend::plan::{Plan, Watch};
use crate::backend::status::Solves;
use crate::model::Method;
use crate::physics::Real;
use crate::physics::contact::Rates;
use crate::physics::joints::island::Since;
use crate::physics::solver::momentum::REFRESH_EVERY;
use crate::physics::solver::monitor::{self, ConvergenceMonitor, ResidualSums, SolveCriteria};

pub fn solve<R: Real>(system: &mut System<R>, plan: &Plan, watch: Watch, solves: &mut Solves) {
    let solver = system.context.model.solver;
    system.slots.active = active_slots(system);
    let answer = if watch.needs_monitor(&solver) {
        let monitor = monitored_solve(system, plan, watch, solves);
        solves.diverged |= solver.needs_monitor() && monitor.diverged(&plan.criteria);
        solves.unconverged +=
            u32::from(solver.tolerance.is_some_and(|most| monitor.best.residual > most));
        monitor.answer()
    } else {
        plain_solve(system, plan);
        system.tiles.iter_mut().for_each(|tile| tile.tracks.clear());
        let residuals =
            if watch == Watch::Answer { assess(system) } else { ResidualSums::default() };
        monitor::Convergence {
            iteration: plan.sweeps,
            ..ConvergenceMonitor::start(&solver, &plan.criteria, &residuals).best
        }
    };
    solve_joints(system, None);
    system.across_seam(|halo, copies| halo.finish(copies));
    solves.iterations += u64::from(answer.iteration);
    solves.step_iterations += answer.iteration;
    solves.last = answer;
    solves.constraints = count_rows(system.tiles);
    solves.rounds += 1;
}

/// The slots that the sweeps can change, if they are few enough to be worth listing.
fn active_slots<R: Real>(system: &System<R>) -> Option<Vec<u32>> {
    let Layout { owners, slabs, .. } = system.layout;
    if 3 * count_rows(system.tiles) as usize > owners.len() {
        return None;
    }
    let mut is_active = vec![false; owners.len()];
    for tile in &*system.tiles {
        for &slot in tile.rows.iter().flat_map(|block| block.slots.as_flattened()) {
            is_active[tile.slots.start + slot as usize] = true;
        }
    }
    for slab in slabs {
        let own = &mut is_active[slab.slots.clone()];
        if slab.grains.is_empty() {
            own.fill(true);
        }
        slab.split_grains.iter().for_each(|slots| own[slots.clone()].fill(true));
    }
    let mut active = vec![0; owners.len() + 1];
    let mut count = 0;
    // A branch here could not be predicted.
    for (slot, is_active) in (0..).zip(is_active) {
        active[count] = slot;
        count += usize::from(is_active);
    }
    active.truncate(count);
    Some(active)
}

fn plain_solve<R: Real>(system: &mut System<R>, plan: &Plan) {
    let mut owed = 0.0;
    let turn = |(sweep, beta): (u32, f64)| {
        let then = if sweep < plan.sweeps { Then::Extrapolate { beta } } else { Then::Rest };
        (std::mem::replace(&mut owed, beta), then)
    };
    let turns: Vec<_> =
        (1..).zip(plan.momentum(system.context.model.solver.law)).map(turn).collect();
    // If nothing touches, the first sweep gives no impulse, and neither would any other.
    let mut skipped = 0;
    if system.layout.bodies.is_empty() && !plan.anywhere(!is_idle(system.tiles)) && turns.len() > 1
    {
        sweep(system, &turns[..1], 1.0, &plan.interrupt);
        if !plan.anywhere(!is_idle(system.tiles)) {
            return;
        }
        skipped = 1;
    }
    for (spell, turns) in turns.chunks(REFRESH_EVERY as usize).enumerate() {
        if plan.interrupt.is_raised() {
            return;
        }
        if spell > 0 {
            refresh(system);
        }
        sweep(system, &turns[std::mem::take(&mut skipped)..], 1.0, &plan.interrupt);
    }
}

/// Whether no row has any impulse.
fn is_idle<R: Real>(tiles: &[Tile<R>]) -> bool {
    let is_zero = |field: &[R; BLOCK]| field.iter().all(|&part| part == R::ZERO);
    tiles.iter().all(|tile| {
        tile.rows.iter().all(|block| block.impulses[tile.latest].iter().all(is_zero))
            && tile.rolling.iter().all(|block| block.latest.iter().all(is_zero))
    })
}

fn monitored_solve<R: Real>(
    system: &mut System<R>,
    plan: &Plan,
    watch: Watch,
    solves: &mut Solves,
) -> ConvergenceMonitor {
    let solver = system.context.model.solver;
    let criteria = &plan.criteria;
    for tile in &mut *system.tiles {
        tile.tracks.clear();
        tile.tracks.resize(tile.rows.len(), Track::default());
    }
    let mut monitor = ConvergenceMonitor::start(&solver, criteria, &assess(system));
    solves.history.clear();
    let mut record = |monitor: &ConvergenceMonitor| {
        solves.history.extend((watch == Watch::History).then_some(monitor.latest))
    };
    record(&monitor);
    let mut betas = std::iter::once(0.0).chain(plan.momentum(system.context.model.solver.law));
    while !monitor.done && !plan.interrupt.is_raised() {
        let done = monitor.latest.iteration;
        react(system, &monitor, criteria, done > 0 && done.is_multiple_of(REFRESH_EVERY));
        if solver.method != Method::Apgd {
            let beta = betas.next().unwrap_or_default();
            finish_slots(system, Then::Extrapolate { beta });
            sweep(system, &[(beta, Then::Rest)], monitor.latest.damping, &plan.interrupt);
        }
        if monitor.judge(&solver, criteria, plan.sweeps, &assess(system)) {
            record(&monitor);
        }
    }
    react(system, &monitor, criteria, false);
    monitor
}

/// Sums the residuals tile by tile, so that threads cannot change the rounding.
fn assess<R: Real>(system: &mut System<R>) -> ResidualSums<f64> {
    let kernels = &system.context.kernels;
    let motions = &system.slots.motions;
    let law = system.context.model.solver.law;
    let slots =
        |tile: &Tile<R>| (&motions[tile.slots.clone()], &system.slots.whole[tile.slots.clone()]);
    let assess = |tile: &mut Tile<R>| kernels.assess(tile, slots(tile), law);
    let parts: Vec<_> = system.tiles.par_iter_mut().map(assess).collect();
    let own = parts.into_iter().fold(ResidualSums::default(), ResidualSums::merged);
    system.seam.map_or(own, |it| it.halo.network.reduce(own, |all, more| *all = all.merged(more)))
}

fn react<R: Real>(
    system: &mut System<R>,
    monitor: &ConvergenceMonitor,
    criteria: &SolveCriteria,
    refresh_due: bool,
) {
    let kernels = &system.context.kernels;
    let solver = &system.context.model.solver;
    system.tiles.par_iter_mut().for_each(|tile| kernels.react(tile, solver, monitor, criteria));
    if solver.rewrites_impulses() || refresh_due {
        refresh(system);
    }
}

/// Runs one sweep for each of `turns`. A turn holds the momentum still to be applied to the
/// impulses, and what to do with the slots after the sweep.
fn sweep<R: Real>(
    system: &mut System<R>,
    turns: &[(f64, Then)],
    damping: f64,
    interrupt: &Interrupt,
) {
    let solver = system.context.model.solver;
    let rates = Rates::of(&system.context.model, damping);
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
