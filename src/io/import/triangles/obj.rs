//! Reads Wavefront OBJ. Only vertices and faces are read, so a missing material file does no harm.

use std::path::Path;

use super::polygon;
use super::vertices::{MOST_GIB, MOST_TRIANGLES, Point, Triangle, point, too_many};
use crate::Result;
use crate::io::import::lines::{LONGEST_LINE, Lines, quoted, uncommented};

const MOST_VERTICES: usize = 3 * MOST_TRIANGLES;

/// Faces are resolved at the end of the file, since a face may name a vertex that follows it.
#[derive(Default)]
struct Mesh {
    vertices: Vec<Point>,
    /// The vertex indices of all faces, counted from 0.
    corners: Vec<usize>,
    /// Where each face ends in `corners`, and its line.
    faces: Vec<(usize, u64)>,
}

pub fn read(path: &Path) -> Result<Vec<Triangle>> {
    let mut lines = Lines::open(path, MOST_GIB)?;
    let mut mesh = Mesh::default();
    let mut statement = String::new();
    while lines.advance()? {
        let line = lines.number;
        statement.clear();
        statement += uncommented(&lines.text);
        while statement.ends_with('\\') {
            if statement.len() > LONGEST_LINE || !lines.advance()? {
                let problem =
                    "this line is continued with `\\` and does not end; export the mesh again";
                return Err(lines.error_at(line, problem));
            }
            statement.pop();
            statement.extend([" ", uncommented(&lines.text)]);
        }
        mesh.take(&statement, line).map_err(|problem| lines.error_at(line, problem))?;
    }

    let mut triangles = Vec::new();
    let mut points = Vec::new();
    let mut start = 0;
    for &(end, line) in &mesh.faces {
        points.clear();
        for &index in &mesh.corners[std::mem::replace(&mut start, end)..end] {
            points.push(*mesh.vertices.get(index).ok_or_else(|| {
                let index = index + 1;
                let count = mesh.vertices.len();
                let problem = format!(
                    "this face names vertex {index}, and the file has {count}; export the mesh again"
                );
                lines.error_at(line, problem)
            })?);
        }
        polygon::cut(&points, &mut triangles);
    }
    Ok(triangles)
}

impl Mesh {
    fn take(&mut self, statement: &str, line: u64) -> std::result::Result<(), String> {
        let mut words = statement.split_ascii_whitespace();
        match words.next().unwrap_or_default() {
            "v" | "V" if self.vertices.len() == MOST_VERTICES => {
                return Err(format!(
                    "a mesh may have {MOST_VERTICES} vertices; export a coarser one"
                ));
            }
            // A weight or a colour may follow.
            "v" | "V" => self.vertices.push(point(&mut words)?),
            "f" | "F" | "fo" => {
                let start = self.corners.len();
                for word in words {
                    self.corners.push(self.index(word)?);
                }
                polygon::check(self.corners.len() - start)?;
                self.faces.push((self.corners.len(), line));
                if self.corners.len() - 2 * self.faces.len() > MOST_TRIANGLES {
                    return Err(too_many());
                }
            }
            "surf" => return Err("this is a free-form surface; export it as a mesh".into()),
            "curv2" => {}
            word if word.bytes().all(|byte| byte.is_ascii_alphabetic() || byte == b'_') => {}
            // Skipping a damaged vertex would renumber all the vertices that follow.
            word => {
                let word = quoted(word);
                return Err(format!("{word} begins no line of an OBJ file; export the mesh again"));
            }
        }
        Ok(())
    }

    /// Parses the vertex index of `v`, `v/vt`, `v//vn` or `v/vt/vn`. A negative index counts back
    /// from the latest vertex.
    fn index(&self, word: &str) -> std::result::Result<usize, String> {
        let number = word.split('/').next().and_then(|number| number.parse::<isize>().ok());
        let index = number.and_then(|number| match number {
            ..0 => self.vertices.len().checked_add_signed(number),
            _ => number.unsigned_abs().checked_sub(1),
        });
        index.ok_or_else(|| {
            let word = quoted(word);
            let count = self.vertices.len();
            format!("{word} names no vertex; count from 1, or back from -1 over the {count} so far")
        })
    }
}
