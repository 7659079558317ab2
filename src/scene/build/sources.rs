//! Turns the `[[sources]]` tables into sources.

use glam::DVec3;

use super::materials::Materials;
use crate::insertion::feed::{Rate, Source};
use crate::insertion::seed::Seed;
use crate::insertion::space::volume_of;
use crate::insertion::template::{FormAssigner, GrainTemplate};
use crate::model::{Model, round_step};
use crate::scene::description::numbers::normalised;
use crate::scene::description::{self, Description};
use crate::scene::geometry::catalogue::{Catalogue, Traits, UNIT_SPHERE};

pub const MOST_SOURCES: usize = 256;
/// A batch fills about this fraction of its region, so random insertion finds room among the last
/// one.
const BATCH_FILL: f64 = 0.04;
/// A source's time window is divided into at least this many batches.
const FEWEST_BATCHES: f64 = 200.0;

impl description::Source {
    pub fn rate(&self) -> Rate {
        self.rate.map(Rate::Count).or(self.mass_rate.map(Rate::Mass)).unwrap_or(Rate::Any)
    }

    pub fn window(&self) -> [f64; 2] {
        [self.from.unwrap_or(0.0), self.until.unwrap_or(f64::INFINITY)]
    }

    /// The result's `every` is set later, once the model is known.
    pub fn resolved(
        &self,
        keys: &Description,
        catalogue: &mut Catalogue,
        materials: &mut Materials,
    ) -> Source {
        let template = self.material.as_ref().map(|material| {
            let mut assigner = FormAssigner { catalogue, traits: Traits::default(), last: None };
            let seed = assigner
                .seed(self.shape.as_ref().unwrap_or(&UNIT_SPHERE), normalised(self.orientation));
            let like = Seed { material: materials.number(material, self.group.as_deref()), ..seed };
            GrainTemplate {
                like,
                sizes: self.sizes.as_ref().map(description::Sizes::resolved),
                spread: 0.0,
            }
        });
        let volume = template.as_ref().map_or(0.0, |it| it.mean_volume(catalogue));
        let density = template.as_ref().map_or(0.0, |it| materials.density(it.like.material));
        Source {
            name: self.name.clone(),
            rate: self.rate(),
            window: self.window(),
            every: f64::INFINITY,
            recycles: keys.sinks.iter().position(|sink| Some(&sink.name) == self.recycle.as_ref()),
            mean_mass: volume * density,
            region: self.region,
            velocity: self.velocity.map_or(DVec3::ZERO, |velocity| velocity.0.into()),
            orientation: self.orientation.map(|_| normalised(self.orientation)),
            template,
            temperature: self.temperature,
        }
    }
}

impl Source {
    /// The time between batches that keeps the stream even, and leaves each batch room.
    pub fn interval(&self, model: &Model, catalogue: &Catalogue) -> f64 {
        let room = volume_of(self.region);
        let metres = model.units.metres;
        let (volume, for_one) = match (&self.template, self.rate) {
            (_, Rate::Count(0.0) | Rate::Mass(0.0)) => (0.0, 0.0),
            (Some(template), Rate::Count(rate)) => (template.mean_volume(catalogue), rate.recip()),
            (Some(template), Rate::Mass(rate)) => {
                (template.mean_volume(catalogue), self.mean_mass / rate)
            }
            _ => (0.0, 0.0),
        };
        let by_room = if volume > 0.0 { BATCH_FILL * room / volume * for_one } else { f64::MAX };
        let speed = match model.stated_speeds.top {
            _ if model.acceleration > 0.0 => self.velocity.length() / metres,
            0.0 => 0.1 * model.falling_speed(),
            top => top,
        };
        let width = room.cbrt() / metres;
        let by_motion = (0.3 * (width / model.acceleration).sqrt()).min(0.5 * width / speed);
        let by_window = (self.window[1] - self.window[0]) / FEWEST_BATCHES;
        // A round interval coincides with the samples and with the end of the run.
        round_step(by_room.min(by_motion)).min(by_window).max(for_one)
    }
}
