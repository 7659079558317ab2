//! Writes and reads one checkpoint.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::iter::Peekable;
use std::path::Path;

use ciborium::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3;

use super::format_1;
use super::table::{Incoming, Outgoing, Reader, Rows};
use crate::io::files::write_whole;
use crate::model::{
    Bed, Body, Column, Columns, Contact, Grain, History, ManifoldPoint, Point, RollingHistory,
    State, Words,
};
use crate::spool::Slicing;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"COULEECP";

const FORMAT: u64 = 2;

#[derive(Default)]
pub struct Checkpoint<'a> {
    pub bed: Bed,
    /// The radius that each grain was given, in metres, or zero. It is indexed by grain id.
    pub radii: Cow<'a, [f64]>,
    /// The time at which each grain last entered the scene, indexed by grain id.
    pub births: Cow<'a, [f64]>,
    /// Where the grains and bodies were when they came to rest, if they have.
    pub rest_positions: Cow<'a, [Point]>,
    /// The state that each part of the program saves for itself. A note's fields are stored by
    /// name.
    pub notes: BTreeMap<String, Value>,
}

/// The rows that a slice adds to each table of the bed.
fn rows_of(state: &State) -> [Rows<'_>; 5] {
    let row = |at, words: &mut Vec<u64>| state.columns.row(at).iter().for_each(|it| it.put(words));
    [
        Rows::of(&state.grains),
        Rows { count: state.grains.len(), row: Box::new(row) },
        Rows::of(&state.contacts),
        Rows::of(&state.manifold_points),
        Rows::of(&state.rolling_histories),
    ]
}

