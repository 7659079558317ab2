//! Spreads spheres through a region, clear of the walls and of each other.

use glam::DVec3;
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use super::keys::Region;
use super::occupancy::Occupancy;
use super::walls::Placed;
use crate::model::SurfaceShape;

/// Random darts slow down sharply above this volume fraction, and jam at 0.38.
const LOOSE: f64 = 0.25;
const DARTS_PER_GRAIN: usize = 2000;

pub struct Fill<'a> {
    space: Space<'a>,
    random: Pcg64,
}

struct Space<'a> {
    region: Placed,
    walls: &'a [Placed],
    min: DVec3,
    size: DVec3,
    volume: f64,
}

impl<'a> Fill<'a> {
    /// Each `stream` of one `seed` is independent of the others.
    pub fn new(region: Region, walls: &'a [Placed], seed: u64, stream: usize) -> Self {
        let state = xxhash_rust::xxh3::xxh3_128_with_seed(&(stream as u64).to_le_bytes(), seed);
        Self { space: Space::new(Placed::new(&region.into()), walls), random: Pcg64::new(state, 0) }
    }

    /// Radii drawn evenly from `radius` ± `spread` times that, the largest first.
    pub fn radii(&mut self, count: usize, radius: f64, spread: f64) -> Vec<f64> {
        let mut radii: Vec<f64> =
            (0..count).map(|_| radius * (1.0 + spread * (2.0 * self.uniform() - 1.0))).collect();
        radii.sort_unstable_by(|a, b| b.total_cmp(a));
        radii
    }

    /// A centre for each of `radii`, or else the number that would fit.
    pub fn place(&mut self, radii: &[f64], taken: &mut Occupancy) -> Result<Vec<DVec3>, usize> {
        let solid: f64 = radii.iter().map(|&radius| sphere_volume(radius)).sum();
        // No lattice suits a wide range of sizes, but then the small grains find room in the gaps.
        let uneven = solid < 0.6 * radii.len() as f64 * sphere_volume(radii[0]);
        let (before, mut by_darts) = (taken.count(), 0);
        if solid < LOOSE * self.space.volume || uneven {
            let centres = self.throw_darts(radii, taken);
            if centres.len() == radii.len() {
                return Ok(centres);
            }
            let placed: f64 =
                radii[..centres.len()].iter().map(|&radius| sphere_volume(radius)).sum();
            by_darts = (radii.len() as f64 * placed / solid) as usize;
            taken.truncate(before);
        }
        self.shake_lattice(radii, taken).map_err(|sites| sites.max(by_darts))
    }

    fn throw_darts(&mut self, radii: &[f64], taken: &mut Occupancy) -> Vec<DVec3> {
        let mut centres = Vec::with_capacity(radii.len());
        for &radius in radii {
            let room = (self.space.size - 2.0 * radius).max(DVec3::ZERO);
            let free = (0..DARTS_PER_GRAIN).find_map(|_| {
                let centre = self.space.min + radius + room * self.in_cube();
                self.space.is_free(centre, radius, taken).then_some(centre)
            });
            let Some(centre) = free else { break };
            taken.insert(centre, radius);
            centres.push(centre);
        }
        centres
    }

    /// Takes the loosest close-packed lattice that has enough sites, and moves each grain at random
    /// within its own.
    fn shake_lattice(&mut self, radii: &[f64], taken: &mut Occupancy) -> Result<Vec<DVec3>, usize> {
        let tightest = radii[0] * (1.0 + 1e-6);
        let even = (self.space.volume / radii.len() as f64 / 32_f64.sqrt()).cbrt();
        let mut site_radius = even.max(tightest);
        let mut sites = self.space.sites(site_radius, taken);
        while sites.len() < radii.len() {
            // Walls may leave none of a vast region free; stop before the lattice outgrows the memory.
            if site_radius == tightest || site_radius < even / 8.0 {
                return Err(sites.len());
            }
            let shortfall = (sites.len() as f64 / radii.len() as f64).cbrt();
            site_radius = (site_radius * shortfall.clamp(0.7, 0.99)).max(tightest);
            sites = self.space.sites(site_radius, taken);
        }
        for (index, &radius) in radii.iter().enumerate() {
            let pick = index + (self.uniform() * (sites.len() - index) as f64) as usize;
            sites.swap(index, pick);
            sites[index] += self.in_ball() * (site_radius - radius);
            taken.insert(sites[index], radius);
        }
        sites.truncate(radii.len());
        Ok(sites)
    }

    fn uniform(&mut self) -> f64 {
        (self.random.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    fn in_cube(&mut self) -> DVec3 {
        DVec3::new(self.uniform(), self.uniform(), self.uniform())
    }

    fn in_ball(&mut self) -> DVec3 {
        loop {
            let point = 2.0 * self.in_cube() - 1.0;
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}

impl<'a> Space<'a> {
    fn new(region: Placed, walls: &'a [Placed]) -> Self {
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
            SurfaceShape::Plane { .. } | SurfaceShape::Ball { .. } => {
                (DVec3::ZERO, DVec3::ZERO, 0.0)
            }
        };
        Self { region, walls, min: region.anchor + min, size: max - min, volume }
    }

    fn is_free(&self, centre: DVec3, radius: f64, taken: &Occupancy) -> bool {
        let clear = radius * (1.0 - 1e-9);
        self.depth(centre, radius) >= clear
            && self.walls.iter().all(|wall| wall.distance(centre, radius) >= clear)
            && taken.overlapping(centre, radius).is_none()
    }

    /// How far inside the region a point lies.
    fn depth(&self, point: DVec3, grain: f64) -> f64 {
        let SurfaceShape::Revolved { axis, from: [near, _], to: [far, length] } = self.region.shape
        else {
            return -self.region.distance(point, grain);
        };
        let (axis, offset) = (DVec3::from(axis.to_array()), point - self.region.anchor);
        let height = offset.dot(axis);
        let spare = near + (far - near) * height / length - (offset - axis * height).length();
        (spare * length / length.hypot(far - near)).min(height).min(length - height)
    }

    /// The free sites of a face-centred cubic lattice of spheres of this radius.
    fn sites(&self, radius: f64, taken: &Occupancy) -> Vec<DVec3> {
        let pitch = radius * 2_f64.sqrt();
        let span = (self.size - 2.0 * radius).max(DVec3::ZERO);
        let counts = (span / pitch).floor();
        let corner = self.min + (self.size - counts * pitch) / 2.0;
        let [nx, ny, nz] = counts.as_u64vec3().to_array();
        let rows = (0..=nz).flat_map(|z| (0..=ny).map(move |y| (y, z)));
        let cells = rows.flat_map(|(y, z)| ((y + z) % 2..=nx).step_by(2).map(move |x| [x, y, z]));
        let sites = cells.map(|cell| corner + DVec3::from(cell.map(|index| index as f64)) * pitch);
        sites.filter(|&site| self.is_free(site, radius, taken)).collect()
    }
}

pub fn sphere_volume(radius: f64) -> f64 {
    4.0 * std::f64::consts::FRAC_PI_3 * radius.powi(3)
}
