//! `coulee run` simulates a scene, and writes its results and its report.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::arguments::{SceneArguments, output_path, output_paths};
use super::progress::Progress;
use super::terminal::Exit;
use super::{report, signals};
use crate::backend::network::Network;
use crate::io::results::{Destination, Existing, Observer, Outcome, Recording, Summary};
use crate::simulation::Simulation;
use crate::simulation::memory::free_memory;
use crate::{Error, Result};

pub const EXAMPLES: &str = "\
Examples:
  coulee run hopper.toml
  coulee run hopper.toml --set materials.glass.friction=0.6 --out rough
  coulee run silo.toml --backend gpu --adapter 1 --set output.checkpoint_every=0.5 --resume";

/// The memory for each grain that the report needs to draw its frames.
const REPORT_BYTES: u64 = 700;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// The folder for the results [default: the scene's name with "-out", here]
    #[arg(long, value_name = "DIR", value_parser = output_paths())]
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

pub fn run(arguments: &Arguments, network: Option<&Arc<Network>>) -> Result<Exit> {
    let stem = arguments.scene.path.file_stem().unwrap_or_default().to_string_lossy();
    let usual = || {
        output_path(format!("{stem}-out").into()).map_err(|problem| {
            Error::input(format!("{stem}-out cannot be a folder: {problem}, or pass --out"))
        })
    };
    let folder = arguments.out.clone().map_or_else(usual, Ok)?;
    let scene = arguments.scene.open()?;
    let existing = match arguments {
        Arguments { resume: true, .. } => Existing::Resume,
        Arguments { overwrite: true, .. } => Existing::Overwrite,
        _ => Existing::Refuse,
    };
    let destination = Destination { folder, existing, has_report: !arguments.no_report };
    let folder = destination.folder.display();
    let options = arguments.scene.machine.options().led_over(network);
    let log = Progress::new(1.0, arguments.quiet);
    let Some(mut recording) = Recording::open(&scene, &options, &destination, |it| log.warn(it))?
    else {
        log.say(&format!(
            "{folder} holds a finished run without a checkpoint; nothing is left to do"
        ));
        return Ok(Exit::Done);
    };
    let simulation = &recording.simulation;
    let interrupt = simulation.interrupt();
    signals::listen(interrupt.clone());
    let ranks = network.map(|it| format!("{} ranks of ", it.ranks)).unwrap_or_default();
    let from =
        recording.resumed_from.map(|time| format!(", from t = {time:.4} s")).unwrap_or_default();
    log.say(&format!(
        "{}: {} grains on {ranks}{} ({}){from}",
        scene.name(),
        simulation.grain_count(),
        simulation.backend(),
        simulation.device()
    ));
    let mut progress =
        Progress::new(simulation.duration(), arguments.quiet).from(simulation.time());
    let ended = recording.complete(&mut progress);
    progress.clear();
    let grains = recording.simulation.grain_count();
    // The report needs the memory that the simulation held.
    let _claim = recording.into_claim();
    let exit = ended.map(|summary| conclude(&summary, &destination.folder, &log));
    // An interrupted run writes no report, as a job queue allows it only seconds to exit.
    let wants_report = destination.has_report && !interrupt.is_raised();
    if wants_report && network.is_some() && grains * REPORT_BYTES > free_memory(0).0 {
        log.warn("there is no report, as its pictures would not fit in this node's memory; run `coulee report` on a larger one");
    } else if wants_report {
        match report::write_into(&destination.folder) {
            Ok(page) => log.say(&format!("to see them, open {}", page.display())),
            Err(error) => log.warn(&format!("there is no report: {error}")),
        }
    }
    exit
}

impl Observer for Progress {
    fn warn(&mut self, warning: &str) {
        Self::warn(self, warning);
    }

    fn advance(&mut self, simulation: &Simulation) {
        self.update(simulation.time(), simulation.grain_count());
    }
}

fn conclude(summary: &Summary, folder: &Path, log: &Progress) -> Exit {
    let is_done = summary.outcome == Outcome::Done;
    log.say(&format!(
        "{} {:.4} s in {:.1} s: {} steps, worst overlap {:.2e} diameters; results in {}",
        if is_done { "simulated" } else { "interrupted after" },
        summary.time,
        summary.wall_seconds,
        summary.steps,
        summary.max_overlap,
        folder.display()
    ));
    if is_done {
        return Exit::Done;
    }
    log.say("to go on, run the same command with --resume");
    Exit::Interrupted
}
