//! Pure mathematics of one grain or one contact, generic over the number type.
//!
//! `shaders/physics/` holds the same functions under the same names.

pub mod body;
pub mod cone;
pub mod contact;
pub mod grid;
pub mod motion;
mod number;
pub mod referee;
pub mod surface;

pub use number::{Number, Real, TINY};
