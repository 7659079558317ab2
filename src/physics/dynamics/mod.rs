//! How grains and bodies move.

pub mod body;
pub mod collider;
pub mod growth;
mod medium;
pub mod motion;
pub mod push;
pub mod rotation;
