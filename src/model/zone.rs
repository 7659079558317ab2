//! Regions of space: the zones of sinks and gauges, and the periodic box.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use super::units::Point;
use super::vector::V3;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Zone {
    pub anchor: Point,
    pub extent: Extent,
}

/// The shape of a zone, measured from its anchor.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub enum Extent {
    Everywhere,
    Below,
    Block(V3<f64>),
    Outside { min: V3<f64>, max: V3<f64> },
    Cone { axis: V3<f64>, radii: [f64; 2], length: f64 },
}

/// Removes the grains whose centre enters a zone.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Sink {
    pub name: String,
    pub zone: Zone,
    /// The openings with which its catch is sieved, in metres.
    pub sieves: Vec<f64>,
}

impl Sink {
    /// The name of the sink that takes the grains which leave the domain.
    pub const ESCAPED: &str = "escaped";
}

/// The box of the periodic boundaries.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Period {
    pub start: Point,
    /// The period along each axis, or zero along an axis that is not periodic.
    pub size: Point,
}

impl Period {
    /// The low 32-bit words of the size.
    pub fn words(&self) -> [u32; 3] {
        self.size.map(|quanta| quanta as u32)
    }

    pub fn shifted(&self, point: Point, periods: [i64; 3]) -> Point {
        std::array::from_fn(|axis| point[axis] + periods[axis] * self.size[axis])
    }

    /// The image of `point` inside the box.
    pub fn wrapped(&self, point: Point) -> Point {
        let back = |axis: usize| {
            -(point[axis] - self.start[axis]).checked_div_euclid(self.size[axis]).unwrap_or(0)
        };
        self.shifted(point, std::array::from_fn(back))
    }

    /// The number of periods by which `point` must shift to come nearest to `other`.
    pub fn towards(&self, point: Point, other: Point) -> [i64; 3] {
        std::array::from_fn(|axis| {
            let apart = other[axis] - point[axis];
            let size = self.size[axis];
            (apart + apart.signum() * (size / 2)).checked_div(size).unwrap_or(0)
        })
    }

    pub fn nearest_image(&self, point: Point, other: Point) -> Point {
        self.shifted(point, self.towards(point, other))
    }
}
