//! Tells whether grains that a user has placed are clear of everything else.

use glam::DVec3;

use super::occupancy::Occupancy;
use super::seed::Seed;
use crate::model::{Kind, Model};
use crate::scene::geometry::catalogue::Catalogue;
use crate::scene::geometry::walls::Placed;

/// The grains and walls among which others are placed.
pub struct Clearance<'a> {
    pub model: &'a Model,
    pub catalogue: &'a Catalogue,
    pub walls: Vec<(&'a str, Placed)>,
    pub taken: Occupancy,
    /// The id of each grain in `taken`.
    pub ids: Vec<u32>,
}

impl Clearance<'_> {
    pub fn occupy(&mut self, id: u32, seed: Seed) {
        self.taken.insert_shape(seed);
        self.ids.push(id);
    }

    /// Whether a grain overlaps anything. The error says what its centre is inside, if anything.
    pub fn overlaps(&self, seed: &Seed) -> Result<bool, String> {
        let catalogue = self.catalogue;
        let is_convex = catalogue.is_convex(seed);
        let passes = self.model.materials[usize::from(seed.material)].passes;
        let mut walls = self.walls.iter().filter(|it| it.1.stops(passes));
        if let Some((name, _)) =
            walls.clone().find(|it| it.1.contains(seed.centre, seed.radius, is_convex))
        {
            return Err(format!("`{name}`"));
        }
        let is_round = |seed: &Seed| catalogue.kind(seed) == Kind::Sphere;
        let mut overlaps = walls.any(|(_, wall)| catalogue.crosses(seed, wall));
        for centre in self.images(seed.centre) {
            let own = Seed { centre, ..*seed };
            let meets =
                |other: &Seed| is_round(seed) && is_round(other) || catalogue.overlap(&own, other);
            if self.taken.overlapping(centre, seed.radius, meets).is_none() {
                continue;
            }
            let engulfs = |other: &Seed| {
                let both = is_convex && catalogue.is_convex(other);
                both && (catalogue.contains(other, centre)
                    || catalogue.contains(&own, other.centre))
            };
            if let Some(other) = self.taken.overlapping(centre, seed.radius, engulfs) {
                return Err(format!("grain {}", self.ids[other]));
            }
            overlaps = true;
        }
        Ok(overlaps)
    }

    /// A point, and its nearest periodic image along each axis that repeats.
    fn images(&self, centre: DVec3) -> Vec<DVec3> {
        let mut images = vec![centre];
        let Some(period) = self.model.period else { return images };
        let [start, size] =
            [period.start, period.size].map(|it| self.model.units.point_in_metres(it));
        for axis in (0..3).filter(|&axis| size[axis] > 0.0) {
            let way = (start[axis] + 0.5 * size[axis] - centre[axis]).signum();
            let shift = DVec3::AXES[axis] * size[axis] * way;
            images.extend(images.clone().into_iter().map(|image| image + shift));
        }
        images
    }
}
