//! Groups a file's grains into species, by atom type, material and group.

use std::collections::HashMap;

/// Rows of any further species all count as the last species.
pub const MOST_SPECIES: usize = 1024;

/// The rows that share an atom type, a material and a group.
pub struct Species {
    /// The atom type, material and group are each as the file writes them, or empty.
    pub atom_type: String,
    pub material: String,
    pub group: String,
    /// The line of the species' first row.
    pub line: u64,
    /// The least and the greatest density that its rows give, in kg/m³.
    pub densities: Option<[f64; 2]>,
}

#[derive(Default)]
pub struct SpeciesCounter {
    pub species: Vec<Species>,
    numbers: HashMap<[String; 3], usize>,
    /// The species of the previous row. Most rows share it, and then need no look-up.
    latest: usize,
}

impl SpeciesCounter {
    /// Adds a row, and returns the index of its species. `labels` are the row's atom type, material
    /// and group.
    pub fn add(&mut self, labels: [&str; 3], density: Option<f64>, line: u64) -> u16 {
        let is_alike = |it: &Species| [&*it.atom_type, &*it.material, &*it.group] == labels;
        if !self.species.get(self.latest).is_some_and(is_alike)
            && self.species.len() <= MOST_SPECIES
        {
            self.latest = *self.numbers.entry(labels.map(String::from)).or_insert_with(|| {
                let [atom_type, material, group] = labels.map(String::from);
                self.species.push(Species { atom_type, material, group, line, densities: None });
                self.species.len() - 1
            });
        }
        if let Some(density) = density {
            let [low, high] = self.species[self.latest].densities.get_or_insert([density; 2]);
            *low = low.min(density);
            *high = high.max(density);
        }
        self.latest as u16
    }
}
