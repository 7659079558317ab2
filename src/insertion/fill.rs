//! Places grains in a region, at random or on a lattice, clear of the walls and of each other.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;

use super::band::Band;
use super::occupancy::Occupancy;
use super::packing::relax;
use super::seed::{Seed, parts};
use super::space::{Space, even_points};
use crate::scene::description::{Plane, Region};
use crate::scene::geometry::catalogue::{Catalogue, sphere_volume};
use crate::scene::geometry::walls::Placed;

/// Random insertion ("darts") slows sharply above this volume fraction, and jams at 0.38.
const LOOSE: f64 = 0.25;
/// No random packing is denser than this.
const JAMMED: f64 = 0.64;
/// Packing suits sizes whose mean volume is at least this share of the largest's.
const LEAST_EVENNESS: f64 = 0.03;
const DARTS_PER_GRAIN: usize = 2000;

pub struct Fill<'a> {
    space: Space<'a>,
    random: Pcg64,
}

impl<'a> Fill<'a> {
    /// Each `stream` of one `seed` is independent of the others.
    pub fn new(region: Region, walls: &'a [Placed], seed: u64, stream: u64) -> Self {
        let state = xxhash_rust::xxh3::xxh3_128_with_seed(&stream.to_le_bytes(), seed);
        Self { space: Space::new(Placed::new(&region.into()), walls), random: Pcg64::new(state, 0) }
    }

    /// Keeps the grains in a band, which holds this `share` of the region's room.
    pub fn within(mut self, band: Band, share: f64) -> Self {
        self.space.band = band;
        self.space.volume *= share;
        self
    }

    /// The volume of the region that lies below `level` and outside every solid wall.
    pub fn volume_below(&self, level: f64) -> f64 {
        const SAMPLES: u32 = 1 << 18;
        let Space { min, size, walls, .. } = self.space;
        let grain = size.length() / 1000.0;
        let size = size.with_z((level - min.z).clamp(0.0, size.z));
        let points = even_points(SAMPLES).map(|point| min + size * point);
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
        self.pack(radii, taken).map_err(|sites| sites.max(by_darts))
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
            let corner = self.space.min + (self.space.size - room) / 2.0;
            let centre = self.space.band.draw_in(centre, corner, room);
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
            // Nearly round shapes jam sooner at random than their bounding spheres do when packed.
            taken.truncate(before);
            let radii: Vec<_> = seeds.iter().map(|seed| seed.radius).collect();
            let sites = if plane.is_some() { Err(0) } else { self.pack(&radii, taken) };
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
            let Some(centre) = self.anywhere(radius, taken) else { break };
            taken.insert(centre, radius);
            centres.push(centre);
        }
        centres
    }

    /// Makes a random packing or, if the spheres are too many for any, a crystal.
    fn pack(&mut self, radii: &[f64], taken: &mut Occupancy) -> Result<Vec<DVec3>, usize> {
        let solid: f64 = radii.iter().map(|&radius| sphere_volume(radius)).sum();
        let is_even = solid > LEAST_EVENNESS * radii.len() as f64 * sphere_volume(radii[0]);
        if is_even && solid < JAMMED * self.space.volume {
            let centres: Option<Vec<_>> =
                radii.iter().map(|&it| self.anywhere(it, taken)).collect();
            if let Some(mut centres) = centres
                && relax(&self.space, taken, radii, &mut centres)
            {
                centres.iter().zip(radii).for_each(|(&centre, &it)| taken.insert(centre, it));
                return Ok(centres);
            }
        }
        self.shake_lattice(radii, taken)
    }

    /// A random place for a sphere that is clear of the walls and of the grains `taken`.
    fn anywhere(&mut self, radius: f64, taken: &Occupancy) -> Option<DVec3> {
        let room = (self.space.size - 2.0 * radius).max(DVec3::ZERO);
        (0..DARTS_PER_GRAIN).find_map(|_| {
            let centre = self.space.min + radius + room * self.in_cube();
            let centre = self.space.band.draw_in(centre, self.space.min + radius, room);
            self.space.is_free(centre, radius, taken).then_some(centre)
        })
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
