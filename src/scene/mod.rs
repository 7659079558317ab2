//! Reads a scene, checks it, and turns it into a model and a starting state.

pub mod build;
pub mod check;
pub mod description;
pub mod geometry;
pub mod parse;
mod settings;
mod source;

#[cfg(feature = "cli")]
pub use self::build::grains::GrainFile;
pub use self::build::provenance::Provenance;
pub use self::build::{Checked, Setup};
pub use self::parse::spelling::suggestion;
pub use self::settings::Settings;
pub use self::source::Scene;
