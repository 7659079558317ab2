//! The native module of the Python package. It converts arrays and errors, and lets go of the GIL;
//! `python/coulee/` has the interface that users see.

mod arrays;
mod errors;
mod results;
mod scene;
mod simulation;
mod worker;

use pyo3::prelude::*;

#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use super::results::Results;
    #[pymodule_export]
    use super::scene::{Scene, read_scene, toml_document, toml_value};
    #[pymodule_export]
    use super::simulation::Simulation;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs the program, and returns its exit status.
    #[pyfunction]
    fn main(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
        py.detach(|| coulee::internal::main(arguments))
    }
}
