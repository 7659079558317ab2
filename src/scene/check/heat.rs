//! Checks the keys of heat, wherever they stand.

use crate::Result;
use crate::scene::description::Description;
use crate::scene::parse::document::Document;

/// In kelvin. Single precision adds a change of temperature exactly only below this.
pub const HOTTEST: f64 = 4000.0;
const NO_HEAT: &str =
    "does nothing, as no material has a `heat_capacity`; add that, or remove this";

impl Description {
    pub fn has_heat(&self) -> bool {
        self.materials.values().any(|material| material.heat_capacity.is_some())
    }

    /// The path and the value of each `temperature`.
    pub fn temperatures(&self) -> Vec<(String, f64)> {
        let lists: [(_, Vec<_>); 3] = [
            ("grains", self.grains.iter().map(|it| it.temperature).collect()),
            ("sources", self.sources.iter().map(|it| it.temperature).collect()),
            ("walls", self.walls.iter().map(|it| it.temperature).collect()),
        ];
        let listed = lists.into_iter().flat_map(|(list, values)| {
            values.into_iter().enumerate().map(move |(index, it)| (format!("{list}.{index}"), it))
        });
        let all = listed.chain(self.fluid.iter().map(|it| ("fluid".into(), it.temperature)));
        all.filter_map(|(table, it)| Some((table + ".temperature", it?))).collect()
    }
}

impl Document<'_> {
    pub fn check_heat(&self, keys: &Description) -> Result<()> {
        for (name, it) in &keys.materials {
            let values = [
                ("heat_capacity", it.heat_capacity),
                ("conductivity", it.conductivity),
                ("heat_source", it.heat_source),
            ];
            for (key, value) in values.into_iter().filter_map(|(key, it)| Some((key, it?))) {
                let path = format!("materials.{name}.{key}");
                if key != "heat_source" || value != 0.0 {
                    self.positive(&path, value)?;
                }
                self.require(keys.has_heat(), &path, NO_HEAT)?;
                self.require(
                    keys.run.drag.is_none(),
                    &path,
                    "needs inertia, and the run is overdamped; remove one of the two",
                )?;
            }
        }
        let conducts =
            keys.materials.values().any(|it| it.heat_capacity.and(it.conductivity).is_some());
        for (path, kelvin) in keys.temperatures() {
            let problem = format!("must be above 0 and at most {HOTTEST}; give it in kelvin");
            self.require(kelvin > 0.0 && kelvin <= HOTTEST, &path, problem)?;
            self.require(keys.has_heat(), &path, NO_HEAT)?;
            let problem =
                "does nothing, as no grains have a `conductivity`; add that, or remove this";
            self.require(conducts || !path.starts_with("walls"), &path, problem)?;
        }
        Ok(())
    }

    /// Checks that grains of a material can take part in the scene's heat, if it has any.
    pub fn check_heat_of_grains(&self, keys: &Description, name: &str) -> Result<()> {
        let material = &keys.materials[name];
        let at = |key: &str| format!("materials.{name}.{key}");
        let problem = "is missing; in a scene with heat all grains need one, in J/(kg K)";
        self.require(
            material.heat_capacity.is_some() || !keys.has_heat(),
            &at("heat_capacity"),
            problem,
        )?;
        let has_area = material.conductivity.is_none() || material.youngs_modulus.is_some();
        let problem = "is missing; it sets the contact area through which the grains conduct heat";
        self.require(has_area, &at("youngs_modulus"), problem)
    }
}
