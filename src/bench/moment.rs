//! Repeats one step of the standard silo, for the criterion benchmarks.

use std::sync::Arc;
use std::time::Duration;

use super::silo::Silo;
use crate::Result;
use crate::backend::cpu::Host;
use crate::backend::gpu::{Adapter, Gpu};
use crate::backend::{Backend, Plan, Stage};
use crate::verify::Trial;

/// The silo in flow, with a step to take.
pub struct Flow(Trial);

/// The step of a [`Flow`], loaded on a back end and ready to repeat.
pub struct Rerun {
    backend: Box<dyn Backend>,
    plan: Plan,
    /// The contact updates in the step: the contacts times the iterations.
    pub updates: u64,
}

impl Flow {
    /// Runs the silo until it flows.
    pub fn new(grains: u64) -> Result<Self> {
        let trial = Silo::of_spheres(grains).in_flow()?;
        Ok(Self(Trial { plan: Plan { steps: 1, ..trial.plan }, ..trial }))
    }

    /// The stages that spheres go through.
    pub fn stages() -> impl Iterator<Item = &'static str> {
        Stage::ALL.into_iter().filter(|&stage| stage != Stage::Refine).map(Stage::name)
    }

    /// The same step under solver settings such as `method=apgd friction=relaxed`. It keeps the
    /// default solver's number of iterations.
    pub fn under(&self, solver: &str) -> Result<Self> {
        Ok(Self(Trial { plan: self.0.plan.clone(), ..self.0.under(solver)? }))
    }

    /// Loads the step on the CPU back end, with one thread.
    pub fn on_cpu(&self) -> Result<Rerun> {
        self.on(Box::new(Host::cpu(Arc::clone(&self.0.model), 1)?))
    }

    /// Loads the step on the CPU back end, with one thread and no vector instructions.
    pub fn on_one_lane(&self) -> Result<Rerun> {
        self.on(Box::new(Host::cpu_on_one_lane(Arc::clone(&self.0.model))?))
    }

    /// Loads the step on the GPU that `--adapter` would choose with these words.
    pub fn on_gpu(&self, adapter: &str) -> Result<Rerun> {
        self.on(Box::new(Gpu::new(&Adapter::choose(adapter)?, Arc::clone(&self.0.model))?))
    }

    fn on(&self, mut backend: Box<dyn Backend>) -> Result<Rerun> {
        backend.load(&self.0.state)?;
        let status = backend.attempt(&self.0.plan)?;
        let updates = status.rows * status.solves.iterations;
        Ok(Rerun { backend, plan: self.0.plan.clone(), updates })
    }
}

impl Rerun {
    /// Runs the step as an epoch of its own, and returns the time spent in the named stage. That is
    /// zero on a GPU without timestamps. The narrowphase runs both before and after the step.
    pub fn time(&mut self, stage: &str) -> Result<Duration> {
        let charged = |backend: &dyn Backend| {
            let costs = Stage::ALL.into_iter().zip(backend.costs());
            costs.filter(|it| it.0.name() == stage).map(|it| it.1.seconds).sum::<f64>()
        };
        let before = charged(&*self.backend);
        self.backend.attempt(&self.plan)?;
        Ok(Duration::from_secs_f64(charged(&*self.backend) - before))
    }
}
