//! Checks the `[materials]` and `[[pairs]]` tables.

use crate::Result;
use crate::model::Method;
use crate::scene::build::materials::{MODULI, MOST_MATERIALS, PROPERTIES};
use crate::scene::description::{self, Description};
use crate::scene::parse::document::Document;
use crate::scene::parse::spelling::suggestion;

impl Document<'_> {
    pub fn check_materials(&self, keys: &Description) -> Result<()> {
        self.at_most("materials", keys.materials.len(), MOST_MATERIALS)?;
        for (name, material) in &keys.materials {
            let users = keys
                .grains
                .iter()
                .flat_map(|it| it.types.values().map(|it| &it.material).chain([&it.material]))
                .chain(keys.sources.iter().map(|it| &it.material));
            let users = users.flatten().chain(keys.bodies.iter().map(|body| &body.material));
            let used =
                users.chain(keys.walls.iter().map(|wall| &wall.material)).any(|user| user == name)
                    || keys
                        .grains
                        .iter()
                        .any(|grains| grains.checkpoint.is_some() || grains.material.is_none());
            if !used && self.comes_from_override("materials", name) {
                let others = keys.materials.keys().filter(|other| *other != name);
                let cure = suggestion(name, &others.map(String::as_str).collect::<Vec<_>>());
                return Err(self.error(
                    &format!("materials.{name}"),
                    format!("is new, and nothing uses it; {cure}"),
                ));
            }
            self.check_properties(keys, &format!("materials.{name}"), material.values().map(Some))?;
            if let Some(density) = material.density {
                self.positive(&format!("materials.{name}.density"), density)?;
            }
            self.check_elasticity(keys, &format!("materials.{name}"), material)?;
        }
        for (index, pair) in keys.pairs.iter().enumerate() {
            let path = format!("pairs.{index}.between");
            self.require(pair.between.len() == 2, &path, "must name two materials")?;
            pair.between.iter().try_for_each(|name| self.material(keys, &path, name))?;
            let same =
                |other: &[String]| other == pair.between || other.iter().rev().eq(&pair.between);
            let fresh = !keys.pairs[..index].iter().any(|other| same(&other.between));
            self.require(fresh, &path, "repeats an earlier pair; keep one of them")?;
            let path = format!("pairs.{index}");
            let some = pair.values().iter().any(Option::is_some);
            self.require(
                some,
                &path,
                "changes nothing; give it a `friction`, or another property",
            )?;
            self.check_properties(keys, &path, pair.values())?;
        }
        Ok(())
    }

    fn check_elasticity(
        &self,
        keys: &Description,
        path: &str,
        material: &description::Material,
    ) -> Result<()> {
        let modulus = format!("{path}.youngs_modulus");
        let ratio = format!("{path}.poisson_ratio");
        let Some(value) = material.youngs_modulus else {
            let problem = "does nothing without a `youngs_modulus`; add that, or remove this";
            return self.require(material.poisson_ratio.is_none(), &ratio, problem);
        };
        let problem =
            format!("must be from 1e3 to 1e13, not {value}; give it in Pa, as 7e10 for 70 GPa");
        self.require(MODULI.contains(&value), &modulus, problem)?;
        let problem = "needs inertia, and the run is overdamped; remove one of the two";
        self.require(keys.run.drag.is_none(), &modulus, problem)?;
        let is_stable = material.poisson_ratio.is_none_or(|it| -1.0 < it && it <= 0.5);
        self.require(is_stable, &ratio, "must be above -1, and at most 0.5")
    }

    fn check_properties(
        &self,
        keys: &Description,
        path: &str,
        values: [Option<f64>; 5],
    ) -> Result<()> {
        for ((key, most), value) in PROPERTIES.into_iter().zip(values) {
            let path = format!("{path}.{key}");
            let value = value.unwrap_or(0.0);
            self.require(
                (0.0..=most).contains(&value),
                &path,
                format!("must be from 0 to {most}, not {value}"),
            )?;
            let is_judged = keys.solver.method == Method::Apgd || keys.solver.safeguard;
            let problem = "is solved by sweeps alone; choose another solver.method than \"apgd\", without a safeguard";
            self.require(
                !(key.ends_with("resistance") && value > 0.0 && is_judged),
                &path,
                problem,
            )?;
            let is_damped = key == "restitution" && value > 0.0 && keys.run.drag.is_some();
            self.require(
                !is_damped,
                &path,
                "needs inertia, and the run is overdamped; remove one of the two",
            )?;
        }
        Ok(())
    }

    pub fn material(&self, keys: &Description, path: &str, name: &str) -> Result<()> {
        if keys.materials.contains_key(name) {
            return Ok(());
        }
        let known: Vec<&str> = keys.materials.keys().map(String::as_str).collect();
        let cure = suggestion(name, &known);
        Err(self.error(path, format!("names `{name}`, but there is no [materials.{name}]; {cure}")))
    }

    /// Checks that a material for grains is named, exists, and has a density.
    pub fn grain_material(&self, keys: &Description, path: &str, name: Option<&str>) -> Result<()> {
        let name = name.ok_or_else(|| self.error(path, "is missing; add it"))?;
        self.material(keys, path, name)?;
        let density = format!("materials.{name}.density");
        let weighable = keys.materials[name].density.is_some();
        self.require(weighable, &density, "is missing; grains need one, in kg/m³")?;
        self.check_heat_of_grains(keys, name)
    }
}
