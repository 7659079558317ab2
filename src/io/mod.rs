//! The files that coulee reads and writes.

pub mod checkpoint;
pub mod files;
pub mod import;
pub mod results;
