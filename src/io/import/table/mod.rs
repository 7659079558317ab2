//! Reads grains from a table, or from a LAMMPS or LIGGGHTS file. The content tells which it is.

mod cells;
mod columns;
mod data;
mod delimited;
mod dump;
pub mod flow;
mod numbers;
mod row;
mod rows;
mod species;
#[cfg(test)]
mod tests;
mod units;

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use self::rows::{MOST_GIB, MOST_ROWS, Rows, too_many};
use self::species::SpeciesCounter;
pub use self::species::{MOST_SPECIES, Species};
use super::lines::{self, Lines};
use crate::insertion::seed::Seed;
use crate::insertion::template::FormAssigner;
use crate::scene::description::{Shape, UnitStyle};
use crate::spool::Spool;
use crate::{Error, Result};

/// A file must show its format and its header within this many lines.
const HEAD: usize = 1000;

pub struct Table {
    pub path: PathBuf,
    /// The line of each row.
    lines: Vec<u64>,
    /// A seed's `material` is an index into this list.
    pub species: Vec<Species>,
    /// The units that the file or the scene names, if either does.
    pub units: Option<UnitStyle>,
    /// Whether the file is a dump or a data file, whose columns name no units.
    pub is_lammps: bool,
}

enum Format {
    Delimited(delimited::Layout),
    Dump,
    /// A data file, with the number of atoms that it declares.
    Data(u64),
}

fn head_of(path: &Path) -> Result<Vec<String>> {
    let mut lines = Lines::open(path, MOST_GIB)?;
    let mut head = Vec::new();
    let mut bytes = 0;
    while head.len() < HEAD && bytes < lines::LONGEST_LINE && lines.advance()? {
        bytes += lines.text.len();
        head.push(lines.text.clone());
    }
    Ok(head)
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        let head = head_of(path)?;
        Ok(if dump::begins(&head) {
            Self::Dump
        } else if let Some(atoms) = data::declared_atoms(&head) {
            Self::Data(atoms)
        } else {
            Self::Delimited(delimited::Layout::of(&head))
        })
    }
}

/// An upper bound on the number of rows, found without storing them. It may be 0 for a file that
/// [`Table::read`] will refuse with an explanation.
pub fn count_rows(path: &Path) -> std::io::Result<u64> {
    if path.metadata()?.is_file() {
        File::open(path)?;
    }
    let count = || -> Result<u64> {
        let mut lines = Lines::open(path, MOST_GIB)?;
        match Format::of(path)? {
            Format::Dump => Ok(dump::last_snapshot(&mut lines, None)?.atoms),
            Format::Data(atoms) => Ok(if atoms > MOST_ROWS { 0 } else { atoms }),
            Format::Delimited(layout) => layout.count_rows(&mut lines),
        }
    };
    match count().unwrap_or(0) {
        rows @ ..=MOST_ROWS => Ok(rows),
        _ => Err(std::io::Error::new(std::io::ErrorKind::FileTooLarge, too_many())),
    }
}

impl Table {
    /// `shape` applies to rows that give no shape, and `units` to columns that name no unit. At
    /// most `slice` grains are in memory.
    pub fn read(
        path: &Path,
        shape: Option<&Shape>,
        units: Option<UnitStyle>,
        assigner: &mut FormAssigner,
        slice: usize,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Spool<Seed>)> {
        let lines = &mut Lines::open(path, MOST_GIB)?;
        let mut rows = Rows {
            shape,
            units,
            assigner,
            seeds: Spool::new(slice),
            lines: Vec::new(),
            tally: SpeciesCounter::default(),
            notes: Vec::new(),
        };
        let format = Format::of(path)?;
        let is_lammps = !matches!(format, Format::Delimited(_));
        let cure = match format {
            Format::Delimited(layout) => {
                layout.read(lines, &mut rows)?;
                "add a row under the header"
            }
            Format::Dump => {
                dump::read(lines, &mut rows)?;
                "the last snapshot is the one that is read, so remove it"
            }
            Format::Data(atoms) => {
                data::read(lines, atoms, &mut rows)?;
                "write it after the atoms are made"
            }
        };
        rows.seeds.check()?;
        if rows.seeds.count() == 0 {
            return Err(Error::input(format!("{} has no grains; {cure}", path.display())));
        }
        warnings.extend(rows.notes.iter().map(|note| format!("{}: {note}", path.display())));
        let Rows { lines, tally: SpeciesCounter { species, .. }, units, seeds, .. } = rows;
        Ok((Self { path: path.to_owned(), lines, species, units, is_lammps }, seeds))
    }

    /// The file and line of a row, as `file:line`. Rows are counted from 0.
    pub fn place(&self, row: usize) -> String {
        format!("{}:{}", self.path.display(), self.lines[row])
    }

    pub fn error(&self, row: usize, problem: impl Display) -> Error {
        Error::input(format!("{}: {problem}", self.place(row)))
    }
}
