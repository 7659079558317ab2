//! The interface between the time loop and a back end.
//!
//! Time advances in epochs: one broadphase, then a few equal steps. An epoch reads the accepted
//! state and writes a second one, so that a bad epoch is undone by not accepting it.

pub mod cpu;
pub mod gpu;
mod halo;
pub mod inspect;
mod interrupt;
pub mod network;
mod partition;
mod plan;
pub mod ranks;
mod stage;
mod statistics;
mod status;

use std::sync::Arc;

pub use self::interrupt::Interrupt;
pub use self::partition::Partition;
pub use self::plan::{MOST_STEPS_IN_EPOCH, Plan, Watch};
pub use self::stage::{Cost, Stage};
pub use self::statistics::{Heat, Statistics};
pub use self::status::{Caught, Culprit, JointStatus, Solves, Status, Toll};
use crate::Result;
use crate::model::{Bed, Columns, Model, State};
use crate::physics::collision::grid::Bounds;

/// A grain with more neighbours than this has its mass split, which keeps the colours below 64.
pub const SPLIT_DEGREE: u32 = 31;

/// What a pair adds to its key in each round of colouring a tile, so that it bids afresh.
pub const BID_STRIDE: u32 = 0x9e37_79b9;

/// The size of the copy that measures memory bandwidth. It exceeds most caches.
pub const COPIED_BYTES: u64 = 512 << 20;

/// Some of the grains of a state.
#[derive(Clone, Copy)]
pub enum Selection<'a> {
    /// Those whose centres lie within these bounds.
    Within(Bounds),
    /// Those outside these bounds, and those in a halo.
    Rim(Bounds),
    /// Those with these ids, which are sorted and distinct. If any is absent, none is selected.
    Ids(&'a [u32]),
}

pub trait Backend: Send {
    /// Makes `state` the accepted state.
    fn load(&mut self, state: &State) -> Result<()>;
    /// Runs an epoch from the accepted state, and leaves that state unchanged.
    fn attempt(&mut self, plan: &Plan) -> Result<Status>;
    /// Accepts the outcome of the last attempt.
    fn accept(&mut self);
    /// Returns the accepted state, sorted by id.
    fn state(&mut self) -> Result<State>;
    /// [`Self::load`], for a bed that may be too large for one rank.
    fn import(&mut self, bed: &Bed) -> Result<()> {
        self.load(&*bed.whole()?)
    }
    /// [`Self::state`], likewise.
    fn export(&mut self) -> Result<Bed> {
        self.state().map(Bed::from)
    }
    /// Returns the bodies and some grains of the accepted state, sorted by id, without contacts.
    fn part(&mut self, selection: Selection) -> Result<State>;
    /// Adds the grains of `part` to the accepted state.
    fn append(&mut self, part: &State) -> Result<()>;
    /// Overwrites grains of the accepted state with those of `part`, which is sorted by id. One that
    /// is marked with a sink is removed.
    fn replace(&mut self, part: &State) -> Result<()>;
    /// Lets `edit` change the columns of the grains with these ids, which are sorted and distinct.
    /// Its rows are in their order. Returns whether all are present; if not, nothing changes.
    fn edit_columns(
        &mut self,
        ids: &[u32],
        edit: &mut dyn FnMut(&mut Columns<f64>),
    ) -> Result<bool>;
    /// Goes on with a steered model, whose units, surfaces, bodies and meshes are those of the last.
    fn set_model(&mut self, model: Arc<Model>) -> Result<()>;
    /// The memory that the back end's states and working lists now occupy.
    fn bytes(&self) -> u64;
    /// Times a plain memory copy, and returns the bytes read and written per second.
    fn copy_bandwidth(&mut self) -> Result<f64>;
    /// What each stage has cost so far, indexed by [`Stage`].
    fn costs(&self) -> [Cost; Stage::ALL.len()];
    /// How the bed is cut among ranks, if it is. The next epochs' bits depend on it.
    fn partition(&self) -> Option<Partition> {
        None
    }
    /// Goes on with the partition of a checkpoint, if that is of as many ranks.
    fn restore_partition(&mut self, _: Partition) {}
}

/// A back end that can hold one rank's part of a bed, and so must let contact histories migrate.
pub trait Local: Backend {
    /// The histories of the pairs whose first end is one of these grains, which are sorted and present.
    fn histories_of(&mut self, ids: &[u32]) -> Result<State>;
    /// Takes up histories that a back end of the same kind gave. One with an absent end is dropped.
    fn add_histories(&mut self, histories: State) -> Result<()>;
}
