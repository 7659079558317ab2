//! Writes `summary.json`, which says how a run ended and gives its totals and checks.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::io::files::write_whole;
use crate::simulation::{Checks, EnergyBalance, HeatBalance, MassBalance};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Done,
    Interrupted,
    Failed,
}

#[derive(Debug, Serialize)]
pub struct Summary {
    pub outcome: Outcome,
    pub error: Option<String>,
    pub backend: String,
    pub device: String,
    pub ranks: u64,
    pub time: f64,
    pub steps: u64,
    pub discarded_steps: u64,
    pub slept_seconds: f64,
    pub iterations: u64,
    pub unconverged_steps: u64,
    pub rounds: u64,
    pub capped_steps: u64,
    pub constraints: u64,
    pub grains: u64,
    pub mass_balance: MassBalance,
    pub energy_balance: EnergyBalance,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heat_balance: Option<HeatBalance>,
    pub wall_seconds: f64,
    /// The time spent in each stage. It is absent on a GPU without timestamps.
    pub stage_seconds: Option<BTreeMap<String, f64>>,
    pub max_overlap: f64,
    pub tolerance_held: bool,
    pub checks: Checks,
    /// The hash is absent only if the state was lost with the device.
    pub state_hash: Option<String>,
    pub resumed_from: Option<f64>,
    /// The keys that were set during the run, with their last values.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub steered: Vec<(String, String)>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
struct Versioned<'a> {
    format: u32,
    coulee: &'static str,
    #[serde(flatten)]
    summary: &'a Summary,
}

impl Summary {
    pub const FILE: &str = "summary.json";

    /// Whether a folder holds the summary of a run that reached its end.
    pub fn says_done(folder: &Path) -> bool {
        let text = std::fs::read(folder.join(Self::FILE)).unwrap_or_default();
        serde_json::from_slice(&text)
            .is_ok_and(|summary: serde_json::Value| summary["outcome"] == "done")
    }

    pub fn write(&self, folder: &Path) -> Result<()> {
        let versioned =
            Versioned { format: FORMAT, coulee: env!("CARGO_PKG_VERSION"), summary: self };
        write_whole(&folder.join(Self::FILE), |file| {
            serde_json::to_writer_pretty(&mut *file, &versioned)?;
            writeln!(file)
        })
    }
}

/// The version of the result files, written in the summary.
pub const FORMAT: u32 = 1;
