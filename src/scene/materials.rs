//! The materials of a scene, and the law of each pair of them.

use std::collections::HashMap;
use std::f64::consts::TAU;

use super::description::{self, Keys};
use super::document::{Document, suggestion};
use super::seed::Seed;
use crate::Result;
use crate::model::{Law, Material, Method, Units};
use crate::physics::contact::spring::damping_for;

const MOST_MATERIALS: usize = 1024;
const DEFAULT_POISSON_RATIO: f64 = 0.3;
/// In Pa: from a soft gel to beyond diamond. A smaller number is most likely in MPa or GPa.
const MODULI: std::ops::RangeInclusive<f64> = 1e3..=1e13;
/// Each key that a material and a pair share, with its greatest value.
const PROPERTIES: [(&str, f64); 5] = [
    ("friction", 100.0),
    ("restitution", 1.0),
    ("rolling_resistance", 100.0),
    ("spinning_resistance", 100.0),
    ("cohesion", 1e9),
];

impl description::Material {
    fn values(&self) -> [f64; 5] {
        [
            self.friction,
            self.restitution,
            self.rolling_resistance,
            self.spinning_resistance,
            self.cohesion,
        ]
    }
}

impl description::Pair {
    fn values(&self) -> [Option<f64>; 5] {
        [
            self.friction,
            self.restitution,
            self.rolling_resistance,
            self.spinning_resistance,
            self.cohesion,
        ]
    }
}

impl Keys {
    /// The smaller of two materials' values, unless a `[[pairs]]` table says otherwise.
    fn between(&self, a: &str, b: &str) -> [f64; 5] {
        let pair = self.pairs.iter().find(|pair| pair.between == [a, b] || pair.between == [b, a]);
        let [a, b] = [a, b].map(|name| self.materials[name].values());
        std::array::from_fn(|at| {
            pair.and_then(|pair| pair.values()[at]).unwrap_or(a[at].min(b[at]))
        })
    }

    pub fn restitution(&self, a: &str, b: &str) -> f64 {
        self.between(a, b)[1]
    }

    /// Hertz's reduced modulus of two materials, or zero if neither has a modulus.
    fn modulus_between(&self, a: &str, b: &str) -> f64 {
        let compliance = |name: &str| {
            let material = &self.materials[name];
            let ratio = material.poisson_ratio.unwrap_or(DEFAULT_POISSON_RATIO);
            material.youngs_modulus.map_or(0.0, |modulus| (1.0 - ratio * ratio) / modulus)
        };
        let sum = compliance(a) + compliance(b);
        if sum > 0.0 { sum.recip() } else { 0.0 }
    }

    pub fn has_moduli(&self) -> bool {
        self.materials.values().any(|material| material.youngs_modulus.is_some())
    }

    pub fn has_resistance(&self) -> bool {
        let own = self.materials.values().map(description::Material::values);
        let paired = self.pairs.iter().map(|pair| pair.values().map(Option::unwrap_or_default));
        own.chain(paired).any(|values| values[2] + values[3] > 0.0)
    }
}

/// Numbers each material, and each material that a group uses once more.
pub struct Materials<'a> {
    keys: &'a Keys,
    entries: Vec<(String, Option<usize>)>,
    pub groups: Vec<String>,
}

impl<'a> Materials<'a> {
    pub fn new(keys: &'a Keys) -> Self {
        let entries = keys.materials.keys().map(|name| (name.clone(), None)).collect();
        Self { keys, entries, groups: Vec::new() }
    }

    /// The scene must have a material of this name.
    pub fn number(&mut self, name: &str, group: Option<&str>) -> u16 {
        let group = group.map(|group| place_of(&mut self.groups, group.to_owned()));
        place_of(&mut self.entries, (name.to_owned(), group)) as u16
    }

    pub fn name(&self, number: u16) -> &str {
        &self.entries[usize::from(number)].0
    }

    pub fn density(&self, number: u16) -> f64 {
        self.keys.materials[self.name(number)].density.unwrap_or_default()
    }

    /// The materials, and the square tables of friction and of the other laws.
    pub fn in_units<'s>(
        &self,
        units: Units,
        grains: impl Iterator<Item = &'s Seed>,
    ) -> (Vec<Material>, Vec<f64>, Vec<Law>) {
        let mut is_of_grains = vec![false; self.entries.len()];
        grains.for_each(|seed| is_of_grains[usize::from(seed.material)] = true);
        let names = || self.entries.iter().map(|entry| entry.0.as_str());
        let pairs = names().flat_map(|a| names().map(move |b| (a, b)));
        let mut dampings = HashMap::new();
        let law = |(a, b)| {
            let [friction, restitution, rolling, spinning, work] = self.keys.between(a, b);
            // The pull-off force of two spheres, after Derjaguin, Muller and Toporov.
            let cohesion = TAU * work / units.kilograms;
            let modulus = self.keys.modulus_between(a, b) * units.metres / units.kilograms;
            let damping = if modulus > 0.0 {
                *dampings.entry(restitution.to_bits()).or_insert_with(|| damping_for(restitution))
            } else {
                0.0
            };
            (friction, Law { restitution, rolling, spinning, cohesion, modulus, damping })
        };
        let (friction, mut laws): (_, Vec<Law>) = pairs.map(law).unzip();
        if laws.iter().all(|law| *law == Law::default()) {
            laws.clear();
        }
        let material = |((name, group), number): (&(String, Option<usize>), u16)| Material {
            name: name.clone(),
            group: *group,
            grain_density: is_of_grains[usize::from(number)].then(|| self.density(number)),
            bulk: (units.kilograms / units.metres.powi(3) / self.density(number))
                .min(f32::MAX.into()),
        };
        (self.entries.iter().zip(0..).map(material).collect(), friction, laws)
    }
}

