//! `coulee verify` compares a GPU with the reference back end, stage by stage.

use std::collections::HashSet;

use super::terminal::{Exit, print};
use crate::backend::gpu::Adapter;
use crate::verify::Trial;
use crate::verify::examine::Examination;
use crate::{Error, Result};

pub fn run(adapter: &str) -> Result<Exit> {
    let adapter = Adapter::choose(adapter)?;
    print(&format!("{} against the reference\n", adapter.name()))?;
    let mut failures = 0;
    let mut kernels = HashSet::new();
    for (title, trial) in Trial::all()? {
        print(&format!("\n{title}\n{:>49}{:>9}\n", "error", "limit"))?;
        let examination = Examination::of(&adapter, &trial)?;
        kernels.extend(examination.kernels);
        for finding in examination.findings {
            failures += usize::from(!finding.holds());
            let verdict = if finding.holds() { "ok" } else { "FAILED" };
            let stage = finding.stage;
            let quantity = finding.quantity;
            print(&format!(
                "  {stage:13}{quantity:25}{:9.1e}{:9.0e}  {verdict}\n",
                finding.error, finding.limit
            ))?;
        }
    }
    if failures > 0 {
        return Err(Error::device(format!(
            "{failures} checks failed, so this device's results cannot be trusted; use the cpu back end, and report the table"
        )));
    }
    print(&format!("\n{} kernels were run\nevery stage agrees\n", kernels.len()))?;
    Ok(Exit::Done)
}
