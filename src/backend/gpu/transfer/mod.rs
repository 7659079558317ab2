//! Moves models, plans and states between the form of the host and that of the device.

pub mod convert;
pub mod fixed;
pub mod packing;
pub mod plan;
pub mod report;
pub mod state;
