//! Gathers the statuses of accepted epochs into totals and samples, in SI units.

use serde::{Deserialize, Serialize};

use super::gauge_means::GaugeMeans;
use super::joints::{Joint, JointLedger};
use super::observed::{Body, Iteration, Sample, SinkTotal, WallLoad};
use crate::backend::{Plan, Statistics, Status};
use crate::model::{self, Model, V3};
use crate::physics::solver::monitor::Convergence;

/// Counts over the whole run.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Totals {
    pub steps: u64,
    /// Steps of epochs that were undone.
    pub discarded_steps: u64,
    /// All epochs, including those that were undone.
    #[serde(default)]
    pub epochs: u64,
    pub iterations: u64,
    /// Steps whose solve hit the iteration cap before reaching its tolerance.
    pub unconverged_steps: u64,
    pub rounds: u64,
    /// Steps that ran out of ReLCP rounds.
    pub capped_steps: u64,
    /// The number of constraints, summed over the steps.
    pub constraints: u64,
    /// One for each contact in each iteration, undone epochs included.
    pub contact_updates: u64,
    pub max_overlap: f64,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Ledger {
    pub totals: Totals,
    /// The mass of the grains at the start, in kilograms.
    pub initial_mass: f64,
    /// The mass that edits have added, and that they have removed, in kilograms.
    #[serde(default)]
    pub edited_mass: [f64; 2],
    /// The length of the latest time step.
    pub step: f64,
    /// How well the latest step's solve converged.
    solve: Convergence,
    constraints: u64,
    /// The convergence history of the step at `output.convergence_at`, once it has been taken.
    pub convergence: Vec<Iteration>,
    #[serde(rename = "meters")]
    pub gauge_means: GaugeMeans,
    bodies: Vec<model::Body>,
    #[serde(default)]
    joints: JointLedger,
    sinks: Vec<Catch>,
    since_sample: Interval,
    /// Each wall's force and then its torque, as of the last sample.
    wall_loads: Vec<V3<f64>>,
}

/// What a sink has removed: the count, the mass in kilograms, and the total residence time in
/// seconds.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
struct Catch {
    count: u64,
    mass: f64,
    stay: f64,
}

/// The sums and maxima since the last sample.
#[derive(Clone, Default, Deserialize, Serialize)]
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
            wall_impulses: vec![V3::default(); 2 * model.wall_names.len()],
            ..Self::default()
        }
    }
}

impl Ledger {
    /// Starts from the survey of the starting state. The caller must still `accept` that survey.
    pub fn new(model: &Model, plan: &Plan, status: &Status) -> Self {
        let removed: f64 = status.statistics.removed.iter().map(|removed| removed.1).sum();
        Self {
            initial_mass: (status.statistics.mass + removed) * model.units.kilograms,
            gauge_means: GaugeMeans::new(model, plan, status),
            sinks: vec![Catch::default(); model.sinks.len()],
            since_sample: Interval::new(0.0, model),
            wall_loads: vec![V3::default(); 2 * model.wall_names.len()],
            ..Self::default()
        }
    }

    /// The mass that all sinks have removed, in kilograms.
    pub fn removed(&self) -> f64 {
        self.sinks.iter().fold(0.0, |total, sink| total + sink.mass)
    }

    pub fn add_stay(&mut self, sink: usize, seconds: f64) {
        self.sinks[sink].stay += seconds;
    }

    pub fn discard(&mut self, status: &Status) {
        self.count_work(status);
        self.totals.discarded_steps += u64::from(status.steps);
    }

    pub fn accept(&mut self, model: &Model, plan: &Plan, status: &Status) {
        self.count_work(status);
        let totals = &mut self.totals;
        let solves = &status.solves;
        totals.steps += u64::from(status.steps);
        totals.iterations += solves.iterations;
        totals.unconverged_steps += u64::from(solves.unconverged);
        totals.max_overlap = totals.max_overlap.max(status.extremes.overlap);
        self.since_sample.max_overlap = self.since_sample.max_overlap.max(status.extremes.overlap);
        totals.rounds += solves.rounds;
        totals.capped_steps += u64::from(solves.capped);
        totals.constraints += status.rows;
        self.since_sample.rounds = self.since_sample.rounds.max(solves.most_rounds);
        self.solve = Convergence { iteration: solves.step_iterations, ..solves.last };
        self.step = plan.step.seconds;
        self.constraints = solves.constraints;
        if !solves.history.is_empty() {
            self.convergence = solves
                .history
                .iter()
                .map(|convergence| Iteration::new(convergence, model))
                .collect();
        }
        self.bodies.clone_from(&status.bodies);
        self.joints.add(&status.joints);
        for (total, &impulse) in
            self.since_sample.wall_impulses.iter_mut().zip(&status.wall_impulses)
        {
            *total = *total + impulse;
        }
        for (total, (count, mass)) in self.sinks.iter_mut().zip(&status.statistics.removed) {
            total.count += count;
            total.mass += mass * model.units.kilograms;
        }
        self.gauge_means.add(
            model,
            plan,
            &status.readings,
            f64::from(status.steps) * plan.step.seconds,
        );
    }

