//! The sums over grains and contacts that end an epoch.

use serde::{Deserialize, Serialize};

use crate::model::{Body, Model};
use crate::physics::collision::grid::Bounds;
use crate::physics::dynamics::body::{kinetic_energy, top_speed};

/// Sums over the grains at the end of an epoch.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Statistics {
    pub grains: u64,
    pub mass: f64,
    /// The grains that divided as the epoch ended. Their daughters are counted in their place.
    pub divisions: u64,
    pub bounds: Bounds,
    pub kinetic_energy: f64,
    /// What Hertz's springs hold.
    #[serde(default)]
    pub elastic_energy: f64,
    /// In this epoch: the kinetic energy that sinks took, and the work of gravity, forces and fields.
    #[serde(default)]
    #[serde(rename = "sunk_energy")]
    pub removed_energy: f64,
    #[serde(default)]
    pub field_work: f64,
    /// The highest speed of a surface, in inner radii a second, and the sum of the squares of all.
    #[serde(rename = "top_pace")]
    pub top_speed_over_radius: f64,
    #[serde(rename = "pace_squares")]
    pub speed_over_radius_squares: f64,
    /// The highest angular velocity of anything but a sphere.
    pub top_turn: f64,
    /// Contacts that carry a load.
    pub contacts: u64,
    /// The sum of their loads, and the same with each weighted by the acceleration it would cause.
    pub load: f64,
    pub weighted_load: f64,
    /// The count and the mass that each sink took in this epoch.
    #[serde(rename = "sunk")]
    pub removed: Vec<(u64, f64)>,
}

impl Default for Statistics {
    fn default() -> Self {
        Self::empty(0)
    }
}

impl Statistics {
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
            top_turn: 0.0,
            contacts: 0,
            load: 0.0,
            weighted_load: 0.0,
            removed: vec![(0, 0.0); sinks],
        }
    }

    /// Adds the free bodies, which a back end reports one by one.
    pub fn count_bodies(&mut self, model: &Model, bodies: &[Body]) {
        for (rigid, body) in model.bodies.iter().zip(bodies) {
            let speed = top_speed(rigid, body.velocity, body.angular_velocity);
            self.top_speed_over_radius = self.top_speed_over_radius.max(speed / model.least_radius);
            self.kinetic_energy += kinetic_energy(rigid, body);
            if rigid.swing > 0.0 {
                self.top_turn = self.top_turn.max(body.angular_velocity.length());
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
        self.top_turn = self.top_turn.max(other.top_turn);
        self.speed_over_radius_squares += other.speed_over_radius_squares;
        self.contacts += other.contacts;
        self.load += other.load;
        self.weighted_load += other.weighted_load;
        for (total, part) in self.removed.iter_mut().zip(&other.removed) {
            *total = (total.0 + part.0, total.1 + part.1);
        }
    }
}
