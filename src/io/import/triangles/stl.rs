//! Reads text or binary STL. Normals are ignored, because exporters often leave them wrong.

use std::io::{BufReader, Read};
use std::path::Path;

use super::polygon;
use super::vertices::{MOST_GIB, MOST_TRIANGLES, Point, Triangle, point, too_many};
use crate::io::import::lines::{self, Lines, quoted, unreadable};
use crate::scene::description::numbers::HUGE;
use crate::{Error, Result};

/// The bytes of a binary file's title and count, and of each of its triangles.
const HEADER: u64 = 84;
const RECORD: u64 = 50;

pub fn read(path: &Path) -> Result<Vec<Triangle>> {
    let (file, size) = lines::open(path, MOST_GIB)?;
    let mut file = BufReader::new(file);
    let mut header = Vec::new();
    (&mut file).take(HEADER).read_to_end(&mut header).map_err(|cause| unreadable(path, cause))?;
    let count = header.get(80..).and_then(|bytes| bytes.try_into().ok()).map(u32::from_le_bytes);
    // A binary title may begin with "solid" too. But any count within the limit has a zero byte.
    let is_utf16 = matches!(header[..], [0xff, 0xfe, ..] | [0xfe, 0xff, ..]);
    let fits = |count: u32| size == HEADER + RECORD * u64::from(count);
    match count.filter(|&count| fits(count) || (header.contains(&0) && !is_utf16)) {
        Some(count) => binary(path, file, count.into(), size),
        None => text(&mut Lines::open(path, MOST_GIB)?),
    }
}

fn binary(path: &Path, mut file: impl Read, count: u64, size: u64) -> Result<Vec<Triangle>> {
    let refuse = |byte: u64, problem: String| {
        Err(Error::input(format!("{}, byte {byte}: {problem}", path.display())))
    };
    // Some exporters add a few bytes at the end.
    let held = size.saturating_sub(HEADER) / RECORD;
    if held != count {
        let problem = format!(
            "the header counts {count} triangles, and the file holds {held}; it was cut short or \
             is no STL, so export it again"
        );
        return refuse(80, problem);
    }
    if count > MOST_TRIANGLES as u64 {
        return refuse(80, too_many());
    }
    let mut triangles = Vec::with_capacity(count as usize);
    let mut record = [0; RECORD as usize];
    for index in 0..count {
        file.read_exact(&mut record).map_err(|cause| unreadable(path, cause))?;
        let numbers = &record.as_chunks().0[3..];
        let triangle = [0, 3, 6]
            .map(|first| [0, 1, 2].map(|axis| f32::from_le_bytes(numbers[first + axis]).into()));
        let is_sound = |number: &f64| number.abs() < HUGE;
        if let Some(at) = triangle.as_flattened().iter().position(|number| !is_sound(number)) {
            let number = triangle.as_flattened()[at];
            let problem =
                format!("a coordinate is {number:e}; repair the mesh and export it again");
            return refuse(HEADER + RECORD * index + 4 * (3 + at as u64), problem);
        }
        triangles.push(triangle);
    }
    Ok(triangles)
}

/// The part of a text file that a line lies in.
#[derive(Clone, Copy, PartialEq)]
enum Within {
    File,
    Solid,
    Facet,
    Loop,
    /// Between `endloop` and `endfacet`.
    Closing,
}

impl Within {
    /// The words that may begin the next line, and where each leads.
    fn ways(self) -> &'static [(&'static str, Self)] {
        match self {
            Self::File => &[("solid", Self::Solid)],
            Self::Solid => {
                &[("facet", Self::Facet), ("endsolid", Self::File), ("color", Self::Solid)]
            }
            Self::Facet => &[("outer", Self::Loop)],
            Self::Loop => &[("vertex", Self::Loop), ("endloop", Self::Closing)],
            Self::Closing => &[("endfacet", Self::Solid)],
        }
    }
}

fn text(lines: &mut Lines) -> Result<Vec<Triangle>> {
    let mut within = Within::File;
    let mut corners = Vec::new();
    let mut triangles = Vec::new();
    while lines.advance()? {
        within = take(&lines.text, within, &mut corners, &mut triangles)
            .map_err(|problem| lines.error(problem))?;
    }
    if within != Within::File {
        return Err(
            lines.error("there is no `endsolid`; the file was cut short, so export it again")
        );
    }
    Ok(triangles)
}

fn take(
    line: &str,
    within: Within,
    corners: &mut Vec<Point>,
    triangles: &mut Vec<Triangle>,
) -> std::result::Result<Within, String> {
    let mut words = line.split_ascii_whitespace();
    let Some(first) = words.next() else { return Ok(within) };
    let ways = within.ways();
    let &(word, next) =
        ways.iter().find(|way| way.0.eq_ignore_ascii_case(first)).ok_or_else(|| {
            let found = quoted(first);
            let due = ways[0].0;
            format!("{found} stands where `{due}` is due; export the mesh as STL again")
        })?;
    if word == "vertex" {
        corners.push(point(&mut words)?);
        if words.next().is_some() {
            return Err("this vertex has more than three numbers; export the mesh again".into());
        }
    }
    if word == "endloop" || corners.len() > polygon::MOST_CORNERS {
        polygon::check(corners.len())?;
        polygon::cut(corners, triangles);
        corners.clear();
    }
    if triangles.len() > MOST_TRIANGLES { Err(too_many()) } else { Ok(next) }
}
