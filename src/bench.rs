//! The standard scene, and what it costs stage by stage.

use std::time::{Duration, Instant};

use serde::Serialize;

use crate::backend::Stage;
use crate::cpu::Host;
use crate::inspect::Inspect;
use crate::verify::Trial;
use crate::{BackendKind, Options, Result, Scene, Simulation};

/// Simulated seconds for the bed to come down and start flowing, and then to time.
const SETTLING: f64 = 0.5;
const TIMED: f64 = 0.2;

/// Pebbles of 6 cm, about 20 deep whatever their number, that drain through a hole in a flat floor.
pub fn silo(grains: u64) -> Scene {
    let radius = 0.0075 * (grains as f64).sqrt() + 0.06;
    let hole = 0.35 * radius;
    Scene::from_toml(&format!(
        r#"
        run = {{ duration = 1 }}
        materials.graphite = {{ density = 1800, friction = 0.6 }}
        sinks = [{{ name = "outlet", below = -0.3 }}]
        [[grains]]
        material = "graphite"
        count = {grains}
        shape = {{ type = "sphere", radius = 0.03 }}
        spread = 0.04
        region = {{ type = "cylinder", from = [0, 0, 0], to = [0, 0, 1.2], radius = {radius} }}
        [[walls]]
        material = "graphite"
        shape = {{ type = "cylinder", from = [0, 0, 0], to = [0, 0, 2], radius = {radius} }}
        [[walls]]
        material = "graphite"
        shape = {{ type = "cone", from = [0, 0, -1e-6], to = [0, 0, 0], radii = [{hole}, {radius}] }}
        "#
    ))
}

#[derive(Serialize)]
pub struct Timing {
    pub grains: u64,
    pub backend: String,
    pub device: String,
    pub steps: u64,
    pub seconds_per_simulated_second: f64,
    pub nanoseconds_per_contact_update: f64,
    pub bytes_per_contact_update: f64,
    pub stages: Vec<StageCost>,
}

/// Means for one step.
#[derive(Serialize)]
pub struct StageCost {
    pub stage: &'static str,
    pub seconds: f64,
    pub dispatches: f64,
    pub bytes: f64,
}

/// Times a span of the flow.
pub fn time_silo(grains: u64, options: &Options) -> Result<Timing> {
    let mut simulation = Simulation::new(&silo(grains), options)?;
    simulation.advance_to(SETTLING)?;
    let (start, before) = (Instant::now(), (simulation.costs(), simulation.totals()));
    simulation.advance_to(SETTLING + TIMED)?;
    let (seconds, after) =
        (start.elapsed().as_secs_f64(), (simulation.costs(), simulation.totals()));
    let steps = after.1.steps - before.1.steps;
    let stages = Stage::ALL.map(|stage| {
        let (then, now) = (before.0[stage as usize], after.0[stage as usize]);
        StageCost {
            stage: stage.name(),
            seconds: (now.seconds - then.seconds) / steps as f64,
            dispatches: (now.dispatches - then.dispatches) as f64 / steps as f64,
            bytes: (now.bytes - then.bytes) as f64 / steps as f64,
        }
    });
    let updates = (after.1.contact_updates - before.1.contact_updates) as f64 / steps as f64;
    Ok(Timing {
        grains,
        backend: simulation.backend().to_string(),
        device: simulation.device().to_owned(),
        steps,
        seconds_per_simulated_second: seconds / TIMED,
        nanoseconds_per_contact_update: 1e9 * stages[Stage::Sweeps as usize].seconds / updates,
        bytes_per_contact_update: stages[Stage::Sweeps as usize].bytes / updates,
        stages: stages.into(),
    })
}

/// One step's solve over the flowing silo, on one thread, ready to be run again and again.
pub struct Solve {
    host: Host<f32>,
    trial: Trial,
    /// The contacts times the iterations.
    pub updates: u64,
}

/// A moment of the flowing silo, to solve in different ways.
pub struct Flow(Trial);

impl Flow {
    /// Runs the silo until it flows.
    pub fn new(grains: u64) -> Result<Self> {
        let mut simulation =
            Simulation::new(&silo(grains), &Options::default().backend(BackendKind::Cpu))?;
        simulation.advance_to(SETTLING)?;
        let (model, plan) = (simulation.model().clone(), simulation.next_plan());
        Ok(Self(Trial { model, state: simulation.state()?, plan }))
    }

    /// By the default solver, without vector instructions.
    pub fn on_one_lane(&self) -> Result<Solve> {
        Solve::new(Host::cpu_on_one_lane(self.0.model.clone())?, self.0.clone())
    }

    /// Under settings such as `method=apgd friction=relaxed`, for the default's iterations.
    pub fn under(&self, solver: &str) -> Result<Solve> {
        let trial = Trial { plan: self.0.plan.clone(), ..self.0.under(solver)? };
        Solve::new(Host::cpu(trial.model.clone(), 1)?, trial)
    }
}

impl Solve {
    fn new(mut host: Host<f32>, trial: Trial) -> Result<Self> {
        let rows = trial.run_until(&mut host, Stage::Contacts, &trial.plan)?.rows.len();
        Ok(Self { updates: rows as u64 * u64::from(trial.plan.sweeps), host, trial })
    }

    /// Solves from the same first guess each time, and times the iterations alone.
    pub fn time(&mut self) -> Result<Duration> {
        let plan = &self.trial.plan;
        self.host.run_poisoned(Stage::Contacts, plan)?;
        self.host.run_poisoned(Stage::WarmStart, plan)?;
        let start = Instant::now();
        self.host.run_poisoned(Stage::Sweeps, plan)?;
        Ok(start.elapsed())
    }
}
