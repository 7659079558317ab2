//! Reads a folder of results, whether or not its run has ended.

mod frame_index;
mod series;
mod vtp;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

pub use self::frame_index::FrameIndex;
pub use self::series::Series;
pub use self::vtp::arrays_in;
use crate::Result;
use crate::io::results::reading::{text_of, versioned};
use crate::io::results::{self, Outcome, Preamble, Summary};
use crate::simulation::Checks;

pub struct Run {
    pub folder: PathBuf,
    pub setup: Preamble,
    /// The summary is absent while the run is in progress, and if it was killed.
    pub ending: Option<Ending>,
    pub warnings: Vec<String>,
    pub series: Series,
    pub frames: FrameIndex,
}

/// The fields of `summary.json` that the report needs.
#[derive(Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub error: Option<String>,
    pub time: f64,
    pub steps: u64,
    pub wall_seconds: f64,
    pub max_overlap: f64,
    pub tolerance_held: bool,
    /// Release 1 wrote neither `checks` nor `energy_balance`.
    pub checks: Option<Checks>,
    /// A term that overflowed in a failed run is null.
    pub energy_balance: Option<BTreeMap<String, Option<f64>>>,
    warnings: Vec<String>,
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self> {
        let setup = Preamble::read(folder)?;
        let ending: Option<Ending> = versioned(&folder.join(Summary::FILE))?;
        let warnings = match &ending {
            Some(ending) => ending.warnings.clone(),
            None => text_of(&folder.join(Preamble::WARNINGS))?
                .map_or(Vec::new(), |text| text.lines().map(String::from).collect()),
        };
        let series = Series::open(&folder.join(results::Series::FILE), &setup)?;
        let frames = FrameIndex::open(folder)?;
        let mut run = Self { folder: folder.into(), setup, ending, warnings, series, frames };
        if run.ending.as_ref().is_none_or(|ending| ending.outcome != Outcome::Done) {
            run.frames.end_at(run.time());
        }
        Ok(run)
    }

    /// The last component of the run's folder path.
    pub fn name(&self) -> String {
        let whole = std::path::absolute(&self.folder).unwrap_or_else(|_| self.folder.clone());
        whole.file_name().unwrap_or(self.folder.as_os_str()).display().to_string()
    }

    /// The simulated time that the run has reached.
    pub fn time(&self) -> f64 {
        let sampled = self.series.column("time").last().copied().unwrap_or(0.0);
        self.ending.as_ref().map_or(sampled, |ending| ending.time)
    }
}
