//! What the leader asks of a rank, and what the rank answers.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::backend::partition::Partition;
use crate::backend::plan::Plan;
use crate::backend::status::Status;
use crate::model::{Model, Slice, State};
use crate::physics::collision::grid::Bounds;
use crate::{Error, ErrorKind};

/// The back end that each rank runs.
#[derive(Clone, Deserialize, Serialize)]
pub enum Engine {
    /// With this many threads, or for zero the rank's share of its node's cores.
    Cpu(usize),
    Reference,
    /// On the rank's share of the adapters that these words match.
    Gpu(String),
}

#[derive(Deserialize, Serialize)]
pub enum Request {
    Start(Engine, Arc<Model>),
    /// Some of the rank's own grains and their histories, for the next `Load`.
    Stage(State),
    /// Asks for the ids of the other ranks' grains that the staged histories name.
    Partners,
    /// Makes what has been staged the accepted state, with these ghosts.
    Load(State),
    /// The partition comes only when it has changed.
    Attempt(Box<Plan>, Option<Partition>),
    /// This one gets no answer.
    Accept,
    Append(State),
    /// Stages the rank's own grains and their histories, and asks for one id in so many.
    Export(usize),
    /// Asks for the staged grains in a range of ids.
    Slice(Range<u32>),
    /// Asks for the positions of those of these ids that are staged.
    Positions(Vec<u32>),
    /// Drops what is staged.
    Release,
    /// Asks for its own grains within some bounds, but only about one in so many.
    Part(Bounds, u32),
    Stop,
}

#[derive(Default, Deserialize, Serialize)]
pub struct Reply {
    pub slice: Slice,
    pub ids: Vec<u32>,
    pub status: Status,
    /// The memory of the rank's back end.
    pub bytes: u64,
    /// The messages that it sent and their bytes: to renew its halo, and in the epoch.
    pub sent: [[u64; 2]; 2],
    /// Whether a signal has reached it.
    pub is_interrupted: bool,
}

/// An error on its way to the leader.
#[derive(Deserialize, Serialize)]
pub struct Failure {
    is_bad_input: bool,
    message: String,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { is_bad_input: error.kind() == ErrorKind::Input, message: error.to_string() }
    }
}

impl Failure {
    pub fn on_rank(self, rank: usize) -> Error {
        let message = format!("on rank {rank}: {}", self.message);
        if self.is_bad_input { Error::input(message) } else { Error::device(message) }
    }
}
