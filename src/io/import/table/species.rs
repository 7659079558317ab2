//! What a file says that its grains are made of.

use std::collections::HashMap;

/// Rows of further species all count as the last.
pub const MOST_SPECIES: usize = 1024;

/// The rows that share an atom type, a material and a group.
pub struct Species {
    /// Each as it is written, or empty.
    pub atom_type: String,
    pub material: String,
    pub group: String,
    /// That of its first row.
    pub line: u64,
    /// The least and the greatest that its rows give, in kg/m³.
    pub densities: Option<[f64; 2]>,
}

#[derive(Default)]
pub struct Tally {
    pub species: Vec<Species>,
    numbers: HashMap<[String; 3], usize>,
    /// Most rows are like the one before, and then need no look-up.
    latest: usize,
}

impl Tally {
    /// The number of a row's species. `labels` are its atom type, its material and its group.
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
