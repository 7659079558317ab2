//! Pure mathematics of one grain or one contact, generic over the number type.
//!
//! `shaders/physics/` holds their twins for the GPU, under the same names and in the same files.

pub mod collision;
pub mod contact;
pub mod dynamics;
pub mod gauge;
pub mod joints;
mod number;
pub mod solver;

pub use self::number::{Number, Real, TINY};
