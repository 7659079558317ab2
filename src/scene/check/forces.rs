//! Checks drag, fields and growth.

use crate::Result;
use crate::model::Shapes;
use crate::scene::build::forces::WIDEST_TURN;
use crate::scene::description::{Description, Dynamics, Field};
use crate::scene::geometry::catalogue::Traits;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_forces(&self, Description { run, fields, .. }: &Description) -> Result<()> {
        run.gravity.map_or(Ok(()), |gravity| self.finite("run.gravity", &gravity.0))?;
        let problem = match run.drag {
            Some(_) => "needs `dynamics = \"overdamped\"`; add that, or remove this",
            None => "is missing; overdamped motion needs one, in N·s/m²",
        };
        self.require(
            run.drag.is_some() == (run.dynamics == Dynamics::Overdamped),
            "run.drag",
            problem,
        )?;
        run.drag.map_or(Ok(()), |drag| self.positive("run.drag", drag))?;
        for (index, field) in fields.iter().enumerate() {
            let at = |key: &str| format!("fields.{index}.{key}");
            let (Field::Radial { center, strength } | Field::Extensile { center, strength, .. }) =
                *field;
            self.finite(&at("strength"), &[strength])?;
            center.map_or(Ok(()), |center| self.finite(&at("center"), &center.0))?;
            if let Field::Extensile { axis, .. } = *field {
                self.direction(&at("axis"), axis)?;
            }
        }
        Ok(())
    }

    pub fn check_traits(&self, keys: &Description, path: &str, traits: &Traits) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let few = traits.beads.is_none_or(|count| (2..=Shapes::MOST_MEMBERS).contains(&count));
        self.require(few, &at("beads"), format!("must be from 2 to {}", Shapes::MOST_MEMBERS))?;
        traits.force.map_or(Ok(()), |force| self.finite(&at("force"), &force.0))?;
        let Some(growth) = traits.growth else { return Ok(()) };
        let problem = "needs `dynamics = \"overdamped\"` and a `drag` under [run]";
        self.require(keys.run.drag.is_some(), &at("growth"), problem)?;
        self.positive(&at("growth.doubling_time"), growth.doubling_time)?;
        self.positive(&at("growth.divide_at"), growth.divide_at)?;
        let small = growth.turn.is_none_or(|turn| (0.0..=WIDEST_TURN).contains(&turn));
        self.require(small, &at("growth.turn"), format!("must be from 0 to {WIDEST_TURN} radians"))
    }
}
