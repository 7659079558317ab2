//! What a scene measures. Every gauge adds to its own run of the epoch's readings.

use std::fmt::Debug;

use super::vector::V3;
use super::zone::Zone;

#[derive(Clone, Debug)]
pub struct Gauge {
    pub name: String,
    pub kind: GaugeKind,
    pub zone: Zone,
    /// For cells, how many lie in a unit along each axis; for bands, along their axis; for a flow,
    /// the plane's normal.
    pub direction: V3<f64>,
    /// How far along that normal the plane lies from the zone's anchor.
    pub level: f64,
    /// Its cells along each axis, or its bands, triangles or groups along the first.
    pub counts: [u32; 3],
    /// The wall that it watches, by name, and the first of that wall's triangles.
    pub wall: usize,
    pub first_triangle: u32,
    /// Where its readings begin.
    pub first: usize,
    /// The volume of a cell, or the area of each band, in SI units.
    pub sizes: Vec<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum GaugeKind {
    /// For each: the grains, their volume, mass and momentum; their contacts, and six stresses.
    Cells,
    /// The net count and mass of the grains that crossed.
    Flow,
    /// For each: the mass, and its moment about the anchor.
    Groups,
    /// For each: the impulse along the normal, and the three parts of the rest.
    Bands,
    Triangles,
}

impl GaugeKind {
    /// The readings of each cell, group, band or triangle.
    pub const fn stride(self) -> usize {
        match self {
            Self::Cells => 13,
            Self::Flow => 2,
            Self::Groups | Self::Bands | Self::Triangles => 4,
        }
    }
}

impl Gauge {
    pub fn readings(&self) -> std::ops::Range<usize> {
        let parts: usize = self.counts.iter().map(|&count| count as usize).product();
        self.first..self.first + parts * self.kind.stride()
    }

    pub fn watches_contacts(&self) -> bool {
        !matches!(self.kind, GaugeKind::Flow | GaugeKind::Groups)
    }
}
