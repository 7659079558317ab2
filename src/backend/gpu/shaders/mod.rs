//! The ids, constants and layouts that host and shaders share, and the linking of kernels.

pub mod buffer;
mod host_modules;
pub mod kernel;
pub mod layout;
pub mod linker;
pub mod paging;
pub mod variant;
