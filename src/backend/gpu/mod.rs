//! The `gpu` back end. The state stays on the device, and the host reads one report an epoch.
//!
//! `engine.rs` has the order of the stages. Each file of `stages/` declares the buffers of one
//! stage and records its dispatches; its kernels are in the folder of the same name under
//! `shaders/`.
//!
//! A row is the constraint of one contact point. A slot holds a motion that rows act on: that of a
//! grain, a body, or a sub-body made by mass splitting. Most kernels differ between a scene of
//! plain spheres and a scene with shapes.

mod bandwidth;
mod capacity;
mod catalogue;
pub mod device;
mod engine;
mod epoch;
mod inspect;
pub mod room;
mod shaders;
mod stages;
#[cfg(test)]
pub mod tests;
mod traffic;
mod transfer;

pub use self::device::adapter::Adapter;
pub use self::engine::Gpu;
pub use self::room::Room;
pub use self::shaders::kernel::Kernel;
