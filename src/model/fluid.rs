//! The fluid round the grains. The grains do not disturb it.

use serde::{Deserialize, Serialize};

use super::units::Point;
use super::vector::V3;

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Fluid {
    pub density: f64,
    pub viscosity: f64,
    /// The superficial velocity, wherever the grid gives none.
    pub velocity: V3<f64>,
    pub grid: FluidGrid,
    /// The point that the grid and the cells are measured from.
    pub anchor: Point,
    /// The cells in which the packing of the grains is measured: their number per unit length, and
    /// their number in a period, or zero along an axis that does not repeat.
    pub per_cell: V3<f64>,
    pub cells: [u32; 3],
    /// In kelvin. It is zero for a fluid that exchanges no heat.
    pub temperature: f64,
    pub conductivity: f64,
    pub heat_capacity: f64,
}

/// Superficial velocities at evenly spaced nodes. It may have none.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct FluidGrid {
    pub corner: V3<f64>,
    /// The nodes per unit length, and in all, along each axis.
    pub per_node: V3<f64>,
    pub nodes: [u32; 3],
    /// They run fastest along x, and slowest along z.
    pub velocities: Vec<V3<f64>>,
}

impl Fluid {
    pub fn top_speed(&self) -> f64 {
        self.grid
            .velocities
            .iter()
            .chain([&self.velocity])
            .map(|it| it.length())
            .fold(0.0, f64::max)
    }

    /// The cube root of Prandtl's number.
    pub fn prandtl_root(&self) -> f64 {
        if self.temperature > 0.0 {
            (self.heat_capacity * self.viscosity / self.conductivity).cbrt()
        } else {
            0.0
        }
    }
}
