//! Reads `series.csv` into named columns.

use std::collections::HashMap;
use std::path::Path;

use crate::Result;
use crate::io::results::reading::{damaged, text_of};
use crate::io::results::{Preamble, text_cell};

pub struct Series {
    columns: HashMap<String, Vec<f64>>,
    /// In the order of the file.
    pub names: Vec<String>,
}

impl Series {
    pub fn open(path: &Path, setup: &Preamble) -> Result<Self> {
        let text = text_of(path)?.ok_or_else(|| damaged(path, "it is missing"))?;
        // A run in progress may have written only part of the last row.
        let whole = &text[..text.rfind(['\n', '\r']).map_or(0, |end| end + 1)];
        let mut reader = csv::ReaderBuilder::new().from_reader(whole.as_bytes());
        let names = reader.headers().map_err(|cause| damaged(path, cause))?.clone();
        let is_missing = |name: &String| !names.iter().any(|it| it == text_cell(name));
        if let Some(name) = needed(setup).find(is_missing).filter(|_| !names.is_empty()) {
            return Err(damaged(path, format!("line 1 has no column `{name}`")));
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
        let names: Vec<_> = names.iter().map(String::from).collect();
        Ok(Self { columns: names.iter().cloned().zip(columns).collect(), names })
    }

    /// The named column, which is empty if the file has no such column.
    pub fn column(&self, name: &str) -> &[f64] {
        self.columns.get(&text_cell(name)).map_or(&[], Vec::as_slice)
    }

    /// What the columns with this ending belong to: `lid` for `lid_travel`.
    pub fn owners(&self, ending: &str) -> Vec<String> {
        self.names
            .iter()
            .filter_map(|name| name.strip_suffix(ending)?.strip_suffix('_'))
            .map(String::from)
            .collect()
    }

    /// The samples of a column that end within a window of time. If none does, it is the next one.
    pub fn within(&self, name: &str, [from, to]: [f64; 2]) -> &[f64] {
        let column = self.column(name);
        let [first, end] = [from, to]
            .map(|edge| self.column("time").partition_point(|&time| time <= edge * (1.0 + 1e-12)));
        column.get(first..end.max(first + 1)).unwrap_or_default()
    }

    pub fn mean(&self, name: &str, window: [f64; 2]) -> f64 {
        let values = self.within(name, window);
        values.iter().sum::<f64>() / values.len() as f64
    }

    pub fn over_time(&self, values: impl IntoIterator<Item = f64>) -> Vec<(f64, f64)> {
        self.column("time").iter().copied().zip(values).collect()
    }

    pub fn curve(&self, name: &str) -> Vec<(f64, f64)> {
        self.over_time(self.column(name).iter().copied())
    }
}

/// The required columns. Without one of them, the report would omit a plot or misjudge the run.
fn needed(setup: &Preamble) -> impl Iterator<Item = String> {
    let always = ["time", "grains", "mass", "kinetic_energy", "max_overlap"].map(String::from);
    let forces =
        setup.walls.iter().flat_map(|it| ["x", "y", "z"].map(|axis| format!("{it}_f{axis}")));
    let weighed = [&setup.sinks, &setup.sources, &setup.flows].into_iter().flatten();
    let bands = setup
        .bands
        .iter()
        .flat_map(|it| (0..it.centres.len()).map(|band| format!("{}_pressure_{band}", it.name)));
    always.into_iter().chain(forces).chain(weighed.map(|it| format!("{it}_mass"))).chain(bands)
}
