//! Draws small scenes from a seed.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::{Rng, SeedableRng};

use super::world::{Motion, Solid, Vessel, World};
use crate::support::{DENSITY, G};

pub struct Dice(Pcg64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Pcg64::seed_from_u64(seed))
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.0.next_u64() >> 11) as f64 / (1_u64 << 53) as f64
    }

    /// A number whose logarithm is uniformly distributed.
    fn spanning(&mut self, low: f64, high: f64) -> f64 {
        self.between(low.ln(), high.ln()).exp()
    }

    pub fn chance(&mut self, share: f64) -> bool {
        self.between(0.0, 1.0) < share
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.between(0.0, all.len() as f64) as usize]
    }

    fn direction(&mut self) -> DVec3 {
        let z = self.between(-1.0, 1.0);
        let angle = self.between(0.0, TAU);
        DVec3::new(angle.cos(), angle.sin(), 0.0) * (1.0 - z * z).sqrt() + DVec3::Z * z
    }

    /// A random shape. Its furthest point lies within `size` of its centre, and it is at least a
    /// quarter as thick.
    fn shape(&mut self, size: f64, may_be_box: bool) -> String {
        let mut part = |low: f64, high: f64| size * self.between(low, high);
        let a = part(0.3, 0.55);
        let b = part(0.3, 0.55);
        let c = part(0.25, 0.45);
        match self.pick(&[0, 0, 1, 2, 3, 4, 5, 5]) {
            1 => format!("type = 'ellipsoid', radii = [{}, {b}, {c}]", 1.8 * a),
            2 => format!("type = 'capsule', radius = {c}, length = {}", 2.0 * a),
            3 => format!(
                "type = 'torus', major_radius = {}, minor_radius = {}",
                1.2 * a + 0.1 * size,
                0.5 * c
            ),
            4 => format!(
                "type = 'clump', spheres = [[{0}, 0, 0, {c}], [-{0}, 0, 0, {c}], [0, {0}, 0, {c}]]",
                0.7 * a
            ),
            5 if may_be_box => {
                format!("type = 'box', size = [{}, {}, {}]", 2.0 * a, 2.0 * b, 2.0 * c)
            }
            _ => format!("type = 'sphere', radius = {}", 1.8 * a),
        }
    }

    fn solid(
        &mut self,
        world: &World,
        position: DVec3,
        [only_spheres, is_body]: [bool; 2],
    ) -> Solid {
        let size = world.size * self.between(0.5, 1.0);
        let spin = self.pick(&[0.0, 0.3, 1.0]) * world.speed / size;
        Solid {
            shape: if only_spheres {
                format!("type = 'sphere', radius = {size}")
            } else {
                self.shape(size, is_body)
            },
            mass: is_body.then(|| DENSITY * size.powi(3) * self.spanning(0.3, 10.0)),
            position,
            turn: DQuat::from_axis_angle(self.direction(), self.between(0.0, PI)),
            velocity: self.direction() * world.speed * self.between(0.0, 1.0),
            spin: self.direction() * spin,
            is_hinged: false,
        }
    }

    /// A world without solids. Sizes range from powders to boulders, speeds from a creep to a fall
    /// of a hundred sizes, and the contact laws are random.
    fn empty_world(&mut self) -> World {
        let size = self.spanning(5e-5, 0.5);
        let speed = (G * size).sqrt() * self.spanning(0.3, 15.0);
        let tilted = (self.direction() * 0.5 - DVec3::Z) * G;
        let (friction, restitution) = (self.between(0.0, 1.0), self.between(0.0, 1.0));
        let mut laws = format!(
            "friction = {}\nrestitution = {}\n",
            self.pick(&[0.0, friction, friction]),
            self.pick(&[0.0, restitution, restitution, 1.0])
        );
        if self.chance(0.2) {
            laws += &format!("rolling_resistance = {}\n", self.between(0.0, 0.3));
        }
        if self.chance(0.15) {
            laws +=
                &format!("cohesion = {}\n", DENSITY * G * size * size * self.spanning(0.1, 30.0));
        }
        if self.chance(0.15) {
            // The modulus ranges from one at which an impact indents by a few per cent, to one that
            // no step could follow.
            let blow = DENSITY * (speed * speed + 10.0 * G * size);
            laws += &format!(
                "youngs_modulus = {}\n",
                (blow * self.spanning(2e4, 1e7)).clamp(1e3, 1e13)
            );
        }
        World {
            size,
            speed,
            duration: size / speed,
            gravity: self.pick(&[DVec3::ZERO, DVec3::NEG_Z * G, DVec3::NEG_Z * G, tilted]),
            laws,
            half_width: 4.0 * size,
            ..World::default()
        }
    }

    /// Up to 18 solids in the upper part of a closed vessel, or in empty space.
    pub fn crowd(&mut self) -> World {
        let mut world = self.empty_world();
        world.duration *= self.between(8.0, 30.0);
        world.vessel =
            self.pick(&[Vessel::None, Vessel::Planes, Vessel::Blocks, Vessel::Mesh, Vessel::Drum]);
        world.half_width = 5.5 * world.size;
        if world.vessel == Vessel::None {
            world.gravity = DVec3::ZERO;
        } else {
            let rate = world.speed / world.half_width;
            let motions = [
                Motion::Slide(0.5 * world.speed),
                Motion::Turn(0.5 * rate),
                Motion::Shake(0.2 * world.size, rate),
            ];
            world.motion = self.chance(0.4).then(|| self.pick(&motions));
            world.has_spike = self.chance(0.4);
        }
        let share = self.between(0.1, 1.0);
        let only_spheres = self.chance(0.3);
        let bodies = self.pick(&[0.0, 0.3, 1.0]);
        for site in 0..18 {
            let position = DVec3::new(
                f64::from(site % 3 - 1),
                f64::from(site / 3 % 3 - 1),
                f64::from(site / 9),
            );
            if site == 4 || self.chance(share) {
                let is_body = self.chance(bodies);
                let mut solid =
                    self.solid(&world, position * 2.3 * world.size, [only_spheres, is_body]);
                if world.vessel == Vessel::None {
                    solid.velocity = 0.3 * solid.velocity - position * 0.5 * world.speed;
                }
                solid.is_hinged = is_body && world.motion.is_none() && self.chance(0.1);
                world.solids.push(solid);
            }
        }
        world.pull = if self.chance(0.1) { world.speed / world.duration } else { 0.0 };
        world
    }

    /// A crowd above a dense fill of spheres, which are enough to keep their own kernels.
    pub fn bed(&mut self) -> World {
        let mut world = self.crowd();
        world.vessel = self.pick(&[Vessel::Planes, Vessel::Blocks, Vessel::Mesh, Vessel::Drum]);
        world.duration = world.duration.min(8.0 * world.size / world.speed);
        world.bed = 700;
        world
    }

    /// A crowd under a ram that goes all the way to the floor.
    pub fn squeeze(&mut self) -> World {
        let mut world = self.crowd();
        world.vessel = self.pick(&[Vessel::Planes, Vessel::Blocks, Vessel::Mesh, Vessel::Drum]);
        world.motion = None;
        world.has_spike = false;
        world.ram = Some(2.0 * world.half_width / world.duration);
        world.solids.iter_mut().for_each(|solid| solid.is_hinged = false);
        world
    }

    /// One solid that strikes a floor, for just long enough to leave it again.
    pub fn landing(&mut self, is_body: bool) -> World {
        let mut world = self.empty_world();
        world.speed = world.speed.max(2.0 * (G * world.size).sqrt());
        world.duration = 1.3 * world.size / world.speed;
        world.vessel = Vessel::Planes;
        let position = DVec3::Z * (1.05 * world.size - world.half_width);
        let mut solid = self.solid(&world, position, [false, is_body]);
        solid.velocity = solid.velocity.with_z(-world.speed);
        solid.spin *= 0.5;
        world.solids.push(solid);
        world
    }

    /// Two solids that meet in empty space.
    pub fn encounter(&mut self) -> World {
        let mut world = self.empty_world();
        world.duration *= 1.2;
        world.gravity = DVec3::ZERO;
        let way = self.direction();
        let only_spheres = self.chance(0.3);
        for side in [-1.0, 1.0] {
            let is_body = self.chance(0.5);
            let mut solid =
                self.solid(&world, way * side * 1.05 * world.size, [only_spheres, is_body]);
            solid.velocity = 0.4 * solid.velocity - way * side * world.speed;
            solid.spin *= 0.5;
            world.solids.push(solid);
        }
        world
    }
}
