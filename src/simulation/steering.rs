//! Changes the keys of a running scene.

use std::fmt::Display;
use std::sync::Arc;

use super::Simulation;
use crate::backend::Selection;
use crate::insertion::seed::Seed;
use crate::physics::collision::grid::Bounds;
use crate::scene::steering::{Moment, Proposal};
use crate::{Error, Result};

impl Simulation {
    /// Changes a key of the scene from now on: `simulation.set("walls.gate.until", 1.5)`. Keys and
    /// values are those of [`Scene::with`](crate::Scene::with).
    ///
    /// These can change: `run.duration`, `run.gravity`, a material but for its density and heat
    /// capacity, `pairs`, a wall's `motions`, `until` and `temperature`, the fluid's `velocity` and
    /// `temperature`, a joint's `motor`, and a source's rate, `velocity`, `temperature`, `from` and
    /// `until`. A wall or a motor goes on from where it is. After an error, nothing has changed.
    pub fn set(&mut self, key: &str, value: impl Display) -> Result<()> {
        let now = Moment {
            time: self.time,
            model: &self.model,
            provenance: &self.provenance,
            joints: self.controller.joints(),
        };
        let Some(proposal) = self.steering.set(key, &value.to_string(), &now)? else {
            return Ok(());
        };
        let overlaps = self.check_gates(&proposal)?;
        self.wake()?;
        let sources = self.feeder.sources.iter().zip(&proposal.keys.sources);
        for (feed, (source, given)) in self.feeds.iter_mut().zip(sources) {
            if source.rate != given.rate() || source.window != given.window() {
                feed.settle(source, self.time);
            }
        }
        let before = Arc::clone(&self.model);
        self.carry_out(proposal)?;
        self.note_overlaps(overlaps);
        let mut laws = before.laws.iter().zip(&self.model.laws);
        let stiffens = laws.any(|(old, new)| old.modulus > 0.0 && new.modulus > old.modulus);
        if stiffens && self.controller.statistics().contacts > 0 {
            self.warnings.extend(self.watchdog.watch_stiffening(key, self.time));
        }
        Ok(())
    }

    /// Goes on with the model that a proposal gives.
    pub(super) fn carry_out(&mut self, proposal: Proposal) -> Result<()> {
        self.model = Arc::new(self.steering.remodel(&proposal, &mut self.feeder));
        self.settings.duration = proposal.keys.run.duration;
        self.provenance.follow(proposal.changes, &self.model, &self.feeder.catalogue);
        self.steering.adopt(proposal.keys);
        self.controller = self.controller.steered(&self.model, self.settings);
        for (feed, source) in self.feeds.iter_mut().zip(&self.feeder.sources) {
            feed.resume(source, self.time);
        }
        self.backend.set_model(Arc::clone(&self.model))
    }

    /// Whether a gate closes again, and so may cut grains or bodies. One that would bury one is an error.
    fn check_gates(&mut self, proposal: &Proposal) -> Result<bool> {
        let now = self.time + self.sliver();
        let walls = proposal.keys.walls.iter().zip(&self.feeder.walls);
        let closing: Vec<_> = walls
            .filter(|(wall, (_, first))| {
                wall.press_direction().is_none()
                    && self.model.surfaces[*first].until <= now
                    && wall.until.is_none_or(|until| until > now)
            })
            .map(|(_, (_, first))| *first)
            .collect();
        if closing.is_empty() {
            return Ok(false);
        }
        let mut closed = crate::model::Model::clone(&self.model);
        closed.surfaces.iter_mut().for_each(|surface| surface.until = f64::NEG_INFINITY);
        closing.iter().for_each(|&first| closed.surfaces[first].until = f64::INFINITY);
        let mut state = self.backend.part(Selection::Within(Bounds::ALL))?;
        let bodies = std::mem::take(&mut state.bodies);
        let gates = self.clearance(&closed, &self.feeder.catalogue, &state, |_| false);
        let buries = |wall: String, solid: String| {
            Error::input(format!(
                "the wall {wall} cannot come back, as {solid} would be inside it; close it when the way \
                 is clear, or make it a thin disc or mesh"
            ))
        };
        for grain in &state.grains {
            let seed = Seed::of(grain, closed.units);
            gates.overlaps(&seed).map_err(|wall| buries(wall, format!("grain {}", grain.id)))?;
        }
        for (rigid, body) in closed.bodies.iter().zip(&bodies).take(closed.own_bodies()) {
            let Seed { centre, radius, .. } = Seed::of(&body.as_grain(rigid), closed.units);
            if let Some((wall, _)) =
                gates.walls.iter().find(|it| it.1.contains(centre, radius, true))
            {
                return Err(buries(format!("`{wall}`"), format!("the body `{}`", rigid.name)));
            }
        }
        Ok(true)
    }
}
