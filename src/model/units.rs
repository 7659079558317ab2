//! The solver's units, and the lattice that positions lie on.

use std::fmt::Debug;

use serde::{Deserialize, Serialize};

use super::vector::V3;

/// A position, in whole quanta. Integers resolve a slow grain's step equally well everywhere.
pub type Point = [i64; 3];

/// Two neighbours lie within 2^31 quanta, so the low 32-bit words of their positions give their
/// offset.
pub const QUANTA_PER_UNIT: f64 = (1 << 24) as f64;

/// The unit of length, in largest radii. A broadphase cell of two units then holds the largest
/// grain with its usual swept sphere.
const ROOM: f64 = 1.4;

/// A safe upper bound on the distance between the grains of a listed pair, in units.
const FURTHEST_PAIR: f64 = 36.0;

/// Lengths and masses are scaled to the grains, so that powders and boulders both suit `f32`.
/// Time stays in seconds.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Units {
    pub metres: f64,
    pub kilograms: f64,
}

impl Units {
    /// How far from the origin a position may start, in units.
    pub const FARTHEST: f64 = (1 << 28) as f64;

    pub const SI: Self = Self { metres: 1.0, kilograms: 1.0 };

    pub fn for_grains(largest_radius: f64, largest_mass: f64) -> Self {
        Self { metres: ROOM * largest_radius, kilograms: largest_mass }
    }

    /// Lengthens the unit if need be, so that the low words of positions tell a grain from its
    /// periodic image.
    pub fn repeating(mut self, periods: [f64; 3]) -> Self {
        const WORD: f64 = (1_u64 << 32) as f64 / QUANTA_PER_UNIT;
        let is_clear = |units: f64| {
            units < 0.5 * WORD || (units - WORD * (units / WORD).round()).abs() > FURTHEST_PAIR
        };
        while !periods.iter().all(|period| is_clear(period / self.metres)) {
            self.metres *= 1.002;
        }
        self
    }

    pub fn joules(&self) -> f64 {
        self.kilograms * self.metres.powi(2)
    }

    pub fn quanta(&self, metres: f64) -> i64 {
        (metres / self.metres * QUANTA_PER_UNIT).round() as i64
    }

    pub fn point(&self, metres: [f64; 3]) -> Point {
        metres.map(|x| self.quanta(x))
    }

    pub fn point_in_metres(&self, point: Point) -> [f64; 3] {
        point.map(|x| x as f64 / QUANTA_PER_UNIT * self.metres)
    }

    pub fn length_in_metres(&self, units: f64) -> f64 {
        tidied(units * self.metres)
    }

    /// Converts a length, velocity or acceleration from SI.
    pub fn vector(&self, si: [f64; 3]) -> V3<f64> {
        V3::from(si.map(|x| x / self.metres))
    }
}

/// Rounds to 15 digits, which undoes the conversion error of a length that was given with no more.
pub fn tidied(length: f64) -> f64 {
    format!("{length:.14e}").parse().unwrap_or(length)
}

/// The largest of 1, 2 and 5 times a power of ten that is no more than `most`.
pub fn round_step(most: f64) -> f64 {
    let power = 10_f64.powf(most.log10().floor());
    [5.0, 2.0].map(|digit| digit * power).into_iter().find(|&step| step <= most).unwrap_or(power)
}
