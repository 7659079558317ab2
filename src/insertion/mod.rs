//! TODO

pub mod feed;
pub mod fill;
pub mod occupancy;
pub mod seed;
pub mod sizes;
pub mod template;
