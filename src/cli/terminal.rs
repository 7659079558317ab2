//! Prints a command's answer on the standard output, and defines the exit statuses.

use std::io::Write;
use std::path::Path;

use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Interrupted = 130,
}

/// Prints a command's answer. A closed pipe, as after `head`, is not an error.
pub fn print(text: &str) -> Result<()> {
    let mut out = std::io::stdout().lock();
    delivered(out.write_all(text.as_bytes()).and_then(|()| out.flush()))
}

pub fn delivered(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::output(Path::new("the standard output"), cause))
        }
        _ => Ok(()),
    }
}
