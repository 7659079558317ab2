//! Writes and reads a checkpoint's tables. A table is a row count, followed by rows of
//! little-endian 64-bit words in named columns.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::model::Words;

/// The name of a table, and those of its columns.
pub type Heading = (String, Vec<String>);

/// Some rows of a table.
pub struct Rows<'a> {
    pub count: usize,
    /// Appends the words of the row with the given index.
    pub row: Box<Row<'a>>,
}

type Row<'a> = dyn Fn(usize, &mut Vec<u64>) + 'a;

impl<'a> Rows<'a> {
    pub fn of<T: Words>(records: &'a [T]) -> Self {
        Self { count: records.len(), row: Box::new(|row, words| records[row].put(words)) }
    }
}

/// A table that is to be written. All its rows must be surveyed first.
pub struct Outgoing {
    heading: Heading,
    pub rows: usize,
    /// The bits that are set in each column. A column without any is left out.
    bits: Vec<u64>,
}

impl Outgoing {
    pub fn of<T: Words>(name: &str) -> Self {
        let columns = names_of::<T>();
        // The first column is always kept, so that the file's length bounds the row count.
        let bits = (0..columns.len()).map(|column| u64::from(column == 0)).collect();
        Self { heading: (name.to_owned(), columns), rows: 0, bits }
    }

    /// A table that keeps all its columns.
    pub fn whole(name: &str, columns: Vec<String>) -> Self {
        Self { bits: vec![1; columns.len()], heading: (name.to_owned(), columns), rows: 0 }
    }

    pub fn survey(&mut self, rows: &Rows) {
        self.rows += rows.count;
        let mut words = Vec::new();
        for row in 0..rows.count {
            (rows.row)(row, &mut words);
            self.bits.iter_mut().zip(words.drain(..)).for_each(|(all, word)| *all |= word);
        }
    }

    fn kept<T>(&self, row: impl IntoIterator<Item = T>) -> impl Iterator<Item = T> {
        row.into_iter().zip(&self.bits).filter(|it| *it.1 != 0).map(|it| it.0)
    }

    pub fn heading(&self) -> Heading {
        (self.heading.0.clone(), self.kept(&self.heading.1).cloned().collect())
    }

    pub fn write(&self, file: &mut impl Write, rows: &Rows) -> std::io::Result<()> {
        const BATCH_BYTES: usize = 1 << 16;
        let (mut bytes, mut words) = (Vec::new(), Vec::new());
        for row in 0..rows.count {
            (rows.row)(row, &mut words);
            bytes.extend(self.kept(words.drain(..)).flat_map(u64::to_le_bytes));
            if bytes.len() >= BATCH_BYTES {
                file.write_all(&bytes)?;
                bytes.clear();
            }
        }
        file.write_all(&bytes)
    }
}

fn names_of<T: Words>() -> Vec<String> {
    let mut names = Vec::new();
    T::names("", &mut names);
    names
}

/// A table in a file. Taking a column removes its name, so any name that remains is unknown to this
/// release.
pub struct Incoming<'a> {
    path: &'a Path,
    start: u64,
    pub rows: u64,
    columns: Vec<Option<String>>,
}

impl<'a> Incoming<'a> {
    pub fn take_index(&mut self, name: &str) -> Option<usize> {
        self.columns.iter_mut().position(|column| column.take_if(|it| it == name).is_some())
    }

    /// Decodes the rows, from the words at `indices`. An absent word is zero, and a damaged row is `None`.
    pub fn decode<T, F: Fn(&mut dyn Iterator<Item = u64>) -> Option<T>>(
        &self,
        indices: Vec<Option<usize>>,
        convert: F,
    ) -> Option<impl Iterator<Item = Option<T>> + use<T, F>> {
        let mut file = BufReader::new(File::open(self.path).ok()?);
        file.seek(SeekFrom::Start(self.start)).ok()?;
        let mut row = vec![[0; 8]; self.columns.len()];
        Some((0..self.rows).map(move |_| {
            file.read_exact(row.as_flattened_mut()).ok()?;
            convert(&mut indices.iter().map(|it| it.map_or(0, |it| u64::from_le_bytes(row[it]))))
        }))
    }

    pub fn take_records<T: Words>(&mut self) -> Option<impl Iterator<Item = Option<T>> + use<T>> {
        let indices = names_of::<T>().iter().map(|name| self.take_index(name)).collect();
        self.decode(indices, |mut words| T::take(&mut words))
    }

    pub fn unknown_column(&self) -> Option<&String> {
        self.columns.iter().flatten().next()
    }
}

/// Walks through the sections of a file.
pub struct Reader<'a> {
    pub path: &'a Path,
    pub file: BufReader<File>,
    /// Where the last section must end.
    pub end: u64,
}

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Option<u64> {
        let mut word = [0; 8];
        self.file.read_exact(&mut word).ok()?;
        Some(u64::from_le_bytes(word))
    }

    /// Reads a count of items of `size` bytes. Returns it, and where they start.
    fn count(&mut self, size: u64) -> Option<[u64; 2]> {
        let count = self.word()?;
        let start = self.file.stream_position().ok()?;
        (start.checked_add(count.checked_mul(size)?)? <= self.end).then_some([count, start])
    }

    pub fn bytes(&mut self) -> Option<Vec<u8>> {
        let mut bytes = vec![0; self.count(1)?[0].try_into().ok()?];
        self.file.read_exact(&mut bytes).ok()?;
        Some(bytes)
    }

    pub fn table(&mut self, columns: Vec<String>) -> Option<Incoming<'a>> {
        let size = 8 * columns.len() as u64;
        let [rows, start] = self.count(size)?;
        self.file.seek(SeekFrom::Start(start + rows * size)).ok()?;
        let rows = if columns.is_empty() { 0 } else { rows };
        Some(Incoming {
            path: self.path,
            start,
            rows,
            columns: columns.into_iter().map(Some).collect(),
        })
    }
}
