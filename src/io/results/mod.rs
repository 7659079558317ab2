//! Writes a run's results into its folder.

mod bounds;
mod claim;
mod convergence;
mod data_file;
mod dump;
mod facets;
mod fields;
mod final_grains;
mod folder;
mod frames;
mod log;
mod mixture;
mod network;
mod preamble;
mod residence;
mod series;
pub mod snapshot;
mod summary;
mod vtk;
mod vtp;

pub use self::bounds::Bounds;
pub use self::claim::Claim;
pub use self::convergence::write_convergence;
pub use self::data_file::Bed;
pub use self::facets::{Plane, block, cut_planes, facets_of, have_motion};
pub use self::fields::write_field;
pub use self::final_grains::write_final;
pub use self::folder::{
    ANIMATION, PICTURES, REPORT, check_folder, clear_folder, picture_name, prepare_pictures,
    reopen_folder,
};
pub use self::frames::{Frame, Frames, Layer};
pub use self::log::text_cell;
pub use self::network::write_contacts;
pub use self::preamble::{Preamble, write_warnings};
pub use self::residence::Residence;
pub use self::series::Series;
pub use self::snapshot::{Facet, Figure, Snapshot, Solid};
pub use self::summary::{FORMAT, Outcome, Summary};
