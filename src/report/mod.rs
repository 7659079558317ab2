//! Makes pictures and the HTML report, from the result files alone.

mod numbers;
mod page;
mod picture;
mod read;

pub use self::numbers::short;
pub use self::page::write_page;
pub use self::picture::{
    Cast, Colouring, Cut, Film, Stage, Style, View, encode_png, marks, write_png,
};
pub use self::read::{Run, arrays_in};
