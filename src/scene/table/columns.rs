//! What a header's names and units mean.

use std::ops::Range;

use super::numbers;
use crate::scene::lines::quoted;

/// The names of each column. A header's are compared without their spaces and punctuation, and
/// where it has several for one column, the earliest here is used.
const NAMES: [&[&str]; 21] = [
    &["x", "positionx", "posx", "xu", "xs", "xsu"],
    &["y", "positiony", "posy", "yu", "ys", "ysu"],
    &["z", "positionz", "posz", "zu", "zs", "zsu"],
    &["vx", "velocityx"],
    &["vy", "velocityy"],
    &["vz", "velocityz"],
    &["wx", "omegax"],
    &["wy", "omegay"],
    &["wz", "omegaz"],
    &["qw", "quatw"],
    &["qx", "quati"],
    &["qy", "quatj"],
    &["qz", "quatk"],
    &["radius", "diameter", "rad", "diam", "r", "d"],
    &["rx", "shapex"],
    &["ry", "shapey"],
    &["rz", "shapez"],
    &["length"],
    &["major_radius", "majorradius"],
    &["minor_radius", "minorradius"],
    &["scale"],
];
/// These give twice the column's value.
const WIDTHS: [&str; 6] = ["diameter", "diam", "d", "shapex", "shapey", "shapez"];
/// These are fractions of a dump's box.
const SCALED: [&str; 6] = ["xs", "ys", "zs", "xsu", "ysu", "zsu"];

pub const VELOCITY: usize = 3;
pub const SPIN: usize = 6;
pub const QUATERNION: usize = 9;
/// The sizes come from here on. A row leaves blank those that its shape has not.
pub const RADIUS: usize = 13;
pub const AXES: usize = 14;
pub const LENGTH: usize = 17;
pub const RING: usize = 18;
pub const SCALE: usize = 20;

/// A row's numbers, in SI units.
pub type Values = [Option<f64>; NAMES.len()];

/// Each unit, and how many of it make the SI unit.
type Units = &'static [(&'static str, f64)];
const LENGTHS: Units = &[
    ("m", 1.0),
    ("cm", 1e2),
    ("mm", 1e3),
    ("um", 1e6),
    ("\u{b5}m", 1e6),
    ("\u{3bc}m", 1e6),
    ("nm", 1e9),
];
const SPEEDS: Units = &[
    ("m/s", 1.0),
    ("cm/s", 1e2),
    ("mm/s", 1e3),
    ("um/s", 1e6),
    ("\u{b5}m/s", 1e6),
    ("\u{3bc}m/s", 1e6),
    ("nm/s", 1e9),
];
const RATES: Units = &[
    ("rad/s", 1.0),
    ("1/s", 1.0),
    ("deg/s", 180.0 / std::f64::consts::PI),
    ("rpm", 30.0 / std::f64::consts::PI),
];
const RATIOS: Units = &[("-", 1.0), ("1", 1.0)];

fn units_of(column: usize) -> Units {
    match column {
        VELOCITY..SPIN => SPEEDS,
        SPIN..QUATERNION => RATES,
        QUATERNION..RADIUS | SCALE => RATIOS,
        _ => LENGTHS,
    }
}

fn per_si(column: usize, unit: &str) -> Option<f64> {
    let unit = unit.replace("_per_", "/").replace('_', "/").replace(' ', "");
    units_of(column).iter().find(|known| known.0 == unit).map(|known| known.1)
}

fn holds_length(column: usize) -> bool {
    !matches!(column, SPIN..RADIUS | SCALE)
}

/// A cell of a header that names a column.
pub struct Heading {
    pub column: usize,
    /// Its place among the column's [`NAMES`].
    rank: usize,
    unit: Option<String>,
}

impl Heading {
    /// Of `x`, `X [mm]`, `x (mm)`, `x/mm`, `x_mm` or `x in mm`.
    pub fn of(cell: &str) -> Option<Self> {
        let named = |name: &str, unit: Option<&str>| {
            let name = name.replace([' ', '\u{a0}', '_', '-', '.'], "");
            NAMES.iter().enumerate().find_map(|(column, names)| {
                let rank = names.iter().position(|&known| known == name)?;
                Some(Self { column, rank, unit: unit.map(|unit| unit.trim().to_owned()) })
            })
        };
        // No name with its unit is longer, and the search below is quadratic.
        let cell = Some(cell).filter(|cell| cell.len() < 80)?.to_lowercase();
        if let Some((name, unit)) = cell.split_once(['[', '(']) {
            return named(name, Some(unit.trim_end_matches([']', ')'])));
        }
        // Without brackets, only a known unit is one: `x_old` is another column.
        named(&cell, None).or_else(|| {
            cell.match_indices([' ', '_', '/']).find_map(|(at, _)| {
                let unit = cell[at + 1..].trim().trim_start_matches("in ");
                named(&cell[..at], Some(unit))
                    .filter(|heading| per_si(heading.column, unit).is_some())
            })
        })
    }

    fn name(&self) -> &'static str {
        NAMES[self.column][self.rank]
    }
}

