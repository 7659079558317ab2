//! What the gauges have read in an epoch. A grid may have millions of cells, of which the grains
//! visit few, so only those that have a reading are stored.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// The most readings that are added at once.
const RUN: usize = 7;

/// Runs of readings, by the index of the first of each. No two runs have the same reading.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Readings(FxHashMap<usize, [f64; RUN]>);

impl Readings {
    /// Keeps those of all the readings that are not zero.
    pub fn from_dense(all: impl Iterator<Item = f64>) -> Self {
        let mut readings = Self::default();
        for (index, value) in all.enumerate().filter(|it| it.1 != 0.0) {
            readings.0.entry(index - index % RUN).or_default()[index % RUN] = value;
        }
        readings
    }

    /// Adds `values` to the readings from the index `first` on.
    #[inline]
    pub fn add(&mut self, first: usize, values: &[f64]) {
        let totals = self.0.entry(first).or_default();
        totals.iter_mut().zip(values).for_each(|(total, value)| *total += value);
    }

    pub fn with_room_for(runs: usize) -> Self {
        Self(FxHashMap::with_capacity_and_hasher(runs, Default::default()))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.reserve(other.0.len());
        other.0.iter().for_each(|(&first, values)| self.add(first, values));
    }

    /// The index and the value of each reading that is not zero, in any order.
    pub fn iter(&self) -> impl Iterator<Item = (usize, f64)> {
        let all = self.0.iter().flat_map(|(&first, &values)| (first..).zip(values));
        all.filter(|it| it.1 != 0.0)
    }
}
