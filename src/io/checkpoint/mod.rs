//! All that a run needs to go on, in one file that any back end can open.

pub mod folder;
mod records;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;

use ciborium::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

pub use self::folder::{FOLDER, is_checkpoint, open};
use self::records::{Reader, write_all};
use super::files::write_whole;
use crate::model::State;
use crate::{Error, Result};

const MAGIC: &[u8; 8] = b"COULEECP";
const FORMAT: u64 = 1;
/// The note on how far the simulation had got.
pub const PROGRESS: &str = "simulation";

#[derive(Default)]
pub struct Checkpoint {
    pub state: State,
    /// By id: the radius that each grain was given, in metres, or zero; and when it last entered.
    pub radii: Vec<f64>,
    pub births: Vec<f64>,
    /// What each part of the program keeps of its own. Their fields go by name.
    notes: BTreeMap<String, Value>,
}

impl Checkpoint {
    pub fn new(state: State, radii: Vec<f64>, births: Vec<f64>) -> Self {
        Self { state, radii, births, notes: BTreeMap::new() }
    }

    pub fn add_note(&mut self, name: &str, note: &impl Serialize) {
        self.notes.extend(Value::serialized(note).ok().map(|note| (name.to_owned(), note)));
    }

    /// `path` is where it was read from.
    pub fn note<T: DeserializeOwned>(&self, name: &str, path: &Path) -> Result<T> {
        self.notes.get(name).and_then(|note| note.deserialized().ok()).ok_or_else(|| {
            Error::input(format!(
                "{} does not say how its {name} stood; start a new run from it, with `checkpoint` in a [[grains]] table",
                path.display()
            ))
        })
    }

    /// It is on the disk before it takes its name.
    pub fn write(&self, path: &Path) -> Result<()> {
        write_whole(path, |file| {
            let mut summed = Summed { file: &mut *file, digest: Xxh3::new() };
            let mut notes = Vec::new();
            ciborium::into_writer(&self.notes, &mut notes).map_err(std::io::Error::other)?;
            summed.write_all(
                &[*MAGIC, FORMAT.to_le_bytes(), (notes.len() as u64).to_le_bytes()].concat(),
            )?;
            summed.write_all(&notes)?;
            let State { bodies, grains, contacts, touches, holds } = &self.state;
            write_all(&mut summed, bodies)?;
            write_all(&mut summed, grains)?;
            write_all(&mut summed, contacts)?;
            write_all(&mut summed, touches)?;
            write_all(&mut summed, holds)?;
            write_all(&mut summed, &self.radii)?;
            write_all(&mut summed, &self.births)?;
            let sum = summed.digest.digest();
            file.write_all(&sum.to_le_bytes())?;
            file.flush()?;
            file.get_ref().sync_all()
        })
    }

    /// The error says what is wrong with the file.
    fn read(path: &Path) -> std::result::Result<Self, String> {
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
        match reader.word() {
            Some(FORMAT) => Self::parse(&mut reader).ok_or_else(damaged),
            format => Err(format!(
                "has format {}, and this release reads format {FORMAT}; upgrade coulee",
                format.unwrap_or_default()
            )),
        }
    }

    fn parse(reader: &mut Reader) -> Option<Self> {
        let notes = ciborium::from_reader(reader.bytes()?).ok()?;
        let (bodies, grains, contacts) = (reader.all()?, reader.all()?, reader.all()?);
        let state =
            State { bodies, grains, contacts, touches: reader.all()?, holds: reader.all()? };
        Some(Self { state, radii: reader.all()?, births: reader.all()?, notes })
    }
}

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
