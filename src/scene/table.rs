//! Reads grains from a CSV table.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, Trim};
use glam::{DVec3, DVec4};

use super::check::HUGE;
use super::grains::Sphere;
use crate::{Error, Result};

const COLUMNS: [&str; 17] = [
    "x", "y", "z", "vx", "vy", "vz", "wx", "wy", "wz", "qw", "qx", "qy", "qz", "radius", "rx",
    "ry", "rz",
];
const QUATERNION: usize = 9;
const RADIUS: usize = 13;

pub struct Table {
    path: PathBuf,
    /// Where in the file the header begins, and each row, counted from there.
    header: u64,
    offsets: Vec<u64>,
}

/// At least the number of rows, without holding them.
pub fn count_rows(path: &Path) -> std::io::Result<u64> {
    let mut reader = ReaderBuilder::new().flexible(true).from_reader(File::open(path)?);
    let (mut record, mut rows) = (ByteRecord::new(), 0);
    while reader.read_byte_record(&mut record)? {
        rows += 1;
    }
    Ok(rows)
}

impl Table {
    /// `radius` serves a table that has no column for it.
    pub fn read(
        path: &Path,
        radius: Option<f64>,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Vec<Sphere>)> {
        let mut table = Self { path: path.to_owned(), header: 0, offsets: Vec::new() };
        let unreadable =
            |cause: &dyn Display| Error::input(format!("cannot read {}: {cause}", path.display()));
        let mut file = BufReader::new(File::open(path).map_err(|cause| unreadable(&cause))?);
        let start = file.fill_buf().map_err(|cause| unreadable(&cause))?;
        if start.contains(&0) {
            return Err(unreadable(&"it is not UTF-8 text; save it as CSV in UTF-8"));
        }
        let (skipped, delimiter) = find_header(start);
        file.consume(skipped);
        table.header = skipped as u64;
        let mut reader = ReaderBuilder::new()
            .delimiter(delimiter)
            .flexible(true)
            .trim(Trim::All)
            .from_reader(file);
        let header = reader.byte_headers().map_err(|cause| unreadable(&cause))?.clone();
        let columns = table.find_columns(&header, radius, warnings)?;

        let (mut record, mut spheres) = (ByteRecord::new(), Vec::new());
        while reader.read_byte_record(&mut record).map_err(|cause| unreadable(&cause))? {
            // A spreadsheet's #VALUE! is no comment, and must not vanish with its row.
            let comment = record.get(0).is_some_and(|cell| cell == b"#" || cell.starts_with(b"# "));
            if comment || record.iter().all(<[u8]>::is_empty) {
                continue;
            }
            table.offsets.push(record.position().map_or(0, csv::Position::byte));
            let filled =
                |record: &ByteRecord| (0..record.len()).rfind(|&cell| !record[cell].is_empty());
            let sphere = if filled(&record) > filled(&header) && record.len() > header.len() {
                Err(format!(
                    "this row has {} cells and the header {}; give each a column",
                    record.len(),
                    header.len()
                ))
            } else {
                parse_row(&record, &columns, radius)
            };
            spheres.push(sphere.map_err(|problem| table.error(spheres.len(), problem))?);
        }
        if spheres.is_empty() {
            return Err(Error::input(format!(
                "{} has no grains; add a row under the header",
                path.display()
            )));
        }
        Ok((table, spheres))
    }

    /// The cell of each of [`COLUMNS`].
    fn find_columns(
        &self,
        header: &ByteRecord,
        radius: Option<f64>,
        warnings: &mut Vec<String>,
    ) -> Result<[Option<usize>; COLUMNS.len()]> {
        let offset = header.position().map_or(0, csv::Position::byte);
        let refuse =
            |problem: String| Err(Error::input(format!("{}: {problem}", self.line_at(offset))));
        let (mut columns, mut unused) = ([None; COLUMNS.len()], Vec::new());
        for (cell, name) in
            header.iter().map(|name| String::from_utf8_lossy(name).to_lowercase()).enumerate()
        {
            match COLUMNS.iter().position(|&known| known == name.trim_matches('"')) {
                Some(column) if columns[column].replace(cell).is_some() => {
                    return refuse(format!("the column `{name}` appears twice; remove one"));
                }
                None if name != "id" && !name.is_empty() => unused.push(name),
                _ => {}
            }
        }
        let quaternion = columns[QUATERNION..RADIUS].iter().any(Option::is_some);
        let axes = columns[RADIUS + 1..].iter().any(Option::is_some);
        let needed = |column: usize| match column {
            0..3 => true,
            3..QUATERNION => false,
            QUATERNION..RADIUS => quaternion,
            RADIUS => radius.is_none() && !axes,
            _ => axes,
        };
        if let Some(column) =
            (0..COLUMNS.len()).find(|&column| needed(column) && columns[column].is_none())
        {
            let other =
                if column == RADIUS { ", or give the grains a `shape` in the scene" } else { "" };
            let name = COLUMNS[column];
            return refuse(format!(
                "the column `{name}` is missing; add it to a header with commas, such as x,y,z,radius{other}"
            ));
        }
        if radius.is_some() && (axes || columns[RADIUS].is_some()) {
            return refuse(
                "the table gives a radius, and so does the scene's `shape`; remove one".into(),
            );
        }
        if !unused.is_empty() {
            warnings.push(format!(
                "{}: these columns are not used: {}",
                self.path.display(),
                unused.join(", ")
            ));
        }
        Ok(columns)
    }