impl Checkpoint<'_> {
    pub fn add_note(&mut self, name: &str, note: &impl Serialize) {
        self.notes.extend(Value::serialized(note).ok().map(|note| (name.to_owned(), note)));
    }

    /// The file is synced to disk before it takes its final name.
    pub fn write(&self, path: &Path) -> Result<()> {
        let names = self.bed.columns().iter().map(|it| it.declaration().name.into()).collect();
        let mut sliced = [
            Outgoing::of::<Grain<f64>>("grains"),
            Outgoing::whole("columns", names),
            Outgoing::of::<Contact<History<f64>>>("contacts"),
            Outgoing::of::<Contact<ManifoldPoint<f64>>>("manifold_points"),
            Outgoing::of::<Contact<RollingHistory<f64>>>("rolling_histories"),
        ];
        self.bed.look(|state| {
            sliced.iter_mut().zip(rows_of(state)).for_each(|(table, rows)| table.survey(&rows));
        })?;
        let mut held = [
            (Outgoing::of::<Body>("bodies"), Rows::of(self.bed.bodies())),
            (Outgoing::of::<f64>("radii"), Rows::of(&self.radii)),
            (Outgoing::of::<f64>("births"), Rows::of(&self.births)),
            (Outgoing::of::<Point>("rest_positions"), Rows::of(&self.rest_positions)),
        ];
        held.iter_mut().for_each(|(table, rows)| table.survey(rows));
        let tables = sliced.iter().chain(held.iter().map(|it| &it.0));
        let headings: Vec<_> = tables.map(Outgoing::heading).collect();
        write_whole(path, |file| {
            let mut summed = Summed { file: &mut *file, digest: Xxh3::new() };
            summed.write_all(&[*MAGIC, FORMAT.to_le_bytes()].concat())?;
            write_cbor(&mut summed, &self.notes)?;
            write_cbor(&mut summed, &headings)?;
            for (index, table) in sliced.iter().enumerate() {
                summed.write_all(&(table.rows as u64).to_le_bytes())?;
                if table.rows > 0 {
                    self.bed.write(|it| table.write(&mut summed, &rows_of(&it.state)[index]))?;
                }
            }
            for (table, rows) in &held {
                summed.write_all(&(table.rows as u64).to_le_bytes())?;
                table.write(&mut summed, rows)?;
            }
            let sum = summed.digest.digest();
            file.write_all(&sum.to_le_bytes())?;
            file.flush()?;
            file.get_ref().sync_all()
        })
    }

    /// The error says what is wrong with the file.
    pub(super) fn read(path: &Path, slicing: Slicing) -> std::result::Result<Self, String> {
        let damaged = || "is cut off or damaged".to_owned();
        let mut reader = open_whole(path)?.ok_or_else(damaged)?;
        let format = reader.word().and(reader.word()).ok_or_else(damaged)?;
        if !(1..=FORMAT).contains(&format) {
            return Err(format!(
                "has format {format}, and this release reads formats 1 to {FORMAT}; upgrade coulee"
            ));
        }
        let mut tables = Tables::new();
        let checkpoint =
            Self::parse(&mut reader, format, &mut tables, slicing).ok_or_else(damaged)?;
        // Resuming despite an unknown column would silently lose that quantity.
        match tables.iter().find_map(|(name, table)| Some((name, table.unknown_column()?))) {
            Some((table, column)) => Err(format!(
                "has `{column}` in its table `{table}`, which this release does not know; upgrade coulee"
            )),
            None => Ok(checkpoint),
        }
    }

    fn parse<'a>(
        reader: &mut Reader<'a>,
        format: u64,
        tables: &mut Tables<'a>,
        slicing: Slicing,
    ) -> Option<Self> {
        let notes = ciborium::from_reader(&reader.bytes()?[..]).ok()?;
        let headings = match format {
            1 => format_1::headings(),
            _ => ciborium::from_reader(&reader.bytes()?[..]).ok()?,
        };
        for (name, columns) in headings {
            tables.insert(name, reader.table(columns)?);
        }
        Some(Self {
            bed: read_bed(tables, format, slicing)?,
            radii: all_records(tables, "radii")?.into(),
            births: all_records(tables, "births")?.into(),
            rest_positions: all_records(tables, "rest_positions").unwrap_or_default().into(),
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

/// Opens a checkpoint, or returns `None` if its checksum is wrong.
fn open_whole(path: &Path) -> std::result::Result<Option<Reader<'_>>, String> {
    let unreadable = |cause| format!("cannot be read: {cause}");
    let mut file = BufReader::new(File::open(path).map_err(unreadable)?);
    let end = file.get_ref().metadata().map_err(unreadable)?.len().saturating_sub(8);
    let mut head = Vec::new();
    (&mut file).take(MAGIC.len() as u64).read_to_end(&mut head).map_err(unreadable)?;
    if !MAGIC.starts_with(&head) {
        return Err("is not a checkpoint".into());
    }
    let mut summed = Summed { file: io::sink(), digest: Xxh3::new() };
    file.rewind().and(io::copy(&mut (&mut file).take(end), &mut summed)).map_err(unreadable)?;
    let mut reader = Reader { path, file, end };
    let is_whole = reader.word() == Some(summed.digest.digest());
    reader.file.rewind().map_err(unreadable)?;
    Ok(is_whole.then_some(reader))
}

fn all_records<T: Words>(tables: &mut Tables, name: &str) -> Option<Vec<T>> {
    tables.get_mut(name)?.take_records()?.collect()
}

/// Takes the histories whose first end lies below `end`, or all that are left.
fn led_below<H>(
    all: &mut Peekable<impl Iterator<Item = Option<Contact<H>>>>,
    end: Option<u32>,
) -> Option<Vec<Contact<H>>> {
    let is_below =
        |it: &Option<Contact<H>>| it.as_ref().zip(end).is_none_or(|(it, end)| it.grain < end);
    std::iter::from_fn(|| all.next_if(is_below)).collect()
}

fn read_bed(tables: &mut Tables, format: u64, slicing: Slicing) -> Option<Bed> {
    let bodies = all_records(tables, "bodies")?;
    let size = slicing.size(tables.get("grains")?.rows);
    let mut grains = tables.get_mut("grains")?.take_records::<Grain<f64>>()?.peekable();
    // Format 1's only optional column, `newborn`, was an integer in the table of grains.
    let table = tables.get_mut(if format == 1 { "grains" } else { "columns" })?;
    let real = |word: u64| if format == 1 { word as f64 } else { f64::from_bits(word) };
    let take = |&it: &Column| Some((it, Some(table.take_index(it.declaration().name)?)));
    let (used, indices): (Vec<_>, _) = Column::ALL.iter().filter_map(take).unzip();
    let mut rows = table.decode(indices, |words| Some(words.map(real).collect::<Vec<_>>()))?;
    let mut contacts = tables.get_mut("contacts")?.take_records()?.peekable();
    let mut manifold_points = tables.get_mut("manifold_points")?.take_records()?.peekable();
    let mut rolling_histories = tables.get_mut("rolling_histories")?.take_records()?.peekable();
    let mut bed = Bed::default();
    loop {
        let own = grains.by_ref().take(size).collect::<Option<Vec<_>>>()?;
        let mut values = Vec::new();
        for _ in own.iter().take_while(|_| !used.is_empty()) {
            values.extend(rows.next()??);
        }
        let end = grains.peek().map(|next| next.map_or(0, |it| it.id));
        let state = State {
            bodies: bodies.clone(),
            grains: own,
            columns: Columns { used: used.clone(), values },
            contacts: led_below(&mut contacts, end)?,
            manifold_points: led_below(&mut manifold_points, end)?,
            rolling_histories: led_below(&mut rolling_histories, end)?,
        };
        bed.push(state.into());
        if end.is_none() {
            return Some(bed);
        }
    }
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
        Checkpoint { bed: state.clone().into(), ..Checkpoint::default() }.write(&path).unwrap();
        let mut bytes = std::fs::read(&path).unwrap();
        bytes.truncate(bytes.len() - 8);
        edit(&mut bytes);
        bytes.extend(xxhash_rust::xxh3::xxh3_64(&bytes).to_le_bytes());
        std::fs::write(&path, bytes).unwrap();
        Checkpoint::read(&path, Slicing::default()).map(|it| it.bed.whole().unwrap().into_owned())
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
