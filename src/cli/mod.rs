//! The `coulee` program: arguments, progress and exit status, with a file for each command.

mod arguments;
mod bench;
mod calibrate;
mod check;
mod devices;
mod editors;
mod export;
mod init;
mod launch;
mod progress;
mod render;
mod report;
mod run;
mod signals;
mod terminal;
mod verify;

use std::ffi::OsString;
use std::io::Write;

use clap::{CommandFactory, Parser};

use self::arguments::AdapterArgument;
use self::launch::launch;
use self::terminal::{Exit, delivered};
use crate::{ErrorKind, Result};

/// Rigid grains with exact Coulomb friction, on any GPU or on the CPU.
#[derive(Parser)]
#[command(name = "coulee", version, after_help = FIRST_STEPS)]
enum Command {
    /// Simulate a scene, and write its results and a report
    #[command(after_help = run::EXAMPLES)]
    Run(run::Arguments),
    /// Validate a scene, and say what it would simulate and the memory it needs
    #[command(after_help = check::EXAMPLES)]
    Check(check::Arguments),
    /// List the built-in scenes, or write one here to edit
    #[command(after_help = "Examples:\n  coulee init\n  coulee init drum")]
    Init(init::Arguments),
    /// Write one HTML page on a run, or on several laid over each other
    #[command(after_help = report::EXAMPLES)]
    Report(report::Arguments),
    /// Draw the frames of a run as PNG pictures and an animation
    #[command(after_help = render::EXAMPLES)]
    Render(render::Arguments),
    /// Fit a material's friction and rolling resistance to measured values
    #[command(after_help = calibrate::EXAMPLES)]
    Calibrate(calibrate::Arguments),
    /// Write the last grains of a run as a data file that LIGGGHTS and LAMMPS read
    #[command(after_help = export::EXAMPLES)]
    Export(export::Arguments),
    /// List the processor and the GPU adapters, and the largest scene each can hold
    Devices,
    /// Check the GPU against the reference, stage by stage
    #[command(after_help = "Examples:\n  coulee verify\n  coulee verify --adapter \"rtx dx12\"")]
    Verify(AdapterArgument),
    /// Time the standard scenes by size and by stage, as a table and as JSON
    #[command(after_help = bench::EXAMPLES)]
    Bench(bench::Arguments),
    /// Print the JSON Schema of a scene, with which editors complete and check it
    #[command(after_help = editors::SCHEMA_EXAMPLES)]
    Schema,
    /// Print a script with which a shell completes these commands
    #[command(after_help = editors::COMPLETION_EXAMPLES)]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

const FIRST_STEPS: &str = "\
First steps:
  coulee init hopper
  coulee run hopper.toml
  coulee run hopper.toml --set materials.glass.friction=0.6 --out rough
  coulee report hopper-out rough
  coulee render rough --cut";

/// Runs the program, and returns its exit status. The first argument is its own name.
pub fn main(arguments: Vec<OsString>) -> u8 {
    let ended = match Command::try_parse_from(arguments) {
        Ok(command) => execute(command),
        Err(error) if error.use_stderr() => {
            launch(|_| delivered(error.print()).and(Ok(Exit::BadInput)))
        }
        Err(help) => delivered(help.print()).and(Ok(Exit::Done)),
    };
    let exit = ended.unwrap_or_else(|error| {
        writeln!(std::io::stderr(), "error: {error}").ok();
        if error.kind() == ErrorKind::Input { Exit::BadInput } else { Exit::Failed }
    });
    exit as u8
}

fn execute(command: Command) -> Result<Exit> {
    match command {
        Command::Run(arguments) => launch(|network| run::run(&arguments, network)),
        Command::Check(arguments) => check::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Calibrate(arguments) => calibrate::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Schema => editors::schema(),
        Command::Completions { shell } => editors::completions(shell, Command::command()),
        Command::Devices => devices::run(),
        Command::Verify(adapter) => verify::run(adapter.wanted()),
        Command::Bench(arguments) => launch(|network| bench::run(&arguments, network)),
    }
}
