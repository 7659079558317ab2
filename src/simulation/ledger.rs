//! Gathers the statuses of accepted epochs into totals and samples, in SI units.

use std::sync::Arc;

use super::observed::{Body, Iteration, Sample, SinkTotal, WallLoad};
use crate::backend::{Census, Plan, Status};
use crate::model::{self, Model, V3};
use crate::physics::referee::Quality;

/// Counts over the whole run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub steps: u64,
    /// Steps of epochs that were undone.
    pub discarded_steps: u64,
    pub iterations: u64,
    /// Steps whose solve stopped at the cap, short of its tolerance.
    pub unconverged_steps: u64,
    pub rounds: u64,
    /// Steps that ran out of rounds.
    pub capped_steps: u64,
    /// Summed over the steps.
    pub constraints: u64,
    /// One for each contact in each iteration, undone epochs included.
    pub contact_updates: u64,
    pub max_overlap: f64,
}

pub struct Ledger {
    model: Arc<Model>,
    pub totals: Totals,
    /// The length and the solve of the latest step.
    pub step: f64,
    solve: Quality,
    constraints: u64,
    /// Of the step that the scene asked to watch, once it has been taken.
    pub convergence: Vec<Iteration>,
    bodies: Vec<model::Body>,
    sinks: Vec<SinkTotal>,
    since_sample: Interval,
    /// Of the last sample, in newtons.
    wall_forces: Vec<V3<f64>>,
}

/// What has gathered since the last sample.
struct Interval {
    start: f64,
    max_overlap: f64,
    rounds: u32,
    wall_impulses: Vec<V3<f64>>,
}

impl Interval {
    fn new(start: f64, model: &Model) -> Self {
        Self {
            start,
            max_overlap: 0.0,
            rounds: 0,
            wall_impulses: vec![V3::default(); model.wall_names.len()],
        }
    }
}

impl Ledger {
    pub fn new(model: Arc<Model>) -> Self {
        let sink = |sink: &model::Sink| SinkTotal { name: sink.name.clone(), count: 0, mass: 0.0 };
        Self {
            totals: Totals::default(),
            step: 0.0,
            solve: Quality::default(),
            constraints: 0,
            convergence: Vec::new(),
            bodies: Vec::new(),
            sinks: model.sinks.iter().map(sink).collect(),
            since_sample: Interval::new(0.0, &model),
            wall_forces: vec![V3::default(); model.wall_names.len()],
            model,
        }
    }

    pub fn discard(&mut self, status: &Status) {
        self.count_work(status);
        self.totals.discarded_steps += u64::from(status.steps);
    }

    pub fn accept(&mut self, plan: &Plan, status: &Status) {
        self.count_work(status);
        let (totals, solves) = (&mut self.totals, &status.solves);
        totals.steps += u64::from(status.steps);
        totals.iterations += solves.iterations;
        totals.unconverged_steps += u64::from(solves.unconverged);
        totals.max_overlap = totals.max_overlap.max(status.extremes.overlap);
        self.since_sample.max_overlap = self.since_sample.max_overlap.max(status.extremes.overlap);
        totals.rounds += solves.rounds;
        totals.capped_steps += u64::from(solves.capped);
        totals.constraints += status.rows;
        self.since_sample.rounds = self.since_sample.rounds.max(solves.most_rounds);
        self.solve = Quality { iteration: solves.step_iterations, ..solves.last };
        (self.step, self.constraints) = (plan.step.seconds, solves.constraints);
        if !solves.history.is_empty() {
            self.convergence =
                solves.history.iter().map(|quality| Iteration::new(quality, &self.model)).collect();
        }
        self.bodies.clone_from(&status.bodies);
        for (total, &impulse) in
            self.since_sample.wall_impulses.iter_mut().zip(&status.wall_impulses)
        {
            *total = *total + impulse;
        }
        for (total, (count, mass)) in self.sinks.iter_mut().zip(&status.census.sunk) {
            total.count += count;
            total.mass += mass * self.model.units.kilograms;
        }
    }

    fn count_work(&mut self, status: &Status) {
        self.totals.contact_updates +=
            status.rows * status.solves.iterations / u64::from(status.steps.max(1));
    }

    /// `time` is that of the state, and `clock` the one that was asked for.
    pub fn sample(&mut self, time: f64, clock: f64, census: &Census) -> Sample {
        let model = &self.model;
        let interval = std::mem::replace(&mut self.since_sample, Interval::new(time, model));
        // With no step since the last sample, the state and its forces are still the same.
        if time > interval.start {
            let newtons = model.units.kilograms * model.units.metres / (time - interval.start);
            self.wall_forces =
                interval.wall_impulses.iter().map(|&impulse| impulse * newtons).collect();
        }
        let load = |(name, force): (&String, &V3<f64>)| WallLoad {
            name: name.clone(),
            force: force.to_array(),
        };
        let body = |(rigid, body): (&model::Rigid, _)| Body::new(rigid, body, model);
        let solve = Iteration::new(&self.solve, model);
        Sample {
            time: clock,
            grains: census.grains,
            contacts: census.contacts,
            kinetic_energy: census.kinetic_energy * model.units.joules(),
            max_overlap: interval.max_overlap,
            time_step: self.step,
            iterations: solve.number,
            rounds: interval.rounds,
            constraints: self.constraints,
            residual: solve.residual,
            speed_violation: solve.speed_violation,
            complementarity_error: solve.complementarity_error,
            walls: model.wall_names.iter().zip(&self.wall_forces).map(load).collect(),
            sinks: self.sinks.clone(),
            bodies: model.bodies.iter().zip(&self.bodies).map(body).collect(),
        }
    }
}
