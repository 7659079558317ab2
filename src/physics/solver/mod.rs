//! The parts of the iterative solver that act on all contacts: momentum and the convergence
//! monitor.

pub mod momentum;
pub mod monitor;
