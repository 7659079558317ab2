//! Checks the `[[sources]]` tables, and turns them into sources.

use glam::DVec3;

use super::description::{self, Keys};
use super::document::{Document, suggestion};
use super::feed::{Rate, Source};
use super::fill::volume_of;
use super::grains::{Former, Kindred};
use super::materials::Materials;
use super::seed::Seed;
use super::shapes::{Catalogue, Traits, UNIT_SPHERE};
use crate::Result;
use crate::model::{Model, round_step};

const MOST_SOURCES: usize = 256;
/// A batch takes about this much of its region, which leaves darts room among the last batch.
const BATCH_FILL: f64 = 0.04;
/// So many batches at least make up a source's window.
const FEWEST_BATCHES: f64 = 200.0;

impl Document<'_> {
    pub fn check_sources(&self, keys: &Keys) -> Result<()> {
        self.at_most("sources", keys.sources.len(), MOST_SOURCES)?;
        for (index, source) in keys.sources.iter().enumerate() {
            let path = format!("sources.{index}");
            let at = |key: &str| format!("{path}.{key}");
            self.shape(&at("region"), &source.region.into())?;
            self.check_window(&path, (source.from, source.until))?;
            self.quaternion(&at("orientation"), source.orientation)?;
            source.velocity.map_or(Ok(()), |velocity| self.finite(&at("velocity"), &velocity.0))?;
            for (key, value) in
                [("rate", source.rate), ("mass_rate", source.mass_rate), ("every", source.every)]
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
        keys: &Keys,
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

    fn check_recycling(&self, keys: &Keys, index: usize, sink: &str) -> Result<()> {
        let (source, at) = (&keys.sources[index], |key: &str| format!("sources.{index}.{key}"));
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

impl description::Source {
    /// Its `every` is set once the model is known.
    pub fn resolved(
        &self,
        keys: &Keys,
        catalogue: &mut Catalogue,
        materials: &mut Materials,
    ) -> Source {
        let kindred = self.material.as_ref().map(|material| {
            let mut former = Former { catalogue, traits: Traits::default(), last: None };
            let seed = former.seed(
                self.shape.as_ref().unwrap_or(&UNIT_SPHERE),
                super::seed::normalised(self.orientation),
            );
            let like = Seed { material: materials.number(material, self.group.as_deref()), ..seed };
            Kindred {
                like,
                sizes: self.sizes.as_ref().map(description::Sizes::resolved),
                spread: 0.0,
            }
        });
        let volume = kindred.as_ref().map_or(0.0, |it| it.mean_volume(catalogue));
        let density = kindred.as_ref().map_or(0.0, |it| materials.density(it.like.material));
        let rate =
            self.rate.map(Rate::Count).or(self.mass_rate.map(Rate::Mass)).unwrap_or(Rate::Any);
        let window = [self.from.unwrap_or(0.0), self.until.unwrap_or(f64::INFINITY)];
        Source {
            name: self.name.clone(),
            rate,
            window,
            every: f64::INFINITY,
            recycles: keys.sinks.iter().position(|sink| Some(&sink.name) == self.recycle.as_ref()),
            mean_mass: volume * density,
            region: self.region,
            velocity: self.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into()),
            orientation: self.orientation.map(|_| super::seed::normalised(self.orientation)),
            kindred,
        }
    }
}

impl Source {
    /// The time between batches that keeps the stream even, and leaves each batch room.
    pub(super) fn interval(&self, model: &Model, catalogue: &Catalogue) -> f64 {
        let (room, metres) = (volume_of(self.region), model.units.metres);
        let (volume, for_one) = match (&self.kindred, self.rate) {
            (Some(kindred), Rate::Count(rate)) => (kindred.mean_volume(catalogue), rate.recip()),
            (Some(kindred), Rate::Mass(rate)) => {
                (kindred.mean_volume(catalogue), self.mean_mass / rate)
            }
            _ => (0.0, 0.0),
        };
        let by_room = if volume > 0.0 { BATCH_FILL * room / volume * for_one } else { f64::MAX };
        let speed = match model.tempo.top {
            _ if model.acceleration > 0.0 => self.velocity.length() / metres,
            0.0 => 0.1 * model.falling_speed(),
            top => top,
        };
        let width = room.cbrt() / metres;
        let by_motion = (0.3 * (width / model.acceleration).sqrt()).min(0.5 * width / speed);
        let by_window = (self.window[1] - self.window[0]) / FEWEST_BATCHES;
        // A round interval falls on the samples and on the end of the run.
        round_step(by_room.min(by_motion)).min(by_window).max(for_one)
    }
}
