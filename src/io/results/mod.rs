//! Writes a run's results into its folder.

mod bounds;
mod claim;
mod convergence;
mod data_file;
mod dump;
mod facets;
pub mod fields;
mod final_grains;
mod folder;
pub mod frames;
mod log;
mod mixture;
mod network;
mod preamble;
pub mod reading;
mod recording;
mod residence;
pub mod schedule;
mod series;
pub mod snapshot;
mod summary;
#[cfg(test)]
mod tests;
mod vtk;
mod vtp;

pub use self::bounds::Bounds;
pub use self::data_file::DataFile;
pub use self::facets::{Plane, block, cut_planes};
pub use self::folder::{ANIMATION, PICTURES, REPORT, picture_name, prepare_pictures};
pub use self::frames::Layer;
pub use self::log::text_cell;
pub use self::preamble::Preamble;
pub use self::recording::{Destination, Existing, Observer, Recording};
pub use self::series::{Series, columns as series_columns};
pub use self::snapshot::{Facet, Figure, Snapshot, Solid};
pub use self::summary::{Outcome, Summary};
