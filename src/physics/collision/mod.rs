//! Collision detection: distances to surfaces, and the contact points of two shapes.

pub mod boxes;
pub mod curve;
pub mod descent;
pub mod ellipsoid;
pub mod facets;
pub mod feature;
pub mod grid;
pub mod lookahead;
pub mod mesh;
pub mod query;
mod search;
pub mod sheet;
pub mod solid;
pub mod surface;
pub mod tiling;
pub mod wall;
mod zone;
