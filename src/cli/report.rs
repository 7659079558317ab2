//! `coulee report` writes the HTML report of one run, or of several overlaid.

use std::path::{Path, PathBuf};

use super::arguments::output_paths;
use super::progress::Progress;
use super::terminal::{Exit, print};
use crate::Result;
use crate::io::results::REPORT;
use crate::report::{Run, write_page};

pub const EXAMPLES: &str = "\
Examples:
  coulee report hopper-out
  coulee report sweep/*/ --out friction.html";

#[derive(clap::Args)]
pub struct Arguments {
    /// The results of a run, finished or not. Several are laid over each other
    #[arg(value_name = "DIR", required = true, value_hint = clap::ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    /// The page to write [default: report.html, in DIR or, for several, here]
    #[arg(long, value_name = "FILE", value_parser = output_paths())]
    out: Option<PathBuf>,
}

pub fn run(Arguments { folders, out }: &Arguments) -> Result<Exit> {
    let runs = folders.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>>>()?;
    let usual = if let [folder] = &folders[..] { folder.join(REPORT) } else { REPORT.into() };
    let path = out.as_ref().unwrap_or(&usual);
    write(&runs, path)?;
    print(&format!("wrote {}\n", path.display()))?;
    Ok(Exit::Done)
}

/// Writes a run's report into its folder, and returns the page's path.
pub fn write_into(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(REPORT);
    write(&[Run::open(folder)?], &path).and(Ok(path))
}

fn write(runs: &[Run], path: &Path) -> Result<()> {
    let log = Progress::new(1.0, true);
    write_page(runs, path).map(|gaps| gaps.iter().for_each(|gap| log.warn(gap)))
}
