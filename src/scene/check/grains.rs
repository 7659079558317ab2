//! Checks the `[[grains]]` tables.

use crate::Result;
use crate::scene::description::{AtomType, Description, Grains};
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_grains(&self, keys: &Description, index: usize, grains: &Grains) -> Result<()> {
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
        let can_fix =
            keys.run.drag.is_none() && grains.force.is_none() && grains.velocity.is_none();
        let problem = "does not go with a `velocity`, a `force` or `run.drag`; remove one";
        self.require(grains.fixed != Some(true) || can_fix, &at("fixed"), problem)?;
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

    pub fn check_file_keys(&self, keys: &Description, path: &str, grains: &Grains) -> Result<()> {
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

    pub fn check_fill(&self, path: &str, grains: &Grains, has_amount: bool) -> Result<()> {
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
}
