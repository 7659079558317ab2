//! The shapes of grains, walls and bodies in metres, before the solver has its units.

mod bvh;
pub mod catalogue;
pub mod clump;
pub mod compound;
pub mod meshes;
pub mod walls;
