//! Turns Ctrl-C and SIGTERM into an interrupt.

use std::sync::OnceLock;
use std::time::{Duration, Instant};

use super::terminal::Exit;
use crate::backend::Interrupt;

/// When the first signal came.
static INTERRUPTED: OnceLock<Instant> = OnceLock::new();
/// Signals within this time count as one, since a job queue, a shell and a script may each forward
/// the same signal.
const ECHO: Duration = Duration::from_secs(1);

/// The first signal ends the run cleanly, and a later one ends it at once. If no handler can be
/// installed, a signal still ends the run, and the series has only whole rows.
pub fn listen(interrupt: Interrupt) {
    ctrlc::set_handler(move || {
        if INTERRUPTED.get_or_init(Instant::now).elapsed() > ECHO {
            std::process::exit(Exit::Interrupted as i32);
        }
        interrupt.raise();
    })
    .ok();
}
