//! Turns a scene into a model and a starting state.
//!
//! `parse` reads TOML into a `description`, `check` refuses invalid values, and `build` does the
//! rest.

pub mod build;
pub mod changes;
pub mod check;
pub mod description;
pub mod geometry;
pub mod parse;
mod saving;
pub mod settings;
mod source;
pub mod steering;
#[cfg(test)]
mod tests;

#[cfg(feature = "cli")]
pub use self::build::grains::GrainFile;
pub use self::build::provenance::Provenance;
pub use self::build::{Checked, Setup};
pub use self::parse::spelling::suggestion;
pub use self::settings::Settings;
pub use self::source::Scene;
