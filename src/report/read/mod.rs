//! Reads a folder of results, whether or not its run has ended.

mod reel;
mod series;
mod text;
mod vtp;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

pub use self::reel::Reel;
pub use self::series::Series;
pub use self::text::{damaged, text_of};
use crate::io::results::{self, Outcome, Preamble, Summary};
use crate::simulation::Checks;
use crate::{Error, Result};

pub struct Run {
    pub folder: PathBuf,
    pub setup: Preamble,
    /// Absent while it runs, and if it was killed.
    pub ending: Option<Ending>,
    pub warnings: Vec<String>,
    pub series: Series,
    pub reel: Reel,
}

/// What a page needs of the summary.
#[derive(Deserialize)]
pub struct Ending {
    pub outcome: Outcome,
    pub error: Option<String>,
    pub time: f64,
    pub steps: u64,
    pub wall_seconds: f64,
    pub max_overlap: f64,
    pub tolerance_held: bool,
    /// Release 1 wrote neither.
    pub checks: Option<Checks>,
    /// A term that overflowed in a failed run is null.
    pub energy_balance: Option<BTreeMap<String, Option<f64>>>,
    warnings: Vec<String>,
}

impl Run {
    pub fn open(folder: &Path) -> Result<Self> {
        let setup: Preamble = versioned(&folder.join(Preamble::FILE))?.ok_or_else(|| {
            Error::input(format!(
                "{} holds no results, as it has no {}; name the folder that `coulee run` wrote",
                folder.display(),
                Preamble::FILE
            ))
        })?;
        let ending: Option<Ending> = versioned(&folder.join(Summary::FILE))?;
        let warnings = match &ending {
            Some(ending) => ending.warnings.clone(),
            None => text_of(&folder.join(Preamble::WARNINGS))?
                .map_or(Vec::new(), |text| text.lines().map(String::from).collect()),
        };
        let series = Series::open(&folder.join(results::Series::FILE), &setup)?;
        let reel = Reel::open(folder)?;
        let mut run = Self { folder: folder.into(), setup, ending, warnings, series, reel };
        if run.ending.as_ref().is_none_or(|ending| ending.outcome != Outcome::Done) {
            run.reel.end_at(run.time());
        }
        Ok(run)
    }

    /// The last part of its folder's path.
    pub fn name(&self) -> String {
        let whole = std::path::absolute(&self.folder).unwrap_or_else(|_| self.folder.clone());
        whole.file_name().unwrap_or(self.folder.as_os_str()).display().to_string()
    }

    /// How far it has got.
    pub fn time(&self) -> f64 {
        let sampled = self.series.column("time").last().copied().unwrap_or(0.0);
        self.ending.as_ref().map_or(sampled, |ending| ending.time)
    }
}

fn versioned<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let Some(text) = text_of(path)? else { return Ok(None) };
    let Version { format } = serde_json::from_str(&text).map_err(|cause| damaged(path, cause))?;
    if format > results::FORMAT {
        return Err(Error::input(format!(
            "{} has format {format}, and this release reads up to {}; update coulee",
            path.display(),
            results::FORMAT
        )));
    }
    serde_json::from_str(&text).map_err(|cause| damaged(path, cause))
}