    /// The file and line of a row, counted from 0.
    pub fn place(&self, row: usize) -> String {
        self.line_at(self.offsets[row])
    }

    pub fn error(&self, row: usize, problem: impl Display) -> Error {
        Error::input(format!("{}: {problem}", self.place(row)))
    }

    /// A record's offset may lie before the blank lines that precede it.
    fn line_at(&self, offset: u64) -> String {
        let bytes =
            File::open(&self.path).into_iter().flat_map(|file| BufReader::new(file).bytes());
        let (mut line, mut previous) = (1, 0);
        for (position, byte) in (0..).zip(bytes.map_while(std::io::Result::ok)) {
            if position >= self.header + offset && byte != b'\r' && byte != b'\n' {
                break;
            }
            line += usize::from(byte == b'\r' || (byte == b'\n' && previous != b'\r'));
            previous = byte;
        }
        format!("{}:{line}", self.path.display())
    }
}

/// Where the first line with a column `x` begins, and what separates its cells. Titles above it are
/// passed over, and so is the `#` that NumPy puts before a header.
fn find_header(start: &[u8]) -> (usize, u8) {
    let mut offset = 0;
    for line in start.split_inclusive(|&byte| byte == b'\n' || byte == b'\r') {
        let text = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line);
        let text = text.strip_prefix(b"#").unwrap_or(text);
        for delimiter in *b",;\t" {
            let cells = || {
                text.split(|&byte| byte == delimiter)
                    .map(|cell| String::from_utf8_lossy(cell).trim().replace('"', ""))
            };
            if cells().count() > 2 && cells().any(|cell| cell.eq_ignore_ascii_case("x")) {
                return (offset + line.len() - text.len(), delimiter);
            }
            // Rows of numbers are never a title.
            if cells().filter(|cell| cell.parse::<f64>().is_ok()).count() > 2
                && !line.starts_with(b"#")
            {
                return (0, b',');
            }
        }
        offset += line.len();
    }
    (0, b',')
}

fn parse_row(
    record: &ByteRecord,
    columns: &[Option<usize>; COLUMNS.len()],
    radius: Option<f64>,
) -> std::result::Result<Sphere, String> {
    let mut values = [0.0; COLUMNS.len()];
    for ((value, cell), name) in values.iter_mut().zip(columns).zip(COLUMNS) {
        let Some(cell) = *cell else { continue };
        let text = String::from_utf8_lossy(record.get(cell).unwrap_or_default());
        let number = text.trim_matches('"').parse().ok().filter(|number: &f64| number.abs() < HUGE);
        *value = number
            .ok_or_else(|| format!("`{name}` is {text:?}; write a finite number such as 0.25"))?;
    }
    let mut sizes = (RADIUS..COLUMNS.len())
        .filter(|&column| columns[column].is_some())
        .map(|column| values[column]);
    let radius = sizes.next().or(radius).unwrap_or_default();
    if sizes.any(|size| size != radius) {
        return Err(
            "the semi-axes differ, but this release has only spheres; give a `radius`".into()
        );
    }
    if radius <= 1.0 / HUGE {
        return Err(format!("`radius` must be above zero, not {radius}"));
    }
    let vector = |first: usize| DVec3::from_slice(&values[first..]);
    // Some programs write zeros for the orientation of a sphere.
    let orientation = DVec4::from_slice(&values[QUATERNION..]).normalize_or(DVec4::X).to_array();
    Ok(Sphere {
        centre: vector(0),
        velocity: vector(3),
        angular_velocity: vector(6),
        orientation,
        radius,
    })
}
