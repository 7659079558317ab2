//! `coulee report` writes the HTML report of one run, or of several overlaid.

use std::path::{Path, PathBuf};

use super::arguments::output_paths;
use super::progress::Progress;
use super::render::range;
use super::terminal::{Exit, print};
use crate::io::results::REPORT;
use crate::report::{Run, write_page};
use crate::{Error, Result};

pub const EXAMPLES: &str = "\
Examples:
  coulee report hopper-out
  coulee report hopper-out --window 1.5,2.5
  coulee report sweep/*/ --out friction.html";

#[derive(clap::Args)]
pub struct Arguments {
    /// The results of a run, finished or not. Several are laid over each other
    #[arg(value_name = "DIR", required = true, value_hint = clap::ValueHint::DirPath)]
    folders: Vec<PathBuf>,
    /// The page to write [default: report.html, in DIR or, for several, here]
    #[arg(long, value_name = "FILE", value_parser = output_paths())]
    out: Option<PathBuf>,
    /// The seconds between which means are taken [default: the steady flow, or else the second half]
    #[arg(long, value_name = "FROM,TO", value_parser = range)]
    window: Option<[f64; 2]>,
}

pub fn run(Arguments { folders, out, window }: &Arguments) -> Result<Exit> {
    let runs = folders.iter().map(|folder| Run::open(folder)).collect::<Result<Vec<_>>>()?;
    let usual = if let [folder] = &folders[..] { folder.join(REPORT) } else { REPORT.into() };
    let path = out.as_ref().unwrap_or(&usual);
    if let Some(run) = runs.iter().find(|run| window.is_some_and(|[from, _]| from >= run.time())) {
        return Err(Error::input(format!(
            "{} ends at {} s, before the --window; choose an earlier one",
            run.folder.display(),
            run.time()
        )));
    }
    write(&runs, *window, path)?;
    print(&format!("wrote {}\n", path.display()))?;
    Ok(Exit::Done)
}

/// Writes a run's report into its folder, and returns the page's path.
pub fn write_into(folder: &Path) -> Result<PathBuf> {
    let path = folder.join(REPORT);
    write(&[Run::open(folder)?], None, &path).and(Ok(path))
}

fn write(runs: &[Run], window: Option<[f64; 2]>, path: &Path) -> Result<()> {
    let log = Progress::new(1.0, true);
    write_page(runs, window, path).map(|gaps| gaps.iter().for_each(|gap| log.warn(gap)))
}
