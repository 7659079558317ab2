//! Places new grains: the initial fills, and the batches that sources feed.

pub mod band;
pub mod clearance;
pub mod feed;
pub mod fill;
pub mod occupancy;
mod packing;
pub mod seed;
pub mod sizes;
pub mod space;
pub mod template;
