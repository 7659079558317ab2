//! Simulates up to millions of rigid grains with exact Coulomb friction, on any GPU or on the CPU.
//!
//! Write a [`Scene`], make a [`Simulation`] of it, advance it, and take [`Sample`]s. The step and
//! the solver's effort adapt to hold the scene's overlap tolerance. Units are SI, and z is up.
//!
//! ```
//! use coulee::{Options, Scene, Simulation};
//!
//! let scene = Scene::from_toml(r#"
//!     run = { duration = 0.5 }
//!     materials.glass = { density = 2500, friction = 0.4 }
//!     [[grains]]
//!     material = "glass"
//!     count = 50
//!     shape = { type = "sphere", radius = 0.01 }
//!     region = { type = "box", min = [0, 0, 0], max = [0.2, 0.2, 0.1] }
//!     [[walls]]
//!     material = "glass"
//!     shape = { type = "plane", point = [0, 0, 0], normal = [0, 0, 1] }
//! "#);
//! let mut simulation = Simulation::new(&scene, &Options::default())?;
//! simulation.advance_to(simulation.duration())?;
//! assert!(simulation.grains()?.iter().all(|grain| grain.position[2] < 0.03));
//! # Ok::<(), coulee::Error>(())
//! ```

#![warn(missing_docs)]
#![deny(unsafe_code)]
// Without the program, what only its commands use goes unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod backend;
mod bench;
mod checkpoint;
#[cfg(feature = "cli")]
mod cli;
mod cpu;
mod error;
mod files;
mod gpu;
mod inspect;
mod model;
mod output;
mod physics;
mod scene;
mod simulation;
mod verify;

pub use error::{Error, ErrorKind, Result};
pub use model::Shape;
pub use scene::Scene;
pub use simulation::{
    BackendKind, Body, Grain, Joint, Motor, Options, Reading, Sample, Simulation, SinkTotal,
    SourceTotal, WallLoad,
};

/// For this package's own program and benchmarks. It is no part of the interface, and may change.
#[doc(hidden)]
pub mod internal {
    pub use crate::bench::{Flow, Rerun};
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
}
