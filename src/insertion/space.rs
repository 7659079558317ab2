//! The part of a region that is clear of the walls, in which a fill may place grains.

use glam::DVec3;

use super::band::Band;
use super::occupancy::Occupancy;
use crate::model::SurfaceShape;
use crate::scene::description::Region;
use crate::scene::geometry::walls::Placed;

pub struct Space<'a> {
    pub region: Placed,
    pub walls: &'a [Placed],
    pub min: DVec3,
    pub size: DVec3,
    pub volume: f64,
    /// Centres must lie in it.
    pub band: Band,
}

pub fn volume_of(region: Region) -> f64 {
    Space::new(Placed::new(&region.into()), &[]).volume
}

/// The corners of a region's bounding box.
pub fn bounds_of(region: Region) -> [DVec3; 2] {
    let Space { min, size, .. } = Space::new(Placed::new(&region.into()), &[]);
    [min, min + size]
}

impl<'a> Space<'a> {
    pub fn new(region: Placed, walls: &'a [Placed]) -> Self {
        let (min, max, volume) = match region.shape {
            SurfaceShape::Revolved { axis, from: [near, _], to: [far, length] } => {
                let axis = DVec3::from(axis.to_array());
                let rim = (1.0 - axis * axis).max(DVec3::ZERO).map(f64::sqrt);
                let volume =
                    std::f64::consts::FRAC_PI_3 * length * (near * near + near * far + far * far);
                let end = axis * length;
                ((-rim * near).min(end - rim * far), (rim * near).max(end + rim * far), volume)
            }
            SurfaceShape::Block { min, max } => {
                let [min, max] = [min, max].map(|corner| DVec3::from(corner.to_array()));
                (min, max, (max - min).element_product())
            }
            _ => (DVec3::ZERO, DVec3::ZERO, 0.0),
        };
        Self { min: region.anchor + min, region, walls, size: max - min, volume, band: Band::ALL }
    }

    pub fn is_free(&self, centre: DVec3, radius: f64, taken: &Occupancy) -> bool {
        let clear = radius * (1.0 - 1e-9);
        self.depth(centre, radius) >= clear
            && self.walls.iter().all(|wall| wall.distance(centre, radius) >= clear)
            && taken.overlapping(centre, radius, |_| true).is_none()
    }

    /// Points that are spread evenly over the places where a sphere's centre could lie.
    pub fn free_points(&self, radius: f64) -> Vec<DVec3> {
        const SAMPLES: u32 = 1 << 18;
        let room = (self.size - 2.0 * radius).max(DVec3::ZERO);
        let points = even_points(SAMPLES).map(|it| self.min + self.size / 2.0 + room * (it - 0.5));
        let grain = radius.max(self.size.length() / 1000.0);
        points.filter(|&point| self.clearance(point, grain) >= radius * (1.0 - 1e-9)).collect()
    }

    /// The distance from a point to the nearest wall or side of the region. It is negative beyond one.
    pub fn clearance(&self, point: DVec3, grain: f64) -> f64 {
        let walls = self.walls.iter().map(|wall| wall.distance(point, grain));
        walls.fold(self.depth(point, grain), f64::min)
    }

    /// How far inside the region a point lies.
    pub fn depth(&self, point: DVec3, grain: f64) -> f64 {
        let SurfaceShape::Revolved { axis, from: [near, _], to: [far, length] } = self.region.shape
        else {
            return -self.region.distance(point, grain);
        };
        let axis = DVec3::from(axis.to_array());
        let offset = point - self.region.anchor;
        let height = offset.dot(axis);
        let spare = near + (far - near) * height / length - (offset - axis * height).length();
        (spare * length / length.hypot(far - near)).min(height).min(length - height)
    }

    /// The free sites of a face-centred cubic lattice of spheres of this radius.
    pub fn sites(&self, radius: f64, taken: &Occupancy) -> Vec<DVec3> {
        let pitch = radius * 2_f64.sqrt();
        let span = (self.size - 2.0 * radius).max(DVec3::ZERO);
        let counts = (span / pitch).floor();
        let corner = self.min + (self.size - counts * pitch) / 2.0;
        let [nx, ny, nz] = counts.as_u64vec3().to_array();
        let rows = (0..=nz).flat_map(|z| (0..=ny).map(move |y| (y, z)));
        let cells = rows.flat_map(|(y, z)| ((y + z) % 2..=nx).step_by(2).map(move |x| [x, y, z]));
        let sites = cells.map(|cell| corner + DVec3::from(cell.map(|index| index as f64)) * pitch);
        sites
            .filter(|&site| self.band.contains(site) && self.is_free(site, radius, taken))
            .collect()
    }
}

/// Points in the unit cube. They are a low-discrepancy sequence, which covers it more evenly than
/// chance.
pub fn even_points(count: u32) -> impl Iterator<Item = DVec3> {
    const STEPS: DVec3 =
        DVec3::new(0.819_172_513_396_164_5, 0.671_043_606_703_789_3, 0.549_700_477_901_970_3);
    (0..count).map(|index| (STEPS * f64::from(index) + 0.5).fract())
}

/// The share of a region's free volume that lies in any of the `earlier` regions, and the share of
/// its `centres` that do.
pub fn shares_within(
    region: Region,
    walls: &[Placed],
    earlier: &[Region],
    centres: &[DVec3],
) -> [f64; 2] {
    const SAMPLES: u32 = 4096;
    let own = Space::new(Placed::new(&region.into()), walls);
    let length = own.size.length() / 1000.0;
    let earlier: Vec<_> =
        earlier.iter().map(|&it| Space::new(Placed::new(&it.into()), &[])).collect();
    let points = even_points(SAMPLES).map(|point| own.min + own.size * point);
    let free: Vec<_> = points.filter(|&point| own.clearance(point, length) >= 0.0).collect();
    [&free[..], centres].map(|points| {
        let is_within = |&&point: &&DVec3| earlier.iter().any(|it| it.depth(point, length) >= 0.0);
        points.iter().filter(is_within).count() as f64 / points.len().max(1) as f64
    })
}
