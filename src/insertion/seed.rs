//! A grain or body before the run starts, and tests of whether it overlaps others or a wall.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Serialize};

use crate::model::{Bvh, FIXING, Grain, Kind, Units, V3, Wall};
use crate::physics::collision::query::{Obstacle, PairQuery};
use crate::physics::collision::solid::Solid;
pub use crate::physics::dynamics::rotation::quaternion;
use crate::scene::geometry::catalogue::{Catalogue, plain};
use crate::scene::geometry::walls::Placed;

/// The starting state of a grain or body, in SI units.
#[derive(Clone, Copy, Default, Deserialize, Serialize)]
pub struct Seed {
    pub centre: DVec3,
    pub velocity: DVec3,
    pub angular_velocity: DVec3,
    /// The orientation of its principal axes.
    pub orientation: [f64; 4],
    /// The distance from its centre to its furthest point.
    pub radius: f64,
    pub form: u32,
    pub material: u16,
    pub is_fixed: bool,
    /// In kelvin, or zero if it was given none.
    pub temperature: f32,
}

/// The components of a quaternion, in the order w, x, y, z.
pub fn parts(turn: DQuat) -> [f64; 4] {
    [turn.w, turn.x, turn.y, turn.z]
}

impl Seed {
    pub fn of(grain: &Grain<f64>, units: Units) -> Self {
        Self {
            centre: units.point_in_metres(grain.position).into(),
            velocity: (grain.velocity * units.metres).to_array().into(),
            angular_velocity: (grain.spin * grain.radius.recip()).to_array().into(),
            orientation: grain.orientation,
            radius: grain.radius * units.metres,
            form: grain.form,
            material: grain.material,
            ..Self::default()
        }
    }

    pub fn grain(&self, units: Units, mass: f64) -> Grain<f64> {
        let free = Grain {
            position: units.point(self.centre.to_array()),
            velocity: units.vector(self.velocity.to_array()),
            spin: units.vector((self.angular_velocity * self.radius).to_array()),
            orientation: self.orientation,
            radius: self.radius / units.metres,
            inverse_mass: units.kilograms / mass,
            form: self.form,
            material: self.material,
            ..Grain::default()
        };
        if !self.is_fixed {
            return free;
        }
        Grain {
            velocity: V3::default(),
            spin: V3::default(),
            inverse_mass: FIXING * free.inverse_mass,
            ..free
        }
    }
}

impl Catalogue {
    pub fn kind(&self, seed: &Seed) -> Kind {
        self.forms[seed.form as usize].kind
    }

    /// Half of the seed's least width.
    pub fn inner(&self, seed: &Seed) -> f64 {
        let form = &self.forms[seed.form as usize];
        if form.kind == Kind::Sphere { seed.radius } else { form.inner * form.scale(seed.radius) }
    }

    /// Only a convex shape is sure to contain its own centre.
    pub fn is_convex(&self, seed: &Seed) -> bool {
        self.kind(seed) <= Kind::Capsule
    }

    /// The seed as a solid, positioned relative to `origin`, with `metres` as the unit of length.
    pub fn solid(&self, seed: &Seed, origin: DVec3, metres: f64) -> Solid<f64> {
        let grain = Seed { centre: seed.centre - origin, ..*seed }
            .grain(Units { metres, kilograms: 1.0 }, 1.0);
        Solid::of(&grain, &self.forms[seed.form as usize].in_lengths_of(metres))
    }

    pub fn overlap(&self, a: &Seed, b: &Seed) -> bool {
        let [a, b] = [a, b].map(|seed| self.solid(seed, a.centre, a.radius));
        self.meets(&a, Obstacle::Solid(&b))
    }

    pub fn crosses(&self, seed: &Seed, wall: &Placed) -> bool {
        if wall.distance(seed.centre, seed.radius) >= seed.radius {
            return false;
        }
        let back = wall.turn.inverse();
        let orientation = parts(back * quaternion(seed.orientation));
        let seen = Seed { centre: back * (seed.centre - wall.anchor), orientation, ..*seed };
        let none = Bvh::default();
        let sheet = wall.sheet.as_deref();
        let (bvh, metres) = sheet.map_or((&none, seed.radius), |sheet| (&sheet.tree, sheet.metres));
        let wall = Wall::still([0; 3], wall.shape_in(metres));
        self.meets(&self.solid(&seen, DVec3::ZERO, metres), Obstacle::Wall(&wall, bvh))
    }

    fn meets(&self, solid: &Solid<f64>, other: Obstacle<f64>) -> bool {
        PairQuery::new(solid, other, &self.members).deepest(&mut V3::default(), -1e-6).is_some()
    }

    /// Whether `point` lies inside the seed. It is always false for a shape that is not convex.
    pub fn contains(&self, seed: &Seed, point: DVec3) -> bool {
        let solid = self.solid(seed, seed.centre, seed.radius);
        let point = (point - seed.centre) / seed.radius;
        self.is_convex(seed) && solid.distance(&self.members, 0, plain(point)).0 < 0.0
    }
}
