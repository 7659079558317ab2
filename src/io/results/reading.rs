//! Reads a result file, and says what to do about a damaged one.

use std::fmt::Display;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::summary::FORMAT;
use crate::{Error, Result};

pub fn damaged(path: &Path, problem: impl Display) -> Error {
    Error::input(format!(
        "cannot read {}: {problem}; restore it, or run the scene again with --overwrite",
        path.display()
    ))
}

/// Reads a text file, or returns `None` if it does not exist.
pub fn text_of(path: &Path) -> Result<Option<String>> {
    use std::io::ErrorKind::{NotADirectory, NotFound};
    match std::fs::read_to_string(path) {
        Ok(text) => Ok(Some(text.trim_start_matches('\u{feff}').into())),
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory) => Ok(None),
        Err(cause) => Err(damaged(path, cause)),
    }
}

/// Reads a JSON file, if it exists, and refuses a format that is newer than this release's.
pub fn versioned<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    let Some(text) = text_of(path)? else { return Ok(None) };
    let Version { format } = serde_json::from_str(&text).map_err(|cause| damaged(path, cause))?;
    if format > FORMAT {
        return Err(Error::input(format!(
            "{} has format {format}, and this release reads up to {}; update coulee",
            path.display(),
            FORMAT
        )));
    }
    serde_json::from_str(&text).map_err(|cause| damaged(path, cause))
}
