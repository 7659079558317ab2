//! Reads TOML into a description, and remembers where each value was written.

pub mod document;
mod overrides;
pub mod spelling;
