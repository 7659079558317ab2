//! `coulee run`.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::progress::Progress;
use super::results::{Marks, Results};
use super::{Exit, SceneArguments, report};
use crate::backend::{Interrupt, Stage};
use crate::io::checkpoint;
use crate::io::results::{self, Claim, Outcome, Preamble, Summary};
use crate::scene::Scene;
use crate::simulation::Simulation;
use crate::{Error, ErrorKind, Result};

pub const EXAMPLES: &str = "\
Examples:
  coulee run hopper.toml
  coulee run hopper.toml --set materials.glass.friction=0.6 --out rough
  coulee run silo.toml --backend gpu --adapter 1 --set output.checkpoint_every=0.5 --resume";

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// The folder for the results [default: the scene's name with "-out", here]
    #[arg(long, value_name = "DIR", value_parser = super::output_paths())]
    out: Option<PathBuf>,
    /// Replace the results that DIR holds
    #[arg(long)]
    overwrite: bool,
    /// Go on from the last checkpoint in DIR, or from the start if it has none
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
    /// Write no report.html, and no frames unless the scene asks for them
    #[arg(long)]
    no_report: bool,
    /// Print only warnings and errors
    #[arg(long)]
    quiet: bool,
}

/// When the first signal came.
static INTERRUPTED: OnceLock<Instant> = OnceLock::new();
/// A queue, a shell and a script may each pass on the same signal, within so long.
const ECHO: Duration = Duration::from_secs(1);

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let stem = arguments.scene.path.file_stem().unwrap_or_default().to_string_lossy();
    let usual = || {
        super::output_path(format!("{stem}-out").into()).map_err(|problem| {
            Error::input(format!("{stem}-out cannot be a folder: {problem}, or pass --out"))
        })
    };
    let folder = arguments.out.clone().map_or_else(usual, Ok)?;
    let scene = arguments.scene.open()?;
    let mut claim = Claim::stake(&folder)?;
    results::check_folder(&folder, arguments.overwrite || arguments.resume)?;
    let (options, mut warnings) = (arguments.scene.machine.options(), Vec::new());
    let saved = if arguments.resume { checkpoint::open(&folder, &mut warnings)? } else { None };
    let log = Progress::new(1.0, arguments.quiet);
    let resumed = saved.as_ref().map(|(path, _)| path.clone());
    let (simulation, marks) = match saved {
        Some((path, checkpoint)) => {
            let marks = checkpoint.note(Marks::NOTE, &path)?;
            (Simulation::from_checkpoint(&scene, &options, (&path, checkpoint), warnings)?, marks)
        }
        None if arguments.resume && Summary::says_done(&folder) => {
            return leave_finished(&folder, &scene, &log);
        }
        None => (Simulation::new(&scene, &options)?, Marks::default()),
    };
    claim.secure()?;
    claim.warning.iter().for_each(|warning| log.warn(warning));
    if simulation.time() > simulation.duration() * (1.0 + 1e-9) {
        log.warn(&format!(
            "the run has reached t = {:.4} s, past its run.duration, and its results are kept as they are; \
             for a shorter run, pass --overwrite in place of --resume",
            simulation.time()
        ));
    }
    if resumed.is_none() {
        results::clear_folder(&folder)?;
    }
    let has_report = !arguments.no_report;
    let results = Results::open(&folder, &simulation, (marks, resumed.as_deref()), has_report)?;
    results::reopen_folder(&folder)?;
    results::write_warnings(&folder, &results.marks.warnings)?;
    Preamble::of(&scene, &simulation).write(&folder)?;
    listen_for_signals(simulation.interrupt());

    let resumed_from = resumed.map(|_| simulation.time());
    let progress = Progress::new(simulation.duration(), arguments.quiet).from(simulation.time());
    let (grains, backend, device) =
        (simulation.grain_count(), simulation.backend(), simulation.device());
    let from = resumed_from.map(|time| format!(", from t = {time:.4} s")).unwrap_or_default();
    progress.say(&format!("{}: {grains} grains on {backend} ({device}){from}", scene.name()));
    let mut run = Run { simulation, results, progress, resumed_from };
    let ended = run.simulate().map_err(|error| run.salvage(error));
    let exit = run.finish(&folder, ended);
    // Whoever interrupts a run wants it gone, and a queue allows it only seconds.
    if has_report && INTERRUPTED.get().is_none() {
        match report::write_into(&folder) {
            Ok(page) => log.say(&format!("to see them, open {}", page.display())),
            Err(error) => log.warn(&format!("there is no report: {error}")),
        }
    }
    exit
}

/// The first signal ends the run in good order, and a later one at once. Should no handler be
/// allowed, a signal still ends it, with the series whole.
fn listen_for_signals(interrupt: Interrupt) {
    ctrlc::set_handler(move || {
        if INTERRUPTED.get_or_init(Instant::now).elapsed() > ECHO {
            std::process::exit(Exit::Interrupted as i32);
        }
        interrupt.raise();
    })
    .ok();
}

