//! TODO

pub mod body;
pub mod collider;
pub mod growth;
pub mod motion;
pub mod rotation;
