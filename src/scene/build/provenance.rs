//! What a checkpoint records of its scene: enough to recognise it, and to start another scene from
//! it.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::model::{Model, Press, Units};
use crate::scene::changes::Changes;
use crate::scene::description::{Description, Motion, Shape, WallShape};
use crate::scene::geometry::catalogue::{Catalogue, Traits};
use crate::scene::parse::document::Document;

/// The keys that a resumed run may change.
const FREE: [&str; 2] = ["run.duration", "output.checkpoint_every"];

#[derive(Clone, Deserialize, Serialize)]
pub struct Provenance {
    /// Every value of the scene by its path, and a digest of each file that it names.
    pub values: BTreeMap<String, String>,
    pub units: Units,
    pub recipes: Vec<(Shape, Traits)>,
    /// The name and the group of each material.
    pub materials: Vec<(String, Option<String>)>,
    pub surfaces: Vec<String>,
    pub bodies: Vec<String>,
    /// The motions of each wall, including any pose inherited from a checkpoint. Release 1 stored
    /// none.
    #[serde(default)]
    motions: Option<Vec<Vec<Motion>>>,
    /// The presses as they began. Their stages, which may be steered, are left out.
    #[serde(default)]
    pub presses: Vec<Press>,
    #[serde(default)]
    pub has_fixed_grains: bool,
    /// How the run has been steered since.
    #[serde(default)]
    pub changes: Changes,
}

impl Provenance {
    pub const NOTE: &str = "scene";

    pub fn new(
        values: BTreeMap<String, String>,
        keys: &Description,
        model: &Model,
        catalogue: &Catalogue,
    ) -> Self {
        Self {
            values,
            units: model.units,
            recipes: catalogue.recipes.clone(),
            materials: named_materials(model),
            surfaces: labels(model),
            bodies: model.bodies[..model.own_bodies()]
                .iter()
                .map(|body| body.name.clone())
                .collect(),
            motions: Some(keys.walls.iter().map(|wall| wall.motions.clone()).collect()),
            presses: model
                .presses
                .iter()
                .map(|it| Press { stages: Vec::new(), ..it.clone() })
                .collect(),
            has_fixed_grains: model.has_fixed_grains,
            changes: Changes::default(),
        }
    }

    /// Notes the changes, and the materials and forms that they have added.
    pub fn follow(&mut self, changes: Changes, model: &Model, catalogue: &Catalogue) {
        self.changes = changes;
        self.materials = named_materials(model);
        self.recipes.extend_from_slice(&catalogue.recipes[self.recipes.len()..]);
    }

    /// The motions of a wall, as steering has left them.
    pub fn latest_motions_of(&self, wall: usize) -> Vec<Motion> {
        self.changes.motions.get(&wall).cloned().unwrap_or_else(|| self.motions_of(wall))
    }

    pub fn motions_of(&self, wall: usize) -> Vec<Motion> {
        let kept = self.motions.as_ref().and_then(|all| all.get(wall));
        kept.cloned().unwrap_or_else(|| motions_in(&self.values, wall))
    }

    /// The first key in which another scene differs.
    pub fn difference<'a>(&'a self, other: &'a BTreeMap<String, String>) -> Option<&'a String> {
        self.values.keys().chain(other.keys()).find(|&key| self.values.get(key) != other.get(key))
    }
}

fn named_materials(model: &Model) -> Vec<(String, Option<String>)> {
    let group = |group: usize| model.groups[group].clone();
    model.materials.iter().map(|it| (it.name.clone(), it.group.map(group))).collect()
}

/// A label that identifies each surface: its wall's or body's name, and its rank under that name.
pub fn labels(model: &Model) -> Vec<String> {
    let mut ranks = vec![0; model.wall_names.len()];
    let label = |(index, surface): (usize, &crate::model::Surface)| match surface.wall {
        Some(wall) => {
            ranks[wall] += 1;
            format!("wall {} {}", ranks[wall], model.wall_names[wall])
        }
        None => format!("body {}", model.bodies[index - model.surface_of(0)].name),
    };
    model.surfaces.iter().enumerate().map(label).collect()
}

impl Document<'_> {
    /// Every value and file digest that must be unchanged for a run to resume.
    pub fn fingerprint(&self, keys: &Description) -> BTreeMap<String, String> {
        let mut values = self.values();
        values.retain(|key, _| !FREE.contains(&key.as_str()));
        let tables =
            keys.grains.iter().enumerate().filter_map(|(index, it)| {
                Some((format!("grains.{index}.file"), it.file.as_ref()?))
            });
        let meshes = keys.walls.iter().enumerate().filter_map(|(index, wall)| match &wall.shape {
            WallShape::Mesh { file, .. } => Some((format!("walls.{index}.shape.file"), file)),
            _ => None,
        });
        let carried = keys.bodies.iter().enumerate().filter_map(|(index, body)| {
            body.mesh_file()
                .map(|(within, file)| (format!("bodies.{index}{within}.shape.file"), file))
        });
        let flow =
            keys.fluid.iter().filter_map(|it| Some(("fluid.file".into(), it.file.as_ref()?)));
        for (key, file) in
            tables.chain(meshes).chain(flow).map(|(key, file)| (key, file.clone())).chain(carried)
        {
            let digest = self
                .scene
                .attachments
                .digest(&file)
                .unwrap_or_else(|| digest_of(&self.scene.folder.join(&file)));
            values.insert(key, format!("{digest:016x}"));
        }
        values
    }
}

pub type Values = BTreeMap<String, String>;

/// The values within a table, keyed by the rest of their paths.
pub fn within<'a>(values: &'a Values, table: &str) -> Vec<(&'a str, &'a str)> {
    let start = format!("{table}.");
    let inner =
        |(key, value): (&'a String, &'a String)| Some((key.strip_prefix(&start)?, &**value));
    values.range(start.clone()..).map_while(inner).collect()
}

/// The motions that a scene gave a wall, rebuilt from its values.
pub fn motions_in(values: &Values, wall: usize) -> Vec<Motion> {
    let motion = |index: usize| {
        let mut table = toml::Table::new();
        for (key, text) in within(values, &format!("walls.{wall}.motions.{index}")) {
            let value = text.parse::<f64>().map_or_else(|_| text.into(), toml::Value::from);
            match key.split_once('.') {
                Some((list, _)) => {
                    let empty = toml::Value::Array(Vec::new());
                    table.entry(list).or_insert(empty).as_array_mut()?.push(value);
                }
                None => drop(table.insert(key.into(), value)),
            }
        }
        table.try_into().ok()
    };
    (0..).map_while(motion).collect()
}

fn digest_of(file: &Path) -> u64 {
    let mut digest = xxhash_rust::xxh3::Xxh3::new();
    // A file that cannot be read is reported where it is needed.
    std::fs::File::open(file).and_then(|mut it| std::io::copy(&mut it, &mut digest)).ok();
    digest.digest()
}
