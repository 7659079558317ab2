//! Chooses the colour of each grain and body part.

use std::collections::HashMap;

use glam::Vec3;

use super::framing::quantile;
use crate::io::results::{Snapshot, Solid};
use crate::report::read::Run;

const UNGROUPED: Vec3 = Vec3::new(0.85, 0.76, 0.58);
const STEEL: Vec3 = Vec3::new(0.74, 0.76, 0.8);

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Colouring {
    /// Of each grain's centre
    Speed,
    /// The `group` that the scene gives it
    Group,
    /// The height at which it started, or was first seen
    Height,
    /// The sum of the normal forces on it
    Force,
    /// Its diameter
    Size,
    /// In a scene with heat
    Temperature,
}

impl Colouring {
    /// What shows most of a run.
    pub fn usual(run: &Run) -> Self {
        match () {
            () if run.has_heat() => Self::Temperature,
            () if run.setup.groups.len() > 1 => Self::Group,
            () => Self::Speed,
        }
    }

    pub fn in_words(self) -> &'static str {
        ["speed", "group", "starting height", "contact force", "size", "temperature"][self as usize]
    }
}

pub enum Legend<'a> {
    None,
    Scale { title: &'static str, range: [f64; 2] },
    Names(&'a [String]),
}

pub struct Palette {
    colouring: Colouring,
    range: [f64; 2],
    groups: Vec<String>,
    has_grains: bool,
    /// The height at which each grain was first seen, by id.
    starts: HashMap<u32, f32>,
}

fn from_bytes(colour: colorous::Color) -> Vec3 {
    Vec3::from(colour.into_array().map(f32::from)) / 255.0
}

/// Viridis without its darkest end and lightened, since shading would turn it black.
pub fn on_scale(share: f64) -> Vec3 {
    from_bytes(colorous::VIRIDIS.eval_continuous(0.15 + 0.85 * share.clamp(0.0, 1.0))).powf(0.7)
}

pub fn of_group(group: usize) -> Vec3 {
    from_bytes(colorous::TABLEAU10[group % colorous::TABLEAU10.len()])
}

impl Palette {
    pub fn new(
        sample_frames: &[Snapshot],
        groups: &[String],
        colouring: Colouring,
        range: Option<[f64; 2]>,
    ) -> Self {
        let mut palette = Self {
            colouring,
            range: [0.0, 1.0],
            groups: groups.into(),
            has_grains: sample_frames.iter().any(|it| !it.grains.is_empty()),
            starts: HashMap::new(),
        };
        palette.range = range.unwrap_or_else(|| palette.usual_range(sample_frames));
        palette
    }

    /// The default range of the colour scale. A pour or an impact may run off the scale, so that
    /// the steady flow keeps its contrast.
    fn usual_range(&self, sample_frames: &[Snapshot]) -> [f64; 2] {
        let each = |share| {
            let values = |it: &Snapshot| it.grains.iter().map(|it| self.value(it)).collect();
            sample_frames.iter().filter_map(move |snapshot| quantile(values(snapshot), share))
        };
        let [low, high] = if self.colouring == Colouring::Height {
            [each(0.0).next(), each(1.0).next()].map(Option::unwrap_or_default)
        } else if matches!(self.colouring, Colouring::Size | Colouring::Temperature) {
            [each(0.0).reduce(f64::min), each(1.0).reduce(f64::max)].map(Option::unwrap_or_default)
        } else {
            let usual = quantile(each(0.97).filter(|&top| top > 0.0).collect(), 0.5);
            [0.0, usual.unwrap_or(0.0).max(0.1 * each(0.97).fold(0.0, f64::max))]
        };
        match () {
            () if high - low > 1e-5 * high.abs() => [low, high],
            () if self.colouring == Colouring::Size && low > 0.0 => [0.5 * low, 1.5 * low],
            () => [low, low + 1.0],
        }
    }

    /// Records the starting height of each grain that has not been seen before.
    pub fn meet(&mut self, grains: &[Solid]) {
        for grain in grains.iter().filter(|_| self.colouring == Colouring::Height) {
            self.starts.entry(grain.id).or_insert(grain.position.z as f32);
        }
    }

    fn value(&self, grain: &Solid) -> f64 {
        match self.colouring {
            Colouring::Height => {
                self.starts.get(&grain.id).map_or(grain.position.z, |&it| it.into())
            }
            Colouring::Force => grain.contact_force.into(),
            Colouring::Size => grain.size(),
            Colouring::Temperature => grain.temperature.into(),
            Colouring::Speed | Colouring::Group => Vec3::from(grain.velocity).length().into(),
        }
    }

    pub fn of_grain(&self, grain: &Solid) -> Vec3 {
        let [low, high] = self.range;
        match self.colouring {
            Colouring::Group => grain.group.map_or(UNGROUPED, |group| of_group(group.into())),
            _ => on_scale((self.value(grain) - low) / (high - low)),
        }
    }

    /// In a scene with grains, bodies are grey, to keep them off the colour scale.
    pub fn of_part(&self, part: &Solid) -> Vec3 {
        if self.has_grains { STEEL } else { of_group(part.id as usize) }
    }

    pub fn legend(&self) -> Legend<'_> {
        let title = match self.colouring {
            _ if !self.has_grains => return Legend::None,
            Colouring::Group if self.groups.is_empty() => return Legend::None,
            Colouring::Group => return Legend::Names(&self.groups),
            Colouring::Speed => "speed, m/s",
            Colouring::Height => "start z, m",
            Colouring::Force => "force, N",
            Colouring::Size => "size, m",
            Colouring::Temperature => "temp., K",
        };
        Legend::Scale { title, range: self.range }
    }
}
