//! Alternating tilings of space, which let a GPU sweep all the colours of a tile in one workgroup.
//!
//! Each phase cuts space into boxes, and a pair belongs to the first phase in which its two grains
//! share a box. The tiles of a phase then share no grain, so a sweep over the phases is still
//! Gauss-Seidel. The planes of the phases never coincide, so each phase leaves few pairs for the
//! next. The last phase has one tile, which takes all that are left.

use super::grid::Bounds;
use crate::model::{Period, Point, QUANTA_PER_UNIT};

pub const MOST_PHASES: usize = 5;
/// Tiles are measured in units of 2^shift quanta.
pub const TILE_SHIFT: u32 = 16;

/// The grains in a tile of a dense bed. A workgroup has seats for an eighth more.
const GRAINS_PER_TILE: f64 = 450.0;
const DENSE_PACKING: f64 = 0.62;
/// A phase has at most one tile for so many grains. Beyond that, distant boxes share a tile.
const LEAST_GRAINS_PER_TILE: u64 = 48;
const SPARE_TILES: u64 = 27;
/// The width of each phase's boxes and the offset of its planes, in widths of the first phase's.
const PATTERN: [(f64, f64); MOST_PHASES - 1] = [(1.0, 0.0), (1.0, 0.5), (2.0, 0.25), (8.0, 0.75)];
/// From this many grains on, three tilings leave more pairs than one workgroup should take.
const MANY_GRAINS: u64 = 100_000;

#[derive(Clone, Debug)]
pub struct Tiling {
    pub phases: Vec<Phase>,
}

#[derive(Clone, Copy, Debug)]
pub struct Phase {
    /// The corner of the first box, and the size of each box.
    pub corner: [u32; 3],
    pub sides: [u32; 3],
    /// The number of boxes along each axis, after which the tiles repeat.
    pub counts: [u32; 3],
}

impl Tiling {
    /// `volume` is the mean volume of a grain.
    pub fn new(bounds: &Bounds, period: Option<Period>, grains: u64, volume: f64) -> Self {
        let width = (GRAINS_PER_TILE * volume / DENSE_PACKING).cbrt();
        let most = Self::most_in_phase(grains);
        let used = PATTERN.len() - usize::from(grains < MANY_GRAINS);
        let phases = PATTERN[..used].iter().map(|&(wide, offset)| {
            Phase::new(bounds, period, [wide * width, offset * width]).with_at_most(most)
        });
        let rest = Phase { corner: [0; 3], sides: [1; 3], counts: [1; 3] };
        Self { phases: phases.chain([rest]).collect() }
    }

    pub fn most_in_phase(grains: u64) -> u64 {
        grains / LEAST_GRAINS_PER_TILE + SPARE_TILES
    }

    /// The phase of a pair of grains.
    pub fn phase_of(&self, a: Point, b: Point) -> usize {
        self.phases.iter().take_while(|phase| phase.tile_of(a) != phase.tile_of(b)).count()
    }
}

impl Phase {
    fn new(bounds: &Bounds, period: Option<Period>, [width, offset]: [f64; 2]) -> Self {
        let coarse = |units: f64| units * QUANTA_PER_UNIT / f64::from(1 << TILE_SHIFT);
        let (side, offset) = (coarse(width).max(1.0), coarse(offset));
        let axes = [0, 1, 2].map(|axis| match period.filter(|period| period.size[axis] > 0) {
            // A whole number of boxes spans a period, so that a tile continues across the seam.
            Some(Period { start, size }) => {
                let length = (size[axis] >> TILE_SHIFT) as f64;
                let count = (length / side).ceil();
                let corner = (start[axis] >> TILE_SHIFT) as f64 - length - offset;
                (corner, (length / count).ceil(), count)
            }
            None => {
                let corner = coarse(bounds.min[axis].into()) - offset;
                (corner, side, ((coarse(bounds.size()[axis]) + offset) / side).ceil())
            }
        });
        Self {
            corner: axes.map(|axis| axis.0 as i64 as u32),
            sides: axes.map(|axis| (axis.1 as u32).max(1)),
            counts: axes.map(|axis| (axis.2 as u32).max(1)),
        }
    }

    /// Shortens the longest row of boxes until there are few enough. One stray grain makes only
    /// one row long, so the bed keeps its tiles.
    fn with_at_most(mut self, most: u64) -> Self {
        while self.counts.map(f64::from).iter().product::<f64>() > most as f64 {
            if let Some(longest) = self.counts.iter_mut().max() {
                *longest -= longest.div_ceil(8);
            }
        }
        self
    }

    pub fn tiles(&self) -> u32 {
        self.counts.iter().product()
    }

    pub fn tile_of(&self, point: Point) -> u32 {
        (0..3).rev().fold(0, |tile, axis| {
            let inside = ((point[axis] >> TILE_SHIFT) as u32).wrapping_sub(self.corner[axis]);
            tile * self.counts[axis] + inside / self.sides[axis] % self.counts[axis]
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The share of the pairs of a cubic lattice of unit spacing that each phase takes.
    fn shares(bounds: Bounds, period: Option<Period>) -> Vec<f64> {
        let tiling = Tiling::new(&bounds, period, 64_000, 0.6);
        let at = |cell: [i64; 3]| cell.map(|index| (index % 40) << 24);
        let mut shares = vec![0.0; tiling.phases.len()];
        let span = if period.is_some() { 40 } else { 39 };
        for index in 0..span * span * span {
            let cell = [index % span, index / span % span, index / span / span];
            for step in [[1, 0, 0], [0, 1, 0], [0, 0, 1]] {
                let other = [0, 1, 2].map(|axis| cell[axis] + step[axis]);
                shares[tiling.phase_of(at(cell), at(other))] += 1.0 / (3 * span.pow(3)) as f64;
            }
        }
        assert!(u64::from(tiling.phases[0].tiles()) <= Tiling::most_in_phase(64_000));
        shares
    }

    #[test]
    fn the_last_phase_gets_hardly_a_pair_even_across_a_seam_or_beside_a_stray_grain() {
        let bed = Bounds { min: [0; 3], max: [39; 3] };
        let stray = Bounds { min: [0, 0, -1_000_000], ..bed };
        let period = Period { start: [0; 3], size: [40 << 24; 3] };
        for shares in [shares(bed, None), shares(stray, None), shares(bed, Some(period))] {
            assert!((0.8..0.9).contains(&shares[0]) && shares[3] < 0.002, "{shares:?}");
        }
    }
}
