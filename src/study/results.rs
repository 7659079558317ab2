//! Reads a folder of results, of this release or an earlier one, whether or not its run has ended.

use std::path::Path;

use crate::io::results::reading::{damaged, text_of};
use crate::io::results::{Summary, fields, text_cell};
use crate::model::{Array, Values};
use crate::report::{Run, arrays_in};
use crate::scene::suggestion;
use crate::{Error, Result};

/// The tables that a run may write, and for each the key that asks for it, if any.
const TABLES: [(&str, &str); 5] = [
    ("series", ""),
    ("final", ""),
    ("contacts", "output.contacts"),
    ("residence", "output.residence"),
    ("convergence", "output.convergence_at"),
];
/// The columns that hold names, even if a name looks like a number.
const NAMED: [&str; 3] = ["material", "group", "sink"];
/// The columns that hold counts or ids, if a table has no rows to tell by.
const COUNTED: [&str; 2] = ["id", "iteration"];

/// The results of one run.
pub struct Results {
    run: Run,
}

impl Results {
    /// Opens the folder that `coulee run` or a [`Recording`](crate::Recording) wrote.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Run::open(folder.as_ref()).map(|run| Self { run })
    }

    /// The text of `summary.json`, or `None` if the run has not ended.
    pub fn summary(&self) -> Result<Option<String>> {
        text_of(&self.run.folder.join(Summary::FILE))
    }

    /// The warnings of the run so far.
    pub fn warnings(&self) -> &[String] {
        &self.run.warnings
    }

    /// The columns of `series`, `final`, `contacts`, `residence` or `convergence`.
    pub fn table(&self, name: &str) -> Result<Vec<Array>> {
        let Some((_, key)) = TABLES.iter().find(|table| table.0 == name) else {
            let known = TABLES.map(|table| table.0);
            return Err(Error::input(format!(
                "there is no table `{name}`; {}",
                suggestion(name, &known)
            )));
        };
        let path = self.run.folder.join(name).with_extension("csv");
        let text = text_of(&path)?.ok_or_else(|| {
            let cure = if key.is_empty() {
                "let the run end first".into()
            } else {
                format!("run the scene with `{key}`")
            };
            Error::input(format!("there is no {}; {cure}", path.display()))
        })?;
        // A run in progress may have written only part of the last row.
        let end = if self.run.ending.is_some() { None } else { text.rfind('\n') };
        columns_of(&text[..end.unwrap_or(text.len())]).map_err(|cause| damaged(&path, cause))
    }

    /// The time of each frame.
    pub fn frame_times(&self) -> Vec<f64> {
        self.run.frames.grain_files().iter().map(|frame| frame.0).collect()
    }

    /// The grains of a frame, in the order of their ids.
    pub fn frame(&self, number: usize) -> Result<Vec<Array>> {
        let frames = self.run.frames.grain_files();
        let (_, file) = frames.get(number).ok_or_else(|| {
            let (folder, count) = (self.run.folder.display(), frames.len());
            Error::input(format!(
                "{folder} has {count} frames, numbered from 0, and so no frame {number}"
            ))
        })?;
        arrays_in(file)
    }

    /// The means of a grid or triangle gauge up to a frame, or by default the last that were
    /// written. A grid's arrays are indexed by z, y and x.
    pub fn gauge(&self, name: &str, frame: Option<usize>) -> Result<Vec<Array>> {
        let folder = self.run.folder.join(fields::FOLDER);
        arrays_in(&self.run.gauge_file(name, frame).ok_or_else(|| {
            Error::input(format!(
                "{} holds no grid or triangle gauge `{name}`{}; other gauges are in the series",
                folder.display(),
                frame.map(|number| format!(" for frame {number}")).unwrap_or_default()
            ))
        })?)
    }
}

fn columns_of(text: &str) -> csv::Result<Vec<Array>> {
    let mut reader = csv::ReaderBuilder::new().trim(csv::Trim::All).from_reader(text.as_bytes());
    let names = reader.headers()?.clone();
    let rows: Vec<_> = reader.records().collect::<csv::Result<_>>()?;
    let column = |(index, name): (usize, &str)| {
        let cells = || rows.iter().map(move |row| &row[index]);
        let integers = || cells().map(|cell| cell.parse().ok()).collect::<Option<_>>();
        let real = |cell: &str| if cell.is_empty() { Some(f64::NAN) } else { cell.parse().ok() };
        let numbers = integers()
            .filter(|_| !rows.is_empty() || COUNTED.contains(&name))
            .map(Values::Integers)
            .or_else(|| cells().map(real).collect::<Option<_>>().map(Values::Reals));
        let values = numbers.filter(|_| !NAMED.contains(&name));
        let values = values.unwrap_or_else(|| Values::Names(cells().map(unguarded).collect()));
        Array::new(&unguarded(name), &[rows.len()], 1, values)
    };
    Ok(names.iter().enumerate().map(column).collect())
}

/// A name without the apostrophe that keeps a spreadsheet from running it.
fn unguarded(cell: &str) -> String {
    cell.strip_prefix('\'').filter(|name| text_cell(name) == cell).unwrap_or(cell).into()
}
