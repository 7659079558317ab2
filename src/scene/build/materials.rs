//! Builds the materials of a scene, and the contact law of each pair of them.

use std::collections::HashMap;
use std::f64::consts::TAU;

use crate::model::{Law, Material, Model, Units};
use crate::physics::contact::spring::damping_for;
use crate::scene::description::{self, Description};

pub const MOST_MATERIALS: usize = 1024;
const DEFAULT_POISSON_RATIO: f64 = 0.3;
/// Valid moduli in Pa, from a soft gel to beyond diamond. A smaller value is probably in MPa or
/// GPa.
pub const MODULI: std::ops::RangeInclusive<f64> = 1e3..=1e13;
/// Each key that a material and a pair share, with its greatest value.
pub const PROPERTIES: [(&str, f64); 5] = [
    ("friction", 100.0),
    ("restitution", 1.0),
    ("rolling_resistance", 100.0),
    ("spinning_resistance", 100.0),
    ("cohesion", 1e9),
];

impl description::Material {
    pub fn values(&self) -> [f64; 5] {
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
    pub fn values(&self) -> [Option<f64>; 5] {
        [
            self.friction,
            self.restitution,
            self.rolling_resistance,
            self.spinning_resistance,
            self.cohesion,
        ]
    }
}

impl Description {
    /// A pair's `PROPERTIES`: the smaller of the two materials' values, unless `[[pairs]]`
    /// overrides it.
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

    /// The conductivity across a contact of two materials, whose conductance is twice this times its
    /// radius. A wall that has none conducts perfectly, and a grain that has none insulates.
    fn conductivity_between(&self, a: &str, b: &str) -> f64 {
        let resistivity = |name: &str| {
            let material = &self.materials[name];
            let usual = if material.heat_capacity.is_some() { f64::INFINITY } else { 0.0 };
            material.conductivity.map_or(usual, f64::recip)
        };
        let sum = resistivity(a) + resistivity(b);
        if sum > 0.0 { 2.0 / sum } else { 0.0 }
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

/// Numbers the materials. A material gets a further number for each group that uses it.
pub struct Materials<'a> {
    keys: &'a Description,
    entries: Vec<(String, Option<usize>)>,
    pub groups: Vec<String>,
}

impl<'a> Materials<'a> {
    pub fn new(keys: &'a Description) -> Self {
        let entries = keys.materials.keys().map(|name| (name.clone(), None)).collect();
        Self { keys, entries, groups: Vec::new() }
    }

    /// Goes on from the numbers that `model` has.
    pub fn of(keys: &'a Description, model: &Model) -> Self {
        let entries = model.materials.iter().map(|it| (it.name.clone(), it.group)).collect();
        Self { keys, entries, groups: model.groups.clone() }
    }

    /// The number of a material in a group. The scene must have a material of this name.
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

    /// The bit by which walls ignore the group of this material, or zero.
    pub fn passes(&self, number: u16) -> u32 {
        self.entries[usize::from(number)]
            .1
            .map_or(0, |group| self.keys.bits_of(&self.groups[group..=group]))
    }

    pub fn all_passes(&self) -> Vec<u32> {
        (0..self.entries.len() as u16).map(|number| self.passes(number)).collect()
    }

    /// The materials, and the square tables of friction and of the other laws.
    pub fn in_units(
        &self,
        units: Units,
        of_grains: impl Iterator<Item = u16>,
    ) -> (Vec<Material>, Vec<f64>, Vec<Law>) {
        let mut is_of_grains = vec![false; self.entries.len()];
        of_grains.for_each(|number| is_of_grains[usize::from(number)] = true);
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
            let per_radius =
                2.0 * self.keys.conductivity_between(a, b) * units.metres / units.kilograms;
            let conduction = if modulus > 0.0 { per_radius * (0.75 / modulus).cbrt() } else { 0.0 };
            (
                friction,
                Law { restitution, rolling, spinning, cohesion, modulus, damping, conduction },
            )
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
            passes: self.passes(number),
            heat_capacity: self.keys.materials[name].heat_capacity.unwrap_or(0.0),
            heating: self.keys.materials[name]
                .heat_source
                .zip(self.keys.materials[name].density)
                .map_or(0.0, |(watts, density)| watts / density),
        };
        (self.entries.iter().zip(0..).map(material).collect(), friction, laws)
    }
}

/// The index of `item` in `list`, to which it is appended if it is new.
pub fn place_of<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    list.iter().position(|known| *known == item).unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}
