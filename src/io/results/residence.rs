//! Writes `residence.csv`, which has a row for each grain that a sink removes.

use std::path::Path;

use super::log::{Log, number, text_cell};
use crate::Result;
use crate::model::Model;
use crate::simulation::Passage;

pub const FILE: &str = "residence.csv";
const HEADER: [&str; 8] = ["id", "sink", "group", "entered", "left", "residence", "radius", "mass"];

pub struct Residence(pub Log);

impl Residence {
    /// Opens the file, keeping the first `length` bytes of an existing one.
    pub fn open(folder: &Path, length: u64) -> Result<Self> {
        let mut log = Log::open(folder.join(FILE), length)?;
        log.append(log.is_empty().then(|| HEADER.map(String::from).into()))?;
        Ok(Self(log))
    }

    pub fn append(&mut self, passages: &[Passage], model: &Model) -> Result<()> {
        self.0.append(passages.iter().map(
            |&Passage { id, sink, group, times: [entered, left], radius, mass }| {
                let group = group.map(|group| text_cell(&model.groups[group])).unwrap_or_default();
                let names = [id.to_string(), text_cell(&model.sinks[sink].name), group];
                names
                    .into_iter()
                    .chain([entered, left, left - entered, radius, mass].map(number))
                    .collect()
            },
        ))
    }
}
