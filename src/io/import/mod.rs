//! TODO

pub mod lines;
pub mod table;
pub mod triangles;
