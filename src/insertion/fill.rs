//! Places grains in a region, at random or on a lattice, clear of the walls and of each other.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use super::occupancy::Occupancy;
use super::seed::{Seed, parts};
use crate::model::SurfaceShape;
use crate::scene::description::{Plane, Region};
use crate::scene::geometry::catalogue::{Catalogue, sphere_volume};
use crate::scene::geometry::walls::Placed;

/// Random insertion ("darts") slows sharply above this volume fraction, and jams at 0.38.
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

pub fn volume_of(region: Region) -> f64 {
    Space::new(Placed::new(&region.into()), &[]).volume
}

/// The corners of a region's bounding box.
pub fn bounds_of(region: Region) -> [DVec3; 2] {
    let Space { min, size, .. } = Space::new(Placed::new(&region.into()), &[]);
    [min, min + size]
}

impl<'a> Fill<'a> {
    /// Each `stream` of one `seed` is independent of the others.
    pub fn new(region: Region, walls: &'a [Placed], seed: u64, stream: u64) -> Self {
        let state = xxhash_rust::xxh3::xxh3_128_with_seed(&stream.to_le_bytes(), seed);
        Self { space: Space::new(Placed::new(&region.into()), walls), random: Pcg64::new(state, 0) }
    }

    /// The volume of the region that lies below `level` and outside every solid wall.
    pub fn volume_below(&self, level: f64) -> f64 {
        const SAMPLES: u32 = 1 << 18;
        // These strides give a low-discrepancy sequence, which covers a cube more evenly than
        // chance.
        const STEPS: DVec3 =
            DVec3::new(0.819_172_513_396_164_5, 0.671_043_606_703_789_3, 0.549_700_477_901_970_3);
        let Space { min, size, walls, .. } = self.space;
        let grain = size.length() / 1000.0;
        let size = size.with_z((level - min.z).clamp(0.0, size.z));
        let points =
            (0..SAMPLES).map(|index| min + size * (STEPS * f64::from(index) + 0.5).fract());
        let is_free = |point: &DVec3| {
            self.space.depth(*point, grain) >= 0.0
                && walls
                    .iter()
                    .all(|wall| wall.sheet.is_some() || wall.distance(*point, grain) >= 0.0)
        };
        size.element_product() * points.filter(is_free).count() as f64 / f64::from(SAMPLES)
    }

