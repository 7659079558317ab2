//! The standard benchmark scenes, and the measurement of their cost.

mod moment;
mod silo;
mod timing;

pub use self::moment::{Flow, Rerun};
pub use self::silo::{Case, Silo};
pub use self::timing::{StageCost, Timing};
