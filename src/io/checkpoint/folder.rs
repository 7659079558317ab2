//! The numbered checkpoints of a run, of which the last two are kept.

use std::fs;
use std::path::{Path, PathBuf};

use super::file::Checkpoint;
use crate::spool::Slicing;
use crate::{Error, Result};

pub const FOLDER: &str = "checkpoints";
const ENDING: &str = ".checkpoint";

fn number_of(name: &str) -> Option<u64> {
    name.strip_suffix(ENDING)?.parse().ok()
}

/// Whether a file name is that of a checkpoint, including one that a killed run left unfinished.
pub fn is_checkpoint(name: &str) -> bool {
    number_of(name.trim_end_matches(".part")).is_some()
}

/// The checkpoints in a folder, newest first.
fn listed(folder: &Path) -> Vec<(u64, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut all: Vec<_> =
        entries.filter_map(|it| Some((number_of(it.file_name().to_str()?)?, it.path()))).collect();
    all.sort_by(|a, b| b.cmp(a));
    all
}

/// Opens a checkpoint file, or the newest readable checkpoint of a results folder, if it has any.
/// Each checkpoint that is skipped adds a warning.
pub fn open(
    path: &Path,
    slicing: Slicing,
    warnings: &mut Vec<String>,
) -> Result<Option<(PathBuf, Checkpoint<'static>)>> {
    let inner = [listed(&path.join(FOLDER)), listed(path)].concat();
    let files = if path.is_file() {
        vec![path.to_owned()]
    } else {
        inner.into_iter().map(|it| it.1).collect()
    };
    let mut faults = Vec::new();
    for file in files {
        match Checkpoint::read(&file, slicing) {
            Ok(checkpoint) => {
                warnings.extend(
                    faults.iter().map(|fault| format!("{fault}; using {} instead", file.display())),
                );
                return Ok(Some((file, checkpoint)));
            }
            Err(problem) => faults.push(format!("{} {problem}", file.display())),
        }
    }
    if faults.is_empty() {
        return Ok(None);
    }
    Err(Error::input(format!(
        "{}; restore a copy, or run the scene again from its start",
        faults.join(", and ")
    )))
}

/// Where a run puts its checkpoints.
pub struct CheckpointFolder {
    folder: PathBuf,
    /// The number of the last checkpoint that is known to be intact.
    latest: Option<u64>,
}

impl CheckpointFolder {
    /// `resumed` is the checkpoint from which the run was resumed.
    pub fn new(results: &Path, resumed: Option<&Path>) -> Self {
        let latest = resumed.and_then(|path| number_of(path.file_name()?.to_str()?));
        Self { folder: results.join(FOLDER), latest }
    }

    pub fn add(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let folder = &self.folder;
        let number = self.latest.map_or(0, |latest| latest + 1);
        fs::create_dir_all(folder).map_err(|cause| Error::output(folder, cause))?;
        checkpoint.write(&folder.join(format!("{number:06}{ENDING}")))?;
        // The new name must reach the disk before an old checkpoint is removed. Not every system
        // can sync a folder, so a failure is ignored.
        fs::File::open(folder).and_then(|folder| folder.sync_all()).ok();
        let before = self.latest.replace(number);
        let mut stale =
            listed(folder).into_iter().filter(|it| it.0 != number && Some(it.0) != before);
        stale.try_for_each(|(_, path)| {
            fs::remove_file(&path).map_err(|cause| Error::output(&path, cause))
        })
    }
}
