//! Simulates up to millions of hard grains with exact Coulomb friction, on any GPU or on the CPU.
//!
//! Write a [`Scene`], make a [`Simulation`] of it, advance it, and take [`Sample`]s. The step and
//! the solver's effort adapt to hold the scene's overlap tolerance. Units are SI, and z is up.
//!
//! A silo of glass beads drains through a hole:
//!
//! ```
//! use coulee::{Options, Scene, Simulation};
//!
//! let scene = Scene::from_toml(r#"
//!     run.duration = 0.5
//!     materials.glass = { density = 2500, friction = 0.4 }
//!     sinks = [{ name = "outlet", below = -0.05 }]
//!     walls = [
//!       { material = "glass", shape = { type = "cylinder", from = [0, 0, 0.04], to = [0, 0, 0.3], radius = 0.07 } },
//!       { material = "glass", shape = { type = "cone", from = [0, 0, 0], to = [0, 0, 0.04], radii = [0.035, 0.07] } },
//!     ]
//!     [[grains]]
//!     material = "glass"
//!     count = 2000
//!     shape = { type = "sphere", radius = 0.005 }
//!     region = { type = "cylinder", from = [0, 0, 0.04], to = [0, 0, 0.3], radius = 0.07 }
//! "#);
//! let mut silo = Simulation::new(&scene, &Options::default())?;
//! silo.advance_to(silo.duration())?;
//! println!("{:.2} kg have left", silo.sample().sinks[0].mass);
//! # assert!(silo.sample().sinks[0].count > 300 && silo.take_warnings().is_empty());
//! # Ok::<(), coulee::Error>(())
//! ```

#![warn(missing_docs)]
#![deny(unsafe_code)]
// Without the program, what only its commands use goes unused.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod backend;
mod bench;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod insertion;
mod io;
mod model;
mod physics;
#[cfg(feature = "cli")]
mod report;
mod scene;
mod simulation;
mod spool;
#[cfg(feature = "cli")]
mod study;
mod verify;

pub use error::{Error, ErrorKind, Result};
pub use model::{Array, NewGrain, Shape, Values};
pub use scene::Scene;
pub use simulation::{
    BackendKind, Body, End, EnergyBalance, Grain, GrainEdit, GrainKind, HeatBalance, Joint,
    LoadedContact, Motor, Options, Reading, Sample, Simulation, SinkTotal, SourceTotal, WallLoad,
};

#[cfg(feature = "cli")]
pub use study::{Output, Recording, Results};

/// For this package's own program, tests, benchmarks and Python package. It is no part of the interface, and may change.
#[doc(hidden)]
pub mod internal {
    pub use crate::bench::{Flow, Rerun};
    #[cfg(feature = "cli")]
    pub use crate::cli::main;
    #[cfg(feature = "cli")]
    pub use crate::study::embedding::*;

    /// Calls `lead` with `options` that share a bed among so many ranks, which are threads.
    pub fn on_ranks<T>(
        ranks: usize,
        options: crate::Options,
        lead: impl FnOnce(&crate::Options) -> T,
    ) -> T {
        crate::backend::ranks::threads::on_threads(ranks, |it| lead(&options.led_over(Some(it))))
    }
}
