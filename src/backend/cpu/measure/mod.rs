//! The gauges, and the statistics that close an epoch.

pub mod gauges;
pub mod statistics;
