//! Makes grains of one kind, at any of their sizes.

use crate::model::NewGrain;
use std::f64::consts::FRAC_PI_6;

use glam::{DVec3, DVec4};

use super::seed::Seed;
use super::sizes::Sizes;
use crate::scene::description::numbers::{HUGE, UPRIGHT};
use crate::scene::description::{Numbers, Shape};
use crate::scene::geometry::catalogue::{Catalogue, Traits, UNIT_SPHERE};

/// Gives seeds their forms. Consecutive shapes that differ only in scale share one form.
pub struct FormAssigner<'a> {
    pub catalogue: &'a mut Catalogue,
    pub traits: Traits,
    pub last: Option<(Shape, u32)>,
}

impl FormAssigner<'_> {
    /// Makes the seed of a listed grain. `usual` is the shape of a grain that has none of its own.
    /// The error says what is wrong with the grain.
    pub fn listed(&mut self, grain: &NewGrain, usual: Option<&Shape>) -> Result<Seed, String> {
        let (shape, scale) = described(grain, usual)?;
        let shape = &shape;
        if matches!(shape, Shape::Box { .. } | Shape::Mesh { .. }) {
            return Err("a box or a mesh cannot be a grain; make it a body".into());
        }
        if let Some((key, problem)) = shape.fault() {
            return Err(format!("its `{key}` {problem}"));
        }
        if let Some((key, problem)) = shape.misfit(&self.traits) {
            return Err(format!("it does not suit the scene, whose `{key}` {problem}"));
        }
        let motion = [grain.position, grain.velocity, grain.angular_velocity];
        if !motion.as_flattened().iter().all(|number| number.abs() < HUGE) {
            return Err(format!("its position and velocities must be numbers below {HUGE:e}"));
        }
        let turn = DVec4::from(grain.orientation.unwrap_or(UPRIGHT)).try_normalize();
        let turn =
            turn.ok_or("its orientation is no turn; give a quaternion such as [1, 0, 0, 0]")?;
        let [centre, velocity, angular_velocity] = motion.map(DVec3::from);
        let seed = self.seed(shape, turn.to_array());
        Ok(Seed { centre, velocity, angular_velocity, radius: seed.radius * scale, ..seed })
    }

    /// `orientation` refers to the shape's own axes, not its principal axes.
    pub fn seed(&mut self, shape: &Shape, orientation: [f64; 4]) -> Seed {
        let (shape, radius) = match *shape {
            Shape::Sphere { radius } => (&UNIT_SPHERE, Some(radius)),
            _ => (shape, None),
        };
        // Plain spheres all have form 0, so a GPU need not store their forms.
        let is_plain = radius.is_some() && self.traits.force.is_none();
        let known =
            self.last.as_ref().and_then(|(last, form)| Some((*form, shape.scale_from(last)?)));
        let (form, scale) = is_plain
            .then_some((0, 1.0))
            .or(known)
            .filter(|known| known.1 == 1.0 || self.traits.growth.is_none())
            .unwrap_or_else(|| {
                (self.last.insert((shape.clone(), self.catalogue.add(shape, &self.traits))).1, 1.0)
            });
        Seed {
            orientation: self.catalogue.looks[form as usize].principal(orientation),
            radius: radius.unwrap_or(self.catalogue.forms[form as usize].outer * scale),
            form,
            ..Seed::default()
        }
    }
}

/// A grain's shape as a scene would give it, and the factor on its size.
pub fn described(grain: &NewGrain, usual: Option<&Shape>) -> Result<(Shape, f64), String> {
    use crate::model::Shape::{Capsule, Clump, Ellipsoid, Sphere, Torus};
    let shape = match (grain.shape, usual) {
        (Some(Sphere { radius }), _) => Shape::Sphere { radius },
        (Some(Ellipsoid { radii }), _) => Shape::Ellipsoid { radii: Numbers(radii) },
        (Some(Capsule { radius, length }), _) => Shape::Capsule { radius, length },
        (Some(Torus { major_radius, minor_radius }), _) => {
            Shape::Torus { major_radius, minor_radius }
        }
        (Some(Clump { scale }), _) if !(1.0 / HUGE..HUGE).contains(&scale) => {
            return Err(format!("its `scale` must be above zero, not {scale}"));
        }
        (Some(Clump { scale }), Some(clump @ Shape::Clump { .. })) => {
            return Ok((clump.clone(), scale));
        }
        (Some(Clump { .. }), _) => {
            return Err("it has a `scale`, and the scene gives no clump to scale".into());
        }
        (None, Some(usual)) => usual.clone(),
        (None, None) => {
            return Err("it has no size; give it a `radius`, or its table a `shape`".into());
        }
    };
    Ok((shape, 1.0))
}

/// A recipe for grains that differ only in size.
pub struct GrainTemplate {
    pub like: Seed,
    /// Without a distribution, radii are uniform within ± `spread` times the radius of `like`.
    pub sizes: Option<Sizes>,
    pub spread: f64,
}

impl GrainTemplate {
    /// The grain at quantile `share` of the size distribution.
    pub fn at(&self, catalogue: &Catalogue, share: f64) -> Seed {
        let Self { like, sizes, spread } = self;
        let scale = sizes.as_ref().map_or(1.0 + spread * (2.0 * share - 1.0), |sizes| {
            sizes.quantile(share) / (catalogue.volume(like.form, like.radius) / FRAC_PI_6).cbrt()
        });
        resized(catalogue, like, like.radius * scale)
    }

    pub fn extremes(&self, catalogue: &Catalogue) -> [Seed; 2] {
        [0.0, 1.0].map(|share| self.at(catalogue, share))
    }

    pub fn mean_volume(&self, catalogue: &Catalogue) -> f64 {
        let even =
            || catalogue.volume(self.like.form, self.like.radius) * (1.0 + self.spread.powi(2));
        self.sizes.as_ref().map_or_else(even, Sizes::mean_volume)
    }
}

/// Scales a seed to `radius`. For a growing capsule, only the length between the caps is scaled.
fn resized(catalogue: &Catalogue, like: &Seed, radius: f64) -> Seed {
    let form = &catalogue.forms[like.form as usize];
    let stretched = form.inner + form.size.z * radius / like.radius;
    Seed { radius: if form.grows() { stretched } else { radius }, ..*like }
}

/// The largest outer radius that the grain will reach.
pub fn full_grown(catalogue: &Catalogue, seed: &Seed) -> f64 {
    seed.radius.max(catalogue.forms[seed.form as usize].growth.ripe)
}
