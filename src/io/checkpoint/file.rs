//! Writes and reads one checkpoint.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use ciborium::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use super::format_1;
use super::table::{Incoming, Outgoing, Reader};
use crate::io::files::write_whole;
use crate::model::{Column, Columns, Point, State, Words};
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"COULEECP";

const FORMAT: u64 = 2;

#[derive(Default)]
pub struct Checkpoint {
    pub state: State,
    /// The radius that each grain was given, in metres, or zero. It is indexed by grain id.
    pub radii: Vec<f64>,
    /// The time at which each grain last entered the scene, indexed by grain id.
    pub births: Vec<f64>,
    /// Where the grains and bodies were when they came to rest, if they have.
    pub rest_positions: Vec<Point>,
    /// The state that each part of the program saves for itself. A note's fields are stored by
    /// name.
    notes: BTreeMap<String, Value>,
}

impl Checkpoint {
    pub fn new(state: State, radii: Vec<f64>, births: Vec<f64>) -> Self {
        Self { state, radii, births, ..Self::default() }
    }

    pub fn add_note(&mut self, name: &str, note: &impl Serialize) {
        self.notes.extend(Value::serialized(note).ok().map(|note| (name.to_owned(), note)));
    }

    /// The file is synced to disk before it takes its final name.
    pub fn write(&self, path: &Path) -> Result<()> {
        let tables = self.tables();
        let headings: Vec<_> = tables.iter().map(|table| &table.heading).collect();
        write_whole(path, |file| {
            let mut summed = Summed { file: &mut *file, digest: Xxh3::new() };
            summed.write_all(&[*MAGIC, FORMAT.to_le_bytes()].concat())?;
            write_cbor(&mut summed, &self.notes)?;
            write_cbor(&mut summed, &headings)?;
            tables.iter().try_for_each(|table| table.write(&mut summed))?;
            let sum = summed.digest.digest();
            file.write_all(&sum.to_le_bytes())?;
            file.flush()?;
            file.get_ref().sync_all()
        })
    }

    fn tables(&self) -> [Outgoing<'_>; 9] {
        let State { bodies, grains, columns, contacts, manifold_points, rolling_histories } =
            &self.state;
        let names = columns.used.iter().map(|column| column.declaration().name.into()).collect();
        let row =
            |place, words: &mut Vec<u64>| columns.row(place).iter().for_each(|it| it.put(words));
        [
            Outgoing::of("bodies", bodies),
            Outgoing::of("grains", grains),
            Outgoing::new("columns", names, grains.len(), row),
            Outgoing::of("contacts", contacts),
            Outgoing::of("manifold_points", manifold_points),
            Outgoing::of("rolling_histories", rolling_histories),
            Outgoing::of("radii", &self.radii),
            Outgoing::of("births", &self.births),
            Outgoing::of("rest_positions", &self.rest_positions),
        ]
    }

    /// The error says what is wrong with the file.
    pub(super) fn read(path: &Path) -> std::result::Result<Self, String> {
        let bytes = std::fs::read(path).map_err(|cause| format!("cannot be read: {cause}"))?;
        if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
            return Err("is not a checkpoint".into());
        }
        let damaged = || "is cut off or damaged".to_owned();
        let whole = bytes
            .split_last_chunk()
            .filter(|(rest, sum)| xxh3_64(rest) == u64::from_le_bytes(**sum));
        let mut reader =
            Reader(whole.and_then(|whole| whole.0.strip_prefix(MAGIC)).ok_or_else(damaged)?);
        let format = reader.word().ok_or_else(damaged)?;
        if !(1..=FORMAT).contains(&format) {
            return Err(format!(
                "has format {format}, and this release reads formats 1 to {FORMAT}; upgrade coulee"
            ));
        }
        let mut tables = Tables::new();
        let checkpoint = Self::parse(&mut reader, format, &mut tables).ok_or_else(damaged)?;
        // Resuming despite an unknown column would silently lose that quantity.
        match tables.iter().find_map(|(name, table)| Some((name, table.unknown_column()?))) {
            Some((table, column)) => Err(format!(
                "has `{column}` in its table `{table}`, which this release does not know; upgrade coulee"
            )),
            None => Ok(checkpoint),
        }
    }

    fn parse<'a>(reader: &mut Reader<'a>, format: u64, tables: &mut Tables<'a>) -> Option<Self> {
        fn records<T: Words>(tables: &mut Tables, name: &str) -> Option<Vec<T>> {
            tables.get_mut(name)?.take_records()
        }
        let notes = ciborium::from_reader(reader.list(1)?).ok()?;
        let headings = match format {
            1 => format_1::headings(),
            _ => ciborium::from_reader(reader.list(1)?).ok()?,
        };
        for (name, columns) in headings {
            tables.insert(name, reader.table(columns)?);
        }
        let state = State {
            bodies: records(tables, "bodies")?,
            grains: records(tables, "grains")?,
            columns: match format {
                1 => format_1::columns(tables.get_mut("grains")?),
                _ => optional_columns(tables.get_mut("columns")?),
            },
            contacts: records(tables, "contacts")?,
            manifold_points: records(tables, "manifold_points")?,
            rolling_histories: records(tables, "rolling_histories")?,
        };
        let is_whole = state.columns.values.len() == state.columns.used.len() * state.grains.len();
        is_whole.then_some(Self {
            state,
            radii: records(tables, "radii")?,
            births: records(tables, "births")?,
            rest_positions: records(tables, "rest_positions").unwrap_or_default(),
            notes,
        })
    }

    /// Decodes the note called `name`. `path` is the checkpoint's file, for the error message.
    pub fn note<T: DeserializeOwned>(&self, name: &str, path: &Path) -> Result<T> {
        self.notes.get(name).and_then(|note| note.deserialized().ok()).ok_or_else(|| {
            Error::input(format!(
                "{} does not say how its {name} stood; start a new run from it, with `checkpoint` in a [[grains]] table",
                path.display()
            ))
        })
    }
}

