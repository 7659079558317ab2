//! TODO

pub mod document;
mod overrides;
pub mod spelling;
