//! What the stages of an epoch read and write. Each type says which stage owns it.

pub mod accepted;
mod edits;
pub mod laws;
pub mod layout;
pub mod manifolds;
pub mod records;
pub mod slots;
pub mod sweep;
pub mod tile;
pub mod world;
