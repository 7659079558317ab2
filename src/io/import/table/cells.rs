//! Divides rows into cells.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

use crate::Result;
use crate::io::import::lines::{LONGEST_LINE, Lines};

/// The delimiters in the order to try them. The comma comes late because it may be a decimal mark.
/// A space stands for any run of blanks.
pub const DELIMITERS: [u8; 5] = *b";\t|, ";

/// Splits rows into cells. It is fed one line at a time, so that each row's line number is known
/// whatever the line endings.
pub struct Splitter {
    pub delimiter: u8,
    reader: Reader,
    /// The current row's cells, end to end.
    bytes: Vec<u8>,
    /// The offset in `bytes` at which each cell ends.
    ends: Vec<usize>,
    /// How much of `bytes` and of `ends` is in use.
    used: (usize, usize),
}

impl Splitter {
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self { delimiter, reader, bytes: Vec::new(), ends: Vec::new(), used: (0, 0) }
    }

    /// The cells of one line, taken alone.
    pub fn split<'a>(&'a mut self, line: &'a str) -> Vec<&'a str> {
        self.used = (0, 0);
        if !self.feed(line) {
            self.reader.reset();
        }
        self.cells(line)
    }

    /// The cells of the row that begins on the current line. A quoted cell may span several lines.
    pub fn row<'a>(&'a mut self, lines: &'a mut Lines) -> Result<Vec<&'a str>> {
        let first = lines.number;
        self.used = (0, 0);
        while !self.feed(&lines.text) {
            if self.used.0 > LONGEST_LINE || !lines.advance()? {
                return Err(lines.error_at(first, "a quote is never closed; close or remove it"));
            }
        }
        Ok(self.cells(&lines.text))
    }

    /// Parses one more line, and returns whether the row ends with it.
    fn feed(&mut self, line: &str) -> bool {
        if self.delimiter == b' ' || (line.is_empty() && self.used == (0, 0)) {
            return true;
        }
        let (bytes, ends) = &mut self.used;
        self.bytes.resize(self.bytes.len().max(*bytes + line.len() + 2), 0);
        self.ends.resize(self.ends.len().max(*ends + line.len() + 2), 0);
        // Empty input is skipped, because the reader would take it for the end of the file.
        [line, "\n"].iter().filter(|part| !part.is_empty()).any(|part| {
            let (result, _, written, ended) = self.reader.read_record(
                part.as_bytes(),
                &mut self.bytes[*bytes..],
                &mut self.ends[*ends..],
            );
            *bytes += written;
            *ends += ended;
            result == ReadRecordResult::Record
        })
    }

    fn cells<'a>(&'a self, line: &'a str) -> Vec<&'a str> {
        let bare = |cell: &'a str| cell.trim().trim_matches(['"', '\'']).trim();
        if self.delimiter == b' ' {
            return line.split_whitespace().map(bare).collect();
        }
        let text = str::from_utf8(&self.bytes[..self.used.0]).unwrap_or_default();
        let mut start = 0;
        let cell = |&end| text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default();
        self.ends[..self.used.1].iter().map(cell).map(bare).collect()
    }
}
