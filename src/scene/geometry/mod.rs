//! TODO

mod bvh;
pub mod catalogue;
pub mod clump;
pub mod compound;
pub mod meshes;
pub mod walls;
