//! Gathers the statuses of accepted epochs into totals and samples, in SI units.

use serde::{Deserialize, Serialize};

use super::gauge_means::GaugeMeans;
use super::joints::{Joint, JointLedger};
use super::observed::{Body, Iteration, Sample, SinkTotal, WallLoad};
use crate::backend::{Plan, Statistics, Status, Toll};
use crate::model::{self, Model, Press, V3};
use crate::physics::dynamics::motion::offset;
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
    /// Each wall's totals, and its mean power as of the last sample.
    #[serde(default)]
    tolls: Vec<Toll>,
    #[serde(default)]
    powers: Vec<f64>,
    /// For each sink, the mass that stays on the pan and then on each sieve.
    #[serde(default)]
    retained: Vec<Vec<f64>>,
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
    #[serde(default)]
    wall_work: Vec<f64>,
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

    /// Sieves a grain that a sink has caught. `size` is in metres.
    pub fn sieve(&mut self, model: &Model, sink: usize, size: f64, mass: f64) {
        let sieves = &model.sinks[sink].sieves;
        self.retained.resize(model.sinks.len(), Vec::new());
        self.retained[sink].resize(sieves.len() + 1, 0.0);
        // A grain of the very size of an opening passes it, however the two were rounded.
        self.retained[sink][sieves.partition_point(|&opening| opening < size * (1.0 - 1e-9))] +=
            mass;
    }

    /// The per cent of a sink's catch that passes each of its sieves.
    fn passing(&self, model: &Model, sink: usize) -> Vec<f64> {
        let retained = self.retained.get(sink).map_or(&[][..], Vec::as_slice);
        let mass_of = |count| retained.iter().take(count).fold(0.0, |sum, mass| sum + mass);
        let all = mass_of(usize::MAX).max(f64::MIN_POSITIVE);
        (1..=model.sinks[sink].sieves.len()).map(|count| 100.0 * mass_of(count) / all).collect()
    }

    pub fn add_tolls(&mut self, status: &Status) {
        let work = &mut self.since_sample.wall_work;
        self.tolls.resize(status.tolls.len(), Toll::default());
        work.resize(status.tolls.len(), 0.0);
        for ((total, work), toll) in self.tolls.iter_mut().zip(work).zip(&status.tolls) {
            total.add(toll);
            *work += toll.work;
        }
    }

    fn wall(&self, model: &Model, wall: usize) -> WallLoad {
        let units = model.units;
        let toll = self.tolls.get(wall).copied().unwrap_or_default();
        let travel = |it: &Press| {
            it.direction.dot(offset::<f64>(self.bodies[it.body].position, it.anchor).into())
        };
        WallLoad {
            name: model.wall_names[wall].clone(),
            force: self.wall_loads[2 * wall].to_array(),
            torque: self.wall_loads[2 * wall + 1].to_array(),
            power: self.powers.get(wall).copied().unwrap_or_default(),
            sliding: toll.sliding * units.joules(),
            impact: toll.impact * units.joules(),
            heat: model.has_heat.then_some(toll.heat * units.kilograms),
            travel: model.press_of(wall).map(|press| travel(press) * units.metres),
        }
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
        self.add_tolls(status);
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
        model.bodies[..model.own_bodies()]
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
            self.powers =
                interval.wall_work.iter().map(|work| work * newtons * model.units.metres).collect();
        }
        let sink = |(index, &Catch { count, mass, stay }): (usize, _)| SinkTotal {
            name: model.sinks[index].name.clone(),
            count,
            mass,
            residence: model.lists_removed.then(|| stay / count.max(1) as f64),
            passing: self.passing(model, index),
        };
        let solve = Iteration::new(&self.solve, model);
        Sample {
            time: clock,
            grains: statistics.grains,
            mass: statistics.mass * model.units.kilograms,
            contacts: statistics.contacts,
            kinetic_energy: statistics.kinetic_energy * model.units.joules(),
            energy: Default::default(),
            heat: None,
            max_overlap: interval.max_overlap,
            time_step: self.step,
            iterations: solve.number,
            rounds: interval.rounds,
            constraints: self.constraints,
            residual: solve.residual,
            speed_violation: solve.speed_violation,
            complementarity_error: solve.complementarity_error,
            walls: (0..model.wall_names.len()).map(|wall| self.wall(model, wall)).collect(),
            sinks: self.sinks.iter().enumerate().map(sink).collect(),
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
