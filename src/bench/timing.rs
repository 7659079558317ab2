//! Times a span of a silo's flow, and counts what each stage did in it.

use std::time::Instant;

use serde::Serialize;

use super::silo::Silo;
use crate::Result;
use crate::backend::{Cost, Stage};
use crate::simulation::{Options, Simulation};

/// The length of the timed span, in simulated seconds.
const TIMED: f64 = 0.2;

/// The cost of one silo's flow. Steps that were undone count as work, but not as steps.
#[derive(Serialize)]
pub struct Timing {
    #[serde(flatten)]
    pub silo: Silo,
    pub steps: u64,
    pub discarded_steps: u64,
    pub epochs: u64,
    pub sweeps_per_step: f64,
    pub contacts_per_grain: f64,
    pub max_overlap: f64,
    pub seconds_per_simulated_second: f64,
    pub nanoseconds_per_grain_step: f64,
    pub nanoseconds_per_contact_update: f64,
    pub bytes_per_contact_update: f64,
    /// The most memory that the back end held between epochs, per grain.
    pub bytes_per_grain: f64,
    pub stages: Vec<StageCost>,
    /// These seconds are from the host's clock, and so include time that no stage was charged for.
    pub whole_step: StageCost,
}

/// The mean cost of a stage in one step.
#[derive(Serialize)]
pub struct StageCost {
    pub stage: &'static str,
    pub seconds: f64,
    pub dispatches: f64,
    pub passes: f64,
    pub submissions: f64,
    pub readbacks: f64,
    pub allocations: f64,
    pub bytes: f64,
    /// What the mean rank sent to the others.
    pub messages: f64,
    pub sent_bytes: f64,
}

impl StageCost {
    fn between(stage: &'static str, then: &[Cost], now: &[Cost], steps: u64) -> Self {
        let mean = |part: fn(&Cost) -> f64| {
            then.iter().zip(now).map(|(a, b)| part(b) - part(a)).sum::<f64>() / steps as f64
        };
        Self {
            stage,
            seconds: mean(|cost| cost.seconds),
            dispatches: mean(|cost| cost.dispatches as f64),
            passes: mean(|cost| cost.passes as f64),
            submissions: mean(|cost| cost.submissions as f64),
            readbacks: mean(|cost| cost.readbacks as f64),
            allocations: mean(|cost| cost.allocations as f64),
            bytes: mean(|cost| cost.bytes as f64),
            messages: mean(|cost| cost.messages),
            sent_bytes: mean(|cost| cost.sent_bytes),
        }
    }
}

impl Timing {
    pub fn of(silo: Silo, options: &Options) -> Result<Self> {
        let mut simulation = Simulation::new(&silo.build()?, options)?;
        simulation.advance_to(silo.settling())?;
        simulation.sample();
        let then = simulation.costs();
        let first = simulation.totals();
        let start = Instant::now();
        let mut grain_steps = 0;
        let mut counted = first.steps;
        let mut held = 0;
        while simulation.step_towards(silo.settling() + TIMED)? {
            let steps = simulation.totals().steps;
            grain_steps += simulation.grain_count() * (steps - counted);
            counted = steps;
            held = simulation.bytes().max(held);
        }
        let seconds = start.elapsed().as_secs_f64();
        let now = simulation.costs();
        let last = simulation.totals();

        let steps = last.steps - first.steps;
        let stages = Stage::ALL.map(|stage| {
            let own = stage as usize..=stage as usize;
            StageCost::between(stage.name(), &then[own.clone()], &now[own], steps)
        });
        let updates = (last.contact_updates - first.contact_updates) as f64 / steps as f64;
        let sweeps = &stages[Stage::Sweeps as usize];
        Ok(Self {
            silo,
            steps,
            discarded_steps: last.discarded_steps - first.discarded_steps,
            epochs: last.epochs - first.epochs,
            sweeps_per_step: (last.iterations - first.iterations) as f64 / steps as f64,
            contacts_per_grain: (last.constraints - first.constraints) as f64 / grain_steps as f64,
            max_overlap: simulation.sample().max_overlap,
            seconds_per_simulated_second: seconds / TIMED,
            nanoseconds_per_grain_step: 1e9 * seconds / grain_steps as f64,
            nanoseconds_per_contact_update: 1e9 * sweeps.seconds / updates,
            bytes_per_contact_update: sweeps.bytes / updates,
            bytes_per_grain: held as f64 / silo.grains as f64,
            stages: stages.into(),
            whole_step: StageCost {
                seconds: seconds / steps as f64,
                ..StageCost::between("whole step", &then, &now, steps)
            },
        })
    }

    /// The bytes that the sweeps move in a second, or `None` on a GPU without timestamps.
    pub fn sweep_bandwidth(&self) -> Option<f64> {
        let sweeps = &self.stages[Stage::Sweeps as usize];
        (sweeps.seconds > 0.0).then(|| sweeps.bytes / sweeps.seconds)
    }
}
