//! Checks the values of a scene's keys, before any grain is made.

mod bodies;
mod collisions;
mod domain;
mod fluid;
mod forces;
mod gauges;
mod grains;
pub mod heat;
mod joints;
mod materials;
mod motions;
mod shapes;
mod sizes;
mod solver;
mod sources;
mod values;

use super::description::Description;
use super::parse::document::Document;
use crate::Result;
use crate::model::Sink;

const MOST_GROUPS: usize = 1024;
const MOST_SIEVES: usize = 256;
const MOST_WALLS: usize = 4096;

impl Description {
    /// The kind of any other item with this name, whose result columns would clash with a group's.
    pub fn namesake_of_group(&self, name: &str) -> Option<&'static str> {
        let namesakes = [
            (
                "sink",
                self.sinks.iter().any(|it| it.name == name)
                    || (self.domain.is_some() && name == Sink::ESCAPED),
            ),
            ("source", self.sources.iter().any(|it| it.name == name)),
            ("gauge", self.gauges.iter().any(|it| it.name() == name)),
            ("body", self.bodies.iter().any(|it| it.name == name)),
        ];
        namesakes.into_iter().find_map(|(kind, is_taken)| is_taken.then_some(kind))
    }
}

impl Document<'_> {
    pub fn check(&self, keys: &Description) -> Result<()> {
        self.require(keys.format != Some(0), "format", "must be 1, or left out")?;
        self.check_run(keys)?;
        self.check_forces(keys)?;
        self.check_materials(keys)?;
        self.check_heat(keys)?;
        self.check_fluid(keys)?;
        self.check_solver(keys)?;
        self.check_bodies(keys)?;
        let some = !keys.grains.is_empty()
            || !keys.bodies.is_empty()
            || keys.sources.iter().any(|it| it.recycle.is_none());
        self.require(some, "grains", "is missing; add a [[grains]] or a [[sources]] table")?;
        for (index, grains) in keys.grains.iter().enumerate() {
            self.check_grains(keys, index, grains)?;
        }
        self.at_most("walls", keys.walls.len(), MOST_WALLS)?;
        for (index, wall) in keys.walls.iter().enumerate() {
            self.name(&format!("walls.{index}.name"), &wall.name)?;
            self.material(keys, &format!("walls.{index}.material"), &wall.material)?;
            self.shape(&format!("walls.{index}.shape"), &wall.shape)?;
            let later = wall.until.is_none_or(|until| until >= 0.0);
            self.require(later, &format!("walls.{index}.until"), "must be a time of 0 or more")?;
            self.check_motions(&format!("walls.{index}"), wall)?;
            self.check_press(keys, index)?;
        }
        let problem = format!("ignore over {} groups in all; merge some", u32::BITS);
        self.require(keys.ignored_groups().len() <= u32::BITS as usize, "walls", problem)?;
        for (index, sink) in keys.sinks.iter().enumerate() {
            let path = format!("sinks.{index}.sieves");
            self.at_most(&path, sink.sieves.len(), MOST_SIEVES)?;
            sink.sieves.iter().try_for_each(|&opening| self.positive(&path, opening))?;
            self.require(
                sink.sieves.is_sorted_by(|a, b| a < b),
                &path,
                "must rise; list the finest first",
            )?;
        }
        self.check_joints(keys)?;
        self.check_names(keys)?;
        self.check_domain(keys)?;
        self.check_sources(keys)?;
        self.check_gauges(keys)
    }

    /// Names must differ if their result columns have the same suffixes.
    fn check_names(&self, keys: &Description) -> Result<()> {
        let mut taken: Vec<(&str, &str)> =
            keys.domain.iter().map(|_| (Sink::ESCAPED, "sink")).collect();
        taken.extend(keys.bodies.iter().map(|body| (body.name.as_str(), "body")));
        let lists: [(_, _, _, Vec<Option<&str>>); 5] = [
            ("sinks", "name", "sink", keys.sinks.iter().map(|it| Some(&*it.name)).collect()),
            ("sources", "name", "source", keys.sources.iter().map(|it| Some(&*it.name)).collect()),
            ("gauges", "name", "gauge", keys.gauges.iter().map(|it| Some(it.name())).collect()),
            (
                "grains",
                "group",
                "group",
                keys.grains.iter().map(|it| it.group.as_deref()).collect(),
            ),
            (
                "sources",
                "group",
                "group",
                keys.sources.iter().map(|it| it.group.as_deref()).collect(),
            ),
        ];
        for (list, key, kind, names) in lists {
            for (index, name) in
                names.into_iter().enumerate().filter_map(|(at, it)| Some((at, it?)))
            {
                let path = format!("{list}.{index}.{key}");
                self.name(&path, name)?;
                let clashes = |other: &&(&str, &str)| {
                    other.0 == name
                        && !matches!((other.1, kind), ("group", "group") | ("body", "sink"))
                };
                if let Some((_, other)) = taken.iter().find(clashes) {
                    return Err(self
                        .error(&path, format!("is taken by an earlier {other}; choose another")));
                }
                taken.push((name, kind));
            }
        }
        self.at_most("grains", taken.iter().filter(|it| it.1 == "group").count(), MOST_GROUPS)
    }

    fn check_run(&self, Description { run, output, .. }: &Description) -> Result<()> {
        self.positive("run.duration", run.duration)?;
        for (path, interval) in [
            ("run.time_step", run.time_step),
            ("output.sample_every", output.sample_every),
            ("output.frame_every", output.frame_every),
            ("output.checkpoint_every", output.checkpoint_every),
        ] {
            if let Some(seconds) = interval {
                self.positive(path, seconds)?;
                let few = run.duration / seconds <= 1e9;
                self.require(few, path, "fits the duration over a billion times; lengthen it")?;
            }
        }
        let within = output.convergence_at.is_none_or(|time| time > 0.0 && time <= run.duration);
        self.require(
            within,
            "output.convergence_at",
            "must be a time after 0 and within run.duration",
        )
    }
}
