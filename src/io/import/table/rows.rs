//! Collects the rows of a table, in any format, up to the limit on their number.

use std::mem::take;

use super::columns::{Columns, Values};
use super::row;
use super::species::SpeciesCounter;
use crate::Result;
use crate::insertion::seed::Seed;
use crate::insertion::template::FormAssigner;
use crate::io::import::lines::quoted;
use crate::scene::description::{Shape, UnitStyle};
use crate::spool::Spool;

pub const MOST_GIB: u64 = 16;

pub const MOST_ROWS: u64 = 100_000_000;

pub fn too_many() -> String {
    format!("a file may hold {MOST_ROWS} grains, and this has more; save only a part of them")
}

/// The rows that have been read so far.
pub struct Rows<'a, 'b> {
    pub shape: Option<&'a Shape>,
    pub units: Option<UnitStyle>,
    pub assigner: &'a mut FormAssigner<'b>,
    pub seeds: Spool<Seed>,
    pub lines: Vec<u64>,
    pub tally: SpeciesCounter,
    /// Warnings, not yet prefixed with the file's name.
    pub notes: Vec<String>,
}

impl Rows<'_, '_> {
    pub fn columns(&mut self, header: &[&str]) -> std::result::Result<Columns, String> {
        let (columns, notes) = Columns::find(header, self.shape.is_some(), self.units)?;
        self.notes.extend(notes);
        Ok(columns)
    }

    pub fn add(
        &mut self,
        values: Values,
        cells: &[&str],
        columns: &Columns,
        line: u64,
    ) -> std::result::Result<(), String> {
        let seed = row::seed(values, columns, self.shape, self.assigner)?;
        let material = self.tally.add(columns.labels(cells), columns.density(cells), line);
        self.seeds.push(Seed { material, temperature: columns.temperature(cells)?, ..seed });
        self.lines.push(line);
        Ok(())
    }

    /// Sorts the rows by id, because LAMMPS writes atoms in whatever order its processors hold
    /// them.
    pub fn sort_by(&mut self, ids: &mut [u64]) -> Result<()> {
        if !ids.is_sorted() {
            self.seeds = self.seeds.sorted_by(ids)?;
            let mut rows: Vec<_> = ids.iter().copied().zip(take(&mut self.lines)).collect();
            rows.sort_unstable();
            self.lines = rows.into_iter().map(|row| row.1).collect();
            ids.sort_unstable();
        }
        Ok(())
    }
}

pub fn whole(name: &str, text: &str) -> std::result::Result<u64, String> {
    text.parse().map_err(|_| format!("{name} is {}; write a whole number", quoted(text)))
}
