//! Checks the values of a scene's keys, before any grain is made.

use super::document::{Document, suggestion};
use super::keys::{Grains, Keys, Numbers, Shape, WallShape};
use super::shapes::Traits;
use crate::Result;

/// No quantity in SI units comes near this, and the square of anything below it fits an `f32`.
pub const HUGE: f64 = 1e15;
const MOST_MATERIALS: usize = 1024;
const MOST_SINKS: usize = 255;
const MOST_WALLS: usize = 4096;
const MOST_BODIES: usize = 256;

impl Document<'_> {
    pub fn check(&self, keys: &Keys) -> Result<()> {
        self.require(keys.format != Some(0), "format", "must be 1, or left out")?;
        self.check_run(keys)?;
        self.check_forces(keys)?;
        self.check_materials(keys)?;
        self.check_solver(&keys.solver)?;
        self.check_bodies(keys)?;
        let some = !keys.grains.is_empty() || !keys.bodies.is_empty();
        self.require(some, "grains", "is missing; add a [[grains]] table")?;
        for (index, grains) in keys.grains.iter().enumerate() {
            self.check_grains(keys, &format!("grains.{index}"), grains)?;
        }
        self.at_most("walls", keys.walls.len(), MOST_WALLS)?;
        for (index, wall) in keys.walls.iter().enumerate() {
            self.name(&format!("walls.{index}.name"), &wall.name)?;
            self.material(keys, &format!("walls.{index}.material"), &wall.material)?;
            self.shape(&format!("walls.{index}.shape"), &wall.shape)?;
            let later = wall.until.is_none_or(|until| until >= 0.0);
            self.require(later, &format!("walls.{index}.until"), "must be a time of 0 or more")?;
        }
        self.at_most("sinks", keys.sinks.len(), MOST_SINKS)?;
        for (index, sink) in keys.sinks.iter().enumerate() {
            let path = format!("sinks.{index}.name");
            self.name(&path, &sink.name)?;
            let fresh = keys.sinks[..index].iter().all(|other| other.name != sink.name);
            self.require(fresh, &path, "is taken by an earlier sink; choose another")?;
            self.finite(&format!("sinks.{index}.below"), &[sink.below])?;
        }
        Ok(())
    }

    fn check_run(&self, Keys { run, output, .. }: &Keys) -> Result<()> {
        self.positive("run.duration", run.duration)?;
        for (path, interval) in [
            ("run.time_step", run.time_step),
            ("output.sample_every", output.sample_every),
            ("output.frame_every", output.frame_every),
        ] {
            if let Some(seconds) = interval {
                self.positive(path, seconds)?;
                let few = run.duration / seconds <= 1e9;
                self.require(few, path, "fits the duration over a billion times; lengthen it")?;
            }
        }
        let within = output.convergence_at.is_none_or(|time| time > 0.0 && time <= run.duration);
        self.require(
            within,
            "output.convergence_at",
            "must be a time after 0 and within run.duration",
        )
    }

    fn check_bodies(&self, keys: &Keys) -> Result<()> {
        self.at_most("bodies", keys.bodies.len(), MOST_BODIES)?;
        for (index, body) in keys.bodies.iter().enumerate() {
            let at = |key: &str| format!("bodies.{index}.{key}");
            self.name(&at("name"), &body.name)?;
            let fresh = keys.bodies[..index].iter().all(|other| other.name != body.name);
            self.require(fresh, &at("name"), "is taken by an earlier body; choose another")?;
            self.material(keys, &at("material"), &body.material)?;
            self.check_solid(keys, &format!("bodies.{index}"), Some(&body.shape), &body.traits())?;
            let weighable = body.mass.is_some() || keys.materials[&body.material].density.is_some();
            self.require(
                weighable,
                &at("mass"),
                "is missing; give one, or give the material a density",
            )?;
            body.mass.map_or(Ok(()), |mass| self.positive(&at("mass"), mass))?;
            let vectors = [
                ("position", Some(body.position)),
                ("velocity", body.velocity),
                ("angular_velocity", body.angular_velocity),
            ];
            for (key, vector) in vectors {
                vector.map_or(Ok(()), |vector| self.finite(&at(key), &vector.0))?;
            }
            self.quaternion(&at("orientation"), body.orientation)?;
        }
        Ok(())
    }

    fn check_solid(
        &self,
        keys: &Keys,
        path: &str,
        shape: Option<&Shape>,
        traits: &Traits,
    ) -> Result<()> {
        self.check_traits(keys, path, traits)?;
        if let Some((key, problem)) = shape.and_then(Shape::fault) {
            return Err(self.error(&format!("{path}.shape.{key}"), problem));
        }
        let misfit = shape.and_then(|shape| shape.misfit(traits));
        misfit.map_or(Ok(()), |(key, problem)| Err(self.error(&format!("{path}.{key}"), problem)))
    }

    fn quaternion(&self, path: &str, parts: Option<Numbers<4>>) -> Result<()> {
        let Some(Numbers(parts)) = parts else { return Ok(()) };
        self.finite(path, &parts)?;
        let some = parts.iter().any(|part| part.abs() > 1.0 / HUGE);
        self.require(some, path, "is all zeros; give a quaternion such as [1, 0, 0, 0]")
    }

    fn check_materials(&self, keys: &Keys) -> Result<()> {
        let friction = |path: String, value: f64| {
            self.require(
                (0.0..=100.0).contains(&value),
                &path,
                format!("must be from 0 to 100, not {value}"),
            )
        };
        self.at_most("materials", keys.materials.len(), MOST_MATERIALS)?;
        for (name, material) in &keys.materials {
            let users = keys.grains.iter().map(|grains| &grains.material);
            let users = users.chain(keys.bodies.iter().map(|body| &body.material));
            let used =
                users.chain(keys.walls.iter().map(|wall| &wall.material)).any(|user| user == name);
            if !used && self.comes_from_override("materials", name) {
                let others = keys.materials.keys().filter(|other| *other != name);
                let cure = suggestion(name, &others.map(String::as_str).collect::<Vec<_>>());
                return Err(self.error(
                    &format!("materials.{name}"),
                    format!("is new, and nothing uses it; {cure}"),
                ));
            }
            friction(format!("materials.{name}.friction"), material.friction)?;
            if let Some(density) = material.density {
                self.positive(&format!("materials.{name}.density"), density)?;
            }
            let cure = "must be 0 or left out: contact is inelastic in this release";
            self.require(
                material.restitution == 0.0,
                &format!("materials.{name}.restitution"),
                cure,
            )?;
        }
        for (index, pair) in keys.pairs.iter().enumerate() {
            let path = format!("pairs.{index}.between");
            self.require(pair.between.len() == 2, &path, "must name two materials")?;
            pair.between.iter().try_for_each(|name| self.material(keys, &path, name))?;
            let same =
                |other: &[String]| other == pair.between || other.iter().rev().eq(&pair.between);
            let fresh = !keys.pairs[..index].iter().any(|other| same(&other.between));
            self.require(fresh, &path, "repeats an earlier pair; keep one of them")?;
            friction(format!("pairs.{index}.friction"), pair.friction)?;
        }
        Ok(())
    }

    fn check_grains(&self, keys: &Keys, path: &str, grains: &Grains) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        self.material(keys, &at("material"), &grains.material)?;
        let weighable = keys.materials[&grains.material].density.is_some();
        let density = format!("materials.{}.density", grains.material);
        self.require(weighable, &density, "is missing; grains need one, in kg/m³")?;
        self.check_solid(keys, path, grains.shape.as_ref(), &grains.traits())?;
        let problem =
            "cannot be a box, since boxes touch each other only at their corners; use [[bodies]]";
        self.require(!matches!(grains.shape, Some(Shape::Box { .. })), &at("shape"), problem)?;
        self.quaternion(&at("orientation"), grains.orientation)?;
        if grains.file.is_some() {
            let fill_keys = [
                ("count", grains.count.is_some()),
                ("region", grains.region.is_some()),
                ("spread", grains.spread.is_some()),
                ("velocity", grains.velocity.is_some()),
                ("orientation", grains.orientation.is_some()),
            ];
            let cure =
                "belongs to a fill, but these grains come from a `file`; remove one of the two";
            return fill_keys
                .iter()
                .try_for_each(|(key, given)| self.require(!given, &at(key), cure));
        }
        let cure = "is missing; grains need a `file`, or a `count`, a `shape` and a `region`";
        self.require(grains.count.is_some(), &at("count"), cure)?;
        self.require(grains.shape.is_some(), &at("shape"), cure)?;
        let region = grains.region.ok_or_else(|| self.error(&at("region"), cure))?;
        self.require(grains.count != Some(0), &at("count"), "must be 1 or more")?;
        let spread = grains.spread.is_none_or(|spread| (0.0..=0.9).contains(&spread));
        self.require(spread, &at("spread"), "must be from 0 to 0.9, as a fraction of the radius")?;
        grains.velocity.map_or(Ok(()), |velocity| self.finite(&at("velocity"), &velocity.0))?;
        self.shape(&at("region"), &region.into())
    }

    fn shape(&self, path: &str, shape: &WallShape) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let direction = |normal: Numbers<3>| self.direction(&at("normal"), normal);
        let axis = |from: Numbers<3>, to: Numbers<3>| {
            self.finite(&at("from"), &from.0)?;
            self.finite(&at("to"), &to.0)?;
            let apart = (0..3).any(|axis| (from.0[axis] - to.0[axis]).abs() > 1.0 / HUGE);
            self.require(apart, &at("to"), "is the same point as `from`; move it along the axis")
        };
        match *shape {
            WallShape::Plane { point, normal } => {
                self.finite(&at("point"), &point.0).and(direction(normal))
            }
            WallShape::Box { min, max } => {
                self.finite(&at("min"), &min.0)?;
                self.finite(&at("max"), &max.0)?;
                let ordered = (0..3).all(|axis| min.0[axis] < max.0[axis]);
                self.require(ordered, &at("max"), "must be above `min` on all three axes")
            }
            WallShape::Cylinder { from, to, radius } => {
                axis(from, to).and(self.positive(&at("radius"), radius))
            }
            WallShape::Cone { from, to, radii: Numbers(radii) } => {
                axis(from, to)?;
                self.finite(&at("radii"), &radii)?;
                let sound = radii[0].min(radii[1]) >= 0.0 && radii[0].max(radii[1]) > 0.0;
                self.require(sound, &at("radii"), "must be 0 or more, and not both 0")
            }
            WallShape::Disc { center, normal, radius } => {
                self.finite(&at("center"), &center.0)?;
                direction(normal).and(self.positive(&at("radius"), radius))
            }
        }
    }

    fn material(&self, keys: &Keys, path: &str, name: &str) -> Result<()> {
        if keys.materials.contains_key(name) {
            return Ok(());
        }
        let known: Vec<&str> = keys.materials.keys().map(String::as_str).collect();
        let cure = suggestion(name, &known);
        Err(self.error(path, format!("names `{name}`, but there is no [materials.{name}]; {cure}")))
    }

    fn name(&self, path: &str, name: &str) -> Result<()> {
        let printable = !name.trim().is_empty() && !name.chars().any(char::is_control);
        self.require(printable, path, "heads a result column; make it one line of text")
    }

    pub fn direction(&self, path: &str, Numbers(way): Numbers<3>) -> Result<()> {
        self.finite(path, &way)?;
        let some = way.iter().any(|x| x.abs() > 1.0 / HUGE);
        self.require(some, path, "has no direction; give one such as [0, 0, 1]")
    }

    pub fn positive(&self, path: &str, value: f64) -> Result<()> {
        self.finite(path, &[value])?;
        self.require(value > 0.0, path, format!("must be above zero, not {value}"))?;
        self.require(value > 1.0 / HUGE, path, format!("is only {value:e}; check its units"))
    }

    pub fn finite(&self, path: &str, values: &[f64]) -> Result<()> {
        self.require(values.iter().all(|x| x.abs() < HUGE), path, "must be finite, and below 1e15")
    }

    fn at_most(&self, path: &str, count: usize, most: usize) -> Result<()> {
        self.require(count <= most, path, format!("has {count} entries; keep to {most}"))
    }

    pub fn require(&self, holds: bool, path: &str, problem: impl std::fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(path, problem)) }
    }
}
