//! The broadphase's spatial hash, with one level for each doubling of the swept sphere's radius.
//!
//! A cell's bucket is its index in a row-major box, modulo the size of the table. Cells inside the
//! box never collide, those outside merely share buckets, and neighbours always lie at fixed
//! offsets.

use serde::{Deserialize, Serialize};

use crate::model::Point;

/// A level's cells are 2^shift quanta wide. The levels span from the smallest grain to the largest
/// swept sphere.
pub const FINEST_SHIFT: u32 = 18;
pub const LEVELS: usize = 12;
pub const BUCKETS_PER_BLOCK: u32 = 64;

/// The box that holds every grain's centre, in units, rounded down.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub struct Bounds {
    pub min: [i32; 3],
    pub max: [i32; 3],
}

impl Bounds {
    pub const EMPTY: Self = Self { min: [i32::MAX; 3], max: [i32::MIN; 3] };

    pub const ALL: Self = Self { min: [i32::MIN; 3], max: [i32::MAX; 3] };

    pub fn around(point: Point) -> Self {
        let units = point.map(|quanta| (quanta >> 24) as i32);
        Self { min: units, max: units }
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: std::array::from_fn(|axis| self.min[axis].min(other.min[axis])),
            max: std::array::from_fn(|axis| self.max[axis].max(other.max[axis])),
        }
    }

    pub fn contains(&self, point: Point) -> bool {
        self.union(Self::around(point)) == *self
    }

    pub fn size(&self) -> [f64; 3] {
        std::array::from_fn(|axis| {
            (f64::from(self.max[axis]) - f64::from(self.min[axis]) + 1.0).max(1.0)
        })
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Grid {
    /// The number of buckets, a power of two.
    pub buckets: u32,
    /// The level that the smallest grain needs; finer ones stay empty.
    pub finest: usize,
    pub levels: [Level; LEVELS],
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Level {
    /// The change of bucket from one cell to the next along each axis.
    pub strides: [u32; 3],
    /// The bucket of the cell at the origin.
    pub origin: u32,
    /// The two strides that are not one, the smaller first.
    pub rows: [u32; 2],
}

impl Grid {
    /// `least_swept_radius` is the radius that the finest cells should hold.
    pub fn new(bounds: &Bounds, grains: usize, least_swept_radius: f64) -> Self {
        Self::from_level(bounds, grains, level_for(least_swept_radius, 0))
    }

    /// A grid whose finest level is given.
    pub fn from_level(bounds: &Bounds, grains: usize, finest: usize) -> Self {
        let buckets = Self::buckets_for(grains);
        let size = bounds.size();
        // The longest axis runs slowest, so that a range of buckets is a thin slab.
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
        let mut levels = [Level::default(); LEVELS];
        let mut first_bucket = 0_u32;
        for (index, level) in levels.iter_mut().enumerate().skip(finest) {
            let shift = FINEST_SHIFT + index as u32;
            let cells = axes.map(|axis| (size[axis] * 2_f64.powi(24 - shift as i32)) as u64 + 3);
            // At least three cells each way, so that the 27 around any cell have distinct buckets.
            let plane = u64::from(buckets / 4);
            let short = cells[0].min(plane.isqrt());
            let middle = cells[1].min(plane / short);
            level.rows = [short as u32, (short * middle) as u32];
            level.strides[axes[0]] = 1;
            level.strides[axes[1]] = level.rows[0];
            level.strides[axes[2]] = level.rows[1];
            let corner = bounds.min.map(|units| (i64::from(units) << 24) - (1 << shift));
            level.origin = first_bucket.wrapping_sub(level.unwrapped_bucket(corner, shift));
            first_bucket = first_bucket.wrapping_add(level.rows[1].wrapping_mul(cells[2] as u32));
        }
        Self { buckets, finest, levels }
    }

    pub fn buckets_for(grains: usize) -> u32 {
        (2 * grains).next_power_of_two().max(1024) as u32
    }

    /// The finest level whose cells are as wide as a ball of this radius.
    pub fn level(&self, radius: f64) -> usize {
        level_for(radius, self.finest)
    }

    /// The block-Jacobi block of a point: a cube four cells wide. Distant cubes may count as one
    /// block.
    pub fn block(&self, point: Point) -> u32 {
        self.bucket(self.finest + 2, point) & (self.blocks() - 1)
    }

    pub fn blocks(&self) -> u32 {
        self.buckets / BUCKETS_PER_BLOCK
    }

    #[inline]
    pub fn bucket(&self, level: usize, point: Point) -> u32 {
        self.levels[level].unwrapped_bucket(point, FINEST_SHIFT + level as u32) & (self.buckets - 1)
    }
}

impl Level {
    #[inline]
    fn unwrapped_bucket(&self, point: Point, shift: u32) -> u32 {
        (0..3).fold(self.origin, |bucket, axis| {
            bucket.wrapping_add(((point[axis] >> shift) as u32).wrapping_mul(self.strides[axis]))
        })
    }
}

fn level_for(radius: f64, finest: usize) -> usize {
    let holds = |level: usize| f64::from(1 << level) / f64::from(1 << (25 - FINEST_SHIFT));
    (finest..LEVELS).find(|&level| radius <= holds(level)).unwrap_or(LEVELS - 1)
}
