//! TODO

pub mod monitor;
