//! Turns `[[bodies]]` tables into free bodies.

use glam::{DQuat, DVec3, DVec4};

use super::document::Document;
use super::fill::sphere_volume;
use super::keys::{self, BodyShape, Keys, WallShape};
use super::walls::{Placed, obstacles};
use crate::Result;
use crate::model::{Body, Rigid, SurfaceShape, Units, V3};

impl keys::Body {
    fn half_size(&self) -> DVec3 {
        match self.shape {
            BodyShape::Sphere { radius } => DVec3::splat(radius),
            BodyShape::Box { size } => DVec3::from(size.0) / 2.0,
        }
    }

    /// Half of its least width, in metres.
    pub fn inner_radius(&self) -> f64 {
        self.half_size().min_element()
    }

    /// As given, or from the density.
    pub fn weigh(&self, keys: &Keys) -> f64 {
        let volume = match self.shape {
            BodyShape::Sphere { radius } => sphere_volume(radius),
            BodyShape::Box { size } => size.0.iter().product(),
        };
        self.mass
            .unwrap_or_else(|| keys.materials[&self.material].density.unwrap_or_default() * volume)
    }

    fn orientation(&self) -> [f64; 4] {
        self.orientation.map_or(DVec4::X, |parts| DVec4::from(parts.0).normalize()).to_array()
    }

    pub fn placed(&self) -> Placed {
        let corner = V3::from(self.half_size().to_array());
        let shape = match self.shape {
            BodyShape::Sphere { radius } => SurfaceShape::Ball { radius },
            BodyShape::Box { .. } => SurfaceShape::Block { min: corner * -1.0, max: corner },
        };
        let [w, x, y, z] = self.orientation();
        Placed { anchor: self.position.0.into(), turn: DQuat::from_xyzw(x, y, z, w), shape }
    }

    pub fn rigid(&self, keys: &Keys, units: Units) -> Rigid {
        let (half, mass) = (self.half_size() / units.metres, self.weigh(keys) / units.kilograms);
        let (inertia, outer_radius) = match self.shape {
            BodyShape::Sphere { .. } => (0.4 * half * half, half.x),
            BodyShape::Box { .. } => ((half.length_squared() - half * half) / 3.0, half.length()),
        };
        Rigid {
            name: self.name.clone(),
            shape: self.placed().shape_in(units.metres),
            inverse_mass: mass.recip(),
            inverse_inertia: (mass * inertia).recip().to_array().into(),
            inner_radius: half.min_element(),
            outer_radius,
        }
    }

    pub fn state(&self, units: Units) -> Body {
        Body {
            position: units.point(self.position.0),
            orientation: self.orientation(),
            velocity: units.vector(self.velocity.map_or([0.0; 3], |velocity| velocity.0)),
            angular_velocity: self.angular_velocity.map_or([0.0; 3], |rate| rate.0).into(),
        }
    }
}

/// Some overlap is eased out as the run goes. A centre inside something else is a mistake.
pub fn check_places(document: &Document, keys: &Keys) -> Result<()> {
    let (names, solids) = obstacles(keys);
    for (index, body) in keys.bodies.iter().enumerate() {
        let own = solids.len() - keys.bodies.len() + index;
        let (centre, radius) = (body.position.0.into(), body.inner_radius());
        let holds = |other: usize| solids[other].holds(centre, radius);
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
    let mut boxes = keys.bodies.iter().filter(|body| matches!(body.shape, BodyShape::Box { .. }));
    let first = boxes.next()?;
    let wall = keys.walls.iter().find(|wall| !matches!(wall.shape, WallShape::Plane { .. }));
    let other = boxes.next().map(|body| &body.name).or(wall.map(|wall| &wall.name))?;
    Some(format!(
        "the box `{}` touches `{other}` only where a box's corner meets it; edges and faces can pass \
         through anything but grains, spheres and planes",
        first.name
    ))
}
