//! Identifies the result files in a folder, and removes them without touching anything else.

use std::fs;
use std::path::{Path, PathBuf};

use super::data_file::DataFile;
use super::frames::{self, Layer};
use super::preamble::Preamble;
use super::series::Series;
use super::summary::Summary;
use super::{convergence, fields, final_grains, network, residence};
use crate::io::checkpoint;
use crate::{Error, Result};

pub const REPORT: &str = "report.html";

pub const PICTURES: &str = "pictures";

pub const ANIMATION: &str = "animation.gif";

/// The files that are written once a run has ended.
const ENDINGS: [&str; 5] =
    [Summary::FILE, final_grains::FILE, DataFile::FILE, network::FILE, REPORT];

/// The files that are written while a run is in progress.
const RUNNING: [&str; 8] = [
    Preamble::FILE,
    Preamble::WARNINGS,
    Series::FILE,
    convergence::FILE,
    residence::FILE,
    Layer::Grains.index(),
    Layer::Bodies.index(),
    Layer::Walls.index(),
];

/// Refuses a folder that holds results, unless they may be overwritten. It changes nothing.
pub fn check_folder(folder: &Path, overwrite: bool) -> Result<()> {
    let name = folder.display();
    if folder.ancestors().any(Path::is_file) {
        return Err(Error::input(format!(
            "{name} cannot be a folder, as a file has that name; choose another --out"
        )));
    }
    if !overwrite && !results_in(folder).is_empty() {
        return Err(Error::input(format!(
            "{name} already holds results; choose another --out, or pass --resume or --overwrite"
        )));
    }
    Ok(())
}

/// Removes earlier results from a folder, but nothing else.
pub fn clear_folder(folder: &Path) -> Result<()> {
    remove(results_in(folder))
}

/// Makes a folder for pictures, and removes earlier ones from it.
pub fn prepare_pictures(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::output(folder, cause))?;
    remove(files_in(folder, is_picture))
}

/// Prepares a folder for a resumed run, by removing the end-of-run files and the warnings file.
pub fn reopen_folder(folder: &Path) -> Result<()> {
    remove(existing(folder, &ENDINGS).chain(existing(folder, &[Preamble::WARNINGS])))
}

pub fn picture_name(number: usize) -> String {
    format!("frame_{number:06}.png")
}

fn is_picture(name: &str) -> bool {
    let number =
        name.strip_prefix("frame_").and_then(|rest| rest.strip_suffix(".png")?.parse().ok());
    name == ANIMATION || number.is_some_and(|number| name == picture_name(number))
}

fn remove(files: impl IntoIterator<Item = PathBuf>) -> Result<()> {
    files
        .into_iter()
        .try_for_each(|path| fs::remove_file(&path).map_err(|cause| Error::output(&path, cause)))
}

fn existing(folder: &Path, names: &[&str]) -> impl Iterator<Item = PathBuf> {
    names.iter().map(|name| folder.join(name)).filter(|path| path.exists())
}

fn files_in(folder: &Path, is_ours: fn(&str) -> bool) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(|it| is_ours(&it.file_name().to_string_lossy())).map(|it| it.path()).collect()
}

fn results_in(folder: &Path) -> Vec<PathBuf> {
    let within = |inner, is_ours| files_in(&folder.join(inner), is_ours);
    // Checkpoints are removed first, so that none is ever left without its series.
    within(checkpoint::FOLDER, checkpoint::is_checkpoint)
        .into_iter()
        .chain(existing(folder, &ENDINGS))
        .chain(existing(folder, &RUNNING))
        .chain(within(frames::FOLDER, frames::is_frame))
        .chain(within(fields::FOLDER, fields::is_field))
        .chain(within(PICTURES, is_picture))
        .collect()
}
