//! The statistics of grains and contacts that are summed at the end of an epoch.

use crate::physics::collision::tiling::Tiling;
use serde::{Deserialize, Serialize};

use crate::model::{Body, Model};
use crate::physics::collision::grid::Bounds;
use crate::physics::dynamics::body::{kinetic_energy, top_speed};

/// Sums over the grains at the end of an epoch.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Statistics {
    pub grains: u64,
    pub mass: f64,
    /// The number of grains that divided as the epoch ended. Other sums count their daughters.
    pub divisions: u64,
    pub bounds: Bounds,
    pub kinetic_energy: f64,
    /// The energy stored in the Hertz contact springs.
    #[serde(default)]
    pub elastic_energy: f64,
    /// The kinetic energy that sinks removed in this epoch.
    #[serde(default)]
    #[serde(rename = "sunk_energy")]
    pub removed_energy: f64,
    /// The work of gravity, forces and fields in this epoch.
    #[serde(default)]
    pub field_work: f64,
    /// The highest speed of any solid's surface, in inner radii per second.
    #[serde(rename = "top_pace")]
    pub top_speed_over_radius: f64,
    /// The sum, over the grains, of the square of speed over radius.
    #[serde(rename = "pace_squares")]
    pub speed_over_radius_squares: f64,
    /// The highest angular speed of any solid that is not a sphere.
    #[serde(rename = "top_turn")]
    pub top_angular_speed: f64,
    /// The number of contacts that carry a load.
    pub contacts: u64,
    /// The sum of the contact loads.
    pub load: f64,
    /// The sum of the contact loads, each weighted by the acceleration that it would cause.
    pub weighted_load: f64,
    /// The number and the mass of the grains that each sink removed in this epoch.
    #[serde(rename = "sunk")]
    pub removed: Vec<(u64, f64)>,
    /// The highest rate at which drag changed a grain's slip in this epoch.
    #[serde(default)]
    pub drag_rate: f64,
    #[serde(default)]
    pub heat: Heat,
}

/// The heat of the grains, in joules for each kilogram of the unit of mass.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Heat {
    /// The sum of the heat capacities, and that of each times its temperature.
    pub capacity: f64,
    pub stored: f64,
    /// What the sinks removed in this epoch, the fluid gave, and the grains made.
    pub removed: f64,
    pub from_fluid: f64,
    pub generated: f64,
    /// The sum of the conductances to the fluid, each times its grain's crowding.
    pub bed_conductance: f64,
    /// The highest rate at which a grain approaches the temperature of its surroundings.
    pub rate: f64,
    pub hottest: f64,
}

impl Heat {
    pub fn merge(&mut self, other: &Self) {
        self.capacity += other.capacity;
        self.stored += other.stored;
        self.removed += other.removed;
        self.from_fluid += other.from_fluid;
        self.generated += other.generated;
        self.bed_conductance += other.bed_conductance;
        self.rate = self.rate.max(other.rate);
        self.hottest = self.hottest.max(other.hottest);
    }
}

impl Default for Statistics {
    fn default() -> Self {
        Self::empty(0)
    }
}

impl Statistics {
    /// The tiles in which these grains are swept, if they are.
    pub fn tiling(&self, model: &Model) -> Option<Tiling> {
        // Tiles that are too small cost less than tiles that overflow, so take the densest material.
        let of_grains = model.materials.iter().filter(|it| it.grain_density.is_some());
        let bulk = of_grains.map(|material| material.bulk).fold(f64::MAX, f64::min);
        let volume =
            (bulk * self.mass / self.grains as f64).min(4.2 * model.largest_radius.powi(3));
        (model.solver.is_tiled(self.grains))
            .then(|| Tiling::new(&self.bounds, model.period, self.grains, volume))
    }

    pub fn empty(sinks: usize) -> Self {
        Self {
            grains: 0,
            mass: 0.0,
            divisions: 0,
            bounds: Bounds::EMPTY,
            kinetic_energy: 0.0,
            elastic_energy: 0.0,
            removed_energy: 0.0,
            field_work: 0.0,
            top_speed_over_radius: 0.0,
            speed_over_radius_squares: 0.0,
            top_angular_speed: 0.0,
            contacts: 0,
            load: 0.0,
            weighted_load: 0.0,
            removed: vec![(0, 0.0); sinks],
            drag_rate: 0.0,
            heat: Heat::default(),
        }
    }

    /// Adds the free bodies, which a back end reports one by one.
    pub fn count_bodies(&mut self, model: &Model, bodies: &[Body]) {
        for (rigid, body) in model.bodies.iter().zip(bodies) {
            let speed = top_speed(rigid, body.velocity, body.angular_velocity);
            self.top_speed_over_radius = self.top_speed_over_radius.max(speed / model.least_radius);
            self.kinetic_energy += kinetic_energy(rigid, body);
            if rigid.swing > 0.0 {
                self.top_angular_speed = self.top_angular_speed.max(body.angular_velocity.length());
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.grains += other.grains;
        self.mass += other.mass;
        self.bounds = self.bounds.union(other.bounds);
        self.kinetic_energy += other.kinetic_energy;
        self.elastic_energy += other.elastic_energy;
        self.removed_energy += other.removed_energy;
        self.field_work += other.field_work;
        self.top_speed_over_radius = self.top_speed_over_radius.max(other.top_speed_over_radius);
        self.top_angular_speed = self.top_angular_speed.max(other.top_angular_speed);
        self.speed_over_radius_squares += other.speed_over_radius_squares;
        self.contacts += other.contacts;
        self.drag_rate = self.drag_rate.max(other.drag_rate);
        self.heat.merge(&other.heat);
        self.load += other.load;
        self.weighted_load += other.weighted_load;
        for (total, part) in self.removed.iter_mut().zip(&other.removed) {
            *total = (total.0 + part.0, total.1 + part.1);
        }
    }
}
