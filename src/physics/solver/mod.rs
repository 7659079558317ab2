//! The parts of the iterative solver that are not those of a single contact.

pub mod momentum;
pub mod monitor;