/// For a finished run that has no checkpoint to go on from.
fn leave_finished(folder: &Path, scene: &Scene, log: &Progress) -> Result<Exit> {
    let (earlier, name) = (crate::report::Run::open(folder)?.setup, folder.display());
    if earlier.text != scene.text() || earlier.overrides != scene.overrides() {
        return Err(Error::input(format!(
            "{name} holds a finished run of another scene or with other --set values, and no \
             checkpoint; choose another --out, or pass --overwrite"
        )));
    }
    log.say(&format!("{name} holds a finished run without a checkpoint; nothing is left to do"));
    Ok(Exit::Done)
}

struct Run {
    simulation: Simulation,
    results: Results,
    progress: Progress,
    resumed_from: Option<f64>,
}

impl Run {
    fn simulate(&mut self) -> Result<Outcome> {
        self.pass_on_warnings()?;
        while let Some(time) = self.results.next(&self.simulation) {
            if !self.advance_to(time)? {
                return self.results.checkpoint(&mut self.simulation).and(Ok(Outcome::Interrupted));
            }
            self.results.record(&mut self.simulation, time)?;
        }
        // An earlier checkpoint must not stay the newest, or the end would be run again.
        if self.simulation.settings().checkpoint_every.is_some() || self.resumed_from.is_some() {
            self.results.checkpoint(&mut self.simulation)?;
        }
        Ok(Outcome::Done)
    }

    /// A device that has run out of memory still holds the last accepted state.
    fn salvage(&mut self, error: Error) -> Error {
        if error.kind() != ErrorKind::Device
            || self.results.checkpoint(&mut self.simulation).is_err()
        {
            return error;
        }
        Error::device(format!(
            "{error}. There is a checkpoint at t = {:.4} s; to go on, run the same command with \
             --resume and --backend cpu, or on a larger card",
            self.simulation.time()
        ))
    }

    /// Returns false if it was interrupted.
    fn advance_to(&mut self, time: f64) -> Result<bool> {
        while INTERRUPTED.get().is_none() {
            let start = Instant::now();
            let stepped = self.simulation.step_towards(time)?;
            self.results.marks.stepping += start.elapsed().as_secs_f64();
            self.pass_on_warnings()?;
            self.progress.update(self.simulation.time(), self.simulation.grain_count());
            if !stepped {
                return Ok(true);
            }
            self.results.follow(&mut self.simulation)?;
        }
        Ok(false)
    }

    fn pass_on_warnings(&mut self) -> Result<()> {
        self.simulation.take_warnings().into_iter().try_for_each(|warning| self.warn(warning))
    }

    fn warn(&mut self, warning: String) -> Result<()> {
        self.progress.warn(&warning);
        self.results.warn(warning)
    }

    fn write_convergence(&mut self, folder: &Path) -> Result<()> {
        let Some(time) = self.simulation.settings().convergence_at else { return Ok(()) };
        if !self.simulation.convergence().is_empty() {
            return results::write_convergence(folder, self.simulation.convergence());
        }
        let warning = format!(
            "no step was taken at t = {time} s, so there is no convergence.csv; choose an earlier output.convergence_at"
        );
        self.warn(warning)
    }

    /// Writes the last accepted state and the summary, however the run ended.
    fn finish(mut self, folder: &Path, ended: Result<Outcome>) -> Result<Exit> {
        self.progress.clear();
        let mut state_hash = None;
        let saved = self.simulation.state().and_then(|state| {
            state_hash = Some(format!("{:016x}", state.hash()));
            if self.simulation.settings().writes_contacts {
                results::write_contacts(folder, &state, self.simulation.model())?;
            }
            results::write_final(
                folder,
                &self.simulation.grains_of(&state),
                &state,
                self.simulation.model(),
            )
        });
        if ended.is_err() {
            // The error that matters is the first.
            self.results.last_frame(&mut self.simulation).ok();
        }
        let frames = self.results.finish();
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
            mass_balance: self.simulation.mass_balance(),
            energy_balance: self.simulation.energy_balance(),
            wall_seconds: self.results.marks.stepping,
            stage_seconds: stages.iter().any(|stage| stage.1 > 0.0).then(|| stages.into()),
            max_overlap: totals.max_overlap,
            tolerance_held: self.simulation.has_held_its_tolerance(),
            checks: self.simulation.checks(),
            state_hash,
            resumed_from: self.resumed_from,
            warnings: self.results.marks.warnings,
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
        if outcome == Outcome::Interrupted {
            self.progress.say("to go on, run the same command with --resume");
        }
        Ok(if outcome == Outcome::Done { Exit::Done } else { Exit::Interrupted })
    }
}
