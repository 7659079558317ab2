//! Checks the `[[bodies]]` tables.

use crate::Result;
use crate::model::BodyCollider;
use crate::scene::build::bodies::{MOST_BODIES, MOST_PARTS, vector};
use crate::scene::description::{self, Description, Shape};
use crate::scene::geometry::compound::inertia_of;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_bodies(&self, keys: &Description) -> Result<()> {
        self.at_most("bodies", keys.bodies.len(), MOST_BODIES)?;
        let parts: usize = keys.bodies.iter().map(|body| body.parts.len().max(1)).sum();
        self.require(
            parts <= MOST_PARTS,
            "bodies",
            format!("has {parts} parts in all; keep to {MOST_PARTS}"),
        )?;
        for (index, body) in keys.bodies.iter().enumerate() {
            let at = |key: &str| format!("bodies.{index}.{key}");
            self.name(&at("name"), &body.name)?;
            let fresh = keys.bodies[..index].iter().all(|other| other.name != body.name);
            self.require(fresh, &at("name"), "is taken by an earlier body; choose another")?;
            self.material(keys, &at("material"), &body.material)?;
            self.check_parts(keys, &format!("bodies.{index}"), body)?;
            let weighable = body.mass.is_some() || keys.materials[&body.material].density.is_some();
            self.require(
                weighable,
                &at("mass"),
                "is missing; give one, or give the material a density",
            )?;
            body.mass.map_or(Ok(()), |mass| self.positive(&at("mass"), mass))?;
            let vectors = [
                ("position", body.position),
                ("center_of_mass", body.center_of_mass),
                ("velocity", body.velocity),
                ("angular_velocity", body.angular_velocity),
            ];
            for (key, vector) in vectors {
                vector.map_or(Ok(()), |vector| self.finite(&at(key), &vector.0))?;
            }
            self.quaternion(&at("orientation"), body.orientation)?;
            if let Some(entries) = &body.inertia {
                self.finite(&at("inertia"), entries)?;
                self.require(
                    body.mass.is_some(),
                    &at("inertia"),
                    "needs the `mass` that goes with it; add that",
                )?;
                let problem = "must be [xx, yy, zz] or [xx, yy, zz, xy, xz, yz], in kg·m², with each principal \
                    moment above zero and at most the sum of the other two";
                self.require(inertia_of(entries).is_some(), &at("inertia"), problem)?;
            }
            self.check_ignores(keys, &at("ignores"), body)?;
        }
        Ok(())
    }

    fn check_parts(&self, keys: &Description, path: &str, body: &description::Body) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let problem = if body.shape.is_some() {
            "does not go with `parts`; make it one of them"
        } else {
            "is missing; give one, or a list of `parts`"
        };
        self.require(body.shape.is_some() == body.parts.is_empty(), &at("shape"), problem)?;
        self.at_most(&at("parts"), body.parts.len(), BodyCollider::PER_BODY)?;
        let is_plain = body.plain_shape().is_some();
        self.require(body.position.is_some() || !is_plain, &at("position"), "is missing; add it")?;
        self.require(
            body.beads.is_none() || is_plain,
            &at("beads"),
            "needs a body of one `shape` alone; remove it",
        )?;
        let mut meshes = 0;
        for (within, part) in body.all_parts() {
            let path = format!("{path}{within}");
            self.check_solid(keys, &path, Some(&part.shape), &body.traits())?;
            self.finite(&format!("{path}.position"), &vector(part.position).to_array())?;
            self.quaternion(&format!("{path}.orientation"), part.orientation)?;
            meshes += usize::from(matches!(part.shape, Shape::Mesh { .. }));
            self.require(
                meshes <= 1,
                &format!("{path}.shape"),
                "is the body's second mesh; export the two as one file",
            )?;
        }
        Ok(())
    }
}
