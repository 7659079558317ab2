//! A device, its memory, its pipelines and its queue. Nothing here knows of grains.

pub mod adapter;
pub mod buffers;
pub mod clock;
pub mod open;
mod pages;
mod pipelines;
mod pool;
pub mod recorder;
