//! Interprets the column names and units in a table's header.

use std::ops::Range;

use super::numbers;
use crate::io::import::lines::quoted;
use crate::scene::description::UnitStyle;

/// The accepted names of each column. A header's names are compared without their spaces and
/// punctuation. If a header has several names for one column, the earliest in this list is used.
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
    &["qw", "quatw", "quat1"],
    &["qx", "quati", "quat2"],
    &["qy", "quatj", "quat3"],
    &["qz", "quatk", "quat4"],
    &["radius", "diameter", "rad", "diam", "r", "d"],
    &["rx", "shapex"],
    &["ry", "shapey"],
    &["rz", "shapez"],
    &["length"],
    &["major_radius", "majorradius"],
    &["minor_radius", "minorradius"],
    &["scale"],
];
/// These names give a diameter, which is halved to get the radius.
const WIDTHS: [&str; 3] = ["diameter", "diam", "d"];
/// These names are an ellipsoid's widths in LAMMPS, but a superquadric's semi-axes in LIGGGHTS.
const SHAPES: [&str; 3] = ["shapex", "shapey", "shapez"];
/// A superquadric's exponents, by their present and their former names. An ellipsoid's are 2.
const BLOCKINESS: [&str; 4] = ["blockiness1", "blockiness2", "roundness1", "roundness2"];
/// The columns that tell what a grain is made of.
const LABELS: [&str; 3] = ["type", "material", "group"];
/// These names give coordinates as fractions of a dump's box.
const SCALED: [&str; 6] = ["xs", "ys", "zs", "xsu", "ysu", "zsu"];

/// The index in `NAMES` of the first velocity column. The constants below are such indices too.
pub const VELOCITY: usize = 3;
pub const SPIN: usize = 6;
pub const QUATERNION: usize = 9;
/// The size columns start here. A row leaves blank the sizes that its shape does not have.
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

/// How many of a style's units for this column make the SI unit.
fn per_si_in(style: UnitStyle, column: usize) -> f64 {
    match column {
        VELOCITY..SPIN => style.per_metre() / style.per_second(),
        SPIN..QUATERNION => style.per_second().recip(),
        QUATERNION..RADIUS | SCALE => 1.0,
        _ => style.per_metre(),
    }
}

/// A cell of a header that names a column.
pub struct Heading {
    pub column: usize,
    /// The index of the name among the column's [`NAMES`].
    rank: usize,
    unit: Option<String>,
}

