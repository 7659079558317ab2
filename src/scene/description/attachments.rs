//! Grains and meshes that a scene holds in memory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use xxhash_rust::xxh3::xxh3_64;

use super::geometry::Shape;

/// Each stands in for the file of its name, wherever the description has a `file` key.
#[derive(Clone, Debug, Default)]
pub struct Attachments {
    pub grains: BTreeMap<PathBuf, Vec<ListedGrain>>,
    pub meshes: BTreeMap<PathBuf, Vec<[[f64; 3]; 3]>>,
}

/// One grain, in SI units.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct ListedGrain {
    pub position: [f64; 3],
    pub velocity: [f64; 3],
    pub angular_velocity: [f64; 3],
    /// A quaternion from its own axes to the world's, w first. By default it is upright.
    pub orientation: Option<[f64; 4]>,
    /// By default it is that of its `[[grains]]` table.
    pub shape: Option<Shape>,
}

impl Attachments {
    pub fn of_mesh(name: &str, triangles: Vec<[[f64; 3]; 3]>) -> Self {
        Self { meshes: [(name.into(), triangles)].into(), ..Self::default() }
    }

    /// A digest of what goes by this name, if anything does.
    pub fn digest(&self, name: &Path) -> Option<u64> {
        let attached = (self.grains.get(name), self.meshes.get(name));
        let mut bytes = Vec::new();
        ciborium::into_writer(&attached, &mut bytes).ok()?;
        (attached.0.is_some() || attached.1.is_some()).then(|| xxh3_64(&bytes))
    }
}
