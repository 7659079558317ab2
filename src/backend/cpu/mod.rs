//! The `cpu` and `reference` back ends: one engine, on `f32` vector lanes or on scalar `f64`.
//!
//! `host.rs` runs the stages in order. Each stage has a folder, and calls the inner loops in
//! `kernels/` on the types in `data/`.

mod broadphase;
mod buckets;
mod colliders;
mod context;
mod data;
mod host;
mod inspect;
mod integrate;
mod kernels;
mod kinds;
mod lanes;
mod measure;
mod narrowphase;
mod solver;
pub mod storage;
#[cfg(test)]
mod tests;
mod traffic;

pub use self::host::Host;
