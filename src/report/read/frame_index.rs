//! Reads the frames of a run, one at a time.

use std::path::{Path, PathBuf};

use super::vtp;
use crate::Result;
use crate::io::results::reading::{damaged, text_of};
use crate::io::results::{Layer, Snapshot};

/// The time and the file of each frame.
type Index = Vec<(f64, PathBuf)>;

pub struct FrameIndex {
    grains: Index,
    bodies: Index,
    walls: Index,
}

impl FrameIndex {
    pub fn open(folder: &Path) -> Result<Self> {
        // The other indexes are written before the grains', and so are never behind it.
        let grains = index(folder, Layer::Grains)?;
        Ok(Self {
            grains,
            bodies: index(folder, Layer::Bodies)?,
            walls: index(folder, Layer::Walls)?,
        })
    }

    /// Drops the frames after `time`, which a run that went back to a checkpoint may have left.
    pub fn end_at(&mut self, time: f64) {
        self.grains.truncate(self.grains.partition_point(|frame| frame.0 <= time));
    }

    pub fn count(&self) -> usize {
        self.grains.len()
    }

    /// The numbers of at most `most` frames, spread evenly from the first to the last.
    pub fn spread(&self, most: usize) -> Vec<usize> {
        let count = self.count();
        let chosen = self.count().min(most);
        let gaps = chosen.max(2) - 1;
        (0..chosen).map(|place| (place * (count - 1) + gaps / 2) / gaps).collect()
    }

    /// The time of each frame, and the file of its grains.
    pub fn grain_files(&self) -> &[(f64, PathBuf)] {
        &self.grains
    }

    pub fn frame(&self, number: usize) -> Result<Snapshot> {
        let (time, grains) = &self.grains[number];
        Ok(Snapshot {
            columns: Default::default(),
            time: *time,
            grains: vtp::solids(grains)?,
            parts: self.bodies.get(number).map_or(Ok(Vec::new()), |it| vtp::solids(&it.1))?,
            facets: self.walls.get(number).map_or(Ok(Vec::new()), |it| vtp::facets(&it.1))?,
        })
    }
}

fn index(folder: &Path, layer: Layer) -> Result<Index> {
    let path = folder.join(layer.index());
    let Some(text) = text_of(&path)? else { return Ok(Vec::new()) };
    let document = roxmltree::Document::parse(&text).map_err(|cause| damaged(&path, cause))?;
    let entry = |node: roxmltree::Node| {
        let time = node.attribute("timestep").and_then(|time| time.trim().parse().ok());
        time.zip(node.attribute("file").map(|file| folder.join(file))).ok_or_else(|| {
            let line = document.text_pos_at(node.range().start).row;
            damaged(&path, format!("line {line} needs a `timestep` and a `file`"))
        })
    };
    document.descendants().filter(|node| node.has_tag_name("DataSet")).map(entry).collect()
}
