//! `series.csv`, by column.

use std::collections::HashMap;
use std::path::Path;

use super::{damaged, text_of};
use crate::Result;
use crate::output::text_cell;

pub struct Series {
    columns: HashMap<String, Vec<f64>>,
}

impl Series {
    pub fn open(path: &Path) -> Result<Self> {
        let text = text_of(path)?.ok_or_else(|| damaged(path, "it is missing"))?;
        // A run that goes on may be in the middle of a row.
        let whole = &text[..text.rfind(['\n', '\r']).map_or(0, |end| end + 1)];
        let mut reader = csv::ReaderBuilder::new().from_reader(whole.as_bytes());
        let names = reader.headers().map_err(|cause| damaged(path, cause))?.clone();
        if !names.is_empty() && !names.iter().any(|name| name == "time") {
            return Err(damaged(path, "line 1 has no column `time`"));
        }
        let mut columns = vec![Vec::new(); names.len()];
        for row in reader.records() {
            let row = row.map_err(|cause| damaged(path, cause))?;
            for ((column, cell), name) in columns.iter_mut().zip(&row).zip(&names) {
                column.push(cell.trim().parse().map_err(|_| {
                    let line = row.position().map_or(0, csv::Position::line);
                    damaged(
                        path,
                        format!("line {line} has `{cell}` for `{name}`, which is no number"),
                    )
                })?);
            }
        }
        Ok(Self { columns: names.iter().map(String::from).zip(columns).collect() })
    }

    /// Empty, if there is none of that name.
    pub fn column(&self, name: &str) -> &[f64] {
        self.columns.get(&text_cell(name)).map_or(&[], Vec::as_slice)
    }

    pub fn over_time(&self, values: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
        self.column("time").iter().copied().zip(values).collect()
    }

    pub fn curve(&self, name: &str) -> Vec<(f64, f64)> {
        self.over_time(self.column(name).iter().copied())
    }
}
