//! Checks the `[fluid]` table.

use crate::Result;
use crate::scene::description::Description;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_fluid(&self, keys: &Description) -> Result<()> {
        let Some(fluid) = &keys.fluid else { return Ok(()) };
        let problem = "does not go with `run.drag` or `run.plane`; remove one";
        self.require(keys.run.drag.is_none() && keys.run.plane.is_none(), "fluid", problem)?;
        self.positive("fluid.density", fluid.density)?;
        self.positive("fluid.viscosity", fluid.viscosity)?;
        fluid.velocity.map_or(Ok(()), |velocity| self.finite("fluid.velocity", &velocity.0))?;
        for (path, value) in [
            ("fluid.conductivity", fluid.conductivity),
            ("fluid.heat_capacity", fluid.heat_capacity),
        ] {
            let problem = match value {
                Some(_) => "does nothing without a `temperature`; add that, or remove this",
                None => {
                    "is missing, and a fluid with a `temperature` needs it; air has 0.026 W/(m K) and 1005 J/(kg K)"
                }
            };
            self.require(value.is_some() == fluid.temperature.is_some(), path, problem)?;
            value.map_or(Ok(()), |value| self.positive(path, value))?;
        }
        Ok(())
    }
}
