//! `coulee run`.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use super::progress::Progress;
use super::{Exit, SceneArguments};
use crate::backend::Stage;
use crate::output::{self, Frames, Outcome, Series, Summary};
use crate::{Error, Result, Simulation};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// The folder for the results [default: the scene's name with "-out", here]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Replace the results that DIR holds
    #[arg(long)]
    overwrite: bool,
    /// Print only warnings and errors
    #[arg(long)]
    quiet: bool,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let stem = arguments.scene.path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = arguments.out.clone().unwrap_or_else(|| format!("{stem}-out").into());
    let scene = arguments.scene.open()?;
    output::check_folder(&folder, arguments.overwrite)?;
    let simulation = Simulation::new(&scene, &arguments.scene.machine.options())?;
    output::prepare_folder(&folder)?;
    // The first signal ends the run in good order, and a second at once. Should no handler be
    // allowed, a signal still ends it, with the series whole.
    ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(Exit::Interrupted as i32);
        }
    })
    .ok();

    let mut run = Run {
        progress: Progress::new(simulation.duration(), arguments.quiet),
        series: Series::create(&folder)?,
        frames: Frames::new(&folder),
        simulation,
        stepping: Duration::ZERO,
        warnings: Vec::new(),
    };
    let (grains, backend, device) =
        (run.simulation.grain_count(), run.simulation.backend(), run.simulation.device());
    run.progress.say(&format!("{}: {grains} grains on {backend} ({device})", scene.name()));
    let ended = run.simulate();
    run.finish(&folder, ended)
}

struct Run {
    simulation: Simulation,
    series: Series,
    frames: Frames,
    progress: Progress,
    stepping: Duration,
    warnings: Vec<String>,
}

impl Run {
    fn simulate(&mut self) -> Result<Outcome> {
        let settings = *self.simulation.settings();
        let mut samples = ticks(settings.sample_every, settings.duration).peekable();
        let mut frames = settings
            .frame_every
            .into_iter()
            .flat_map(|every| ticks(every, settings.duration))
            .peekable();
        while let Some(&sample) = samples.peek() {
            let time = frames.peek().map_or(sample, |frame| frame.min(sample));
            if !self.advance_to(time)? {
                return Ok(Outcome::Interrupted);
            }
            if samples.next_if_eq(&time).is_some() {
                self.series.append(&self.simulation.sample())?;
            }
            if frames.next_if_eq(&time).is_some() {
                self.frames.append(time, self.simulation.drawing()?)?;
            }
        }
        Ok(Outcome::Done)
    }

    /// Returns false if it was interrupted.
    fn advance_to(&mut self, time: f64) -> Result<bool> {
        while !INTERRUPTED.load(Ordering::Relaxed) {
            let start = Instant::now();
            let stepped = self.simulation.step_towards(time)?;
            self.stepping += start.elapsed();
            for warning in self.simulation.take_warnings() {
                self.progress.warn(&warning);
                self.warnings.push(warning);
            }
            self.progress.update(self.simulation.time(), self.simulation.grain_count());
            if !stepped {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn write_convergence(&mut self, folder: &Path) -> Result<()> {
        let Some(time) = self.simulation.settings().convergence_at else { return Ok(()) };
        if !self.simulation.convergence().is_empty() {
            return output::write_convergence(folder, self.simulation.convergence());
        }
        let warning = format!(
            "no step was taken at t = {time} s, so there is no convergence.csv; choose an earlier output.convergence_at"
        );
        self.progress.warn(&warning);
        self.warnings.push(warning);
        Ok(())
    }

    /// Writes the last accepted state and the summary, however the run ended.
    fn finish(mut self, folder: &Path, ended: Result<Outcome>) -> Result<Exit> {
        self.progress.clear();
        let mut state_hash = None;
        let saved = self.simulation.state().and_then(|state| {
            state_hash = Some(format!("{:016x}", state.hash()));
            output::write_final(folder, &self.simulation.grains_of(&state))
        });
        let frames = self.frames.finish();
        let convergence = self.write_convergence(folder);
        let ended = ended.and_then(|outcome| saved.and(frames).and(convergence).and(Ok(outcome)));
        let costs = self.simulation.costs();
        let stages =
            Stage::ALL.map(|stage| (stage.name().replace(' ', "_"), costs[stage as usize].seconds));
        let totals = self.simulation.totals();
        let summary = Summary {
            outcome: *ended.as_ref().unwrap_or(&Outcome::Failed),
            error: ended.as_ref().err().map(Error::to_string),
            backend: self.simulation.backend().to_string(),
            device: self.simulation.device().to_owned(),
            time: self.simulation.time(),
            steps: totals.steps,
            discarded_steps: totals.discarded_steps,
            iterations: totals.iterations,
            unconverged_steps: totals.unconverged_steps,
            rounds: totals.rounds,
            capped_steps: totals.capped_steps,
            constraints: totals.constraints,
            grains: self.simulation.grain_count(),
            wall_seconds: self.stepping.as_secs_f64(),
            stage_seconds: stages.iter().any(|stage| stage.1 > 0.0).then(|| stages.into()),
            max_overlap: totals.max_overlap,
            state_hash,
            resumed_from: None,
            warnings: self.warnings,
        };
        let written = summary.write(folder);
        let outcome = ended.and_then(|outcome| written.and(Ok(outcome)))?;
        self.progress.say(&format!(
            "{} {:.4} s in {:.1} s: {} steps, worst overlap {:.2e} diameters; results in {}",
            if outcome == Outcome::Done { "simulated" } else { "interrupted after" },
            summary.time,
            summary.wall_seconds,
            summary.steps,
            summary.max_overlap,
            folder.display()
        ));
        Ok(if outcome == Outcome::Done { Exit::Done } else { Exit::Interrupted })
    }
}

/// Zero, each multiple of `every`, and `end`. Rounding makes 3 × 0.1 the 0.3 that a user means.
fn ticks(every: f64, end: f64) -> impl Iterator<Item = f64> {
    let multiples = (0_u64..).map(move |count| count as f64 * every);
    let rounded = multiples.map(|time| format!("{time:.13e}").parse().unwrap_or(time));
    rounded.take_while(move |&time| time == 0.0 || time < end - 1e-3 * every).chain([end])
}
