//! A CSV file that grows during a run, and only ever by whole rows.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use crate::{Error, Result};

pub struct Log {
    path: PathBuf,
    file: File,
    length: u64,
}

impl Log {
    /// Keeps the first `length` bytes of the file, and drops whatever an aborted run wrote after
    /// them.
    pub fn open(path: PathBuf, length: u64) -> Result<Self> {
        if path.metadata().map_or(0, |it| it.len()) < length {
            return Err(Error::input(format!(
                "{} has lost rows since the checkpoint; restore it, or run the scene again with --overwrite",
                path.display()
            )));
        }
        let cut = File::options()
            .write(true)
            .create(true)
            .truncate(false)
            .open(&path)
            .and_then(|file| file.set_len(length));
        let file = cut
            .and_then(|()| File::options().append(true).open(&path))
            .map_err(|cause| Error::output(&path, cause))?;
        Ok(Self { path, file, length })
    }

    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    pub fn append(&mut self, rows: impl IntoIterator<Item = Vec<String>>) -> Result<()> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        rows.into_iter()
            .try_for_each(|row| writer.write_record(row))
            .map_err(|cause| Error::output(&self.path, cause))?;
        let bytes = writer.into_inner().map_err(|cause| Error::output(&self.path, cause))?;
        self.file.write_all(&bytes).map_err(|cause| {
            // A partial row is cut off. If that fails too, the write error is still the one to
            // report.
            self.file.set_len(self.length).ok();
            Error::output(&self.path, cause)
        })?;
        self.length += bytes.len() as u64;
        Ok(())
    }

    /// Syncs the file to disk, and returns its length.
    pub fn secure(&self) -> Result<u64> {
        self.file
            .sync_data()
            .map(|()| self.length)
            .map_err(|cause| Error::output(&self.path, cause))
    }
}

pub fn number(value: f64) -> String {
    // Adding zero turns -0 into 0.
    format!("{:?}", value + 0.0)
}

/// An apostrophe keeps a spreadsheet from running a name as a formula.
pub fn text_cell(name: &str) -> String {
    let guard = if name.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    format!("{guard}{name}")
}