/// Adds it if it is new.
pub fn place_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

impl Document<'_> {
    pub fn check_materials(&self, keys: &Keys) -> Result<()> {
        self.at_most("materials", keys.materials.len(), MOST_MATERIALS)?;
        for (name, material) in &keys.materials {
            let users = keys
                .grains
                .iter()
                .flat_map(|it| it.types.values().map(|it| &it.material).chain([&it.material]))
                .chain(keys.sources.iter().map(|it| &it.material));
            let users = users.flatten().chain(keys.bodies.iter().map(|body| &body.material));
            let used =
                users.chain(keys.walls.iter().map(|wall| &wall.material)).any(|user| user == name)
                    || keys
                        .grains
                        .iter()
                        .any(|grains| grains.checkpoint.is_some() || grains.material.is_none());
            if !used && self.comes_from_override("materials", name) {
                let others = keys.materials.keys().filter(|other| *other != name);
                let cure = suggestion(name, &others.map(String::as_str).collect::<Vec<_>>());
                return Err(self.error(
                    &format!("materials.{name}"),
                    format!("is new, and nothing uses it; {cure}"),
                ));
            }
            self.check_properties(keys, &format!("materials.{name}"), material.values().map(Some))?;
            if let Some(density) = material.density {
                self.positive(&format!("materials.{name}.density"), density)?;
            }
            self.check_elasticity(keys, &format!("materials.{name}"), material)?;
        }
        for (index, pair) in keys.pairs.iter().enumerate() {
            let path = format!("pairs.{index}.between");
            self.require(pair.between.len() == 2, &path, "must name two materials")?;
            pair.between.iter().try_for_each(|name| self.material(keys, &path, name))?;
            let same =
                |other: &[String]| other == pair.between || other.iter().rev().eq(&pair.between);
            let fresh = !keys.pairs[..index].iter().any(|other| same(&other.between));
            self.require(fresh, &path, "repeats an earlier pair; keep one of them")?;
            let (path, some) =
                (format!("pairs.{index}"), pair.values().iter().any(Option::is_some));
            self.require(
                some,
                &path,
                "changes nothing; give it a `friction`, or another property",
            )?;
            self.check_properties(keys, &path, pair.values())?;
        }
        Ok(())
    }

    fn check_elasticity(
        &self,
        keys: &Keys,
        path: &str,
        material: &description::Material,
    ) -> Result<()> {
        let (modulus, ratio) = (format!("{path}.youngs_modulus"), format!("{path}.poisson_ratio"));
        let Some(value) = material.youngs_modulus else {
            let problem = "does nothing without a `youngs_modulus`; add that, or remove this";
            return self.require(material.poisson_ratio.is_none(), &ratio, problem);
        };
        let problem =
            format!("must be from 1e3 to 1e13, not {value}; give it in Pa, as 7e10 for 70 GPa");
        self.require(MODULI.contains(&value), &modulus, problem)?;
        let problem = "needs inertia, and the run is overdamped; remove one of the two";
        self.require(keys.run.drag.is_none(), &modulus, problem)?;
        let is_stable = material.poisson_ratio.is_none_or(|it| -1.0 < it && it <= 0.5);
        self.require(is_stable, &ratio, "must be above -1, and at most 0.5")
    }

    fn check_properties(&self, keys: &Keys, path: &str, values: [Option<f64>; 5]) -> Result<()> {
        for ((key, most), value) in PROPERTIES.into_iter().zip(values) {
            let (path, value) = (format!("{path}.{key}"), value.unwrap_or(0.0));
            self.require(
                (0.0..=most).contains(&value),
                &path,
                format!("must be from 0 to {most}, not {value}"),
            )?;
            let is_judged = keys.solver.method == Method::Apgd || keys.solver.safeguard;
            let problem = "is solved by sweeps alone; choose another solver.method than \"apgd\", without a safeguard";
            self.require(
                !(key.ends_with("resistance") && value > 0.0 && is_judged),
                &path,
                problem,
            )?;
            let is_damped = key == "restitution" && value > 0.0 && keys.run.drag.is_some();
            self.require(
                !is_damped,
                &path,
                "needs inertia, and the run is overdamped; remove one of the two",
            )?;
        }
        Ok(())
    }

    pub fn material(&self, keys: &Keys, path: &str, name: &str) -> Result<()> {
        if keys.materials.contains_key(name) {
            return Ok(());
        }
        let known: Vec<&str> = keys.materials.keys().map(String::as_str).collect();
        let cure = suggestion(name, &known);
        Err(self.error(path, format!("names `{name}`, but there is no [materials.{name}]; {cure}")))
    }

    /// One that grains are made of.
    pub fn grain_material(&self, keys: &Keys, path: &str, name: Option<&str>) -> Result<()> {
        let name = name.ok_or_else(|| self.error(path, "is missing; add it"))?;
        self.material(keys, path, name)?;
        let (density, weighable) =
            (format!("materials.{name}.density"), keys.materials[name].density.is_some());
        self.require(weighable, &density, "is missing; grains need one, in kg/m³")
    }
}
