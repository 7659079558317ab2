//! Writes and reads a checkpoint's tables. A table is a row count, followed by rows of
//! little-endian 64-bit words in named columns.

use std::io::Write;

use crate::model::Words;

/// The name of a table, and those of its columns.
pub type Heading = (String, Vec<String>);

/// A table that is ready to be written.
pub struct Outgoing<'a> {
    pub heading: Heading,
    rows: usize,
    row: Box<Row<'a>>,
    /// The indices of the words of a row that are written. A word that is zero in every row is left
    /// out.
    kept: Vec<usize>,
}

/// Appends the words of the row with the given index.
type Row<'a> = dyn Fn(usize, &mut Vec<u64>) + 'a;

impl<'a> Outgoing<'a> {
    pub fn of<T: Words>(name: &str, records: &'a [T]) -> Self {
        let mut table =
            Self::new(name, names_of::<T>(), records.len(), |row, words| records[row].put(words));
        let mut bits = vec![0; table.kept.len()];
        let mut words = Vec::new();
        for record in records {
            record.put(&mut words);
            bits.iter_mut().zip(words.drain(..)).for_each(|(all, word)| *all |= word);
        }
        // The first column is always kept, so that the file's length bounds the row count.
        table.kept.retain(|&word| word == 0 || bits[word] != 0);
        table.heading.1 = table.kept.iter().map(|&word| table.heading.1[word].clone()).collect();
        table
    }

    pub fn new(
        name: &str,
        columns: Vec<String>,
        rows: usize,
        row: impl Fn(usize, &mut Vec<u64>) + 'a,
    ) -> Self {
        let kept = (0..columns.len()).collect();
        Self { heading: (name.to_owned(), columns), rows, row: Box::new(row), kept }
    }

    pub fn write(&self, file: &mut impl Write) -> std::io::Result<()> {
        const BATCH_BYTES: usize = 1 << 16;
        let mut bytes = (self.rows as u64).to_le_bytes().to_vec();
        let mut words = Vec::new();
        for row in 0..self.rows {
            words.clear();
            (self.row)(row, &mut words);
            bytes.extend(self.kept.iter().flat_map(|&word| words[word].to_le_bytes()));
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

/// A table that has been read from a file. Taking a column removes its name, so any name that
/// remains is unknown to this release.
#[derive(Default)]
pub struct Incoming<'a> {
    columns: Vec<Option<String>>,
    words: &'a [[u8; 8]],
}

impl Incoming<'_> {
    fn take_index(&mut self, name: &str) -> Option<usize> {
        self.columns.iter_mut().position(|column| column.take_if(|it| it == name).is_some())
    }

    pub fn take_column(&mut self, name: &str) -> Option<Vec<u64>> {
        let index = self.take_index(name)?;
        Some(
            self.words
                .chunks(self.columns.len())
                .map(|row| u64::from_le_bytes(row[index]))
                .collect(),
        )
    }

    /// Decodes the rows as records. A word whose column is absent is zero.
    pub fn take_records<T: Words>(&mut self) -> Option<Vec<T>> {
        let indices: Vec<_> = names_of::<T>().iter().map(|name| self.take_index(name)).collect();
        let record = |row: &[[u8; 8]]| {
            T::take(
                &mut indices.iter().map(|index| index.map_or(0, |it| u64::from_le_bytes(row[it]))),
            )
        };
        self.words.chunks(self.columns.len().max(1)).map(record).collect()
    }

    pub fn unknown_column(&self) -> Option<&String> {
        self.columns.iter().flatten().next()
    }
}

/// The bytes that are left to read.
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn word(&mut self) -> Option<u64> {
        let word;
        (word, self.0) = self.0.split_first_chunk()?;
        Some(u64::from_le_bytes(*word))
    }

    /// Reads a count, and then that many items of `size` bytes.
    pub fn list(&mut self, size: usize) -> Option<&'a [u8]> {
        let count: usize = self.word()?.try_into().ok()?;
        self.0.split_off(..count.checked_mul(size)?)
    }

    pub fn table(&mut self, columns: Vec<String>) -> Option<Incoming<'a>> {
        let words = self.list(8 * columns.len())?.as_chunks().0;
        Some(Incoming { columns: columns.into_iter().map(Some).collect(), words })
    }
}
