//! Reads the gauges, and sums the statistics at the end of an epoch.

pub mod gauges;
pub mod heat;
pub mod statistics;
