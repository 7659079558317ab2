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
pub mod wear;

pub use self::row::{Rates, Row, TUNNELLING, first_guess, mass_share, remember, tunnelling};
pub use self::spheres::{
    PredictedSphere, SPIN_MOBILITY, clearance, gap, impulse_response, quanta_between, update,
};
pub use self::step::Step;
