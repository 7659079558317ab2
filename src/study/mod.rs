//! Runs a scene into a folder of results from a program, reads such a folder, and fits materials.

pub mod embedding;
pub mod fit;
mod recording;
mod results;

pub use self::recording::{Output, Recording};
pub use self::results::Results;
