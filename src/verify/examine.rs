//! Runs all the checks of `coulee verify` for one trial on one GPU adapter.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Trial;
use super::compare::Finding;
use crate::backend::gpu::{Adapter, Gpu, Kernel};
use crate::{Error, Result};

/// A colour counts as crowded if it has more than one in this many of the trial's contacts. The
/// first colours then run a large scene's kernels, and the last colours a small scene's.
const CROWDED_FROM: usize = 8;
/// A body counts as crowded if it has more pairs than this, as only some of the trials' bodies do.
const CROWDED_BODY: u32 = 6;

pub struct Examination {
    pub findings: Vec<Finding>,
    /// The kernels that were dispatched.
    pub kernels: HashSet<Kernel>,
}

impl Examination {
    pub fn of(adapter: &Adapter, trial: &Trial) -> Result<Self> {
        Self::with(trial, &|| Gpu::new(adapter, Arc::clone(&trial.model)))
    }

    pub fn with(trial: &Trial, open: &dyn Fn() -> Result<Gpu>) -> Result<Self> {
        let open =
            || Ok(open()?.crowded_beyond(trial.state.contacts.len() / CROWDED_FROM, CROWDED_BODY));
        let examine = || {
            let mut gpu = open()?;
            let epoch = trial.judge_epoch(&mut gpu)?;
            // A faulty device may leave the NaN fill in a count, and its loops would never end.
            gpu.is_faulty = !epoch.iter().all(Finding::holds);
            let mut findings = trial.judge_stages(&mut gpu)?;
            findings.extend(epoch);
            let error = f64::from(!gpu.copies_faithfully()?);
            findings.push(Finding { stage: "bits", quantity: "copied", error, limit: 0.0 });
            if findings.iter().all(Finding::holds) {
                findings.push(trial.judge_edits(&mut gpu)?);
            }
            let kernels = gpu.take_dispatched();
            drop(gpu);
            // Whole runs on a faulty device could take any time.
            if findings.iter().all(Finding::holds) {
                findings.extend(trial.repeat(&mut || Ok(Box::new(open()?)))?);
            }
            Ok(Self { findings, kernels })
        };
        // A faulty device may return any index, and the host panics if it follows a bad one.
        catch_unwind(AssertUnwindSafe(examine)).unwrap_or_else(|_| {
            Err(Error::device("the GPU's lists make no sense, so its results cannot be trusted; use the cpu back end"))
        })
    }
}
