//! Turns `[[bodies]]` tables into free bodies.

use glam::DVec3;

use super::document::Document;
use super::grains::Former;
use super::keys::{self, Keys, Shape, Vector, WallShape};
use super::seed::{Seed, normalised, quaternion};
use super::shapes::{Catalogue, Traits};
use super::walls::Placed;
use crate::Result;
use crate::model::{Kind, Rigid, SurfaceShape, Units};

impl keys::Body {
    pub fn traits(&self) -> Traits {
        Traits { beads: self.beads, force: self.force, growth: None }
    }

    pub fn seed(&self, catalogue: &mut Catalogue) -> Seed {
        let vector = |given: Option<Vector>| given.map_or(DVec3::ZERO, |it| it.0.into());
        let mut former = Former { catalogue, traits: self.traits(), last: None };
        Seed {
            centre: self.position.0.into(),
            velocity: vector(self.velocity),
            angular_velocity: vector(self.angular_velocity),
            ..former.seed(&self.shape, normalised(self.orientation))
        }
    }

    /// As given, or from the density.
    pub fn weigh(&self, keys: &Keys, catalogue: &Catalogue, seed: &Seed) -> f64 {
        let density = keys.materials[&self.material].density.unwrap_or_default();
        self.mass.unwrap_or_else(|| density * catalogue.volume(seed.form, seed.radius))
    }
}

impl Catalogue {
    /// A sphere or a box as it is, and any other body as the block round it.
    pub fn placed(&self, seed: &Seed) -> Placed {
        let form = &self.forms[seed.form as usize];
        let skin = if form.kind > Kind::Sphere { form.inner } else { 0.0 };
        let corner = form.size.map(|half| half + skin);
        let shape = match form.kind {
            Kind::Sphere => SurfaceShape::Ball { radius: seed.radius },
            _ => SurfaceShape::Block { min: corner * -1.0, max: corner },
        };
        let is_exact = matches!(form.kind, Kind::Sphere | Kind::Box);
        Placed {
            anchor: seed.centre,
            turn: quaternion(seed.orientation),
            shape,
            is_exact,
            sheet: None,
        }
    }

    pub fn rigid(&self, name: &str, seed: &Seed, mass: f64, units: Units) -> Rigid {
        let (form, radius) = (
            self.forms[seed.form as usize].in_lengths_of(units.metres),
            seed.radius / units.metres,
        );
        let (inverse_mass, scale) = (units.kilograms / mass, form.scale(radius));
        Rigid {
            name: name.to_owned(),
            kind: form.kind,
            shape: self.placed(seed).shape_in(units.metres),
            form: seed.form,
            inverse_mass,
            inverse_inertia: form
                .gyration
                .map(|gyration| inverse_mass / (scale * gyration).powi(2)),
            inner_radius: self.inner(seed) / units.metres,
            outer_radius: radius,
            swing: if form.kind == Kind::Sphere { 0.0 } else { form.swing(radius) },
        }
    }
}

/// Some overlap is eased out as the run goes. A centre inside something else is a mistake.
pub fn check_places(
    document: &Document,
    catalogue: &Catalogue,
    seeds: &[Seed],
    (names, solids): &(Vec<String>, Vec<Placed>),
) -> Result<()> {
    for (index, seed) in seeds.iter().enumerate() {
        let own = solids.len() - seeds.len() + index;
        let holds = |other: usize| {
            solids[other].holds(seed.centre, catalogue.inner(seed), catalogue.is_convex(seed))
        };
        if let Some(other) = (0..solids.len()).find(|&other| other != own && holds(other)) {
            let problem =
                format!("is inside the {}; move it, or check a plane's normal", names[other]);
            return Err(document.error(&format!("bodies.{index}.position"), problem));
        }
    }
    Ok(())
}

/// A box touches walls and other boxes at its corners, which is all that a plane needs.
pub fn doubt_about_edges(keys: &Keys) -> Option<String> {
    let mut boxes = keys.bodies.iter().filter(|body| matches!(body.shape, Shape::Box { .. }));
    let first = boxes.next()?;
    let wall = keys.walls.iter().find(|wall| !matches!(wall.shape, WallShape::Plane { .. }));
    let other = boxes.next().map(|body| &body.name).or(wall.map(|wall| &wall.name))?;
    Some(format!(
        "the box `{}` touches `{other}` only where a box's corner meets it; edges and faces can pass \
         through other boxes, and through any wall but a plane",
        first.name
    ))
}
