//! Reads the triangles of an STL or OBJ file.
//!
//! The parsers are our own because `stl_io` and `tobj` do not say on which line a file is wrong.

mod obj;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;

use std::path::Path;

use super::lines::{quoted, unreadable};
use crate::scene::description::numbers::HUGE;
use crate::{Error, Result};

const MOST_TRIANGLES: usize = 4_000_000;
/// Room for that many as text STL, at 17 digits a number.
const MOST_GIB: u64 = 2;

type Point = [f64; 3];
type Triangle = [Point; 3];

/// In the file's order and units, with any that have no area.
pub fn read(path: &Path) -> Result<Vec<[[f64; 3]; 3]>> {
    let triangles = match path.extension().unwrap_or_default() {
        kind if kind.eq_ignore_ascii_case("stl") => stl::read(path)?,
        kind if kind.eq_ignore_ascii_case("obj") => obj::read(path)?,
        _ => return Err(unreadable(path, "a mesh must be an .stl or .obj file; export it as one")),
    };
    if triangles.is_empty() {
        let name = path.display();
        return Err(Error::input(format!("{name} has no faces; export the surface as a mesh")));
    }
    Ok(triangles)
}

fn too_many() -> String {
    format!("a mesh may have {MOST_TRIANGLES} triangles, and this has more; export a coarser one")
}

/// Of the next three words.
fn point<'a>(words: &mut impl Iterator<Item = &'a str>) -> std::result::Result<Point, String> {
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
