//! Runs one epoch: makes attempts until the controller accepts one, and then checks that one.

use super::controller::Verdict;
use super::ledger::ledgers;
use super::nip::Nip;
use super::rebounds::Loss;
use super::{Simulation, diagnosis, watchdog};
use crate::backend::{Culprit, Plan, Status, Watch};
use crate::model::ColliderId;
use crate::physics::contact::TUNNELLING;
use crate::{Error, Result};

/// Each attempt at an epoch is more cautious than the last. After this many, the run fails.
const MOST_ATTEMPTS: u32 = 60;

impl Simulation {
    /// Runs one epoch, or as much of it as an interrupt allows. Returns false once `target` is
    /// reached.
    pub(crate) fn step_towards(&mut self, target: f64) -> Result<bool> {
        self.feed(self.time + self.sliver())?;
        let Some((now, end)) = self.next_span(target) else {
            self.clock = self.clock.max(target);
            return Ok(false);
        };
        if self.grain_count() == 0 && self.model.bodies.is_empty() {
            self.time = end;
            return Ok(true);
        }
        let mut gates = self.model.surfaces.iter().map(|surface| surface.until);
        let opens = gates.any(|until| (self.time - self.sliver()..now).contains(&until));
        if opens || !self.may_sleep(now) {
            self.wake()?;
        }
        for _ in 0..MOST_ATTEMPTS {
            let (mut plan, arrives) = self.controller.plan([self.time, now], end - self.time);
            if arrives || self.sleep.is_napping(now) {
                plan.watch = if arrives { self.watch_at(end) } else { Watch::Answer };
            }
            plan.interrupt = self.interrupt.clone();
            let attempted = self.attempt(&plan);
            // The controller never sees an interrupted attempt, so a resumed run repeats it
            // exactly.
            if self.interrupt.is_raised() {
                return Ok(true);
            }
            let status = attempted?;
            self.check_soundness(&plan, &status)?;
            let ends_run = arrives && (end - self.settings.duration).abs() <= self.sliver();
            let (mut controller, mut energy) = (self.controller.clone(), self.energy.clone());
            let scales = self.controller.scales();
            let audit = energy.enter(&self.model, &plan, &status, scales);
            let loss = Loss::of(scales, &status, audit.dissipated);
            let verdict = controller.review(&plan, &status, &audit, &loss, ends_run);
            if verdict == Verdict::Redo {
                self.controller = controller;
                self.ledger.discard(&status);
                if self.controller.is_stuck() {
                    break;
                }
                continue;
            }
            if let Some(problem) = diagnosis::rupture(&self.model, &plan, &status) {
                return Err(Error::simulation(problem));
            }
            // Motors that fight also add energy, but are soon reported as a joint coming apart.
            if audit.has_run_away && !status.is_worst_in_a_joint() {
                return Err(Error::simulation(diagnosis::runaway(&self.settings, self.time)));
            }
            let missed = energy.miss(loss.missed - 2.0 * loss.allowed);
            self.controller = controller;
            self.energy = energy;
            if plan.inherit {
                self.controller.set_inherits(false);
                self.warnings.extend(self.watchdog.watch_edits(&self.settings, &status, now));
            }
            self.warnings.extend(self.watchdog.watch_energy(&self.settings, &audit, now));
            self.warnings.extend(self.watchdog.watch_rebounds(&self.settings, missed, now));
            let whole = status.steps == plan.steps;
            let seconds = f64::from(status.steps) * plan.step.seconds;
            self.time = if arrives && whole { end } else { self.time + seconds };
            self.accept(&plan, &status)?;
            self.rest(&plan, &status, end)?;
            let has_ended = (self.time - self.settings.duration).abs() <= self.sliver();
            return self.watch(&plan, &status, ends_run && whole || has_ended).and(Ok(true));
        }
        let nip = Nip::find(&self.model, &self.backend.export()?)?;
        Err(Error::simulation(diagnosis::standstill(&self.model, self.time, nip)))
    }

