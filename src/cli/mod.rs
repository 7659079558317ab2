//! The `coulee` program: arguments, progress and exit status, with a file for each command.

mod bench;
mod check;
mod devices;
mod editors;
mod export;
mod init;
mod progress;
mod render;
mod report;
mod run;
mod verify;

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;
use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::io::files::{LONGEST_NAME, LONGEST_PATH};
use crate::scene::Scene;
use crate::simulation::{BackendKind, Options};
use crate::{Error, ErrorKind, Result};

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

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Interrupted = 130,
}

#[derive(clap::Args)]
struct SceneArguments {
    /// The scene, a TOML file
    #[arg(value_name = "SCENE")]
    path: PathBuf,
    /// Override one value of the scene, such as solver.overlap=0.001 or walls.gate.until=2
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    overrides: Vec<(String, String)>,
    #[command(flatten)]
    machine: MachineArguments,
}

#[derive(clap::Args)]
struct MachineArguments {
    /// Where to run
    #[arg(long, value_parser = backends(), default_value_t)]
    backend: BackendKind,
    /// Threads of the cpu back end; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    #[command(flatten)]
    adapter: AdapterArgument,
}

#[derive(clap::Args)]
struct AdapterArgument {
    /// The GPU: its number in `coulee devices`, or words of its name and API, such as "rtx dx12"
    #[arg(long, value_name = "GPU", env = "COULEE_ADAPTER")]
    adapter: Option<String>,
}

impl AdapterArgument {
    fn wanted(&self) -> &str {
        self.adapter.as_deref().unwrap_or_default()
    }
}

impl SceneArguments {
    fn open(&self) -> Result<Scene> {
        Ok(self
            .overrides
            .iter()
            .fold(Scene::open(&self.path)?, |scene, (key, value)| scene.with(key, value)))
    }
}

impl MachineArguments {
    fn options(&self) -> Options {
        let threads = self.threads.map_or(0, usize::from);
        Options::default().backend(self.backend).threads(threads).adapter(self.adapter.wanted())
    }
}

/// Not derived, which would make clap a part of the library's interface.
fn backends() -> impl TypedValueParser<Value = BackendKind> {
    const ALL: [(BackendKind, &str, &str); 4] = [
        (BackendKind::Auto, "auto", "A hardware GPU if the scene is large enough, or else cpu"),
        (BackendKind::Gpu, "gpu", "Compute shaders, on a software adapter if need be"),
        (BackendKind::Cpu, "cpu", "Threads and vector lanes"),
        (BackendKind::Reference, "reference", "Scalar double precision, for verification"),
    ];
    PossibleValuesParser::new(ALL.map(|(_, name, help)| PossibleValue::new(name).help(help)))
        .map(|name| ALL.iter().find(|it| it.1 == name).map(|it| it.0).unwrap_or_default())
}

fn key_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').ok_or("write KEY=VALUE, such as solver.overlap=0.001")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Prints a command's answer. A reader that has gone, as `head` does, is no error.
fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    delivered(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

fn delivered(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::output(Path::new("the standard output"), cause))
        }
        _ => Ok(()),
    }
}

/// A path that will be written. It is refused now, and not when the work is done.
fn output_path(text: OsString) -> std::result::Result<PathBuf, String> {
    let path = PathBuf::from(text);
    match path.iter().map(OsStr::len).max() {
        Some(bytes) if bytes > LONGEST_NAME => {
            Err(format!("a name in it has {bytes} bytes; keep each to {LONGEST_NAME}"))
        }
        _ if path.as_os_str().len() > LONGEST_PATH => {
            Err(format!("it has over {LONGEST_PATH} bytes; shorten it"))
        }
        Some(_) => Ok(path),
        None => Err("it is empty; give a path".into()),
    }
}

fn output_paths() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().try_map(output_path)
}

/// Runs the program with the process's arguments.
pub fn main() -> ExitCode {
    let ended = match Command::try_parse() {
        Ok(command) => execute(command),
        Err(error) if error.use_stderr() => error.exit(),
        Err(help) => delivered(help.print()).and(Ok(Exit::Done)),
    };
    let exit = ended.unwrap_or_else(|error| {
        writeln!(std::io::stderr(), "error: {error}").ok();
        if error.kind() == ErrorKind::Input { Exit::BadInput } else { Exit::Failed }
    });
    ExitCode::from(exit as u8)
}

fn execute(command: Command) -> Result<Exit> {
    match command {
        Command::Run(arguments) => run::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Init(arguments) => init::run(&arguments),
        Command::Report(arguments) => report::run(&arguments),
        Command::Render(arguments) => render::run(&arguments),
        Command::Export(arguments) => export::run(&arguments),
        Command::Schema => editors::schema(),
        Command::Completions { shell } => editors::completions(shell),
        Command::Devices => devices::run(),
        Command::Verify(adapter) => verify::run(adapter.wanted()),
        Command::Bench(arguments) => bench::run(&arguments),
    }
}
