//! All that `coulee verify` asks of an adapter.

use std::collections::HashSet;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use super::Gpu;
use super::adapter::Adapter;
use super::layout::Call;
use super::recorder::Threads;
use crate::verify::{Finding, Trial};
use crate::{Error, Result};

/// A colour of a trial counts as crowded with more than one in so many of its contacts. The first
/// colours then take a large scene's kernels, and the last a small one's.
const CROWDED_FROM: usize = 8;

pub struct Examination {
    pub findings: Vec<Finding>,
    /// The entry points that were dispatched for those.
    pub kernels: HashSet<&'static str>,
}

impl Examination {
    pub fn of(adapter: &Adapter, trial: &Trial) -> Result<Self> {
        Self::with(trial, &|| Gpu::new(adapter, Arc::clone(&trial.model)))
    }

    pub(super) fn with(trial: &Trial, open: &dyn Fn() -> Result<Gpu>) -> Result<Self> {
        let open = || Ok(open()?.crowded_beyond(trial.state.contacts.len() / CROWDED_FROM));
        let examine = || {
            let mut gpu = open()?;
            let epoch = trial.judge_epoch(&mut gpu)?;
            // A faulty device may leave poison in a count, and would then never end its loops.
            gpu.is_faulty = !epoch.iter().all(Finding::holds);
            let mut findings = trial.judge_stages(&mut gpu)?;
            findings.extend(epoch);
            findings.push(gpu.copy()?);
            let kernels = std::mem::take(&mut gpu.dispatched);
            drop(gpu);
            // Whole runs on a faulty device could take any time.
            if findings.iter().all(Finding::holds) {
                findings.extend(trial.repeat(&mut || Ok(Box::new(open()?)))?);
            }
            Ok(Self { findings, kernels })
        };
        // A faulty device may return any index, and the host follows those to show its lists.
        catch_unwind(AssertUnwindSafe(examine)).unwrap_or_else(|_| {
            Err(Error::device("the GPU's lists make no sense, so its results cannot be trusted; use the cpu back end"))
        })
    }
}

impl Gpu {
    /// Checks the kernel that measures the bandwidth.
    fn copy(&mut self) -> Result<Finding> {
        let items: Vec<[u32; 4]> = (0..1000).map(|item| [item, 1, 2, !item]).collect();
        let count = items.len() as u32;
        self.provide_for_copy(size_of_val(&items[..]) as u64)?;
        self.buffers.write(&self.device, "source", &items);
        self.dispatch_with("stream", Threads::Count(count), Call::index(count), &[])?;
        self.submit()?;
        let error = f64::from(self.download::<[u32; 4]>("copy", count)? != items);
        Ok(Finding { stage: "bits", quantity: "copied", error, limit: 0.0 })
    }
}
