//! `coulee export` writes the final grains of a run as a LIGGGHTS or LAMMPS data file.

use std::path::PathBuf;

use super::arguments::output_paths;
use super::terminal::{Exit, print};
use crate::Result;
use crate::io::results::DataFile;
use crate::report::Run;

pub const EXAMPLES: &str = "\
Example:
  coulee export silo-out --out bed.data

In LIGGGHTS:
  units si
  atom_style granular
  atom_modify map array
  read_data bed.data";

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder of results
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// The data file [default: DIR/final.data]
    #[arg(long, value_name = "FILE", value_parser = output_paths())]
    out: Option<PathBuf>,
}

pub fn run(Arguments { folder, out }: &Arguments) -> Result<Exit> {
    let setup = Run::open(folder)?.setup;
    let bed = DataFile::read(folder, &setup)?;
    let path = out.clone().unwrap_or_else(|| folder.join(DataFile::FILE));
    bed.write(&path)?;
    print(&format!("wrote {} grains to {}\n", bed.count(), path.display()))?;
    bed.legend().iter().try_for_each(|line| print(&format!("  {line}\n")))?;
    Ok(Exit::Done)
}
