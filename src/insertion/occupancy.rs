//! Tells whether a new grain would overlap one that has been placed.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::seed::Seed;
use crate::scene::description::numbers::UPRIGHT;

/// The orientation and form of a plain sphere, which is always form 0.
const PLAIN: ([f64; 4], u32) = (UPRIGHT, 0);

/// The placed grains, in a hash grid for each power of two in diameter.
#[derive(Default)]
pub struct Occupancy {
    levels: Vec<Level>,
    spheres: Vec<Placed>,
    /// The orientation and form of each grain, up to the last one inserted with a shape.
    shapes: Vec<([f64; 4], u32)>,
}

struct Level {
    /// The cell size: between one and two times the diameter of each sphere in this level.
    cell: f64,
    largest_radius: f64,
    /// The latest sphere in each cell, which heads a linked list.
    heads: FxHashMap<[i32; 3], u32>,
}

struct Placed {
    centre: DVec3,
    radius: f64,
    earlier_in_cell: Option<u32>,
}

impl Occupancy {
    pub fn insert(&mut self, centre: DVec3, radius: f64) {
        let cell = (2.0 * radius).log2().ceil().exp2();
        let index = self.levels.iter().position(|level| level.cell == cell).unwrap_or_else(|| {
            self.levels.push(Level { cell, largest_radius: 0.0, heads: FxHashMap::default() });
            self.levels.len() - 1
        });
        let level = &mut self.levels[index];
        level.largest_radius = level.largest_radius.max(radius);
        let key = (centre / cell).floor().as_i64vec3().as_ivec3().to_array();
        let earlier_in_cell = level.heads.insert(key, self.spheres.len() as u32);
        self.spheres.push(Placed { centre, radius, earlier_in_cell });
    }

    pub fn insert_shape(&mut self, seed: Seed) {
        self.shapes.resize(self.count(), PLAIN);
        self.shapes.push((seed.orientation, seed.form));
        self.insert(seed.centre, seed.radius);
    }

    /// Removes all but the first `count` grains.
    pub fn truncate(&mut self, count: usize) {
        if count < self.spheres.len() {
            let Self { spheres, mut shapes, .. } = std::mem::take(self);
            spheres
                .into_iter()
                .take(count)
                .for_each(|sphere| self.insert(sphere.centre, sphere.radius));
            shapes.truncate(count);
            self.shapes = shapes;
        }
    }

    pub fn has_shapes(&self) -> bool {
        !self.shapes.is_empty()
    }

    pub fn count(&self) -> usize {
        self.spheres.len()
    }

    /// Visits the insertion index of each grain whose bounding sphere comes within `radius` of
    /// `centre`.
    pub fn each_within(&self, centre: DVec3, radius: f64, mut visit: impl FnMut(usize)) {
        self.find(centre, radius, |index| {
            visit(index);
            false
        });
    }

    /// The centre and the radius of a grain's bounding sphere.
    pub fn sphere(&self, index: usize) -> (DVec3, f64) {
        (self.spheres[index].centre, self.spheres[index].radius)
    }

    /// The insertion index of some grain whose bounding sphere comes within `radius` of `centre`,
    /// and for which `counts` is true.
    pub fn overlapping(
        &self,
        centre: DVec3,
        radius: f64,
        counts: impl Fn(&Seed) -> bool,
    ) -> Option<usize> {
        let seed = |index: usize| {
            let Placed { centre, radius, .. } = self.spheres[index];
            let (orientation, form) = self.shapes.get(index).copied().unwrap_or(PLAIN);
            Seed { centre, radius, orientation, form, ..Seed::default() }
        };
        self.find(centre, radius, |index| counts(&seed(index)))
    }

    fn find(
        &self,
        centre: DVec3,
        radius: f64,
        mut counts: impl FnMut(usize) -> bool,
    ) -> Option<usize> {
        for level in &self.levels {
            let corner = |sign: f64| {
                ((centre + sign * (radius + level.largest_radius)) / level.cell)
                    .floor()
                    .as_i64vec3()
            };
            let low = corner(-1.0);
            let high = corner(1.0);
            for z in low.z..=high.z {
                for y in low.y..=high.y {
                    for x in low.x..=high.x {
                        let mut next = level.heads.get(&[x as i32, y as i32, z as i32]).copied();
                        while let Some(index) = next {
                            let other = &self.spheres[index as usize];
                            if other.centre.distance_squared(centre)
                                < (radius + other.radius).powi(2)
                                && counts(index as usize)
                            {
                                return Some(index as usize);
                            }
                            next = other.earlier_in_cell;
                        }
                    }
                }
            }
        }
        None
    }
}
