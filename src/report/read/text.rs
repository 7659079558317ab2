//! Reads a result file, and says what to do about a damaged one.

use std::fmt::Display;
use std::path::Path;

use crate::{Error, Result};

pub fn damaged(path: &Path, problem: impl Display) -> Error {
    Error::input(format!(
        "cannot read {}: {problem}; restore it, or run the scene again with --overwrite",
        path.display()
    ))
}

/// None, if there is no such file.
pub fn text_of(path: &Path) -> Result<Option<String>> {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').into())),
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
        Err(cause) => Err(damaged(path, cause)),
    }
}
