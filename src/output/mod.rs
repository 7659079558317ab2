//! Writes a run's results into its folder.

mod convergence;
mod dump;
mod fields;
mod final_grains;
mod frames;
mod log;
mod network;
mod residence;
mod series;
mod summary;
mod vtk;
mod vtp;

use std::fs;
use std::path::{Path, PathBuf};

pub use self::convergence::write_convergence;
pub use self::fields::write_field;
pub use self::final_grains::write_final;
pub use self::frames::{Frame, Frames};
pub use self::network::write_contacts;
pub use self::residence::Residence;
pub use self::series::Series;
pub use self::summary::{Outcome, Summary};
use crate::files::write_whole;
use crate::{Error, Result, checkpoint};

/// The version of the result files, written in the summary.
const FORMAT: u32 = 1;

const RESULTS: [&str; 7] = [
    convergence::FILE,
    series::FILE,
    summary::FILE,
    final_grains::FILE,
    frames::INDEX,
    network::FILE,
    residence::FILE,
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

/// Makes the folder, and removes earlier results from it, but nothing else.
pub fn prepare_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).map_err(|cause| Error::output(folder, cause))?;
    results_in(folder)
        .iter()
        .try_for_each(|path| fs::remove_file(path).map_err(|cause| Error::output(path, cause)))
}

/// Removes what told of the end of a run that now goes on.
pub fn reopen_folder(folder: &Path) -> Result<()> {
    let stale = [summary::FILE, final_grains::FILE, network::FILE].map(|name| folder.join(name));
    stale
        .iter()
        .filter(|path| path.exists())
        .try_for_each(|path| fs::remove_file(path).map_err(|cause| Error::output(path, cause)))
}

fn results_in(folder: &Path) -> Vec<PathBuf> {
    let within = |inner: &str, is_ours: fn(&str) -> bool| {
        let entries = fs::read_dir(folder.join(inner)).into_iter().flatten().flatten();
        entries
            .filter(move |entry| is_ours(&entry.file_name().to_string_lossy()))
            .map(|entry| entry.path())
    };
    let named = RESULTS.iter().map(|name| folder.join(name)).filter(|path| path.exists());
    // The checkpoints first, so that none is ever left without the series that it goes with.
    within(checkpoint::FOLDER, checkpoint::is_checkpoint)
        .chain(named)
        .chain(within(frames::FOLDER, frames::is_frame))
        .chain(within(fields::FOLDER, fields::is_field))
        .collect()
}
