//! The product from outside: the library's public items, and the program. One binary, because each
//! links wgpu anew.

mod accuracy;
mod beds;
mod bodies;
mod closed_forms;
#[cfg(feature = "cli")]
mod program;
mod scenes;
mod solvers;
mod support;
