//! The sums that close an epoch. Each is taken slab by slab, so threads cannot change its rounding.

use rayon::prelude::*;

use super::Host;
use super::records::{Fields, Memory};
use super::tiles::Tile;
use crate::backend::Census;
use crate::model::{Grain, Kind, V3};
use crate::physics::Real;
use crate::physics::contact::SPIN_YIELD;
use crate::physics::grid::Bounds;

impl<R: Real> Host<R> {
    pub(super) fn census(&self) -> Census {
        let newborn = self.first_slots.len()..self.grains.len();
        let parts = self.slabs.par_iter().map(|slab| slab.grains.clone()).chain([newborn]);
        let grains = parts.map(|part| self.count_grains(&self.grains[part]));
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

    fn count_grains(&self, grains: &[Grain<R>]) -> Census {
        let mut census = Census::empty(self.model.sinks.len());
        for grain in grains {
            let mass = 1.0 / grain.inverse_mass.get();
            if let Some(sink) = grain.sink {
                let (count, total) = &mut census.sunk[usize::from(sink)];
                (*count, *total) = (*count + 1, *total + mass);
                continue;
            }
            let (squared_speed, pace) = if self.has_shapes() {
                let shapes = &self.shaped.shapes;
                if shapes.form_of(grain).kind != Kind::Sphere {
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
        for (memory, &slot) in tile.memories.iter().zip(&tile.ends[0]) {
            let load = Memory::from_fields(memory.0).history.load.get();
            let first = self.owners[tile.slots.start + slot as usize];
            let inverse_mass = match first.marker() {
                Some(marker) => self.model.bodies[marker.body].inverse_mass,
                None => self.grains[first.0 as usize].inverse_mass.get(),
            };
            census.contacts += u64::from(load > 0.0);
            census.load += load;
            census.weighted_load += load * load * inverse_mass;
        }
        census
    }
}
