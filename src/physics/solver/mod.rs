//! TODO

pub mod momentum;
pub mod monitor;
