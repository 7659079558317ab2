//! All that a run needs to go on, in one file that any back end can open.

mod file;
pub mod folder;
mod format_1;
mod table;

pub use self::file::Checkpoint;
pub use self::folder::{FOLDER, is_checkpoint, open};

/// The note on how far the simulation had got.
pub const PROGRESS: &str = "simulation";
