//! One moment of the standard silo, run again and again for criterion.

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

/// That step, on a back end.
pub struct Rerun {
    backend: Box<dyn Backend>,
    plan: Plan,
    /// The contacts times the iterations.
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

    /// Under settings such as `method=apgd friction=relaxed`, for the default's iterations.
    pub fn under(&self, solver: &str) -> Result<Self> {
        Ok(Self(Trial { plan: self.0.plan.clone(), ..self.0.under(solver)? }))
    }

    /// On one thread.
    pub fn on_cpu(&self) -> Result<Rerun> {
        self.on(Box::new(Host::cpu(Arc::clone(&self.0.model), 1)?))
    }

    /// The same, without vector instructions.
    pub fn on_one_lane(&self) -> Result<Rerun> {
        self.on(Box::new(Host::cpu_on_one_lane(Arc::clone(&self.0.model))?))
    }

    /// On the adapter that `--adapter` would choose with these words.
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
    /// Takes the step as an epoch of its own, and returns what the named stage was charged. That is
    /// nothing on a GPU without timestamps. The contacts are made before the step and after it.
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
