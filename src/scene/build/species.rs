//! Gives the grains of a file their materials and groups.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Deserialize;

use super::grains::GrainBuilder;
use crate::io::import::lines::quoted;
use crate::io::import::table::{MOST_SPECIES, Species, Table};
use crate::scene::description::Grains;
use crate::scene::parse::spelling::suggestion;
use crate::{Error, Result};

/// The share by which a file's density may differ from the material's without a warning.
const DENSITY_TOLERANCE: f64 = 0.01;

/// The part of a run's `setup.json` that names the numbers in its dumps.
#[derive(Default, Deserialize)]
struct Legend {
    materials: Vec<Named>,
    groups: Vec<String>,
}

#[derive(Deserialize)]
struct Named {
    name: String,
}

impl Legend {
    fn of(dump: &Path) -> Option<Self> {
        let folder = std::path::absolute(dump).ok()?.parent()?.parent()?.to_owned();
        serde_json::from_slice(&std::fs::read(folder.join("setup.json")).ok()?).ok()
    }

    /// The names of a species' material and group, which a dump counts from 1.
    fn names(&self, species: &Species) -> Option<(&str, Option<&str>)> {
        let [material, group] =
            [&species.material, &species.group].map(|it| it.parse::<usize>().ok());
        let group = match group?.checked_sub(1) {
            Some(group) => Some(self.groups.get(group)?.as_str()),
            None => None,
        };
        Some((&self.materials.get(material?.checked_sub(1)?)?.name, group))
    }
}

/// The value that the keys of `types` are matched against, and the name of its column.
fn type_of(species: &Species) -> (&str, &'static str) {
    if species.material.is_empty() {
        (&species.atom_type, "type")
    } else {
        (&species.material, "material")
    }
}

impl GrainBuilder<'_> {
    /// The material number of each species in the file of a `[[grains]]` table.
    pub fn materials_for(&mut self, index: usize, table: &Table) -> Result<Vec<u16>> {
        let keys = self.keys;
        let file = table.path.display();
        let grains = &keys.grains[index];
        if table.species.len() > MOST_SPECIES
            && (grains.material.is_none() || !grains.types.is_empty())
        {
            return Err(Error::input(format!(
                "{file} has over {MOST_SPECIES} sets of a type, a material and a group; merge some"
            )));
        }
        let legend = table.is_lammps.then(|| Legend::of(&table.path).unwrap_or_default());
        let mut numbers = Vec::new();
        for species in &table.species {
            let refuse = |problem| Error::input(format!("{file}:{}: {problem}", species.line));
            let (material, group) =
                names(grains, species, legend.as_ref()).map_err(|problem| match problem {
                    Some(problem) => refuse(problem),
                    None => self.document.error(
                        &format!("grains.{index}.material"),
                        format!(
                            "is missing, and line {} of {file} names none; add it",
                            species.line
                        ),
                    ),
                })?;
            if !keys.materials.contains_key(material) {
                let cure = suggestion(
                    material,
                    &keys.materials.keys().map(String::as_str).collect::<Vec<_>>(),
                );
                return Err(refuse(format!(
                    "the scene has no [materials.{material}]; add it, or {cure}"
                )));
            }
            self.document.grain_material(keys, &format!("grains.{index}.file"), Some(material))?;
            if let Some((group, other)) =
                group.and_then(|group| Some((group, keys.namesake_of_group(group)?)))
            {
                return Err(refuse(format!(
                    "the group `{group}` has the name of a {other}; rename one"
                )));
            }
            numbers.push(self.materials.number(material, group));
        }
        let warnings = warning_about_types(grains, table)
            .into_iter()
            .chain(self.warning_about_density(table, &numbers));
        self.warnings
            .extend(warnings.map(|warning| format!("{file}: {warning}")).collect::<Vec<_>>());
        Ok(numbers)
    }

    fn warning_about_density(&self, table: &Table, numbers: &[u16]) -> Option<String> {
        table.species.iter().zip(numbers).find_map(|(species, &number)| {
            let (name, own) = (self.materials.name(number), self.materials.density(number));
            let differs = |density: &f64| (density / own - 1.0).abs() > DENSITY_TOLERANCE;
            let density = species.densities?.into_iter().find(differs)?;
            let cure = if table.units.is_none() && density < 0.02 * own {
                "if the file is in cgs, add `units = \"cgs\"`"
            } else {
                "change the material's `density`, or give each type its own material in `types`"
            };
            Some(format!(
                "grains like that of line {} have a density of {density} kg/m³, but take the {own} of `{name}`; {cure}",
                species.line
            ))
        })
    }
}

/// The names of a species' material and group. `Err(None)` means that nothing names a material.
fn names<'a>(
    grains: &'a Grains,
    species: &'a Species,
    legend: Option<&'a Legend>,
) -> std::result::Result<(&'a str, Option<&'a str>), Option<String>> {
    let (key, column) = type_of(species);
    let listed = grains.types.get(key);
    let group = listed.and_then(|it| it.group.as_deref()).or(grains.group.as_deref());
    let own = match legend {
        _ if species.material.is_empty() => None,
        Some(legend) => legend.names(species),
        None => Some((&*species.material, Some(&*species.group).filter(|it| !it.is_empty()))),
    };
    if let Some(material) = listed.and_then(|it| it.material.as_deref()) {
        return Ok((material, group.or(own.and_then(|own| own.1))));
    }
    if let Some(material) = &grains.material {
        return Ok((material, group));
    }
    let unlisted = format!(
        "nothing says what the {column} {} is made of; add `types.{key}.material = \"NAME\"` to its [[grains]] table",
        quoted(key)
    );
    let is_listable = !species.material.is_empty() || !grains.types.is_empty() && !key.is_empty();
    let (material, own_group) = own.ok_or(is_listable.then_some(unlisted))?;
    Ok((material, group.or(own_group)))
}

/// Warns if grains that the file tells apart become alike, or if `types` lists a type not in the
/// file.
fn warning_about_types(grains: &Grains, table: &Table) -> Option<String> {
    let present: BTreeSet<_> = table.species.iter().map(|species| type_of(species).0).collect();
    let column = type_of(&table.species[0]).1;
    let list = |keys: Vec<&str>| keys[..keys.len().min(8)].join(", ");
    let absent: Vec<_> =
        grains.types.keys().map(String::as_str).filter(|key| !present.contains(key)).collect();
    if !absent.is_empty() {
        return Some(format!("`types` lists {}, but no grain has that `{column}`", list(absent)));
    }
    let material = grains.material.as_ref()?;
    let unlisted: Vec<_> =
        present.into_iter().filter(|key| !grains.types.contains_key(*key)).collect();
    let has_groups =
        grains.group.is_none() && table.species.iter().any(|it| !matches!(&*it.group, "" | "0"));
    match (unlisted.len(), column) {
        (2.., "type") => Some(format!(
            "the types {0} are all made of `{material}`; to tell them apart, or to say that this is meant, list them \
             as in `types.{1} = {{ material = \"{material}\", group = \"NAME\" }}`",
            list(unlisted.clone()),
            unlisted[0]
        )),
        (2.., _) => Some(format!(
            "the materials {} all become `{material}`{}; to keep them, remove `material` from its [[grains]] table",
            list(unlisted),
            if has_groups { ", and lose their groups" } else { "" }
        )),
        _ if has_groups && grains.types.is_empty() => Some(
            "the column `group` is not used, as its [[grains]] table names a `material`".into(),
        ),
        _ => None,
    }
}
