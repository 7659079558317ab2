//! Checks the `[[sources]]` tables.

use crate::Result;
use crate::scene::build::sources::MOST_SOURCES;
use crate::scene::description::{self, Description};
use crate::scene::geometry::catalogue::Traits;
use crate::scene::parse::document::Document;
use crate::scene::parse::spelling::suggestion;

impl Document<'_> {
    pub fn check_sources(&self, keys: &Description) -> Result<()> {
        self.at_most("sources", keys.sources.len(), MOST_SOURCES)?;
        for (index, source) in keys.sources.iter().enumerate() {
            let path = format!("sources.{index}");
            let at = |key: &str| format!("{path}.{key}");
            self.shape(&at("region"), &source.region.into())?;
            self.check_window(&path, (source.from, source.until))?;
            self.quaternion(&at("orientation"), source.orientation)?;
            source.velocity.map_or(Ok(()), |velocity| self.finite(&at("velocity"), &velocity.0))?;
            let running = |rate: Option<f64>| rate.filter(|&rate| rate != 0.0);
            let [rate, mass_rate] = [source.rate, source.mass_rate].map(running);
            for (key, value) in [("rate", rate), ("mass_rate", mass_rate), ("every", source.every)]
            {
                value.map_or(Ok(()), |value| self.positive(&at(key), value))?;
            }
            let few = source.every.is_none_or(|every| keys.run.duration / every <= 1e9);
            self.require(few, &at("every"), "fits the duration over a billion times; lengthen it")?;
            let one = source.rate.is_none() || source.mass_rate.is_none();
            self.require(one, &at("mass_rate"), "does not go with `rate`; remove one")?;
            match &source.recycle {
                Some(sink) => self.check_recycling(keys, index, sink)?,
                None => self.check_new_grains(keys, &path, source)?,
            }
        }
        Ok(())
    }

    fn check_new_grains(
        &self,
        keys: &Description,
        path: &str,
        source: &description::Source,
    ) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        let problem = "is missing; give that in grains a second, or `mass_rate` in kg/s";
        self.require(source.rate.or(source.mass_rate).is_some(), &at("rate"), problem)?;
        self.grain_material(keys, &at("material"), source.material.as_deref())?;
        self.require(
            source.shape.is_some() || source.sizes.is_some(),
            &at("shape"),
            "is missing; give that, or `sizes`",
        )?;
        self.check_grain_shape(&at("shape"), source.shape.as_ref())?;
        self.check_solid(keys, path, source.shape.as_ref(), &Traits::default())?;
        source.sizes.as_ref().map_or(Ok(()), |sizes| self.check_sizes(&at("sizes"), sizes))
    }

    fn check_recycling(&self, keys: &Description, index: usize, sink: &str) -> Result<()> {
        let source = &keys.sources[index];
        let at = |key: &str| format!("sources.{index}.{key}");
        let known: Vec<&str> = keys.sinks.iter().map(|sink| sink.name.as_str()).collect();
        let problem =
            format!("names `{sink}`, but no sink has that name; {}", suggestion(sink, &known));
        self.require(known.contains(&sink), &at("recycle"), problem)?;
        let fresh = keys.sources[..index].iter().all(|other| other.recycle != source.recycle);
        self.require(
            fresh,
            &at("recycle"),
            "names a sink that an earlier source empties; keep one of them",
        )?;
        let own = [
            ("material", source.material.is_some()),
            ("group", source.group.is_some()),
            ("shape", source.shape.is_some()),
            ("sizes", source.sizes.is_some()),
        ];
        let problem = "does not go with `recycle`, whose grains come back as they were; remove it";
        own.iter().try_for_each(|(key, given)| self.require(!given, &at(key), problem))
    }
}
