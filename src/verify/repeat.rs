//! Checks that a back end repeats itself to the bit, and that a resumed run does.

use super::Trial;
use super::compare::Finding;
use crate::Result;
use crate::backend::{Backend, Plan};
use crate::model::State;

impl Trial {
    /// Runs two epochs, repeats both, and then resumes the second on a newly opened back end.
    /// `open` is called only while no other back end is open.
    pub fn repeat(
        &self,
        open: &mut dyn FnMut() -> Result<Box<dyn Backend>>,
    ) -> Result<[Finding; 2]> {
        let mut backend = open()?;
        backend.load(&self.state)?;
        let second = epoch(&mut *backend, &self.plan)?;
        epoch(&mut *backend, &second)?;
        let unbroken = backend.state()?;

        backend.load(&self.state)?;
        epoch(&mut *backend, &self.plan)?;
        let mut saved = backend.state()?;
        epoch(&mut *backend, &second)?;
        let repeated = backend.state()?;
        drop(backend);

        // A stored state may be in another order than the device's.
        saved.grains.reverse();
        saved.columns = saved.columns.picked((0..saved.grains.len()).rev());
        saved.contacts.reverse();
        let mut backend = open()?;
        backend.load(&saved)?;
        epoch(&mut *backend, &second)?;
        let finding = |quantity, state: State| Finding {
            stage: "bits",
            quantity,
            error: f64::from(state.hash() != unbroken.hash()),
            limit: 0.0,
        };
        Ok([finding("repeated", repeated), finding("resumed", backend.state()?)])
    }
}

/// Runs and accepts an epoch, and returns the plan of the next one.
fn epoch(backend: &mut dyn Backend, plan: &Plan) -> Result<Plan> {
    let divisions = backend.attempt(plan)?.statistics.divisions as u32;
    backend.accept();
    Ok(Plan { next_id: plan.next_id + 2 * divisions, ..plan.clone() })
}