    /// Collects the watchdog's warnings about an accepted epoch, and fails if a grain is crushed.
    fn watch(&mut self, plan: &Plan, status: &Status, ends_run: bool) -> Result<()> {
        let watchdog = &mut self.watchdog;
        let settings = &self.settings;
        let model = &*self.model;
        let speed = self.controller.hindering_speed().map(|speed| speed * model.units.metres);
        let warnings = [
            watchdog.watch(settings, model, plan, status, ends_run),
            watchdog.watch_inherited(settings, status, ends_run),
            watchdog.watch_speed(settings, plan.time, speed),
            watchdog.watch_cohesion(settings, plan, self.controller.scales().cohesive_step()),
            watchdog.watch_drag(plan, status),
            watchdog.watch_crowding(model, plan.time, &status.statistics),
            watchdog.watch_overload(&model.solver, plan.time, self.controller.overload()),
            watchdog.watch_solves(&model.solver, plan, status),
            watchdog.watch_sweeps(settings, plan),
            watchdog.watch_rounds(&model.solver, plan, status),
        ];
        self.warnings.extend(warnings.into_iter().flatten());
        let is_news = watchdog.sees_a_nip(settings, model, status, ends_run);
        let depth = status.extremes.nip;
        if depth > watchdog::CRUSHED || is_news {
            let nip = Nip::find(model, &self.backend.export()?)?;
            if depth > watchdog::CRUSHED {
                return Err(Error::simulation(diagnosis::crush(model, status, self.time, nip)));
            }
            self.warnings.push(diagnosis::nipping(model, status, self.time, nip));
        }
        Ok(())
    }

    pub(super) fn attempt(&mut self, plan: &Plan) -> Result<Status> {
        let mut status = self.backend.attempt(plan)?;
        status.statistics.count_bodies(&self.model, &status.bodies);
        if status.extremes.excess <= TUNNELLING {
            let excused = self.controller.excused_overlap();
            status.extremes.excess = (status.extremes.excess - excused).max(0.0);
            status.final_excess = (status.final_excess - excused).max(0.0);
        }
        Ok(status)
    }

    /// What to measure of the solve in the step that ends at `time`, where a sample may be taken.
    fn watch_at(&self, time: f64) -> Watch {
        let due = self.settings.convergence_at.is_some_and(|at| at <= time + self.sliver());
        if due && self.ledger.convergence.is_empty() { Watch::History } else { Watch::Answer }
    }

    fn check_soundness(&mut self, plan: &Plan, status: &Status) -> Result<()> {
        if status.solves.diverged {
            return Err(Error::simulation(diagnosis::divergence(&self.model.solver, self.time)));
        }
        if u64::from(plan.next_id) + 2 * status.statistics.divisions
            >= ColliderId::BODY_COLLIDER.into()
        {
            let problem = "a billion cells have been born, and no id is left; go on from final.csv";
            return Err(Error::simulation(format!("at t = {} s {problem}", self.time)));
        }
        let problem = match status.non_finite {
            Some(Culprit::Grain(id)) => format!("the velocity of grain {id} is no longer finite"),
            Some(Culprit::Body(body)) => format!(
                "the velocity of the body `{}` is no longer finite",
                self.model.bodies[body].name
            ),
            None if plan.step.seconds < self.instant() => {
                format!("a step of {:.1e} s cannot move the clock", plan.step.seconds)
            }
            None => return Ok(()),
        };
        let nip = Nip::find(&self.model, &self.backend.export()?)?;
        Err(Error::simulation(format!(
            "{problem}, just after t = {} s; look for a wrong unit in the scene{}{}",
            self.time,
            diagnosis::squeeze(&self.model, nip),
            diagnosis::jam(&self.model, status).unwrap_or_default()
        )))
    }

    /// The time that decides which walls are present, and the time of the next event or of
    /// `target`. `None` once `target` is reached.
    fn next_span(&self, target: f64) -> Option<(f64, f64)> {
        let now = self.time + self.sliver();
        let gates = self.model.surfaces.iter().flat_map(|surface| {
            surface.drives.iter().flat_map(|drive| drive.window).chain([surface.until])
        });
        let stages =
            self.model.presses.iter().flat_map(|press| &press.stages).flat_map(|it| it.window);
        let batches =
            self.feeds.iter().zip(&self.feeder.sources).filter_map(|(feed, it)| feed.next(it));
        let end = gates
            .chain(stages)
            .chain(batches)
            .chain(self.settings.convergence_at)
            .filter(|&until| now < until && until < target - self.sliver())
            .fold(target, f64::min);
        (now < target).then_some((now, end))
    }

    /// The shortest interval worth a step. A shorter one is left for the next step to cover.
    pub(super) fn sliver(&self) -> f64 {
        let step = if self.ledger.totals.steps > 0 { self.ledger.step } else { 0.0 };
        self.instant().max(0.01 * step)
    }

    /// Times closer than this differ only by rounding.
    pub(super) fn instant(&self) -> f64 {
        let span = self.settings.duration.min(1000.0 * self.controller.scales().natural_step);
        1e-12 * span.max(self.time)
    }

    pub(super) fn accept(&mut self, plan: &Plan, status: &Status) -> Result<()> {
        self.backend.accept();
        for ledger in ledgers(&mut self.ledger, &mut self.own_ledger) {
            ledger.accept(&self.model, plan, status);
        }
        self.account_for_heat(status);
        self.account_for(status)
    }
}
