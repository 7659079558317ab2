//! The sums that close an epoch. Each is taken slab by slab, so threads cannot change its rounding.

use std::ops::Range;

use rayon::prelude::*;

use super::Host;
use super::records::{Fields, Memory};
use super::tiles::Tile;
use crate::backend::{Census, Plan, Work};
use crate::model::{Grain, Kind, V3};
use crate::physics::Real;
use crate::physics::collision::grid::Bounds;
use crate::physics::contact::SPIN_YIELD;
use crate::physics::contact::spring::{Hertz, stored_energy};
use crate::physics::dynamics::motion::{field_work, offset};

impl<R: Real> Host<R> {
    pub(super) fn census(&self, plan: &Plan) -> Census {
        let newborn = self.first_slots.len()..self.grains.len();
        let parts = self.slabs.par_iter().map(|slab| slab.grains.clone()).chain([newborn]);
        let grains = parts.map(|part| self.count_grains(part, plan));
        let contacts = self.tiles.par_iter().map(|tile| self.count_contacts(tile));
        let mut total = Census::empty(self.model.sinks.len());
        grains.chain(contacts).collect::<Vec<_>>().iter().for_each(|part| total.merge(part));
        total
    }

    pub(super) fn wall_impulses(&self) -> Vec<V3<f64>> {
        let on = |wall: usize| self.tiles.iter().map(move |tile| tile.wall_impulses[wall]);
        (0..2 * self.model.wall_names.len())
            .map(|wall| on(wall).fold(V3::default(), |a, b| a + b))
            .collect()
    }

    pub(super) fn work(&self) -> Work {
        let mut total = Work::default();
        self.tiles.iter().for_each(|tile| total.add(&tile.work));
        total
    }

    /// On each unit of its mass, since the epoch began.
    fn work_on(&self, grain: &Grain<R>, start: &Grain<R>, plan: &Plan) -> R {
        let end = self
            .model
            .period
            .map_or(grain.position, |it| it.nearest(grain.position, start.position));
        let acceleration = if self.has_shapes() {
            let (shapes, end) = (&self.shaped.shapes, Grain { position: end, ..*grain });
            (shapes.acceleration(start) + shapes.acceleration(&end)) * R::of(0.5)
        } else {
            self.model.gravity.map(R::of)
        };
        let (way, gain) = (offset(end, start.position), grain.velocity - start.velocity);
        field_work(acceleration, way, gain, R::of(plan.step.seconds))
    }

    fn count_grains(&self, places: Range<usize>, plan: &Plan) -> Census {
        let mut census = Census::empty(self.model.sinks.len());
        for (place, grain) in places.clone().zip(&self.grains[places]) {
            let mass = 1.0 / grain.inverse_mass.get();
            // A daughter has no origin.
            if let Some(&old) = self.origins.get(place).filter(|_| grain.id < plan.next_id) {
                let start = &self.accepted.grains[old as usize];
                census.field_work += mass * self.work_on(grain, start, plan).get();
            }
            let (squared_speed, pace) = if self.has_shapes() {
                let shapes = &self.shaped.shapes;
                if shapes.form_of(grain).kind != Kind::Sphere && grain.sink.is_none() {
                    census.top_turn =
                        census.top_turn.max((grain.spin.length() / grain.radius).get());
                }
                (shapes.squared_speed(grain).get(), shapes.pace(grain).get().powi(2))
            } else {
                let speed = grain.velocity.dot(grain.velocity).get();
                (
                    speed + grain.spin.dot(grain.spin).get() / SPIN_YIELD,
                    speed / grain.radius.get().powi(2),
                )
            };
            if let Some(sink) = grain.sink {
                let (count, total) = &mut census.sunk[usize::from(sink)];
                (*count, *total) = (*count + 1, *total + mass);
                census.sunk_energy += 0.5 * mass * squared_speed;
                continue;
            }
            census.grains += 1;
            census.mass += mass;
            census.bounds = census.bounds.union(Bounds::around(grain.position));
            census.kinetic_energy += 0.5 * mass * squared_speed;
            census.pace_squares += pace;
            census.top_pace = census.top_pace.max(pace);
        }
        census.top_pace = census.top_pace.sqrt();
        census
    }

    fn count_contacts(&self, tile: &Tile<R>) -> Census {
        let mut census = Census::empty(0);
        for (pair, (memory, &slot)) in tile.memories.iter().zip(&tile.ends[0]).enumerate() {
            let load = Memory::from_fields(memory.0).history.load.get();
            let first = self.owners[tile.slots.start + slot as usize];
            let inverse_mass = match first.marker() {
                Some(marker) => self.model.bodies[marker.body].inverse_mass,
                None => self.grains[first.0 as usize].inverse_mass.get(),
            };
            census.contacts += u64::from(load > 0.0);
            if let Some(Hertz { stiffness, .. }) = tile.hertz_of(pair).filter(|_| load > 0.0) {
                census.elastic_energy += stored_energy(stiffness.get(), load);
            }
            census.load += load;
            census.weighted_load += load * load * inverse_mass;
        }
        census
    }
}
