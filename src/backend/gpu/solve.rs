//! The dispatches of each method.

use super::Gpu;
use super::buffers::Aliases;
use super::layout::Call;
use super::layout::launch::{EACH_BLOCK, EACH_ROW, EACH_SLOT, EVERY_ROW, SPARSE_COLOURS};
use super::recorder::Threads::{Count, Scheduled};
use crate::backend::{Plan, Watch};
use crate::model::Method;
use crate::physics::joints::island::Since;
use crate::physics::solver::momentum::REFRESH_EVERY;
use crate::physics::solver::monitor::most_trials;
use crate::{Error, Result};

/// The names of the impulses, by the parity of the number of sweeps done.
pub const IMPULSES: [Aliases; 2] = [
    &[("latest_impulses", "even_impulses"), ("older_impulses", "odd_impulses")],
    &[("latest_impulses", "odd_impulses"), ("older_impulses", "even_impulses")],
];

const SWEEPS: [&str; 2] = ["sweep", "sweep_sparse"];

/// A solve to a tolerance asks this often whether it is done. No result depends on it.
const POLL_EVERY: u32 = 24;

pub fn after(sweeps: u32) -> Aliases {
    IMPULSES[sweeps as usize % 2]
}

/// What has been recorded so far leaves the accepted state alone, so it can run or not.
fn heed(plan: &Plan) -> Result<()> {
    if plan.interrupt.is_raised() {
        Err(Error::simulation("the epoch was interrupted"))
    } else {
        Ok(())
    }
}

impl Gpu {
    pub(super) fn solve(&mut self, plan: &Plan, watch: Watch) -> Result<()> {
        if watch.needs_referee(&self.model.solver) {
            return self.refereed_solve(plan, watch);
        }
        let mut owed = 0.0;
        for (done, beta) in (0..).zip(plan.momentum(self.model.solver.law)) {
            heed(plan)?;
            self.sweep(done, owed, done > 0)?;
            owed = beta;
        }
        if watch == Watch::Answer {
            self.dispatch_with(
                "assess",
                Scheduled(EVERY_ROW),
                Call::default(),
                after(plan.sweeps),
            )?;
            self.dispatch("judge", Count(1))?;
        }
        if self.model.shapes.is_some() && plan.sweeps % 2 == 1 {
            self.dispatch_with("hand_over", Scheduled(EVERY_ROW), Call::default(), after(1))?;
        }
        Ok(())
    }

    /// The names of the impulses once the solve is over.
    pub(super) fn answer(&self, plan: &Plan, watch: Watch) -> Aliases {
        after(if watch.needs_referee(&self.model.solver) || self.model.shapes.is_some() {
            0
        } else {
            plan.sweeps
        })
    }

    /// Queues as many trials as the solve could need. The device skips those that it does not.
    fn refereed_solve(&mut self, plan: &Plan, watch: Watch) -> Result<()> {
        let solver = self.model.solver;
        let sweeps = u32::from(solver.method != Method::Apgd);
        let mut betas = std::iter::once(0.0).chain(plan.momentum(self.model.solver.law));
        self.judge(0, watch, after(0))?;
        for done in 0..most_trials(solver.method, plan.sweeps) {
            heed(plan)?;
            if solver.tolerance.is_some() && done % POLL_EVERY == POLL_EVERY - 1 {
                let block = self.read_report()?.block;
                if block.stopped | block.referee.done != 0 {
                    break;
                }
            }
            self.react(after(sweeps * done))?;
            if solver.method != Method::Apgd {
                self.sweep(done, betas.next().unwrap_or_default(), true)?;
            }
            self.judge(done + 1, watch, after(sweeps * (done + 1)))?;
        }
        self.dispatch("conclude", Count(1))?;
        self.react(after(0))
    }

    fn judge(&mut self, trial: u32, watch: Watch, impulses: Aliases) -> Result<()> {
        self.dispatch_with(
            "assess",
            Scheduled(EVERY_ROW),
            Call { index: trial, ..Call::flag(true) },
            impulses,
        )?;
        self.dispatch_with(
            "judge",
            Count(1),
            Call { index: trial, flag: 1 + u32::from(watch == Watch::History), beta: 0.0 },
            &[],
        )
    }

    fn react(&mut self, impulses: Aliases) -> Result<()> {
        self.dispatch_with("react", Scheduled(EVERY_ROW), Call::default(), impulses)?;
        if self.model.solver.rewrites_impulses() { self.refresh(impulses) } else { Ok(()) }
    }

    /// Works the velocities out anew from the latest impulses.
    pub(super) fn refresh(&mut self, impulses: Aliases) -> Result<()> {
        self.dispatch_with("keep_unforced", Scheduled(EACH_SLOT), Call::flag(true), &[])?;
        self.pass_over_colours(Since::Refresh, impulses)
    }

    /// The sweep that follows `done` others, from a point that lies `beta` beyond the last.
    fn sweep(&mut self, done: u32, beta: f64, extrapolates: bool) -> Result<()> {
        let (solver, call) = (self.model.solver, Call { beta: beta as f32, ..Call::default() });
        if done > 0 && done.is_multiple_of(REFRESH_EVERY) {
            self.refresh(after(done))?;
        }
        if extrapolates && solver.momentum {
            self.dispatch_with("extrapolate", Scheduled(EACH_SLOT), call, &[])?;
        }
        if solver.method == Method::BlockJacobi {
            self.dispatch_with("sweep_blocks", Scheduled(EACH_BLOCK), call, after(done))?;
            return self.merge(Since::Sweep(beta));
        }
        self.pass_over_colours(Since::Sweep(beta), after(done))?;
        if solver.symmetric { self.pass_over_colours(Since::Return, after(done)) } else { Ok(()) }
    }

    /// Applies the impulses, sweeps, or sweeps backwards.
    pub(super) fn pass_over_colours(&mut self, pass: Since, aliases: Aliases) -> Result<()> {
        let ([crowded, sparse], call) = match pass {
            Since::Refresh => (["apply_impulses", "apply_sparse"], Call::default()),
            Since::Sweep(beta) => (SWEEPS, Call { beta: beta as f32, ..Call::default() }),
            Since::Return => (SWEEPS, Call::flag(true)),
        };
        let colours = self.capacity.colours;
        for turn in 0..=colours {
            let index = if call.flag == 0 { turn } else { colours - turn };
            let (entry, launch) = match index < colours {
                true => (crowded, EACH_ROW + index as usize),
                false => (sparse, SPARSE_COLOURS),
            };
            self.dispatch_with(entry, Scheduled(launch), Call { index, ..call }, aliases)?;
        }
        self.merge(pass)
    }
}
