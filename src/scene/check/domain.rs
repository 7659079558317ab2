//! Checks the `[domain]` table.

use crate::Result;
use crate::model::Units;
use crate::scene::build::domain::{MOST_SINKS, SHORTEST_PERIOD};
use crate::scene::description::{Description, Domain};
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_domain(&self, keys: &Description) -> Result<()> {
        self.at_most("sinks", keys.sinks.len(), MOST_SINKS)?;
        for (index, sink) in keys.sinks.iter().enumerate() {
            let at = |key: &str| format!("sinks.{index}.{key}");
            match (sink.below, sink.region) {
                (Some(below), None) => self.finite(&at("below"), &[below])?,
                (None, Some(region)) => self.shape(&at("region"), &region.into())?,
                (None, None) => {
                    return Err(
                        self.error(&at("below"), "is missing; a sink needs that, or a `region`")
                    );
                }
                _ => return Err(self.error(&at("region"), "does not go with `below`; remove one")),
            }
        }
        let Some(domain) = &keys.domain else { return Ok(()) };
        let ordered = (0..3).all(|axis| domain.min.0[axis] < domain.max.0[axis]);
        self.require(ordered, "domain.max", "must be above `min` on all three axes")?;
        self.finite("domain.max", &domain.periods().to_array())?;
        let problem =
            "does not go with fields, which would jump where space repeats; remove one of the two";
        self.require(
            domain.periodic.is_empty() || keys.fields.is_empty(),
            "domain.periodic",
            problem,
        )
    }

    /// Checks the periods against the `largest` grain radius, once that is known.
    pub fn check_periods(&self, domain: &Domain, largest: f64) -> Result<()> {
        let least = SHORTEST_PERIOD * 2.0 * largest;
        let is_sound = |&period: &f64| {
            period == 0.0 || (least * (1.0 - 1e-9)..Units::FARTHEST * largest).contains(&period)
        };
        let problem = format!(
            "must lie from {SHORTEST_PERIOD} to 100 million diameters beyond `min` along a periodic axis: at least {least:.4} m"
        );
        self.require(domain.periods().to_array().iter().all(is_sound), "domain.max", problem)
    }
}
