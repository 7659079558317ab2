//! Reads tables of grains and meshes, as other programs and people save them.

pub mod lines;
pub mod table;
pub mod triangles;
