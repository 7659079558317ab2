//! One bed on several ranks.
//!
//! The first rank leads: it runs the time loop, to which [`Ranks`] is one more back end. It sends
//! each plan to all ranks, and merges their statuses. Each rank, the leader too, has a `Region` with a
//! back end of its own. Within an epoch they meet only through their [halos](super::halo).

mod ghosts;
mod leader;
mod messages;
#[cfg(feature = "mpi")]
pub mod mpi;
mod reach;
mod region;
mod staging;
pub mod threads;

pub use self::leader::Ranks;
#[cfg(feature = "mpi")]
pub use self::leader::dismiss;
pub use self::messages::Engine;
#[cfg(feature = "mpi")]
pub use self::region::serve;
