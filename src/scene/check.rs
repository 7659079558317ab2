//! Checks the values of a scene's keys, before any grain is made.

use super::description::{AtomType, Grains, Keys, Numbers, Shape, WallShape};
use super::document::Document;
use super::shapes::Traits;
use crate::Result;
use crate::model::Sink;

/// No quantity in SI units comes near this, and the square of anything below it fits an `f32`.
pub const HUGE: f64 = 1e15;
const MOST_GROUPS: usize = 1024;
const MOST_WALLS: usize = 4096;

impl Keys {
    /// What else has this name, and would share a group's columns.
    pub fn namesake_of_group(&self, name: &str) -> Option<&'static str> {
        let namesakes = [
            (
                "sink",
                self.sinks.iter().any(|it| it.name == name)
                    || (self.domain.is_some() && name == Sink::ESCAPED),
            ),
            ("source", self.sources.iter().any(|it| it.name == name)),
            ("gauge", self.gauges.iter().any(|it| it.name() == name)),
            ("body", self.bodies.iter().any(|it| it.name == name)),
        ];
        namesakes.into_iter().find_map(|(kind, is_taken)| is_taken.then_some(kind))
    }
}

impl Document<'_> {
    pub fn check(&self, keys: &Keys) -> Result<()> {
        self.require(keys.format != Some(0), "format", "must be 1, or left out")?;
        self.check_run(keys)?;
        self.check_forces(keys)?;
        self.check_materials(keys)?;
        self.check_solver(keys)?;
        self.check_bodies(keys)?;
        let some = !keys.grains.is_empty()
            || !keys.bodies.is_empty()
            || keys.sources.iter().any(|it| it.recycle.is_none());
        self.require(some, "grains", "is missing; add a [[grains]] or a [[sources]] table")?;
        for (index, grains) in keys.grains.iter().enumerate() {
            self.check_grains(keys, index, grains)?;
        }
        self.at_most("walls", keys.walls.len(), MOST_WALLS)?;
        for (index, wall) in keys.walls.iter().enumerate() {
            self.name(&format!("walls.{index}.name"), &wall.name)?;
            self.material(keys, &format!("walls.{index}.material"), &wall.material)?;
            self.shape(&format!("walls.{index}.shape"), &wall.shape)?;
            let later = wall.until.is_none_or(|until| until >= 0.0);
            self.require(later, &format!("walls.{index}.until"), "must be a time of 0 or more")?;
            self.check_motions(&format!("walls.{index}"), wall)?;
        }
        self.check_joints(keys)?;
        self.check_names(keys)?;
        self.check_domain(keys)?;
        self.check_sources(keys)?;
        self.check_gauges(keys)
    }

    /// Those that head columns with the same endings must differ.
    fn check_names(&self, keys: &Keys) -> Result<()> {
        let mut taken: Vec<(&str, &str)> =
            keys.domain.iter().map(|_| (Sink::ESCAPED, "sink")).collect();
        taken.extend(keys.bodies.iter().map(|body| (body.name.as_str(), "body")));
        let lists: [(_, _, _, Vec<Option<&str>>); 5] = [
            ("sinks", "name", "sink", keys.sinks.iter().map(|it| Some(&*it.name)).collect()),
            ("sources", "name", "source", keys.sources.iter().map(|it| Some(&*it.name)).collect()),
            ("gauges", "name", "gauge", keys.gauges.iter().map(|it| Some(it.name())).collect()),
            (
                "grains",
                "group",
                "group",
                keys.grains.iter().map(|it| it.group.as_deref()).collect(),
            ),
            (
                "sources",
                "group",
                "group",
                keys.sources.iter().map(|it| it.group.as_deref()).collect(),
            ),
        ];
        for (list, key, kind, names) in lists {
            for (index, name) in
                names.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)))
            {
                let path = format!("{list}.{index}.{key}");
                self.name(&path, name)?;
                let clashes = |other: &&(&str, &str)| {
                    other.0 == name
                        && !matches!((other.1, kind), ("group", "group") | ("body", "sink"))
                };
                if let Some((_, other)) = taken.iter().find(clashes) {
                    return Err(self
                        .error(&path, format!("is taken by an earlier {other}; choose another")));
                }
                taken.push((name, kind));
            }
        }
        self.at_most("grains", taken.iter().filter(|it| it.1 == "group").count(), MOST_GROUPS)
    }

    fn check_run(&self, Keys { run, output, .. }: &Keys) -> Result<()> {
        self.positive("run.duration", run.duration)?;
        for (path, interval) in [
            ("run.time_step", run.time_step),
            ("output.sample_every", output.sample_every),
            ("output.frame_every", output.frame_every),
            ("output.checkpoint_every", output.checkpoint_every),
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

    pub fn check_solid(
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

    pub fn check_grain_shape(&self, path: &str, shape: Option<&Shape>) -> Result<()> {
        let is_smooth = !matches!(shape, Some(Shape::Box { .. } | Shape::Mesh { .. }));
        self.require(
            is_smooth,
            path,
            "cannot be a box or a mesh, which only bodies have; use [[bodies]]",
        )
    }

    pub fn quaternion(&self, path: &str, parts: Option<Numbers<4>>) -> Result<()> {
        let Some(Numbers(parts)) = parts else { return Ok(()) };
        self.finite(path, &parts)?;
        let some = parts.iter().any(|part| part.abs() > 1.0 / HUGE);
        self.require(some, path, "is all zeros; give a quaternion such as [1, 0, 0, 0]")
    }

    fn check_grains(&self, keys: &Keys, index: usize, grains: &Grains) -> Result<()> {
        let path = &format!("grains.{index}");
        let at = |key: &str| format!("{path}.{key}");
        let may_name_its_own = grains.checkpoint.is_some() || grains.file.is_some();
        if !may_name_its_own || grains.material.is_some() {
            self.grain_material(keys, &at("material"), grains.material.as_deref())?;
        }
        self.check_file_keys(keys, path, grains)?;
        self.check_solid(keys, path, grains.shape.as_ref(), &grains.traits())?;
        self.check_grain_shape(&at("shape"), grains.shape.as_ref())?;
        self.quaternion(&at("orientation"), grains.orientation)?;
        let of_fill = [
            ("count", grains.count.is_some()),
            ("mass", grains.mass.is_some()),
            ("level", grains.level.is_some()),
            ("packing", grains.packing.is_some()),
            ("region", grains.region.is_some()),
            ("spread", grains.spread.is_some()),
            ("sizes", grains.sizes.is_some()),
            ("velocity", grains.velocity.is_some()),
            ("orientation", grains.orientation.is_some()),
        ];
        let none_of = |given: &[(&str, bool)], cure: &str| {
            given.iter().try_for_each(|(key, given)| self.require(!given, &at(key), cure))
        };
        if grains.checkpoint.is_some() {
            let first = keys.grains[..index].iter().all(|other| other.checkpoint.is_none());
            self.require(first, &at("checkpoint"), "is the second in this scene; keep one")?;
            let of_table = [
                ("file", grains.file.is_some()),
                ("shape", grains.shape.is_some()),
                ("beads", grains.beads.is_some()),
                ("force", grains.force.is_some()),
                ("growth", grains.growth.is_some()),
            ];
            return none_of(
                &[&of_fill[..], &of_table].concat(),
                "does not go with a `checkpoint`, which holds whole grains; remove it",
            );
        }
        if grains.file.is_some() {
            return none_of(
                &of_fill,
                "belongs to a fill, but these grains come from a `file`; remove one of the two",
            );
        }
        let amounts: Vec<_> = of_fill[..3].iter().filter(|amount| amount.1).copied().collect();
        none_of(
            amounts.get(1..).unwrap_or_default(),
            "is a second amount; give one of `count`, `mass` and `level`",
        )?;
        self.check_fill(path, grains, !amounts.is_empty())
    }

    fn check_file_keys(&self, keys: &Keys, path: &str, grains: &Grains) -> Result<()> {
        for (key, is_given) in
            [("units", grains.units.is_some()), ("types", !grains.types.is_empty())]
        {
            let problem = "describes a `file`, and these grains have none; remove it";
            self.require(grains.file.is_some() || !is_given, &format!("{path}.{key}"), problem)?;
        }
        for (name, AtomType { material, group }) in &grains.types {
            let at = |key: &str| format!("{path}.types.{name}.{key}");
            if material.is_some() {
                self.grain_material(keys, &at("material"), material.as_deref())?;
            }
            let Some(group) = group else { continue };
            self.name(&at("group"), group)?;
            if let Some(other) = keys.namesake_of_group(group) {
                return Err(
                    self.error(&at("group"), format!("is taken by a {other}; choose another"))
                );
            }
        }
        Ok(())
    }

    fn check_fill(&self, path: &str, grains: &Grains, has_amount: bool) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let cure = "is missing; grains need a `file`, or a `count`, `mass` or `level`, a `shape` or `sizes`, and a `region`";
        self.require(has_amount, &at("count"), cure)?;
        let is_sized = grains.sizes.is_some() && grains.beads.is_none() && grains.growth.is_none();
        self.require(grains.shape.is_some() || is_sized, &at("shape"), cure)?;
        let region = grains.region.ok_or_else(|| self.error(&at("region"), cure))?;
        self.require(grains.count != Some(0), &at("count"), "must be 1 or more")?;
        grains.mass.map_or(Ok(()), |mass| self.positive(&at("mass"), mass))?;
        grains.level.map_or(Ok(()), |level| self.finite(&at("level"), &[level]))?;
        let packing =
            grains.packing.is_none_or(|it| grains.level.is_some() && it > 0.0 && it < 1.0);
        self.require(packing, &at("packing"), "goes with `level`, and must be between 0 and 1")?;
        let spread = grains.spread.is_none_or(|spread| (0.0..=0.9).contains(&spread));
        self.require(spread, &at("spread"), "must be from 0 to 0.9, as a fraction of the radius")?;
        if let Some(sizes) = &grains.sizes {
            self.require(
                grains.spread.is_none(),
                &at("spread"),
                "does not go with `sizes`; remove one",
            )?;
            self.require(
                grains.growth.is_none(),
                &at("sizes"),
                "does not go with `growth`; use `spread`",
            )?;
            self.check_sizes(&at("sizes"), sizes)?;
        }
        grains.velocity.map_or(Ok(()), |velocity| self.finite(&at("velocity"), &velocity.0))?;
        self.shape(&at("region"), &region.into())
    }

    pub fn shape(&self, path: &str, shape: &WallShape) -> Result<()> {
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
            WallShape::Mesh { scale, position, orientation, .. } => {
                scale.map_or(Ok(()), |scale| self.positive(&at("scale"), scale))?;
                position.map_or(Ok(()), |position| self.finite(&at("position"), &position.0))?;
                self.quaternion(&at("orientation"), orientation)
            }
        }
    }

    pub fn name(&self, path: &str, name: &str) -> Result<()> {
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

    pub fn at_most(&self, path: &str, count: usize, most: usize) -> Result<()> {
        self.require(count <= most, path, format!("has {count} entries; keep to {most}"))
    }

    pub fn require(&self, holds: bool, path: &str, problem: impl std::fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(path, problem)) }
    }
}
