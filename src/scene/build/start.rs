//! Starts a changed scene from another run's checkpoint.

use std::path::Path;

use serde::Deserialize;

use super::provenance::{Provenance, labels};
use crate::Result;
use crate::insertion::seed::Seed;
use crate::io::checkpoint::{self, Checkpoint};
use crate::model::{ColliderId, Contact, ManifoldPoint, Model, RollingHistory, State};
use crate::scene::parse::document::Document;
use crate::spool::Slicing;

/// The checkpoint that a `[[grains]]` table takes its grains from.
pub struct Start {
    pub table: usize,
    pub name: String,
    pub checkpoint: Checkpoint<'static>,
    pub warnings: Vec<String>,
    /// The simulated time of the checkpoint.
    pub time: f64,
    pub provenance: Provenance,
}

/// The part of the checkpoint's progress note that a changed scene needs.
#[derive(Deserialize)]
struct Reached {
    time: f64,
}

impl Start {
    /// `path` is a checkpoint, or a folder of results.
    pub fn read(document: &Document, table: usize, path: &Path, slicing: Slicing) -> Result<Self> {
        let path = document.scene.folder.join(path);
        let key = format!("grains.{table}.checkpoint");
        let mut warnings = Vec::new();
        document.readable(&key, &path, path.metadata())?;
        let (file, checkpoint) =
            checkpoint::open(&path, slicing, &mut warnings)?.ok_or_else(|| {
                document.error(
                &key,
                "names a folder without a checkpoint; run that scene with output.checkpoint_every",
            )
            })?;
        let provenance = checkpoint.note(Provenance::NOTE, &file)?;
        let Reached { time } = checkpoint.note(checkpoint::PROGRESS, &file)?;
        Ok(Self { table, name: file.display().to_string(), checkpoint, warnings, time, provenance })
    }

    /// Gives a body the pose and velocity of the checkpoint's body of the same name, if there is
    /// one.
    pub fn move_body(&self, name: &str, seed: Seed) -> Seed {
        let index = self.provenance.bodies.iter().position(|known| known == name);
        let Some(body) = index.and_then(|index| self.checkpoint.bed.bodies().get(index)) else {
            return seed;
        };
        let units = self.provenance.units;
        Seed {
            centre: units.point_in_metres(body.position).into(),
            velocity: (body.velocity * units.metres).to_array().into(),
            angular_velocity: body.angular_velocity.to_array().into(),
            orientation: body.orientation,
            ..seed
        }
    }

    /// Passes on the checkpoint's grains a slice at a time, with their user-visible columns and their
    /// contact forces. `next` makes a state of so many of them, whose ids now begin at `first`.
    pub fn carry(
        &self,
        model: &Model,
        first: u32,
        mut next: impl FnMut(usize) -> State,
        mut take: impl FnMut(State),
    ) -> Result<()> {
        let bed = &self.checkpoint.bed;
        let mut ids = Vec::with_capacity(bed.grain_count());
        bed.look(|old| ids.extend(old.grains.iter().map(|grain| grain.id)))?;
        let renamed = |id| Some(first + ids.binary_search(&id).ok()? as u32);
        bed.look(|old| {
            let mut state = next(old.grains.len());
            old.columns.results().for_each(|it| state.columns.take_over(&old.columns, it, 0));
            self.carry_forces(model, old, renamed, &mut state);
            take(state.sorted());
        })
    }

    /// Copies the contact forces among the checkpoint's grains and on walls of the same names, so
    /// that the bed does not sag.
    fn carry_forces(
        &self,
        model: &Model,
        old: &State,
        renamed: impl Fn(u32) -> Option<u32>,
        state: &mut State,
    ) {
        let units = self.provenance.units;
        let labels = labels(model);
        let length = units.metres / model.units.metres;
        let force = length * units.kilograms / model.units.kilograms;
        let surfaces: Vec<_> = self
            .provenance
            .surfaces
            .iter()
            .map(|label| labels.iter().position(|it| it == label))
            .collect();
        let end = |end: ColliderId| match end.surface() {
            Some(surface) => {
                Some(ColliderId::from_surface((*surfaces.get(surface)?)?).with_part(end.part()))
            }
            None => renamed(end.0).map(ColliderId),
        };
        fn moved<H: Copy>(
            all: &[Contact<H>],
            end: impl Fn(ColliderId) -> Option<ColliderId>,
            scale: impl Fn(H) -> H,
        ) -> Vec<Contact<H>> {
            let moved = |it: &Contact<H>| {
                Some(Contact {
                    grain: end(ColliderId(it.grain))?.0,
                    partner: end(it.partner)?,
                    history: scale(it.history),
                })
            };
            all.iter().filter_map(moved).collect()
        }
        state.contacts = moved(&old.contacts, end, |it| it.map(|x| x * force));
        if model.has_shapes() {
            state.manifold_points = moved(&old.manifold_points, end, |it| {
                let ball = crate::model::Ball { radius: it.ball.radius * length, ..it.ball };
                ManifoldPoint { ball, approach: it.approach * length, ..it.map(|x| x * force) }
            });
        }
        if !model.laws.is_empty() {
            state.rolling_histories = moved(&old.rolling_histories, end, |it| RollingHistory {
                torque: it.torque * (force * length),
                approach: it.approach * length,
            });
        }
    }
}
