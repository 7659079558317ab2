//! The solver finds the impulses of one step: a warm start, and then sweeps over the rows.

mod joints;
mod laws;
mod mass_splitting;
mod passes;
mod seam;
mod sweeps;
mod system;
pub mod warm_start;

pub use self::laws::prepare_laws;
#[cfg(test)]
pub use self::passes::most_passes;
pub use self::seam::Seam;
pub use self::sweeps::solve;
pub use self::system::System;
