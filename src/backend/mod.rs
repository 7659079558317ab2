//! What the time loop asks of a back end, and what it hears back.
//!
//! Time advances in epochs: one neighbour search, then a few equal steps. An epoch reads the
//! accepted state and writes a second one, so that a bad epoch is undone by not accepting it.

pub mod cpu;
pub mod gpu;
pub mod inspect;
mod plan;
mod stage;
mod statistics;
mod status;

pub use self::plan::{Interrupt, MOST_STEPS_IN_EPOCH, Plan, Watch};
pub use self::stage::{Cost, Stage};
pub use self::statistics::Statistics;
pub use self::status::{Caught, Culprit, JointStatus, Solves, Status};
use crate::Result;
use crate::model::State;

/// A grain with more neighbours than this is a hub, which keeps the colours below 64.
pub const SPLIT_DEGREE: u32 = 31;

/// The size of a copy that measures bandwidth: beyond most caches.
pub const COPIED_BYTES: u64 = 512 << 20;

pub trait Backend: Send {
    /// Makes `state` the accepted state.
    fn load(&mut self, state: &State) -> Result<()>;
    /// Runs an epoch from the accepted state, which it leaves as it is.
    fn attempt(&mut self, plan: &Plan) -> Result<Status>;
    /// Accepts the outcome of the last attempt.
    fn accept(&mut self);
    /// The accepted state, in the order of ids.
    fn state(&mut self) -> Result<State>;
    /// The memory that its states and its working lists take now.
    fn bytes(&self) -> u64;
    /// Times a plain copy, and returns the bytes that it read and wrote in a second.
    fn copy_bandwidth(&mut self) -> Result<f64>;
    /// What each stage has cost so far, indexed by [`Stage`].
    fn costs(&self) -> [Cost; Stage::ALL.len()];
}
