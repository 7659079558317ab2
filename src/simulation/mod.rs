//! The time loop. It knows [`Backend`], and nothing of how one works.

mod choice;
mod controller;
mod observed;
mod scales;
mod watchdog;

use std::sync::Arc;

pub use self::choice::{BackendKind, Options, Placement};
use self::controller::{Controller, Verdict};
pub use self::observed::{Grain, Sample, SinkTotal, WallLoad};
use self::watchdog::{IN_FLOW, Watchdog};
use crate::backend::{Backend, Census, Plan, Status};
use crate::model::{Model, State, V3};
use crate::physics::grid::Bounds;
use crate::scene::{Checked, Scene, Settings, Setup};
use crate::{Error, Result};

/// Each attempt at an epoch is more careful than the last; so many mean that care does not help.
const MOST_ATTEMPTS: u32 = 60;

/// A scene in motion.
pub struct Simulation {
    model: Arc<Model>,
    settings: Settings,
    backend: Box<dyn Backend>,
    placement: Placement,
    controller: Controller,
    watchdog: Watchdog,
    /// By id, in metres.
    radii: Vec<f64>,
    /// The time of the state.
    time: f64,
    /// The time that was asked for, which may lie a sliver of a step later.
    clock: f64,
    totals: Totals,
    since_sample: Interval,
    /// The step and the sweeps of the latest epoch.
    effort: (f64, u32),
    /// Of the last sample, in newtons.
    wall_forces: Vec<V3<f64>>,
    sinks: Vec<SinkTotal>,
    warnings: Vec<String>,
}

/// Counts over the whole run.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub steps: u64,
    /// Steps of epochs that were undone.
    pub discarded_steps: u64,
    /// One for each contact in each sweep, undone epochs included.
    pub contact_updates: u64,
    pub max_overlap: f64,
}

/// What has gathered since the last sample.
struct Interval {
    start: f64,
    max_overlap: f64,
    wall_impulses: Vec<V3<f64>>,
}

impl Interval {
    fn new(start: f64, model: &Model) -> Self {
        Self { start, max_overlap: 0.0, wall_impulses: vec![V3::default(); model.wall_names.len()] }
    }
}

impl Simulation {
    /// Checks a scene, makes its grains, and readies a back end for them.
    pub fn new(scene: &Scene, options: &Options) -> Result<Self> {
        let checked = Checked::new(scene)?;
        let placement = Placement::choose(options, checked.grains, scene.name())?;
        let Setup { model, state, settings, warnings } = checked.build()?;
        let model = Arc::new(model);
        let mut backend = placement.start(Arc::clone(&model))?;
        backend.load(&state)?;
        let controller = Controller::new(&model, settings, outline(&state), 0.0);
        let sink =
            |sink: &crate::model::Sink| SinkTotal { name: sink.name.clone(), count: 0, mass: 0.0 };
        let mut simulation = Self {
            settings,
            backend,
            placement,
            controller,
            watchdog: Watchdog::default(),
            radii: state
                .grains
                .iter()
                .map(|grain| model.units.length_in_metres(grain.radius))
                .collect(),
            time: 0.0,
            clock: 0.0,
            totals: Totals::default(),
            since_sample: Interval::new(0.0, &model),
            effort: (0.0, 0),
            wall_forces: vec![V3::default(); model.wall_names.len()],
            sinks: model.sinks.iter().map(sink).collect(),
            warnings,
            model,
        };
        drop(state);
        simulation.survey()?;
        Ok(simulation)
    }

    fn survey(&mut self) -> Result<()> {
        let plan = self.controller.survey(self.instant());
        let status = self.backend.attempt(&plan)?;
        self.controller = Controller::new(
            &self.model,
            self.settings,
            status.census.clone(),
            status.extremes.overlap,
        );
        self.accept(&plan, &status);
        if status.extremes.overlap > IN_FLOW * self.settings.overlap {
            self.warnings.push(format!(
                "grains start overlapped by up to {:.2e} diameters; they are eased apart, and \
                 max_overlap includes this until they are",
                status.extremes.overlap
            ));
        }
        Ok(())
    }

