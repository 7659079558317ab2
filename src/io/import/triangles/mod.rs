//! Reads the triangles of an STL or OBJ file.
//!
//! The parsers are our own because `stl_io` and `tobj` do not say on which line a file is wrong.

mod obj;
mod polygon;
mod stl;
#[cfg(test)]
mod tests;
mod vertices;

use std::path::Path;

use super::lines::unreadable;
use crate::{Error, Result};

/// Returns the triangles in the file's order and units, including any that have no area.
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