    /// Finds a centre for each sphere of `radii`, or else returns the number that would fit.
    pub fn place(&mut self, radii: &[f64], taken: &mut Occupancy) -> Result<Vec<DVec3>, usize> {
        let solid: f64 = radii.iter().map(|&radius| sphere_volume(radius)).sum();
        // No lattice suits a wide range of sizes, but then the small grains find room in the gaps.
        let uneven = solid < 0.6 * radii.len() as f64 * sphere_volume(radii[0]);
        let before = taken.count();
        let mut by_darts = 0;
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

    /// Finds a random free position within `tries`, and a random orientation unless `keep` is set.
    /// The shape's inner sphere lies in the region, on its middle `plane` if there is one.
    pub fn dart(
        &mut self,
        catalogue: &Catalogue,
        like: &Seed,
        keep: bool,
        plane: Option<Plane>,
        taken: &mut Occupancy,
        tries: usize,
    ) -> Option<Seed> {
        let inner = catalogue.inner(like);
        let normal = plane.map_or(DVec3::ZERO, |plane| DVec3::AXES[plane as usize]);
        let room = (self.space.size - 2.0 * inner).max(DVec3::ZERO) * (1.0 - normal);
        let seed = (0..tries).find_map(|_| {
            let centre = self.space.min + self.space.size / 2.0 + room * (self.in_cube() - 0.5);
            let orientation =
                if keep { like.orientation } else { self.turn(catalogue, like, plane) };
            let seed = Seed { centre, orientation, ..*like };
            let is_free = self.space.depth(centre, inner)
                >= if plane.is_some() { 0.0 } else { inner * (1.0 - 1e-9) }
                && self.space.walls.iter().all(|wall| !catalogue.crosses(&seed, wall))
                && taken
                    .overlapping(centre, seed.radius, |other| catalogue.overlap(&seed, other))
                    .is_none();
            is_free.then_some(seed)
        })?;
        taken.insert_shape(seed);
        Some(seed)
    }

    /// Places each of `seeds` as [`Self::dart`] does, or else returns the number that fit.
    pub fn scatter(
        &mut self,
        catalogue: &Catalogue,
        seeds: &mut [Seed],
        keeps: &[bool],
        plane: Option<Plane>,
        taken: &mut Occupancy,
    ) -> Result<(), usize> {
        let before = taken.count();
        for index in 0..seeds.len() {
            if let Some(seed) =
                self.dart(catalogue, &seeds[index], keeps[index], plane, taken, DARTS_PER_GRAIN)
            {
                seeds[index] = seed;
                continue;
            }
            // Nearly round shapes jam sooner at random than their bounding spheres do on a lattice.
            taken.truncate(before);
            let radii: Vec<_> = seeds.iter().map(|seed| seed.radius).collect();
            let sites = if plane.is_some() { Err(0) } else { self.shake_lattice(&radii, taken) };
            let sites = sites.map_err(|sites| sites.max(index))?;
            for ((seed, &keep), centre) in seeds.iter_mut().zip(keeps).zip(sites) {
                let orientation =
                    if keep { seed.orientation } else { self.turn(catalogue, seed, None) };
                *seed = Seed { centre, orientation, ..*seed };
            }
            break;
        }
        Ok(())
    }

    /// A uniformly random orientation. In a plane, the shortest axis is kept along the normal.
    fn turn(&mut self, catalogue: &Catalogue, seed: &Seed, plane: Option<Plane>) -> [f64; 4] {
        let DVec3 { x: mix, y: first, z: second } = self.in_cube();
        let Some(plane) = plane else {
            let ((a, b), (c, d)) = ((TAU * first).sin_cos(), (TAU * second).sin_cos());
            let near = mix.sqrt();
            let far = (1.0 - mix).sqrt();
            return [near * a, near * b, far * c, far * d];
        };
        let size = catalogue.forms[seed.form as usize].size;
        let normal = DVec3::AXES[plane as usize];
        let flat = DQuat::from_rotation_arc(
            DVec3::AXES[DVec3::from(size.to_array()).min_position()],
            normal,
        );
        parts(DQuat::from_axis_angle(normal, TAU * first) * flat)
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

    /// Takes the loosest close-packed lattice that has enough sites, and displaces each grain at
    /// random within its site.
    fn shake_lattice(&mut self, radii: &[f64], taken: &mut Occupancy) -> Result<Vec<DVec3>, usize> {
        let tightest = radii[0] * (1.0 + 1e-6);
        let even = (self.space.volume / radii.len() as f64 / 32_f64.sqrt()).cbrt();
        let mut site_radius = even.max(tightest);
        let mut sites = self.space.sites(site_radius, taken);
        while sites.len() < radii.len() {
            // Walls may leave none of a vast region free; stop before the lattice outgrows the
            // memory.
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

    pub fn uniform(&mut self) -> f64 {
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
            _ => (DVec3::ZERO, DVec3::ZERO, 0.0),
        };
        Self { min: region.anchor + min, region, walls, size: max - min, volume }
    }

    fn is_free(&self, centre: DVec3, radius: f64, taken: &Occupancy) -> bool {
        let clear = radius * (1.0 - 1e-9);
        self.depth(centre, radius) >= clear
            && self.walls.iter().all(|wall| wall.distance(centre, radius) >= clear)
            && taken.overlapping(centre, radius, |_| true).is_none()
    }

    /// How far inside the region a point lies.
    fn depth(&self, point: DVec3, grain: f64) -> f64 {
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
