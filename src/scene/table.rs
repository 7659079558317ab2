//! Reads grains from a CSV table.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use csv::{ByteRecord, ReaderBuilder, Trim};
use glam::{DVec3, DVec4};

use super::check::HUGE;
use super::grains::Former;
use super::keys::{Numbers, Shape};
use super::seed::Seed;
use crate::{Error, Result};

const COLUMNS: [&str; 21] = [
    "x",
    "y",
    "z",
    "vx",
    "vy",
    "vz",
    "wx",
    "wy",
    "wz",
    "qw",
    "qx",
    "qy",
    "qz",
    "radius",
    "rx",
    "ry",
    "rz",
    "length",
    "major_radius",
    "minor_radius",
    "scale",
];
const QUATERNION: usize = 9;
/// The sizes come from here on. A row leaves blank those that its shape has not.
const RADIUS: usize = 13;
const AXES: usize = 14;
const LENGTH: usize = 17;
const RING: usize = 18;
const SCALE: usize = 20;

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
    /// `shape` serves the rows that give none.
    pub fn read(
        path: &Path,
        shape: Option<&Shape>,
        former: &mut Former,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Vec<Seed>)> {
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
        let columns = table.find_columns(&header, shape.is_some(), warnings)?;

        let (mut record, mut seeds) = (ByteRecord::new(), Vec::new());
        while reader.read_byte_record(&mut record).map_err(|cause| unreadable(&cause))? {
            // A spreadsheet's #VALUE! is no comment, and must not vanish with its row.
            let comment = record.get(0).is_some_and(|cell| cell == b"#" || cell.starts_with(b"# "));
            if comment || record.iter().all(<[u8]>::is_empty) {
                continue;
            }
            table.offsets.push(record.position().map_or(0, csv::Position::byte));
            let filled =
                |record: &ByteRecord| (0..record.len()).rfind(|&cell| !record[cell].is_empty());
            let seed = if filled(&record) > filled(&header) && record.len() > header.len() {
                Err(format!(
                    "this row has {} cells and the header {}; give each a column",
                    record.len(),
                    header.len()
                ))
            } else {
                parse_row(&record, &columns, shape, former)
            };
            seeds.push(seed.map_err(|problem| table.error(seeds.len(), problem))?);
        }
        if seeds.is_empty() {
            return Err(Error::input(format!(
                "{} has no grains; add a row under the header",
                path.display()
            )));
        }
        Ok((table, seeds))
    }

    /// The cell of each of [`COLUMNS`].
    fn find_columns(
        &self,
        header: &ByteRecord,
        has_shape: bool,
        warnings: &mut Vec<String>,
    ) -> Result<[Option<usize>; COLUMNS.len()]> {
        let offset = header.position().map_or(0, csv::Position::byte);
        let refuse =
            |problem: String| Err(Error::input(format!("{}: {problem}", self.line_at(offset))));
        let (mut columns, mut unused) = ([None; COLUMNS.len()], Vec::new());
        for (cell, name) in
            header.iter().map(|name| String::from_utf8_lossy(name).to_lowercase()).enumerate()
        {
            match COLUMNS
                .iter()
                .position(|&known| known == name.trim_matches('"').replace(' ', "_"))
            {
                Some(column) if columns[column].replace(cell).is_some() => {
                    return refuse(format!("the column `{name}` appears twice; remove one"));
                }
                None if name != "id" && !name.is_empty() => unused.push(name),
                _ => {}
            }
        }
        let any = |range: std::ops::Range<usize>| columns[range].iter().any(Option::is_some);
        let needed = |column: usize| match column {
            0..3 => true,
            QUATERNION..RADIUS => any(QUATERNION..RADIUS),
            RADIUS => any(LENGTH..LENGTH + 1) || !(has_shape || any(RADIUS..SCALE)),
            AXES..LENGTH => any(AXES..LENGTH),
            LENGTH => false,
            RING..SCALE => any(RING..SCALE),
            _ => false,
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
        if has_shape && any(RADIUS..SCALE) && columns[SCALE].is_none() {
            return refuse(
                "the table gives a radius or other sizes, and so does the scene's `shape`; remove one".into(),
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
    shape: Option<&Shape>,
    former: &mut Former,
) -> std::result::Result<Seed, String> {
    let mut values = [None; COLUMNS.len()];
    let has_choice = columns[RADIUS..].iter().flatten().count() > 1;
    for (column, (value, cell)) in values.iter_mut().zip(columns).enumerate() {
        let Some(cell) = *cell else { continue };
        let text = String::from_utf8_lossy(record.get(cell).unwrap_or_default());
        let text = text.trim_matches('"');
        *value = text.parse().ok().filter(|number: &f64| number.abs() < HUGE);
        if value.is_none() && !(text.is_empty() && column >= RADIUS && has_choice) {
            return Err(format!(
                "`{}` is {text:?}; write a finite number such as 0.25",
                COLUMNS[column]
            ));
        }
    }
    let own = shape_of(&values[RADIUS..SCALE])?;
    let (shape, scale) = match (&own, shape, values[SCALE]) {
        (Some(own), _, None) => (own, 1.0),
        (None, Some(shape), None) if columns[SCALE].is_none() => (shape, 1.0),
        (None, Some(shape), Some(scale))
            if scale > 1.0 / HUGE && former.traits.growth.is_none() =>
        {
            (shape, scale)
        }
        (None, None, Some(_)) => return Err("`scale` needs a `shape` in the scene; add one".into()),
        (_, _, Some(_)) => {
            return Err(
                "`scale` must be above zero, and goes with no other size and no growth".into()
            );
        }
        (None, _, None) => {
            return Err("this row has no size; give a `radius`, or those of another shape".into());
        }
    };
    if let Some((key, problem)) = shape.fault() {
        return Err(format!(
            "{} {problem}",
            if key == "radii" { "`rx`, `ry` and `rz`".into() } else { format!("`{key}`") }
        ));
    }
    if let Some((key, problem)) = shape.misfit(&former.traits) {
        return Err(format!("this grain does not suit the scene, whose `{key}` {problem}"));
    }
    let values = values.map(Option::unwrap_or_default);
    let turn = DVec4::from_slice(&values[QUATERNION..]).try_normalize();
    // Some programs write zeros for the orientation of a sphere.
    if turn.is_none() && columns[QUATERNION].is_some() && !matches!(shape, Shape::Sphere { .. }) {
        return Err(
            "`qw`, `qx`, `qy` and `qz` are all zero; give a quaternion such as 1,0,0,0".into()
        );
    }
    let (seed, vector) = (former.seed(shape, turn.unwrap_or(DVec4::X).to_array()), |first| {
        DVec3::from_slice(&values[first..])
    });
    Ok(Seed {
        centre: vector(0),
        velocity: vector(3),
        angular_velocity: vector(6),
        radius: seed.radius * scale,
        ..seed
    })
}

/// The shape that a row's sizes make, if it gives any.
fn shape_of(sizes: &[Option<f64>]) -> std::result::Result<Option<Shape>, String> {
    Ok(Some(match *sizes {
        [None, None, None, None, None, None, None] => return Ok(None),
        [Some(radius), None, None, None, None | Some(0.0), None, None] => Shape::Sphere { radius },
        [radius, Some(x), Some(y), Some(z), None, None, None]
            if [y, z, radius.unwrap_or(x)] == [x; 3] && x > 0.0 =>
        {
            Shape::Sphere { radius: x }
        }
        [None, Some(x), Some(y), Some(z), None, None, None] => {
            Shape::Ellipsoid { radii: Numbers([x, y, z]) }
        }
        [Some(radius), None, None, None, Some(length), None, None] => {
            Shape::Capsule { radius, length }
        }
        [None, None, None, None, None, Some(major_radius), Some(minor_radius)] => {
            Shape::Torus { major_radius, minor_radius }
        }
        _ => {
            return Err("these sizes make no one shape; give `radius`, or `rx`, `ry` and `rz`, or `radius` and \
                        `length`, or `major_radius` and `minor_radius`, and leave the rest blank".into());
        }
    }))
}
