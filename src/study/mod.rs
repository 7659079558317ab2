//! Runs a scene into a folder of results from a program, and reads such a folder.

pub mod embedding;
mod recording;
mod results;

pub use self::recording::{Output, Recording};
pub use self::results::Results;
