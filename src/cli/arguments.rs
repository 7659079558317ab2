//! The arguments that several commands share.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use clap::builder::{OsStringValueParser, PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::Result;
use crate::io::files::{LONGEST_NAME, LONGEST_PATH};
use crate::scene::Scene;
use crate::simulation::{BackendKind, Options};

#[derive(clap::Args)]
pub struct SceneArguments {
    /// The scene, a TOML file
    #[arg(value_name = "SCENE")]
    pub path: PathBuf,
    /// Override one value of the scene, such as solver.overlap=0.001 or walls.gate.until=2
    #[arg(long = "set", value_name = "KEY=VALUE", value_parser = key_and_value)]
    overrides: Vec<(String, String)>,
    #[command(flatten)]
    pub machine: MachineArguments,
}

#[derive(clap::Args)]
pub struct MachineArguments {
    /// Where to run
    #[arg(long, value_parser = backends(), default_value_t)]
    pub backend: BackendKind,
    /// Threads of the cpu back end; results do not depend on it [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096))]
    threads: Option<u16>,
    #[command(flatten)]
    pub adapter: AdapterArgument,
}

#[derive(clap::Args)]
pub struct AdapterArgument {
    /// The GPU: its number in `coulee devices`, or words of its name and API, such as "rtx dx12"
    #[arg(long, value_name = "GPU", env = "COULEE_ADAPTER")]
    adapter: Option<String>,
}

impl AdapterArgument {
    pub fn wanted(&self) -> &str {
        self.adapter.as_deref().unwrap_or_default()
    }
}

impl SceneArguments {
    pub fn open(&self) -> Result<Scene> {
        Ok(self
            .overrides
            .iter()
            .fold(Scene::open(&self.path)?, |scene, (key, value)| scene.with(key, value)))
    }
}

impl MachineArguments {
    pub fn options(&self) -> Options {
        let threads = self.threads.map_or(0, usize::from);
        Options::default().backend(self.backend).threads(threads).adapter(self.adapter.wanted())
    }
}

/// The parser is written out, because deriving it would put clap in the library's interface.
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

pub fn key_and_value(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (key, value) =
        text.split_once('=').ok_or("write KEY=VALUE, such as solver.overlap=0.001")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// Checks a path that will be written, so that a bad one is refused before the work is done.
pub fn output_path(text: OsString) -> std::result::Result<PathBuf, String> {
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

pub fn output_paths() -> impl TypedValueParser<Value = PathBuf> {
    OsStringValueParser::new().try_map(output_path)
}
