//! Places new grains: the fills at the start, and the batches of the sources.

pub mod feed;
pub mod fill;
pub mod occupancy;
pub mod seed;
pub mod sizes;
pub mod template;
