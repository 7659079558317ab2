//! Reads grains from a table, or from a LAMMPS or LIGGGHTS file. The content tells which it is.

mod cells;
mod columns;
mod data;
mod delimited;
mod dump;
mod numbers;
mod row;
#[cfg(test)]
mod tests;

use std::fmt::Display;
use std::fs::File;
use std::path::{Path, PathBuf};

use self::columns::{Columns, Values};
use super::grains::Former;
use super::keys::Shape;
use super::lines::{self, Lines, quoted};
use super::seed::Seed;
use crate::{Error, Result};

const MOST_GIB: u64 = 16;
const MOST_ROWS: u64 = 100_000_000;
/// The lines within which a file must show its format and its header.
const HEAD: usize = 1000;

pub struct Table {
    path: PathBuf,
    /// The line of each row.
    lines: Vec<u64>,
}

enum Format {
    Delimited(delimited::Layout),
    Dump,
    /// With the number of atoms that it declares.
    Data(u64),
}

impl Format {
    fn of(path: &Path) -> Result<Self> {
        let (mut lines, mut head, mut bytes) = (Lines::open(path, MOST_GIB)?, Vec::new(), 0);
        while head.len() < HEAD && bytes < lines::LONGEST_LINE && lines.advance()? {
            bytes += lines.text.len();
            head.push(lines.text.clone());
        }
        Ok(if dump::begins(&head) {
            Self::Dump
        } else if let Some(atoms) = data::declared_atoms(&head) {
            Self::Data(atoms)
        } else {
            Self::Delimited(delimited::Layout::of(&head))
        })
    }
}

/// At least the number of rows, without holding them. Of a file that [`Table::read`] will refuse
/// and explain, it may be 0.
pub fn count_rows(path: &Path) -> std::io::Result<u64> {
    if path.metadata()?.is_file() {
        File::open(path)?;
    }
    let count = || -> Result<u64> {
        let mut lines = Lines::open(path, MOST_GIB)?;
        match Format::of(path)? {
            Format::Dump => Ok(dump::last_snapshot(&mut lines)?.atoms),
            Format::Data(atoms) => Ok(if atoms > MOST_ROWS { 0 } else { atoms }),
            Format::Delimited(layout) => layout.count_rows(&mut lines),
        }
    };
    match count().unwrap_or(0) {
        rows @ ..=MOST_ROWS => Ok(rows),
        _ => Err(std::io::Error::new(std::io::ErrorKind::FileTooLarge, too_many())),
    }
}

fn too_many() -> String {
    format!("a file may hold {MOST_ROWS} grains, and this has more; save only a part of them")
}

impl Table {
    /// `shape` serves the rows that give none.
    pub fn read(
        path: &Path,
        shape: Option<&Shape>,
        former: &mut Former,
        warnings: &mut Vec<String>,
    ) -> Result<(Self, Vec<Seed>)> {
        let lines = &mut Lines::open(path, MOST_GIB)?;
        let mut rows =
            Rows { shape, former, seeds: Vec::new(), lines: Vec::new(), notes: Vec::new() };
        let cure = match Format::of(path)? {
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
        if rows.seeds.is_empty() {
            return Err(Error::input(format!("{} has no grains; {cure}", path.display())));
        }
        warnings.extend(rows.notes.iter().map(|note| format!("{}: {note}", path.display())));
        Ok((Self { path: path.to_owned(), lines: rows.lines }, rows.seeds))
    }

    /// The file and line of a row, counted from 0.
    pub fn place(&self, row: usize) -> String {
        format!("{}:{}", self.path.display(), self.lines[row])
    }

    pub fn error(&self, row: usize, problem: impl Display) -> Error {
        Error::input(format!("{}: {problem}", self.place(row)))
    }
}

/// What has been read so far.
struct Rows<'a, 'b> {
    shape: Option<&'a Shape>,
    former: &'a mut Former<'b>,
    seeds: Vec<Seed>,
    lines: Vec<u64>,
    /// Warnings, which lack the file's name.
    notes: Vec<String>,
}

impl Rows<'_, '_> {
    fn columns(&mut self, header: &[&str]) -> std::result::Result<Columns, String> {
        let (columns, unused) = Columns::find(header, self.shape.is_some())?;
        if !unused.is_empty() {
            self.notes.push(format!("these columns are not used: {}", unused.join(", ")));
        }
        Ok(columns)
    }

    fn add(
        &mut self,
        values: Values,
        columns: &Columns,
        line: u64,
    ) -> std::result::Result<(), String> {
        self.seeds.push(row::seed(values, columns, self.shape, self.former)?);
        self.lines.push(line);
        Ok(())
    }

    /// LAMMPS writes atoms in whatever order its processors hold them.
    fn sort_by(&mut self, ids: &mut [u64]) {
        if !ids.is_sorted() {
            let mut order: Vec<_> = (0..ids.len()).collect();
            order.sort_by_key(|&row| ids[row]);
            self.seeds = order.iter().map(|&row| self.seeds[row]).collect();
            self.lines = order.iter().map(|&row| self.lines[row]).collect();
            ids.sort_unstable();
        }
    }

    /// Takes an atom's type, and warns once if it is not that of the `first`.
    fn see_type(&mut self, first: &mut Option<String>, kind: &str) {
        const NOTE: &str = "the atoms' types are not used, and all take one `material`; \
                            to tell them apart, give each type a file of its own";
        if first.get_or_insert_with(|| kind.to_owned()) != kind
            && self.notes.last().is_none_or(|last| last != NOTE)
        {
            self.notes.push(NOTE.into());
        }
    }
}

/// How many of a LAMMPS unit style's lengths make a metre. `lj` has no units of its own.
fn per_metre(style: &str) -> std::result::Result<f64, String> {
    match style.to_lowercase().as_str() {
        "si" | "lj" => Ok(1.0),
        "cgs" => Ok(100.0),
        _ => Err(format!("the units are {}; write the file in `si` or `cgs`", quoted(style))),
    }
}

fn whole(name: &str, text: &str) -> std::result::Result<u64, String> {
    text.parse().map_err(|_| format!("{name} is {}; write a whole number", quoted(text)))
}
