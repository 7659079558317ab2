//! The materials and groups of a scene's grains, as the results name and number them.

use serde::{Deserialize, Serialize};

use crate::model::{Model, State};

/// A material that grains are made of.
#[derive(Debug, Deserialize, Serialize)]
pub struct GrainMaterial {
    pub name: String,
    pub density: f64,
}

impl GrainMaterial {
    /// The materials of the model's grains, sorted by name.
    pub fn all(model: &Model) -> Vec<Self> {
        let of_grains = model.materials.iter().filter_map(|material| {
            Some(Self { name: material.name.clone(), density: material.grain_density? })
        });
        let mut all: Vec<_> = of_grains.collect();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|a, b| a.name == b.name);
        all
    }
}

/// A grain's material and group numbers, counted from 1 in the order of `setup.json`. Group 0 means
/// no group.
pub type Tag = [u16; 2];

/// The tag of each grain, or `None` if the scene has one grain material and no groups.
pub fn tags(state: &State, model: &Model) -> Option<Vec<Tag>> {
    let all = GrainMaterial::all(model);
    let tag = |material: &crate::model::Material| {
        let place = all.iter().position(|it| it.name == material.name);
        [place, material.group].map(|place| place.map_or(0, |place| place as u16 + 1))
    };
    let by_material: Vec<_> = model.materials.iter().map(tag).collect();
    (all.len() > 1 || !model.groups.is_empty()).then(|| {
        state.grains.iter().map(|grain| by_material[usize::from(grain.material)]).collect()
    })
}
