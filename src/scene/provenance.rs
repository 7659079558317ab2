//! What a checkpoint says of its scene: enough to know it again, and to start another from it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::description::{Keys, Motion, Shape, WallShape};
use super::document::Document;
use super::grains::Workshop;
use super::poses::motions_in;
use super::seed::Seed;
use super::shapes::{Catalogue, Traits};
use crate::io::checkpoint::{self, Checkpoint};
use crate::model::{Contact, Hold, Model, Partner, State, Touch, Units};
use crate::{Error, Result};

/// The keys that a resumed run may change.
const FREE: [&str; 2] = ["run.duration", "output.checkpoint_every"];

#[derive(Clone, Deserialize, Serialize)]
pub struct Provenance {
    /// Every value of the scene by its path, and a digest of each file that it names.
    pub(super) values: BTreeMap<String, String>,
    pub units: Units,
    recipes: Vec<(Shape, Traits)>,
    /// The name and the group of each.
    materials: Vec<(String, Option<String>)>,
    surfaces: Vec<String>,
    bodies: Vec<String>,
    /// Those of each wall, with the pose that it took over from a checkpoint. Release 1 kept none.
    #[serde(default)]
    motions: Option<Vec<Vec<Motion>>>,
}

impl Provenance {
    pub const NOTE: &str = "scene";

    pub(super) fn new(
        values: BTreeMap<String, String>,
        keys: &Keys,
        model: &Model,
        catalogue: &Catalogue,
    ) -> Self {
        let material = |it: &crate::model::Material| {
            (it.name.clone(), it.group.map(|group| model.groups[group].clone()))
        };
        Self {
            values,
            units: model.units,
            recipes: catalogue.recipes.clone(),
            materials: model.materials.iter().map(material).collect(),
            surfaces: labels(model),
            bodies: model.bodies.iter().map(|body| body.name.clone()).collect(),
            motions: Some(keys.walls.iter().map(|wall| wall.motions.clone()).collect()),
        }
    }

    pub(super) fn motions_of(&self, wall: usize) -> Vec<Motion> {
        let kept = self.motions.as_ref().and_then(|all| all.get(wall));
        kept.cloned().unwrap_or_else(|| motions_in(&self.values, wall))
    }

    /// The first key in which another scene differs.
    pub(super) fn difference<'a>(
        &'a self,
        other: &'a BTreeMap<String, String>,
    ) -> Option<&'a String> {
        self.values.keys().chain(other.keys()).find(|&key| self.values.get(key) != other.get(key))
    }
}

/// What to know each surface by: its wall's or its body's name, and its rank there.
fn labels(model: &Model) -> Vec<String> {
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
    /// All that must stay as it is for a run to resume.
    pub fn fingerprint(&self, keys: &Keys) -> BTreeMap<String, String> {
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
        for (key, file) in
            tables.chain(meshes).map(|(key, file)| (key, file.clone())).chain(carried)
        {
            let mut digest = xxhash_rust::xxh3::Xxh3::new();
            // A file that cannot be read is reported where it is needed.
            std::fs::File::open(self.scene.folder.join(file))
                .and_then(|mut it| std::io::copy(&mut it, &mut digest))
                .ok();
            values.insert(key, format!("{:016x}", digest.digest()));
        }
        values
    }
}

/// The checkpoint that a `[[grains]]` table takes its grains from.
pub struct Start {
    pub table: usize,
    pub name: String,
    pub checkpoint: Checkpoint,
    pub warnings: Vec<String>,
    /// That which its run had reached.
    pub time: f64,
    pub provenance: Provenance,
}

/// What a changed scene needs of the simulation's own note.
#[derive(Deserialize)]
struct Reached {
    time: f64,
}

impl Start {
    /// `path` is a checkpoint, or a folder of results.
    pub fn read(document: &Document, table: usize, path: &Path) -> Result<Self> {
        let (path, key, mut warnings) =
            (document.scene.folder.join(path), format!("grains.{table}.checkpoint"), Vec::new());
        document.readable(&key, &path, path.metadata())?;
        let (file, checkpoint) = checkpoint::open(&path, &mut warnings)?.ok_or_else(|| {
            document.error(
                &key,
                "names a folder without a checkpoint; run that scene with output.checkpoint_every",
            )
        })?;
        let provenance = checkpoint.note(Provenance::NOTE, &file)?;
        let Reached { time } = checkpoint.note(checkpoint::PROGRESS, &file)?;
        Ok(Self { table, name: file.display().to_string(), checkpoint, warnings, time, provenance })
    }

