//! The drag and buoyancy of a fluid on a grain, and the crowding that strengthens the drag.
//!
//! A lone grain follows Schiller and Naumann, a suspension Wen and Yu, and a bed Ergun. Each is taken
//! as a sphere of its volume.

use std::f64::consts::{FRAC_PI_6, PI};

use super::dynamics::motion::offset;
use super::dynamics::push::Push;
use crate::model::{Fluid, Point, V3};

/// A cell's packing is summed as a whole number of these, so that the order does not matter.
pub const PACKING_QUANTUM: f64 = 1.0 / (1 << 26) as f64;
/// Cell numbers are mixed into a key by powers of this.
pub const KEY_STRIDE: u32 = 1621;
/// A grain feels walls up to this many cells away, and grains up to this many along each axis.
pub const FELT_CELLS: f64 = 2.0;
/// Allowing for walls takes no packing beyond that of a dense bed.
pub const DENSE: f64 = 0.62;
pub const DENSEST: f64 = 0.8;

impl Fluid {
    /// The key of one of the eight nodes round a point, and the point's weight there. No key is zero.
    #[inline]
    pub fn node(&self, point: Point, corner: u32) -> (u32, f64) {
        let along = offset::<f64>(point, self.anchor).times(self.per_cell).to_array();
        let (mut key, mut weight) = (0_u32, 1.0);
        for axis in (0..3).rev() {
            let is_upper = corner >> axis & 1 == 1;
            let below = along[axis].floor();
            let cell = below as i32 + i32::from(is_upper);
            let cell = cell.checked_rem_euclid(self.cells[axis] as i32).unwrap_or(cell);
            key = key.wrapping_mul(KEY_STRIDE).wrapping_add(cell as u32);
            weight *= if is_upper { along[axis] - below } else { 1.0 - (along[axis] - below) };
        }
        ((key ^ 1 << 31).max(1), weight)
    }

    /// The share of a cell that a volume fills.
    pub fn share(&self, volume: f64) -> f64 {
        volume * self.per_cell.x * self.per_cell.y * self.per_cell.z
    }

    /// The share of a grain's surroundings that a wall at this distance leaves open.
    pub fn openness(&self, distance: f64) -> f64 {
        // The nodes' weights are nearly a Gaussian, whose integral is nearly this.
        (1.0 + (-2.95 * distance.abs() * self.per_cell.x).exp()).recip()
    }

    /// The superficial velocity at a point.
    pub fn flow(&self, point: Point) -> V3<f64> {
        let grid = &self.grid;
        let along =
            (offset::<f64>(point, self.anchor) - grid.corner).times(grid.per_node).to_array();
        let last = grid.nodes.map(|count| f64::from(count) - 1.0);
        if (0..3).any(|axis| !(0.0..=last[axis]).contains(&along[axis])) {
            return self.velocity;
        }
        let at_corner = |corner: u32| {
            let (mut index, mut weight) = (0.0, 1.0);
            for axis in (0..3).rev() {
                let node = along[axis].floor() + f64::from(corner >> axis & 1);
                index = index * (last[axis] + 1.0) + node.min(last[axis]);
                weight *= 1.0 - (along[axis] - node).abs();
            }
            grid.velocities[index as usize] * weight
        };
        (0..8).map(at_corner).fold(V3::default(), |sum, part| sum + part)
    }

    /// The drag on a grain per unit of its superficial slip.
    pub fn resistance(&self, slip: f64, volume: f64, crowding: f64) -> f64 {
        let diameter = diameter(volume);
        let voids = 1.0 - crowding;
        let reynolds = self.density * slip * diameter / self.viscosity;
        let lone = (1.0 + 0.15 * reynolds.powf(0.687)).max(0.44 / 24.0 * reynolds);
        let suspended = lone * voids.powf(-4.65);
        let packed = (150.0 * crowding + 1.75 * reynolds) / (18.0 * voids.powi(3));
        let blend = ((crowding - 0.15) / 0.1).clamp(0.0, 1.0);
        3.0 * PI * self.viscosity * diameter * (suspended + (packed - suspended) * blend)
    }

    /// The force and the torque on a grain, with `resistance` cut to what a step can follow.
    pub fn drag(
        &self,
        [slip, angular_velocity, gravity]: [V3<f64>; 3],
        [volume, mass]: [f64; 2],
        resistance: f64,
        seconds: f64,
    ) -> Push<f64> {
        let diameter = diameter(volume);
        let turning =
            (6.0 * self.viscosity * volume).min(0.02 * mass * diameter * diameter / seconds);
        Push {
            force: (slip * resistance.min(mass / seconds)).plus(gravity, -self.density * volume),
            torque: angular_velocity * -turning,
        }
    }
}

/// The packing round a grain. `all` is what the nodes show there, and `own` the grain's part in that.
/// `open` is the share of the surroundings that walls leave open.
pub fn crowding(all: f64, own: f64, open: f64) -> f64 {
    // In a bed a grain makes up for the hole that it leaves among the others, and alone it must not count.
    let others = (all - own).max(0.0);
    let packing = others + own.min(0.5 * others);
    (packing / open).min(DENSE).max(packing).min(DENSEST)
}

/// The diameter of a sphere of this volume.
pub fn diameter(volume: f64) -> f64 {
    (volume / FRAC_PI_6).cbrt()
}
