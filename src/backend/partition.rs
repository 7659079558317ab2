//! Cuts space into a region for each rank, by recursive bisection, and decides when to cut it anew.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::model::Point;
use crate::physics::collision::grid::Bounds;

/// The regions are cut anew once the fullest has this many times the share that it had after the last cut.
const TOLERATED: f64 = 1.06;
/// A cut serves at least this many epochs.
const LEAST_EPOCHS: u32 = 16;
/// A rank is not overloaded by so few grains.
const FEW_GRAINS: f64 = 16.0;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Partition {
    /// Cut k lies between the ranks k and k + 1.
    cuts: Vec<Cut>,
    /// The epochs since the last cut.
    age: u32,
    /// The fullest rank's grains over the mean: just after that cut, and now.
    imbalance: [f64; 2],
}

/// A plane across an axis, at a whole number of units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
struct Cut {
    axis: usize,
    at: i32,
}

impl Partition {
    /// Gives each rank an equal share of the `points`.
    pub fn new(ranks: usize, points: impl Iterator<Item = Point>) -> Self {
        let mut partition = Self { cuts: vec![Cut::default(); ranks - 1], ..Self::default() };
        let mut cells: Vec<_> = points.map(|point| Bounds::around(point).min).collect();
        partition.bisect(0..ranks, &mut cells);
        partition
    }

    fn bisect(&mut self, ranks: Range<usize>, cells: &mut [[i32; 3]]) {
        if ranks.len() < 2 || cells.is_empty() {
            return;
        }
        let middle = ranks.start.midpoint(ranks.end);
        let mut quantile = |axis: usize, share: f64| {
            let index = (share * cells.len() as f64) as usize;
            cells.select_nth_unstable_by_key(index, |cell| cell[axis]).1[axis]
        };
        // A few stray grains must not choose the axis.
        let spreads =
            [0, 1, 2].map(|axis| i64::from(quantile(axis, 0.9)) - i64::from(quantile(axis, 0.1)));
        let axis = (0..3).rev().max_by_key(|&axis| spreads[axis]).unwrap_or_default();
        let share = (middle - ranks.start) as f64 / ranks.len() as f64;
        let nearest = quantile(axis, share);
        cells.sort_unstable_by_key(|cell| cell[axis]);
        let below = |at: i32| cells.partition_point(|cell| cell[axis] < at);
        let miss = |at: i32| below(at).abs_diff((share * cells.len() as f64) as usize);
        let at = if miss(nearest) <= miss(nearest + 1) { nearest } else { nearest + 1 };
        self.cuts[middle - 1] = Cut { axis, at };
        let (low, high) = cells.split_at_mut(below(at));
        self.bisect(ranks.start..middle, low);
        self.bisect(middle..ranks.end, high);
    }

    pub fn ranks(&self) -> usize {
        self.cuts.len() + 1
    }

    /// Follows the cuts down to one rank. `is_below` gets each cut and the first rank above it.
    fn descend(&self, mut is_below: impl FnMut(Cut, usize) -> bool) -> usize {
        let mut ranks = 0..self.ranks();
        while ranks.len() > 1 {
            let middle = ranks.start.midpoint(ranks.end);
            let goes_below = is_below(self.cuts[middle - 1], middle);
            ranks = if goes_below { ranks.start..middle } else { middle..ranks.end };
        }
        ranks.start
    }

    pub fn owner_of(&self, point: Point) -> usize {
        let cell = Bounds::around(point).min;
        self.descend(|cut, _| cell[cut.axis] < cut.at)
    }

    pub fn region(&self, rank: usize) -> Bounds {
        let mut region = Bounds::ALL;
        self.descend(|Cut { axis, at }, middle| {
            if rank < middle {
                region.max[axis] = region.max[axis].min(at - 1);
            } else {
                region.min[axis] = region.min[axis].max(at);
            }
            rank < middle
        });
        region
    }

    /// Notes each rank's grains after an epoch.
    pub fn follow(&mut self, grains: &[u64]) {
        let mean = grains.iter().sum::<u64>() as f64 / grains.len() as f64;
        let most = grains.iter().max().map_or(0.0, |&most| most as f64);
        let now = (most + FEW_GRAINS) / (mean + FEW_GRAINS);
        let settled = if self.age == 0 { now } else { self.imbalance[0].min(now) };
        self.imbalance = [settled, now];
        self.age = self.age.saturating_add(1);
    }

    /// Whether the load has shifted. A cut that could not be even, as through a tiny bed, is tried
    /// again only now and then.
    pub fn is_stale(&self) -> bool {
        let [settled, now] = self.imbalance;
        let patience = if now > TOLERATED * settled { 1 } else { 16 };
        now > TOLERATED && self.age >= patience * LEAST_EPOCHS
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column() -> impl Iterator<Item = Point> {
        (0..40_000_i64).map(|it| [it % 20, it / 20 % 20, it / 400].map(|units| units << 25))
    }

    #[test]
    fn regions_are_even_and_hold_their_own_points() {
        for ranks in [1, 2, 3, 8, 13] {
            let partition = Partition::new(ranks, column());
            let mut counts = vec![0; ranks];
            for point in column() {
                let holders = (0..ranks).filter(|&rank| partition.region(rank).contains(point));
                assert_eq!(holders.collect::<Vec<_>>(), [partition.owner_of(point)]);
                counts[partition.owner_of(point)] += 1;
            }
            assert!(counts.iter().all(|&count| count * ranks < 46_000), "{counts:?}");
        }
    }

    #[test]
    fn a_partition_grows_stale_only_as_the_load_shifts() {
        let mut partition = Partition::new(2, column());
        (0..100).for_each(|_| partition.follow(&[1010, 990]));
        assert!(!partition.is_stale());
        partition.follow(&[1000, 800]);
        assert!(partition.is_stale());
    }
}
