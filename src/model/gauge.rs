//! Gauges, which measure a scene. Each adds to its own range of the epoch's readings.

use serde::{Deserialize, Serialize};
use std::fmt::Debug;

use super::vector::V3;
use super::zone::Zone;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Gauge {
    pub name: String,
    pub kind: GaugeKind,
    pub zone: Zone,
    /// For cells, their number per unit length along each axis. For bands, their axis times their
    /// number per unit length. For a flow, the plane's normal. For a heap, the direction across
    /// its strips, or zero if it has rings.
    pub direction: V3<f64>,
    /// The distance of a flow gauge's plane from the zone's anchor, along its normal. For a heap, the
    /// rings or strips per unit length.
    pub level: f64,
    /// The number of cells along each axis. Bands, triangles and groups are counted in the first
    /// element.
    pub counts: [u32; 3],
    /// The number of groups that each cell tells apart.
    pub groups: u32,
    /// The watched wall, as an index into the wall names, and the index of its first triangle.
    pub wall: usize,
    pub first_triangle: u32,
    /// The index of the gauge's first reading.
    pub first: usize,
    /// The volume of a cell, or the area of each band, ring or strip, in SI units. For wear, the
    /// wear constant.
    pub sizes: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
pub enum GaugeKind {
    /// Each cell reads the count, volume, mass and momentum of its grains, the count of their
    /// contacts, and six stress components.
    Cells,
    /// Reads the net count and mass of the grains that crossed a plane.
    Flow,
    /// Each group reads its mass, and the first moment of that mass about the anchor.
    Groups,
    /// Each band reads the normal impulse, and the three components of the tangential impulse.
    Bands,
    /// Each triangle has the same readings as a band.
    Triangles,
    /// Each triangle reads the sliding and the impact on it.
    Wear,
    /// Each group in each cell reads its mass, and the sum of its grains' squared masses.
    Mixing,
    /// Each ring or strip reads its grains' mass and volume, and the moment of that mass about the base.
    Heap,
}

impl GaugeKind {
    /// The number of readings for each cell, group, band or triangle.
    pub const fn stride(self) -> usize {
        match self {
            Self::Cells => 13,
            Self::Flow | Self::Wear | Self::Mixing => 2,
            Self::Heap => 3,
            Self::Groups | Self::Bands | Self::Triangles => 4,
        }
    }
}

impl Gauge {
    pub fn stride(&self) -> usize {
        self.kind.stride() * self.groups as usize
    }

    pub fn readings(&self) -> std::ops::Range<usize> {
        let parts: usize = self.counts.iter().map(|&count| count as usize).product();
        self.first..self.first + parts * self.stride()
    }

    pub fn watches_contacts(&self) -> bool {
        self.kind != GaugeKind::Flow && !self.is_momentary()
    }

    /// Whether it reads the grains as they lie, and keeps nothing of earlier epochs.
    pub fn is_momentary(&self) -> bool {
        matches!(self.kind, GaugeKind::Groups | GaugeKind::Mixing | GaugeKind::Heap)
    }
}
