//! Reads a text file line by line, with any line endings.

use std::fmt::Display;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

use crate::{Error, Result};

/// The longest line, in bytes. A file of the wrong kind is refused before it fills the memory.
pub const LONGEST_LINE: usize = 1 << 20;

pub struct Lines<'a> {
    pub path: &'a Path,
    /// The number of the current line, from 1.
    pub number: u64,
    /// The current line, without its ending.
    pub text: String,
    reader: BufReader<DecodeReaderBytes<File, Vec<u8>>>,
    after_return: bool,
}

/// Opens a file and returns its size, which may be at most `most_gib` GiB.
pub fn open(path: &Path, most_gib: u64) -> Result<(File, u64)> {
    // The kind of file is checked first, because opening a pipe would block.
    let about = path.metadata().map_err(|cause| unreadable(path, cause))?;
    if !about.is_file() {
        return Err(unreadable(path, "it is a folder or a device; name a file"));
    }
    if about.len() > most_gib << 30 {
        let problem = format!(
            "it has {} bytes and the limit is {most_gib} GiB; save only the part that is needed",
            about.len()
        );
        return Err(unreadable(path, problem));
    }
    Ok((File::open(path).map_err(|cause| unreadable(path, cause))?, about.len()))
}

pub fn unreadable(path: &Path, cause: impl Display) -> Error {
    Error::input(format!("cannot read {}: {cause}", path.display()))
}

/// Puts text in quotes, shortened to fit in a message.
pub fn quoted(text: &str) -> String {
    let end = text.floor_char_boundary(40);
    format!("{:?}{}", &text[..end], if end < text.len() { "..." } else { "" })
}

/// The part of a line before any `#`.
pub fn uncommented(line: &str) -> &str {
    line.split_once('#').map_or(line, |parts| parts.0).trim()
}

impl<'a> Lines<'a> {
    /// The file is read as UTF-8, or as UTF-16 if a byte-order mark says so.
    pub fn open(path: &'a Path, most_gib: u64) -> Result<Self> {
        let file = open(path, most_gib)?.0;
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
        let reader = BufReader::with_capacity(1 << 16, text);
        Ok(Self { path, number: 0, text: String::new(), reader, after_return: false })
    }

    /// Moves to the next line, if there is one.
    pub fn advance(&mut self) -> Result<bool> {
        let mut line = std::mem::take(&mut self.text).into_bytes();
        line.clear();
        loop {
            let bytes = self.reader.fill_buf().map_err(|cause| unreadable(self.path, cause))?;
            let Some(&first) = bytes.first() else {
                if line.is_empty() {
                    return Ok(false);
                }
                break;
            };
            if std::mem::take(&mut self.after_return) && first == b'\n' {
                self.reader.consume(1);
                continue;
            }
            let length = memchr::memchr3(b'\n', b'\r', 0, bytes).unwrap_or(bytes.len());
            let ending = bytes.get(length).copied();
            line.extend_from_slice(&bytes[..length]);
            self.reader.consume(length + usize::from(ending.is_some()));
            if ending == Some(0) {
                let problem = "this is not text; unpack the file, or save it as UTF-8 text";
                return Err(self.error_at(self.number + 1, problem));
            }
            if line.len() > LONGEST_LINE {
                let problem = "this line is over 1 MiB long; check that the file is the right one";
                return Err(self.error_at(self.number + 1, problem));
            }
            if let Some(ending) = ending {
                self.after_return = ending == b'\r';
                break;
            }
        }
        self.number += 1;
        // Titles and names may be in any code page, since nothing is read from them.
        self.text = String::from_utf8(line)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        Ok(true)
    }

    /// Moves on to line `number`, or to the end.
    pub fn skip_to(&mut self, number: u64) -> Result<()> {
        while self.number < number && self.advance()? {}
        Ok(())
    }

    pub fn error(&self, problem: impl Display) -> Error {
        self.error_at(self.number.max(1), problem)
    }

    pub fn error_at(&self, line: u64, problem: impl Display) -> Error {
        Error::input(format!("{}:{line}: {problem}", self.path.display()))
    }
}
