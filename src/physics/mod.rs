//! Pure mathematics of one grain or one contact, generic over the number type.
//!
//! `shaders/physics/` holds the GPU twins of these modules, in files of the same names.

pub mod collision;
pub mod contact;
pub mod dynamics;
pub mod fluid;
pub mod gauge;
pub mod heat;
pub mod joints;
mod number;
pub mod solver;

pub use self::number::{Number, Real, TINY};
