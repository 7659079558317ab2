//! Grains and meshes that a scene holds in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use crate::model::NewGrain;

/// Each stands in for the file of its name, wherever the description has a `file` key.
#[derive(Clone, Debug, Default)]
pub struct Attachments {
    pub grains: BTreeMap<PathBuf, Vec<NewGrain>>,
    pub meshes: BTreeMap<PathBuf, Vec<[[f64; 3]; 3]>>,
}

impl Attachments {
    /// A digest of what goes by this name, if anything does.
    pub fn digest(&self, name: &Path) -> Option<u64> {
        let attached = (self.grains.get(name), self.meshes.get(name));
        let mut bytes = Vec::new();
        ciborium::into_writer(&attached, &mut bytes).ok()?;
        (attached.0.is_some() || attached.1.is_some()).then(|| xxh3_64(&bytes))
    }
}
