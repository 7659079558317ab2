//! Checkpoints: all that a run needs to resume, in one file that any back end can open.

mod file;
pub mod folder;
mod format_1;
mod table;

pub use self::file::Checkpoint;
pub use self::folder::{FOLDER, is_checkpoint, open};

/// The name of the note that records the simulation's progress.
pub const PROGRESS: &str = "simulation";