    /// Simulates up to `time`, in seconds, and stops exactly there. It may lie past the scene's duration.
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        if !time.is_finite() {
            return Err(Error::input(format!("cannot advance to {time}; give a finite time")));
        }
        while self.step_towards(time)? {}
        Ok(())
    }

    /// Runs one epoch, unless `target` has been reached.
    pub(crate) fn step_towards(&mut self, target: f64) -> Result<bool> {
        let Some((now, end)) = self.next_span(target) else {
            self.clock = self.clock.max(target);
            return Ok(false);
        };
        for _ in 0..MOST_ATTEMPTS {
            let (plan, arrives) = self.controller.plan(now, end - self.time);
            let status = self.backend.attempt(&plan)?;
            self.totals.contact_updates += status.rows * u64::from(plan.sweeps);
            self.check_soundness(&plan, &status)?;
            let ends_run = arrives && (end - self.settings.duration).abs() <= self.sliver();
            if self.controller.review(&plan, &status, ends_run) == Verdict::Redo {
                self.totals.discarded_steps += u64::from(status.steps);
                continue;
            }
            let whole = status.steps == plan.steps;
            self.time = if arrives && whole {
                end
            } else {
                self.time + f64::from(status.steps) * plan.step.seconds
            };
            self.warnings.extend(self.watchdog.watch(
                &self.settings,
                &plan,
                &status,
                ends_run && whole,
            ));
            let speed =
                self.controller.hindering_speed().map(|speed| speed * self.model.units.metres);
            self.warnings.extend(self.watchdog.watch_speed(&self.settings, now, speed));
            self.accept(&plan, &status);
            return Ok(true);
        }
        Err(Error::simulation(format!(
            "no step keeps up with the grains at t = {} s; look for grains squeezed between walls",
            self.time
        )))
    }

    fn check_soundness(&self, plan: &Plan, status: &Status) -> Result<()> {
        let problem = match status.non_finite {
            Some(id) => format!("the velocity of grain {id} is no longer finite"),
            None if plan.step.seconds < self.instant() => {
                format!("a step of {:.1e} s cannot move the clock", plan.step.seconds)
            }
            None => return Ok(()),
        };
        Err(Error::simulation(format!(
            "{problem}, just after t = {} s; look for a wrong unit in the scene, or for grains squeezed between walls",
            self.time
        )))
    }

    /// The time that tells which walls stand, and that of the next gate or of `target`.
    fn next_span(&self, target: f64) -> Option<(f64, f64)> {
        let now = self.time + self.sliver();
        let gates = self.model.surfaces.iter().map(|surface| surface.until);
        let end = gates
            .filter(|&until| now < until && until < target - self.sliver())
            .fold(target, f64::min);
        (now < target && self.controller.census().grains > 0).then_some((now, end))
    }

    /// No step is taken for less than this; the next one covers it.
    fn sliver(&self) -> f64 {
        let step = if self.totals.steps > 0 { self.effort.0 } else { 0.0 };
        self.instant().max(0.01 * step)
    }

    /// Times closer than this differ only by rounding.
    fn instant(&self) -> f64 {
        1e-12 * self.settings.duration.max(self.time)
    }

    fn accept(&mut self, plan: &Plan, status: &Status) {
        self.backend.accept();
        self.totals.steps += u64::from(status.steps);
        self.totals.max_overlap = self.totals.max_overlap.max(status.extremes.overlap);
        self.since_sample.max_overlap = self.since_sample.max_overlap.max(status.extremes.overlap);
        self.effort = (plan.step.seconds, plan.sweeps);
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

    /// Simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.time.max(self.clock)
    }

    /// The scene's `run.duration`.
    pub fn duration(&self) -> f64 {
        self.settings.duration
    }

    /// Measures the present, and starts the means and maxima of the next sample.
    pub fn sample(&mut self) -> Sample {
        let fresh = Interval::new(self.time, &self.model);
        let interval = std::mem::replace(&mut self.since_sample, fresh);
        let (census, units) = (self.controller.census(), self.model.units);
        // With no step since the last sample, the state and its forces are still the same.
        if self.time > interval.start {
            let newtons = units.kilograms * units.metres / (self.time - interval.start);
            self.wall_forces =
                interval.wall_impulses.iter().map(|&impulse| impulse * newtons).collect();
        }
        let load = |(name, force): (&String, &V3<f64>)| WallLoad {
            name: name.clone(),
            force: force.to_array(),
        };
        Sample {
            time: self.time(),
            grains: census.grains,
            contacts: census.contacts,
            kinetic_energy: census.kinetic_energy * units.kilograms * units.metres.powi(2),
            max_overlap: interval.max_overlap,
            time_step: self.effort.0,
            iterations: self.effort.1,
            walls: self.model.wall_names.iter().zip(&self.wall_forces).map(load).collect(),
            sinks: self.sinks.clone(),
        }
    }

    /// The grains present, in the order of their ids. On a GPU this reads them all back.
    pub fn grains(&mut self) -> Result<Vec<Grain>> {
        let state = self.state()?;
        Ok(self.grains_of(&state))
    }

    /// The warnings since the last call. A run that raised none has held its overlap tolerance.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    /// The back end in use; never [`BackendKind::Auto`].
    pub fn backend(&self) -> BackendKind {
        self.placement.kind
    }

    /// The name of the processor or adapter in use.
    pub fn device(&self) -> &str {
        &self.placement.device
    }

    pub(crate) fn state(&mut self) -> Result<State> {
        self.backend.state()
    }

    pub(crate) fn grains_of(&self, state: &State) -> Vec<Grain> {
        let grain = |grain: &crate::model::Grain<f64>| {
            Grain::new(grain, self.radii[grain.id as usize], self.model.units)
        };
        state.grains.iter().map(grain).collect()
    }

    pub(crate) fn grain_count(&self) -> u64 {
        self.controller.census().grains
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    pub(crate) fn totals(&self) -> Totals {
        self.totals
    }

    pub(crate) fn model(&self) -> &Arc<Model> {
        &self.model
    }

    pub(crate) fn engine(&mut self) -> &mut dyn Backend {
        &mut *self.backend
    }

    /// The epoch that would come next, were there no sample or gate ahead.
    pub(crate) fn next_plan(&self) -> Plan {
        self.controller.plan(self.time + self.sliver(), self.settings.duration).0
    }
}

/// As much of a census as the first plan needs.
fn outline(state: &State) -> Census {
    let bounds = state
        .grains
        .iter()
        .fold(Bounds::EMPTY, |bounds, grain| bounds.union(Bounds::around(grain.position)));
    Census { grains: state.grains.len() as u64, bounds, ..Census::empty(0) }
}
