//! What the host and the shaders agree on: ids, constants and layouts; and the linking of kernels.

pub mod buffer;
mod host_modules;
pub mod kernel;
pub mod layout;
pub mod linker;
pub mod variant;
