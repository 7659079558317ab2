//! The one error type of the library.

use std::path::Path;

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// What went wrong, in a message that names the place and the cure.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// Where the cause of an [`Error`] lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The scene, a file that it names or an option is wrong, or too large for this machine.
    Input,
    /// The GPU is missing, lost or out of memory.
    Device,
    /// The simulation cannot go on.
    Simulation,
    /// A result could not be written.
    Output,
}

impl Error {
    /// Where the cause lies.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(crate) fn input(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Input, message: message.into() }
    }

    pub(crate) fn device(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Device, message: message.into() }
    }

    pub(crate) fn simulation(message: impl Into<String>) -> Self {
        Self { kind: ErrorKind::Simulation, message: message.into() }
    }

    pub(crate) fn output(path: &Path, cause: impl std::fmt::Display) -> Self {
        let message = format!(
            "cannot write {}: {cause}; check the folder's permissions and free space",
            path.display()
        );
        Self { kind: ErrorKind::Output, message }
    }
}