impl Heading {
    /// Parses a heading such as `x`, `X [mm]`, `x (mm)`, `x/mm`, `x_mm` or `x in mm`.
    pub fn of(cell: &str) -> Option<Self> {
        let named = |name: &str, unit: Option<&str>| {
            let name = name.replace([' ', '\u{a0}', '_', '-', '.'], "");
            NAMES.iter().enumerate().find_map(|(column, names)| {
                let rank = names.iter().position(|&known| known == name)?;
                Some(Self { column, rank, unit: unit.map(|unit| unit.trim().to_owned()) })
            })
        };
        // No valid heading is this long, and the search below is quadratic in the length.
        let cell = Some(cell).filter(|cell| cell.len() < 80)?.to_lowercase();
        if let Some((name, unit)) = cell.split_once(['[', '(']) {
            return named(name, Some(unit.trim_end_matches([']', ')'])));
        }
        // Without brackets, a suffix counts only if it is a known unit: `x_old` is another column.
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

/// The cell of a row that supplies a column.
#[derive(Clone, Copy)]
struct Source {
    cell: usize,
    name: &'static str,
    /// The value is divided, not multiplied, so that 3 mm is exactly the same number as 0.003 m.
    divisor: f64,
}

/// Where in a row each value is.
pub struct Columns {
    sources: [Option<Source>; NAMES.len()],
    labels: [Option<usize>; LABELS.len()],
    /// The cell that holds the density, and the density's unit in kg/m³.
    density: Option<(usize, f64)>,
    temperature: Option<usize>,
    blockiness: Vec<(usize, &'static str)>,
}

impl Columns {
    /// Finds the columns in a header, and also returns warnings. A column that names no unit is in
    /// the units of `style`, or else in SI.
    pub fn find(
        header: &[&str],
        has_shape: bool,
        style: Option<UnitStyle>,
    ) -> Result<(Self, Vec<String>), String> {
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
        let cell_of = |name: &str| header.iter().position(|cell| cell.eq_ignore_ascii_case(name));
        let mut columns = Self {
            sources: [None; NAMES.len()],
            labels: LABELS.map(cell_of),
            density: cell_of("density").map(|cell| (cell, style.unwrap_or_default().density())),
            temperature: cell_of("temperature"),
            blockiness: BLOCKINESS
                .iter()
                .filter_map(|&name| Some((cell_of(name)?, name)))
                .collect(),
        };
        let is_called = |name| found.iter().flatten().any(|(_, heading)| heading.name() == name);
        let is_superquadric = is_called("quat1") || !columns.blockiness.is_empty();
        let mut converted = None;
        let mut unstated = None;
        for (cell, heading) in found.iter().flatten() {
            let column = heading.column;
            let name = heading.name();
            let per_si = match &heading.unit {
                Some(unit) => per_si(column, unit).ok_or_else(|| unknown_unit(heading, unit))?,
                None if SCALED.contains(&name) => 1.0,
                None => per_si_in(style.unwrap_or_default(), column),
            };
            if holds_length(column) && heading.unit.is_none() && style.is_none() {
                unstated.get_or_insert(name);
            } else if holds_length(column) && per_si != 1.0 {
                converted.get_or_insert(header[*cell]);
            }
            let is_width = WIDTHS.contains(&name) || (SHAPES.contains(&name) && !is_superquadric);
            let divisor = if is_width { 2.0 * per_si } else { per_si };
            columns.sources[column] = Some(Source { cell: *cell, name, divisor });
        }
        if is_superquadric && columns.has(AXES) {
            // LIGGGHTS gives a superquadric the radius of its bounding sphere, which is ignored.
            columns.sources[RADIUS] = None;
        } else if !columns.blockiness.is_empty() && !has_shape {
            return Err("superquadrics need `shapex shapey shapez`; add them to the dump".into());
        }
        columns.check(has_shape)?;
        if let (Some(converted), Some(unstated)) = (converted, unstated) {
            return Err(format!(
                "`{converted}` is not in SI units, and `{unstated}` names no unit; give one to \
                 every length and velocity"
            ));
        }
        let used =
            found.iter().flatten().map(|used| used.0).chain(columns.labels.into_iter().flatten());
        let used = used
            .chain(columns.density.map(|it| it.0))
            .chain(columns.temperature)
            .chain(columns.blockiness.iter().map(|it| it.0));
        let unused = (0..header.len()).filter(|cell| !used.clone().any(|used| used == *cell));
        let unused = unused.map(|cell| header[cell].to_lowercase());
        let unused: Vec<_> = unused.filter(|name| name != "id" && !name.is_empty()).collect();
        let mut notes = Vec::new();
        if !unused.is_empty() {
            notes.push(format!("these columns are not used: {}", unused.join(", ")));
        }
        notes.extend(columns.warning_about_shapes(is_superquadric).map(String::from));
        Ok((columns, notes))
    }

    fn warning_about_shapes(&self, is_superquadric: bool) -> Option<&'static str> {
        self.sources[AXES].filter(|source| SHAPES.contains(&source.name))?;
        match (is_superquadric, self.has(QUATERNION)) {
            (false, false) => Some(
                "`shapex`, `shapey` and `shapez` are taken for widths, as in LAMMPS, and no grain is turned. In \
                 LIGGGHTS they are semi-axes: add `quat1 quat2 quat3 quat4 blockiness1 blockiness2` to its dump",
            ),
            (true, false) => Some("no grain is turned; add `quat1 quat2 quat3 quat4` to the dump"),
            (true, true) if self.blockiness.len() < 2 => Some(
                "the superquadrics are taken for ellipsoids; add `blockiness1 blockiness2` to the dump to have that checked",
            ),
            _ => None,
        }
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
        self.sources[column].is_some()
    }

    /// Which of the centre's coordinates are fractions of a box.
    pub fn scaled(&self) -> [bool; 3] {
        [0, 1, 2].map(|axis| self.sources[axis].is_some_and(|source| SCALED.contains(&source.name)))
    }

    /// A row's atom type, material and group. Any that the row lacks is empty.
    pub fn labels<'a>(&self, cells: &[&'a str]) -> [&'a str; 3] {
        self.labels.map(|cell| cell.and_then(|cell| cells.get(cell).copied()).unwrap_or_default())
    }

    /// A row's density, in kg/m³. It only serves to check the material's density, so a cell that
    /// holds no number is not an error.
    pub fn density(&self, cells: &[&str]) -> Option<f64> {
        let (cell, unit) = self.density?;
        Some(numbers::parse(cells.get(cell)?)? * unit).filter(|density| density.is_finite())
    }

    /// A row's temperature in kelvin, or zero if it has none.
    pub fn temperature(&self, cells: &[&str]) -> Result<f32, String> {
        let Some(text) =
            self.temperature.and_then(|cell| cells.get(cell)).filter(|it| !it.is_empty())
        else {
            return Ok(0.0);
        };
        let kelvin = numbers::finite("temperature", text)?;
        (kelvin > 0.0)
            .then_some(kelvin as f32)
            .ok_or(format!("`temperature` is {kelvin}; give it in kelvin"))
    }

    /// Converts a row's cells to SI values. `see` is called with the text of each number.
    pub fn values(&self, cells: &[&str], mut see: impl FnMut(&str)) -> Result<Values, String> {
        for &(cell, name) in &self.blockiness {
            let exponent = numbers::finite(name, cells.get(cell).copied().unwrap_or_default())?;
            if (exponent - 2.0).abs() > 1e-6 {
                return Err(format!(
                    "`{name}` is {exponent}, and coulee has no superquadric but the ellipsoid, whose blockiness \
                     is 2; make these grains of clumps or capsules"
                ));
            }
        }
        let mut values = [None; NAMES.len()];
        let has_choice = self.sources[RADIUS..].iter().flatten().count() > 1;
        for (column, source) in self.sources.iter().enumerate() {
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
