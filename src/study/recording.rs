//! A simulation that writes the program's result files as it goes.

use std::path::{Path, PathBuf};

use crate::io::results::{self, Destination, Existing, Observer, REPORT};
use crate::report::{Run, write_page};
use crate::scene::Scene;
use crate::simulation::{Options, Simulation};
use crate::{Error, ErrorKind, Result};

/// Where a [`Recording`] writes, and what it does with results that are there.
#[derive(Clone, Debug)]
pub struct Output {
    folder: PathBuf,
    overwrite: bool,
    resume: bool,
    report: bool,
}

impl Output {
    /// A folder that holds no results yet, which is to get a report.
    pub fn new(folder: impl AsRef<Path>) -> Self {
        Self { folder: folder.as_ref().into(), overwrite: false, resume: false, report: true }
    }

    /// Whether to replace the results that the folder holds, as `--overwrite` does.
    #[must_use]
    pub fn overwrite(self, overwrite: bool) -> Self {
        Self { overwrite, ..self }
    }

    /// Whether to go on from the folder's last checkpoint, as `--resume` does.
    #[must_use]
    pub fn resume(self, resume: bool) -> Self {
        Self { resume, ..self }
    }

    /// Whether to write `report.html`, and the frames that it needs.
    #[must_use]
    pub fn report(self, report: bool) -> Self {
        Self { report, ..self }
    }
}

/// A [`Simulation`] that writes the files of `coulee run` as it advances. Advancing it to its
/// duration and finishing it is what that command does.
pub struct Recording {
    inner: results::Recording,
    output: Output,
    warnings: Vec<String>,
    is_finished: bool,
}

/// Keeps the warnings, and passes on the time.
struct Listener<'a> {
    warnings: &'a mut Vec<String>,
    progress: &'a mut dyn FnMut(f64),
}

impl Observer for Listener<'_> {
    fn warn(&mut self, warning: &str) {
        self.warnings.push(warning.into());
    }

    fn advance(&mut self, simulation: &Simulation) {
        (self.progress)(simulation.time());
    }
}

impl Recording {
    /// Starts or resumes a run. Returns `None` when asked to resume one that has finished and has
    /// no checkpoint, for which nothing is left to do.
    pub fn open(scene: &Scene, options: &Options, output: &Output) -> Result<Option<Self>> {
        let existing = match (output.overwrite, output.resume) {
            (true, true) => {
                return Err(Error::input(
                    "results cannot be both overwritten and resumed; choose one",
                ));
            }
            (true, false) => Existing::Overwrite,
            (false, true) => Existing::Resume,
            (false, false) => Existing::Refuse,
        };
        let destination =
            Destination { folder: output.folder.clone(), existing, has_report: output.report };
        let mut warnings = Vec::new();
        let opened =
            results::Recording::open(scene, options, &destination, |it| warnings.push(it.into()))?;
        Ok(opened.map(|mut inner| {
            inner.simulation.keep_means_apart();
            Self { inner, output: output.clone(), warnings, is_finished: false }
        }))
    }

    /// The simulation, to read and to steer. Its samples leave the means in the files alone. Advance
    /// it through [`Self::advance_to`], or the files will miss that time.
    pub fn simulation(&mut self) -> &mut Simulation {
        &mut self.inner.simulation
    }

    /// Simulates up to `time`, and writes the samples, frames and checkpoints that fall due. If the
    /// simulation fails, the files say so, and the recording is finished.
    pub fn advance_to(&mut self, time: f64) -> Result<()> {
        self.advance_with(time, &mut |_| ())
    }

    pub(super) fn advance_with(&mut self, time: f64, progress: &mut dyn FnMut(f64)) -> Result<()> {
        let duration = self.inner.simulation.duration();
        if self.is_finished {
            return Err(Error::input("the results have been finished; resume them to go on"));
        }
        if time.is_nan() || time > duration * (1.0 + 1e-9) {
            return Err(Error::input(format!(
                "cannot record up to {time} s, as run.duration is {duration} s; set a longer one first"
            )));
        }
        let mut listener = Listener { warnings: &mut self.warnings, progress };
        match self.inner.record_until(time, &mut listener) {
            Err(error) if error.kind() != ErrorKind::Input => self.conclude(Err(error)),
            ended => ended.map(drop),
        }
    }

    /// Writes the final grains, the summary and the report. Before the run's duration it also writes
    /// a checkpoint, and the summary says that the run was interrupted.
    pub fn finish(&mut self) -> Result<()> {
        if self.is_finished {
            return Ok(());
        }
        let now = self.inner.simulation.time();
        let mut listener = Listener { warnings: &mut self.warnings, progress: &mut |_| () };
        let ended = self.inner.record_until(now, &mut listener);
        self.conclude(ended)
    }

    pub(super) fn finish_without_report(&mut self) -> Result<()> {
        self.output.report = false;
        self.finish()
    }

    /// The warnings since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn conclude(&mut self, ended: Result<bool>) -> Result<()> {
        self.is_finished = true;
        let mut listener = Listener { warnings: &mut self.warnings, progress: &mut |_| () };
        let concluded = self.inner.conclude(ended, &mut listener);
        if self.output.report {
            let folder = &self.output.folder;
            match Run::open(folder).and_then(|run| write_page(&[run], None, &folder.join(REPORT))) {
                Ok(gaps) => self.warnings.extend(gaps),
                Err(error) => self.warnings.push(format!("there is no report: {error}")),
            }
        }
        self.inner.release_folder();
        concluded.map(drop)
    }
}
