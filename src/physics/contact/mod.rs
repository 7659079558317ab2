//! One contact through one step: its gap, its row in the solve, its update and its history.
//!
//! The normal points from the partner `b` to the grain `a`, and the impulse is the one on `a`.

pub mod bounce;
pub mod cone;
pub mod jacobian;
pub mod laws;
mod row;
mod spheres;
pub mod spring;
mod step;

pub use self::row::{BREACH, Rates, Row, breach, first_guess, hub_share, remember};
pub use self::spheres::{Probe, SPIN_YIELD, clearance, gap, kick, quanta_between, update};
pub use self::step::Step;