    /// Its grains, of the scene's materials of the same names, unless the table names one for all.
    pub fn seeds(&self, shop: &mut Workshop) -> Result<Vec<Seed>> {
        let (Provenance { units, recipes, materials, .. }, table) =
            (&self.provenance, &shop.keys.grains[self.table]);
        let (mut forms, mut numbers) = (HashMap::from([(0, 0)]), HashMap::new());
        let mut seeds = Vec::new();
        for grain in &self.checkpoint.state.grains {
            let unknown = || {
                Error::input(format!(
                    "{} names a shape or a material that it does not hold; write it again",
                    self.name
                ))
            };
            let ((shape, traits), (material, group)) = recipes
                .get(grain.form as usize)
                .zip(materials.get(usize::from(grain.material)))
                .ok_or_else(unknown)?;
            if !forms.contains_key(&grain.form) {
                shop.document.check_traits(shop.keys, &format!("grains.{}", self.table), traits)?;
            }
            let form =
                *forms.entry(grain.form).or_insert_with(|| shop.catalogue.add(shape, traits));
            let name = table.material.as_ref().unwrap_or(material);
            if !numbers.contains_key(&grain.material) {
                shop.document.grain_material(
                    shop.keys,
                    &format!("grains.{}.checkpoint", self.table),
                    Some(name),
                )?;
            }
            let material = *numbers.entry(grain.material).or_insert_with(|| {
                shop.materials.number(name, table.group.as_deref().or(group.as_deref()))
            });
            let (seed, given) =
                (Seed::of(grain, *units), self.checkpoint.radii.get(grain.id as usize));
            let radius = given
                .filter(|&&given| given > 0.0 && traits.growth.is_none())
                .map_or(seed.radius, |&given| given);
            seeds.push(Seed { form, material, radius, ..seed });
        }
        Ok(seeds)
    }

    /// A body of the same name goes on from where it was.
    pub fn move_body(&self, name: &str, seed: Seed) -> Seed {
        let index = self.provenance.bodies.iter().position(|known| known == name);
        let Some(body) = index.and_then(|index| self.checkpoint.state.bodies.get(index)) else {
            return seed;
        };
        let units = self.provenance.units;
        Seed {
            centre: units.point_in_metres(body.position).into(),
            velocity: (body.velocity * units.metres).to_array().into(),
            angular_velocity: body.angular_velocity.to_array().into(),
            orientation: body.orientation,
            ..seed
        }
    }

    /// Gives the grains, whose ids now begin at `first`, the forces that they had between them and
    /// on walls of the same names, so that the bed does not sag.
    pub fn carry_forces(&self, model: &Model, first: u32, state: &mut State) {
        let (old, units, labels) = (&self.checkpoint.state, self.provenance.units, labels(model));
        let length = units.metres / model.units.metres;
        let force = length * units.kilograms / model.units.kilograms;
        let surfaces: Vec<_> = self
            .provenance
            .surfaces
            .iter()
            .map(|label| labels.iter().position(|it| it == label))
            .collect();
        let end = |end: Partner| match end.surface() {
            Some(surface) => {
                Some(Partner::from_surface((*surfaces.get(surface)?)?).with_part(end.part()))
            }
            None => Some(Partner(
                first + old.grains.binary_search_by_key(&end.0, |grain| grain.id).ok()? as u32,
            )),
        };
        fn moved<H: Copy>(
            all: &[Contact<H>],
            end: impl Fn(Partner) -> Option<Partner>,
            scale: impl Fn(H) -> H,
        ) -> Vec<Contact<H>> {
            let moved = |it: &Contact<H>| {
                Some(Contact {
                    grain: end(Partner(it.grain))?.0,
                    partner: end(it.partner)?,
                    history: scale(it.history),
                })
            };
            all.iter().filter_map(moved).collect()
        }
        state.contacts = moved(&old.contacts, end, |it| it.map(|x| x * force));
        if model.shapes.is_some() {
            state.touches = moved(&old.touches, end, |it| {
                let ball = crate::model::Ball { radius: it.ball.radius * length, ..it.ball };
                Touch { ball, approach: it.approach * length, ..it.map(|x| x * force) }
            });
        }
        if !model.laws.is_empty() {
            state.holds = moved(&old.holds, end, |it| Hold {
                torque: it.torque * (force * length),
                approach: it.approach * length,
            });
        }
    }
}
