//! Converts models, plans and states between the host's layout and the device's, and moves them.

pub mod convert;
pub mod edits;
pub mod fixed;
pub mod histories;
pub mod packing;
pub mod plan;
pub mod report;
pub mod state;
