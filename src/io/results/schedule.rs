//! Decides when a run writes its samples, frames, fields and checkpoints.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::facets::have_motion;
use super::fields::write_field;
use super::frames::{Frame, Frames};
use super::preamble::write_warnings;
use super::residence::Residence;
use super::series::Series;
use crate::Result;
use crate::io::checkpoint::folder::CheckpointFolder;
use crate::simulation::Simulation;

/// If the scene asks for no frames, the report's frames divide the run into one of these numbers of
/// intervals. The largest that keeps the grains and moving triangles of all frames within
/// `FRAME_BUDGET` is used, or else two.
const SPANS: [u64; 5] = [25, 20, 10, 5, 4];
const FRAME_BUDGET: u64 = 1_000_000;

/// How much of the results has been written. Each checkpoint stores this.
#[derive(Default, Deserialize, Serialize)]
pub struct Written {
    last_sample: Option<f64>,
    frames: Vec<f64>,
    /// The number of each frame's wall file, and the keys that had been set by the last frame.
    #[serde(default)]
    walls: Vec<usize>,
    #[serde(default)]
    overrides: Vec<(String, String)>,
    series_bytes: u64,
    residence_bytes: u64,
    /// The wall-clock seconds spent on stepping.
    pub stepping: f64,
    pub warnings: Vec<String>,
}

impl Written {
    pub const NOTE: &str = "results";
}

pub struct Schedule {
    pub written: Written,
    folder: PathBuf,
    series: Series,
    residence: Option<Residence>,
    frames: Frames,
    /// The seconds between frames that are written only for the report. These frames fall on sample
    /// times, and so change no result.
    report_frame_every: Option<f64>,
    checkpoints: CheckpointFolder,
    last_checkpoint: f64,
}

impl Schedule {
    /// `resumed` is the checkpoint that `written` comes from.
    pub fn open(
        folder: &Path,
        simulation: &Simulation,
        written: Written,
        resumed: Option<&Path>,
        has_report: bool,
    ) -> Result<Self> {
        let settings = *simulation.settings();
        let model = simulation.model();
        let moving = if have_motion(model) { model.bvh.triangles.len() } else { 0 };
        let load = settings.most_grains + moving as u64;
        let spans = SPANS.into_iter().find(|spans| spans * load <= FRAME_BUDGET).unwrap_or(2);
        Ok(Self {
            folder: folder.to_owned(),
            series: Series::open(folder, written.series_bytes)?,
            residence: settings
                .writes_residence
                .then(|| Residence::open(folder, written.residence_bytes))
                .transpose()?,
            frames: Frames::new(folder, settings),
            report_frame_every: (has_report && settings.frame_every.is_none())
                .then_some(settings.duration / spans as f64),
            checkpoints: CheckpointFolder::new(folder, resumed),
            last_checkpoint: simulation.time(),
            written,
        })
    }

    /// The times of the next sample and of the next frame.
    fn ticks(&self, simulation: &Simulation) -> [Option<f64>; 2] {
        let settings = simulation.settings();
        [
            next_tick(self.written.last_sample, settings.sample_every, settings.duration),
            settings.frame_every.and_then(|every| {
                next_tick(self.written.frames.last().copied(), every, settings.duration)
            }),
        ]
    }

    /// The time of the next output, or `None` if the run is over.
    pub fn next(&self, simulation: &Simulation) -> Option<f64> {
        self.ticks(simulation).into_iter().flatten().reduce(f64::min)
    }

    /// Writes what is due at `time`, which the simulation has reached.
    pub fn record(&mut self, simulation: &mut Simulation, time: f64) -> Result<()> {
        let [sample, frame] = self.ticks(simulation).map(|tick| tick == Some(time));
        if sample {
            self.series.append(&simulation.sample_for_results())?;
            self.written.last_sample = Some(time);
        }
        let ends = time == simulation.duration();
        let is_due = |every| {
            self.written.frames.last().is_none_or(|&last| ends || passes([last, time], every))
        };
        if frame || self.report_frame_every.is_some_and(is_due) {
            self.frame(simulation, time)?;
        }
        if frame || ends && simulation.settings().frame_every.is_none() {
            let model = Arc::clone(simulation.model());
            let number = frame.then(|| self.written.frames.len() - 1);
            for field in simulation.fields(&model) {
                write_field(&self.folder, &field, &model, number, time)?;
            }
        }
        Ok(())
    }

    fn frame(&mut self, simulation: &mut Simulation, time: f64) -> Result<()> {
        let bed = simulation.bed()?;
        self.written.frames.push(time);
        let Written { frames, walls, overrides, .. } = &mut self.written;
        let is_steered = std::mem::replace(overrides, simulation.overrides().into()) != *overrides;
        self.frames.append(Frame::of(simulation, &bed, frames, walls, is_steered)?)
    }

    /// Writes a frame of a failed run's last accepted state, to show where it went wrong.
    pub fn last_frame(&mut self, simulation: &mut Simulation) -> Result<()> {
        let time = simulation.time();
        let is_new = self.written.frames.last().is_some_and(|&last| last < time);
        if is_new { self.frame(simulation, time) } else { Ok(()) }
    }

    pub fn warn(&mut self, warning: String) -> Result<()> {
        self.written.warnings.push(warning);
        write_warnings(&self.folder, &self.written.warnings)
    }

    /// Logs removed grains after each epoch, and writes a checkpoint if one is due. A checkpoint
    /// never shortens an epoch, so it changes no result.
    pub fn follow(&mut self, simulation: &mut Simulation) -> Result<()> {
        let passages = simulation.take_passages();
        if let Some(residence) = self.residence.as_mut().filter(|_| !passages.is_empty()) {
            residence.append(&passages, simulation.model())?;
        }
        let now = simulation.time();
        let every = simulation.settings().checkpoint_every;
        let is_due = |every| passes([self.last_checkpoint, now], every);
        // The run's final checkpoint is written later, after the last sample.
        if every.is_some_and(is_due) && now < simulation.duration() {
            self.checkpoint(simulation)
        } else {
            Ok(())
        }
    }

    /// Writes a checkpoint. All the results that it records as written reach the disk first.
    pub fn checkpoint(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.finish()?;
        self.written.series_bytes = self.series.log.secure()?;
        self.written.residence_bytes = self.residence.as_ref().map_or(Ok(0), |it| it.0.secure())?;
        self.last_checkpoint = simulation.time();
        let mut checkpoint = simulation.checkpoint()?;
        checkpoint.add_note(Written::NOTE, &self.written);
        self.checkpoints.add(&checkpoint)
    }

    /// Waits for the last frame.
    pub fn finish(&mut self) -> Result<()> {
        self.frames.finish()
    }
}

/// Whether a multiple of `every` lies after `then`, and no later than `now`.
fn passes([then, now]: [f64; 2], every: f64) -> bool {
    (now / every + 1e-9).floor() > (then / every + 1e-9).floor()
}

/// The next output time after `last`. The times are zero, each multiple of `every`, and `end`.
/// Rounding makes 3 × 0.1 the 0.3 that a user means.
fn next_tick(last: Option<f64>, every: f64, end: f64) -> Option<f64> {
    let Some(last) = last else { return Some(0.0) };
    let exact = ((last / every + 1e-3).floor() + 1.0) * every;
    let time = format!("{exact:.13e}").parse().unwrap_or(exact);
    (last < end).then_some(if time < end - 1e-3 * every { time } else { end })
}
