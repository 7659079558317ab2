//! The `gpu` back end. The state stays on the device, and the host reads one report an epoch.
//!
//! `engine.rs` has the order of the stages. Each file of `stages/` declares the buffers of one stage
//! and records its dispatches; its kernels are in the folder of the same name under `shaders/`.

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
mod transfer;

pub use self::device::adapter::Adapter;
pub use self::engine::Gpu;
pub use self::room::Room;
pub use self::shaders::kernel::Kernel;