    /// Lets an accepted epoch of a bed at rest stand for so many more `seconds`.
    pub fn repeat(&mut self, model: &Model, plan: &Plan, status: &Status, seconds: f64) {
        let own = f64::from(status.steps) * plan.step.seconds;
        let times = seconds / own;
        for (total, &impulse) in
            self.since_sample.wall_impulses.iter_mut().zip(&status.wall_impulses)
        {
            *total = total.plus(impulse, times);
        }
        self.gauge_means.repeat(model, plan, &status.readings, own, times);
    }

    fn count_work(&mut self, status: &Status) {
        self.totals.epochs += 1;
        self.totals.contact_updates +=
            status.rows * status.solves.iterations / u64::from(status.steps.max(1));
    }

    pub fn bodies(&self, model: &Model) -> Vec<Body> {
        model
            .bodies
            .iter()
            .zip(&self.bodies)
            .map(|(rigid, body)| Body::new(rigid, body, model))
            .collect()
    }

    /// The joints as a sample at `time` would have them.
    pub fn joints(&self, model: &Model, time: f64) -> Vec<Joint> {
        self.joints.clone().sample(model, time - self.since_sample.start)
    }

    /// Takes a sample. `time` is the time of the state, and `clock` the time that was asked for.
    pub fn sample(
        &mut self,
        model: &Model,
        [time, clock]: [f64; 2],
        statistics: &Statistics,
    ) -> Sample {
        let interval = std::mem::replace(&mut self.since_sample, Interval::new(time, model));
        // With no step since the last sample, the state and its forces are still the same.
        if time > interval.start {
            let newtons = model.units.kilograms * model.units.metres / (time - interval.start);
            let scales = [newtons, newtons * model.units.metres].into_iter().cycle();
            self.wall_loads =
                interval.wall_impulses.iter().zip(scales).map(|(&it, by)| it * by).collect();
        }
        let load = |(name, loads): (&String, &[V3<f64>])| WallLoad {
            name: name.clone(),
            force: loads[0].to_array(),
            torque: loads[1].to_array(),
        };
        let sink = |(sink, &Catch { count, mass, stay }): (&model::Sink, _)| SinkTotal {
            name: sink.name.clone(),
            count,
            mass,
            residence: model.lists_removed.then(|| stay / count.max(1) as f64),
        };
        let solve = Iteration::new(&self.solve, model);
        Sample {
            time: clock,
            grains: statistics.grains,
            mass: statistics.mass * model.units.kilograms,
            contacts: statistics.contacts,
            kinetic_energy: statistics.kinetic_energy * model.units.joules(),
            energy: Default::default(),
            max_overlap: interval.max_overlap,
            time_step: self.step,
            iterations: solve.number,
            rounds: interval.rounds,
            constraints: self.constraints,
            residual: solve.residual,
            speed_violation: solve.speed_violation,
            complementarity_error: solve.complementarity_error,
            walls: model.wall_names.iter().zip(self.wall_loads.chunks(2)).map(load).collect(),
            sinks: model.sinks.iter().zip(&self.sinks).map(sink).collect(),
            sources: Vec::new(),
            readings: self.gauge_means.sample(model, time),
            bodies: self.bodies(model),
            joints: self.joints.sample(model, time - interval.start),
        }
    }
}

/// The ledger of a simulation's result files, and that of its user's samples if it has both.
pub fn ledgers<'a>(
    main: &'a mut Ledger,
    own: &'a mut Option<Ledger>,
) -> impl Iterator<Item = &'a mut Ledger> {
    std::iter::once(main).chain(own)
}
