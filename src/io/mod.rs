//! TODO

pub mod checkpoint;
pub mod files;
pub mod import;
#[cfg(feature = "cli")]
pub mod results;
