//! Writes a run's results into its folder.

mod convergence;
mod dump;
mod final_grains;
mod frames;
mod series;
mod summary;
mod vtp;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

pub use self::convergence::write_convergence;
pub use self::final_grains::write_final;
pub use self::frames::Frames;
pub use self::series::Series;
pub use self::summary::{Outcome, Summary};
use crate::{Error, Result};

/// The version of the result files, written in the summary.
const FORMAT: u32 = 1;

const RESULTS: [&str; 5] =
    [convergence::FILE, series::FILE, summary::FILE, final_grains::FILE, frames::INDEX];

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
            "{name} already holds results; choose another --out, or pass --overwrite"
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

fn results_in(folder: &Path) -> Vec<PathBuf> {
    let frames = fs::read_dir(folder.join(frames::FOLDER)).into_iter().flatten().flatten();
    let frames = frames
        .filter(|entry| frames::is_frame(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.path());
    RESULTS
        .iter()
        .map(|name| folder.join(name))
        .filter(|path| path.exists())
        .chain(frames)
        .collect()
}

/// Writes a file under another name first, so that no reader ever finds half of it.
fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>,
) -> Result<()> {
    let draft = path.with_added_extension("part");
    let written = File::create(&draft).and_then(|file| {
        let mut file = BufWriter::new(file);
        write(&mut file)?;
        file.flush()
    });
    written.and_then(|()| fs::rename(&draft, path)).map_err(|cause| {
        // The draft is of no use, and the error that matters is the first.
        fs::remove_file(&draft).ok();
        Error::output(path, cause)
    })
}