#[derive(Clone, Copy)]
struct Source {
    cell: usize,
    name: &'static str,
    /// Divided by, so that 3 mm is the same number as 0.003 m.
    divisor: f64,
}

/// Where in a row each value is.
pub struct Columns([Option<Source>; NAMES.len()]);

impl Columns {
    /// Also gives the names that are not used.
    pub fn find(header: &[&str], has_shape: bool) -> Result<(Self, Vec<String>), String> {
        let mut found: [Option<(usize, Heading)>; NAMES.len()] = Default::default();
        for (cell, name) in header.iter().enumerate() {
            let Some(heading) = Heading::of(name) else { continue };
            match &mut found[heading.column] {
                Some((_, other)) if other.rank == heading.rank => {
                    return Err(format!("the column `{}` appears twice; remove one", other.name()));
                }
                Some((_, other)) if other.rank < heading.rank => {}
                slot => *slot = Some((cell, heading)),
            }
        }
        let mut columns = Self([None; NAMES.len()]);
        let (mut converted, mut unstated) = (None, None);
        for (cell, heading) in found.iter().flatten() {
            let (column, name) = (heading.column, heading.name());
            let per_si = heading.unit.as_ref().map_or(Ok(1.0), |unit| {
                per_si(column, unit).ok_or_else(|| unknown_unit(heading, unit))
            })?;
            if holds_length(column) && heading.unit.is_none() {
                unstated.get_or_insert(name);
            } else if holds_length(column) && per_si != 1.0 {
                converted.get_or_insert(header[*cell]);
            }
            let divisor = if WIDTHS.contains(&name) { 2.0 * per_si } else { per_si };
            columns.0[column] = Some(Source { cell: *cell, name, divisor });
        }
        columns.check(has_shape)?;
        if let (Some(converted), Some(unstated)) = (converted, unstated) {
            return Err(format!(
                "`{converted}` is not in SI units, and `{unstated}` names no unit; give one to \
                 every length and velocity"
            ));
        }
        let is_used = |cell| found.iter().flatten().any(|used| used.0 == cell);
        let unused = header.iter().enumerate().filter(|&(cell, _)| !is_used(cell));
        let unused = unused.map(|(_, name)| name.to_lowercase());
        Ok((columns, unused.filter(|name| name != "id" && !name.is_empty()).collect()))
    }

    fn check(&self, has_shape: bool) -> Result<(), String> {
        let any = |mut range: Range<usize>| range.any(|column| self.has(column));
        let needed = |column: usize| match column {
            0..VELOCITY => true,
            QUATERNION..RADIUS => any(QUATERNION..RADIUS),
            RADIUS => self.has(LENGTH) || !(has_shape || any(RADIUS..SCALE)),
            AXES..LENGTH => any(AXES..LENGTH),
            LENGTH => false,
            RING..SCALE => any(RING..SCALE),
            _ => false,
        };
        if let Some(column) = (0..NAMES.len()).find(|&column| needed(column) && !self.has(column)) {
            let other =
                if column == RADIUS { ", or give the grains a `shape` in the scene" } else { "" };
            let name = NAMES[column][0];
            return Err(format!(
                "the column `{name}` is missing; add it under a header such as x,y,z,radius{other}"
            ));
        }
        if has_shape && any(RADIUS..SCALE) && !self.has(SCALE) {
            return Err("the table gives a radius or other sizes, and so does the scene's \
                        `shape`; remove one"
                .into());
        }
        Ok(())
    }

    pub fn has(&self, column: usize) -> bool {
        self.0[column].is_some()
    }

    /// Which of the centre's coordinates are fractions of a box.
    pub fn scaled(&self) -> [bool; 3] {
        [0, 1, 2].map(|axis| self.0[axis].is_some_and(|source| SCALED.contains(&source.name)))
    }

    /// For a file that gives its unit of length elsewhere than in the header.
    pub fn with_lengths(mut self, per_metre: f64) -> Self {
        for (column, source) in self.0.iter_mut().enumerate() {
            if let Some(source) = source.as_mut().filter(|_| holds_length(column)) {
                source.divisor *= if SCALED.contains(&source.name) { 1.0 } else { per_metre };
            }
        }
        self
    }

    /// `see` is shown each number as it was written.
    pub fn values(&self, cells: &[&str], mut see: impl FnMut(&str)) -> Result<Values, String> {
        let mut values = [None; NAMES.len()];
        let has_choice = self.0[RADIUS..].iter().flatten().count() > 1;
        for (column, source) in self.0.iter().enumerate() {
            let Some(source) = source else { continue };
            let text = cells.get(source.cell).copied().unwrap_or_default();
            if !(text.is_empty() && column >= RADIUS && has_choice) {
                values[column] = Some(numbers::finite(source.name, text)? / source.divisor);
                see(text);
            }
        }
        Ok(values)
    }
}

fn unknown_unit(heading: &Heading, unit: &str) -> String {
    let known = units_of(heading.column).iter().map(|known| known.0);
    format!(
        "`{}` is in {}; convert it to one of these: {}",
        heading.name(),
        quoted(unit),
        known.filter(|unit| unit.is_ascii()).collect::<Vec<_>>().join(", ")
    )
}
