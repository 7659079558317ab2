//! Reads the last snapshot of a LAMMPS or LIGGGHTS text dump.

use glam::{DMat3, DVec3};

use super::columns::{AXES, LENGTH, RADIUS, RING, SCALE, Values};
use super::numbers;
use super::rows::{MOST_GIB, MOST_ROWS, Rows, too_many, whole};
use crate::Result;
use crate::io::import::lines::Lines;
use crate::scene::description::UnitStyle;

/// The header of a snapshot: the items that come before its atoms.
#[derive(Default)]
pub struct Snapshot {
    pub atoms: u64,
    /// The line of `ITEM: ATOMS`.
    line: u64,
    /// The rows of `ITEM: BOX BOUNDS`, if the box is of a supported kind.
    bounds: Vec<[f64; 3]>,
    units: Option<UnitStyle>,
}

/// The text that follows `ITEM:`.
fn item(line: &str) -> Option<&str> {
    let (start, rest) = line.trim_start().split_at_checked(5)?;
    start.eq_ignore_ascii_case("item:").then(|| rest.trim())
}

pub fn begins(head: &[String]) -> bool {
    let mut items = head.iter().filter_map(|line| item(line));
    items.any(|item| item.eq_ignore_ascii_case("timestep"))
}

/// `units` are those that the scene states.
pub fn last_snapshot(lines: &mut Lines, units: Option<UnitStyle>) -> Result<Snapshot> {
    let mut last = Snapshot { units, ..Snapshot::default() };
    let mut name = String::new();
    let mut declared = None;
    let mut has_atoms = false;
    while lines.advance()? {
        let text = lines.text.trim();
        if let Some(item) = item(text) {
            name = item.to_lowercase();
            has_atoms = name.starts_with("atoms");
            if has_atoms {
                last.line = lines.number;
                last.atoms = 0;
            } else if name == "timestep" {
                declared = None;
                last.bounds.clear();
            }
        } else if !text.is_empty() && has_atoms {
            last.atoms += 1;
        } else if !text.is_empty() {
            last.take(&name, text, &mut declared).map_err(|problem| lines.error(problem))?;
        }
    }
    match declared.filter(|_| has_atoms) {
        Some(atoms) if atoms == last.atoms => Ok(last),
        Some(atoms) => Err(lines.error_at(
            last.line,
            format!(
                "the last snapshot should have {atoms} atoms, and has {}; if it was cut short, remove it",
                last.atoms
            ),
        )),
        None => Err(lines.error(
            "the last snapshot lacks `ITEM: NUMBER OF ATOMS` or `ITEM: ATOMS`; if it was cut short, \
             remove it, and otherwise write it with `dump custom`",
        )),
    }
}

impl Snapshot {
    /// Parses a line under the item called `name`.
    fn take(
        &mut self,
        name: &str,
        text: &str,
        declared: &mut Option<u64>,
    ) -> std::result::Result<(), String> {
        if name == "units" {
            self.units = UnitStyle::agreed(text, self.units)?;
        } else if name == "number of atoms" {
            if *declared.insert(whole("the number of atoms", text)?) > MOST_ROWS {
                return Err(too_many());
            }
        } else if name.starts_with("box bounds") && !name.contains("abc") && self.bounds.len() < 3 {
            let mut row = [0.0; 3];
            for (bound, word) in row.iter_mut().zip(text.split_whitespace()) {
                *bound = numbers::finite("BOX BOUNDS", word)?;
            }
            self.bounds.push(row);
        }
        Ok(())
    }

    /// The box's corner and edges, in metres. A dump gives a tilted box by its bounding box and
    /// tilts.
    fn cell(&self) -> Option<(DVec3, DMat3)> {
        let [[x0, x1, xy], [y0, y1, xz], [z0, z1, yz]] = self.bounds[..] else { return None };
        let low = DVec3::new(x0 - xy.min(0.0) - xz.min(0.0), y0 - yz.min(0.0), z0);
        let high = DVec3::new(x1 - xy.max(0.0) - xz.max(0.0), y1 - yz.max(0.0), z1);
        let size = high - low;
        let per_metre = self.units.unwrap_or_default().per_metre();
        let edges = [[size.x, 0.0, 0.0], [xy, size.y, 0.0], [xz, yz, size.z]];
        Some((low / per_metre, DMat3::from_cols_array_2d(&edges) / per_metre))
    }
}

pub fn read(lines: &mut Lines, rows: &mut Rows) -> Result<()> {
    let snapshot = last_snapshot(lines, rows.units)?;
    rows.units = snapshot.units;
    let lines = &mut Lines::open(lines.path, MOST_GIB)?;
    lines.skip_to(snapshot.line)?;
    let header = lines.text.to_lowercase();
    let mut names: Vec<_> = item(&header).unwrap_or_default().split_whitespace().skip(1).collect();
    let place = |name| names.iter().position(|&other| other == name);
    let id = place("id");
    // In coulee's own dumps of several shapes, the type only tells OVITO what to draw.
    if let Some(kind) = place("type").filter(|_| place("major_radius").is_some()) {
        names[kind] = "";
    }
    let columns = rows.columns(&names).map_err(|problem| lines.error(problem))?;
    let cell = match (columns.scaled(), snapshot.cell()) {
        ([false, false, false], _) => None,
        ([true, true, true], Some(cell)) => Some(cell),
        _ => {
            return Err(lines.error(
                "scaled coordinates need all of `xs ys zs`, and a box of low and high bounds; \
                 dump `x y z` instead",
            ));
        }
    };

    let mut ids = Vec::new();
    let mut add = |cells: &[&str], line| {
        if cells.len() != names.len() {
            return Err(format!(
                "this atom has {} values for {} columns; if the snapshot was cut short, remove it",
                cells.len(),
                names.len()
            ));
        }
        let mut values = columns.values(cells, |_| {})?;
        if let Some((corner, edges)) = cell {
            let fractions = DVec3::from([0, 1, 2].map(|axis| values[axis].unwrap_or_default()));
            values[..3].copy_from_slice(&(corner + edges * fractions).to_array().map(Some));
        }
        keep_one_shape(&mut values);
        ids.extend(id.map(|id| whole("`id`", cells[id])).transpose()?);
        rows.add(values, cells, &columns, line)
    };
    while lines.advance()? {
        let cells: Vec<_> = lines.text.split_whitespace().collect();
        if !cells.is_empty() {
            add(&cells, lines.number).map_err(|problem| lines.error(problem))?;
        }
    }
    rows.sort_by(&mut ids)
}

/// Clears all sizes but those that define the grain's shape. A dump has no blank cells, so zero
/// stands for a blank. It may also give a radius and axes that are only for a viewer to draw.
fn keep_one_shape(values: &mut Values) {
    let given = |column: usize| values[column].is_some_and(|size| size != 0.0);
    let kept: &[usize] = if given(SCALE) {
        &[SCALE]
    } else if given(RING) {
        &[RING, RING + 1]
    } else if given(LENGTH) {
        &[RADIUS, LENGTH]
    } else if given(AXES) {
        &[AXES, AXES + 1, AXES + 2]
    } else {
        &[RADIUS]
    };
    for column in (RADIUS..=SCALE).filter(|column| !kept.contains(column)) {
        values[column] = None;
    }
}
