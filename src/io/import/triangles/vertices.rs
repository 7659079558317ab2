//! What the readers of STL and OBJ share: vertices, and the limits on a mesh.

use crate::io::import::lines::quoted;
use crate::scene::description::numbers::HUGE;

pub const MOST_TRIANGLES: usize = 4_000_000;

/// The file size limit leaves room for `MOST_TRIANGLES` as text STL, at 17 digits a number.
pub const MOST_GIB: u64 = 2;

pub type Point = [f64; 3];

pub type Triangle = [Point; 3];

pub fn too_many() -> String {
    format!("a mesh may have {MOST_TRIANGLES} triangles, and this has more; export a coarser one")
}

/// Parses the next three words as a point.
pub fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> std::result::Result<Point, String> {
    let mut coordinate = || {
        let word = words.next().ok_or(
            "this vertex has fewer than three numbers; if the file was cut short, export it again",
        )?;
        word.parse().ok().filter(|number: &f64| number.abs() < HUGE).ok_or_else(|| {
            format!("a coordinate is {}; write a finite number such as 0.25", quoted(word))
        })
    };
    Ok([coordinate()?, coordinate()?, coordinate()?])
}