type Tables<'a> = BTreeMap<String, Incoming<'a>>;

fn optional_columns(table: &mut Incoming) -> Columns<f64> {
    let take = |&column: &Column| Some((column, table.take_column(column.declaration().name)?));
    let (used, lists): (Vec<_>, Vec<_>) = Column::ALL.iter().filter_map(take).unzip();
    let row = |place: usize| lists.iter().map(move |list| f64::from_bits(list[place]));
    Columns { used, values: (0..lists.first().map_or(0, Vec::len)).flat_map(row).collect() }
}

/// Writes a value as CBOR, preceded by its length in bytes.
fn write_cbor(file: &mut impl Write, value: &impl Serialize) -> std::io::Result<()> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(std::io::Error::other)?;
    file.write_all(&(bytes.len() as u64).to_le_bytes())?;
    file.write_all(&bytes)
}

/// A writer that keeps a checksum of all that passes through it.
struct Summed<W> {
    file: W,
    digest: Xxh3,
}

impl<W: Write> Write for Summed<W> {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        self.file.write(bytes).inspect(|&count| self.digest.update(&bytes[..count]))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        self.file.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::verify::tests::{colony, plants};

    fn rewritten(state: &State, edit: impl Fn(&mut Vec<u8>)) -> std::result::Result<State, String> {
        let folder = tempfile::TempDir::new().unwrap();
        let path = folder.path().join("saved.checkpoint");
        Checkpoint::new(state.clone(), Vec::new(), Vec::new()).write(&path).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.truncate(bytes.len() - 8);
        edit(&mut bytes);
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        std::fs::write(&path, bytes).unwrap();
        Checkpoint::read(&path).map(|checkpoint| checkpoint.state)
    }

    fn place_of(name: &str, bytes: &[u8]) -> Option<usize> {
        memchr::memmem::find(bytes, name.as_bytes())
    }

    #[test]
    fn every_table_comes_back_as_it_was_written() {
        for trial in [colony(), plants()[0], plants()[1]] {
            assert_eq!(rewritten(&trial.state, |_| ()).as_ref(), Ok(&trial.state));
        }
    }

    #[test]
    fn spheres_store_no_column_that_only_shapes_or_cells_need() {
        let has_neither = |bytes: &mut Vec<u8>| {
            assert_eq!(["form", "newborn"].map(|it| place_of(it, bytes)), [None; 2])
        };
        rewritten(&plants()[0].state, has_neither).unwrap();
    }

    #[test]
    fn a_column_or_a_format_of_a_later_release_is_refused_by_name() {
        let renamed = |bytes: &mut Vec<u8>| {
            let place = place_of("newborn", bytes).unwrap();
            bytes[place..place + 3].copy_from_slice(b"old");
        };
        let error = rewritten(&colony().state, renamed).unwrap_err();
        assert!(error.contains("`oldborn`") && error.contains("upgrade"), "{error}");
        let error = rewritten(&colony().state, |bytes| bytes[MAGIC.len()] = 3).unwrap_err();
        assert!(error.contains("has format 3"), "{error}");
    }
}
