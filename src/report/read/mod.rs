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
use crate::io::results::{self, Facet, Outcome, Preamble, Summary, fields};
use crate::simulation::{Checks, HeatBalance};

pub struct Run {
    pub folder: PathBuf,
    pub setup: Preamble,
    /// The summary is absent while the run is in progress, and if it was killed.
    pub ending: Option<Ending>,
    pub warnings: Vec<String>,
    pub series: Series,
    pub frames: FrameIndex,
}

/// A value on each triangle of a wall.
pub struct WallMap {
    pub title: &'static str,
    pub facets: Vec<(Facet, f64)>,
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
    pub heat_balance: Option<HeatBalance>,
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

    /// The file of a grid, triangle or wear gauge at a frame, or by default the last that was written.
    pub fn gauge_file(&self, name: &str, frame: Option<usize>) -> Option<PathBuf> {
        let folder = self.folder.join(fields::FOLDER);
        let numbered = |number: usize| format!("{name}_{number:06}");
        let stems: Vec<_> = match frame {
            Some(number) => vec![numbered(number)],
            None => (0..self.frames.count()).rev().map(numbered).chain([name.into()]).collect(),
        };
        let mut files = stems
            .iter()
            .flat_map(|stem| ["vti", "vtp"].map(|it| folder.join(format!("{stem}.{it}"))));
        files.find(|file| file.is_file())
    }

    /// The last map of a wear or triangle gauge, if it has written one.
    pub fn map(&self, name: &str) -> Result<Option<WallMap>> {
        let is_among = |names: &[String]| names.iter().any(|it| it == name);
        let (array, title) = match () {
            () if is_among(&self.setup.wear) => ("depth", "wear, m"),
            () if is_among(&self.setup.triangles) => ("pressure", "load, Pa"),
            () => return Ok(None),
        };
        let read = |file: PathBuf| Ok(WallMap { title, facets: vtp::valued_facets(&file, array)? });
        self.gauge_file(name, None).map(read).transpose()
    }

    pub fn has_heat(&self) -> bool {
        !self.series.column("heat_stored").is_empty()
    }

    /// The simulated time that the run has reached.
    pub fn time(&self) -> f64 {
        let sampled = self.series.column("time").last().copied().unwrap_or(0.0);
        self.ending.as_ref().map_or(sampled, |ending| ending.time)
    }
}
