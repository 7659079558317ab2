//! What a grain or a contact adds to the readings of a gauge.
//!
//! A GPU sums them in fixed point, so speeds and impulses come scaled by the plan's `per_speed`.

use super::dynamics::motion::offset;
use crate::model::{Gauge, GaugeKind, Grain, Material, Model, Point, Readings, V3};

/// Scales the mass moments of groups into the range of the GPU's fixed-point sums.
pub const PER_MOMENT: f64 = 1.0 / 1024.0;
/// Scales wear likewise.
pub const PER_WEAR: f64 = 4096.0;
/// The offset of the contact readings within a cell's readings.
pub const CELL_CONTACTS: usize = 6;

impl Gauge {
    /// The index of the first reading of one cell, group, band or triangle.
    fn part(&self, index: usize) -> usize {
        self.first + index * self.stride()
    }

    #[inline]
    fn cell(&self, point: Point) -> Option<usize> {
        if !matches!(self.kind, GaugeKind::Cells | GaugeKind::Mixing) || !self.zone.contains(point)
        {
            return None;
        }
        let along = offset::<f64>(point, self.zone.anchor).times(self.direction).to_array();
        let [x, y, z] = [0, 1, 2].map(|axis| (along[axis] as u32).min(self.counts[axis] - 1));
        Some(self.part((x + self.counts[0] * (y + self.counts[1] * z)) as usize))
    }

    /// Adds a grain's state at the end of an epoch.
    pub fn read_grain(
        &self,
        model: &Model,
        grain: &Grain<f64>,
        per_speed: f64,
        readings: &mut Readings,
    ) {
        let material = &model.materials[usize::from(grain.material)];
        let mass = model.mass_of(grain.inverse_mass);
        if matches!(self.kind, GaugeKind::Mixing | GaugeKind::Heap) {
            if !model.is_fixed(grain.inverse_mass) {
                self.read_loose_grain(grain.position, mass, material, readings);
            }
        } else if let Some(cell) = self.cell(grain.position) {
            let V3 { x, y, z } = grain.velocity * (mass * per_speed);
            readings.add(cell, &[1.0, mass * material.bulk, mass, x, y, z]);
        } else if let (GaugeKind::Groups, Some(group)) = (self.kind, material.group) {
            let V3 { x, y, z } = offset(grain.position, self.zone.anchor) * (mass * PER_MOMENT);
            readings.add(self.part(group), &[mass, x, y, z]);
        }
    }

    /// Adds a grain that is not fixed to a mixing or a heap gauge.
    fn read_loose_grain(
        &self,
        position: Point,
        mass: f64,
        material: &Material,
        readings: &mut Readings,
    ) {
        if let (Some(cell), Some(group)) = (self.cell(position), material.group) {
            readings.add(cell + 2 * group, &[mass, mass * mass]);
        }
        let V3 { x, y, z } = offset::<f64>(position, self.zone.anchor);
        let is_round = self.direction == V3::default();
        let out =
            if is_round { x.hypot(y) } else { (x * self.direction.x + y * self.direction.y).abs() };
        let ring = out * self.level;
        if self.kind == GaugeKind::Heap && z >= 0.0 && ring < self.counts[0].into() {
            readings.add(
                self.part(ring as usize),
                &[mass, mass * material.bulk, mass * z * PER_MOMENT],
            );
        }
    }

    /// Counts a grain if its path through an epoch crossed a flow gauge's plane.
    pub fn read_path(&self, [from, to]: [Point; 2], mass: f64, readings: &mut Readings) {
        let is_ahead =
            |point| offset::<f64>(point, self.zone.anchor).dot(self.direction) >= self.level;
        if self.kind == GaugeKind::Flow && is_ahead(from) != is_ahead(to) && self.zone.contains(to)
        {
            let sign = if is_ahead(to) { 1.0 } else { -1.0 };
            readings.add(self.first, &[sign, sign * mass]);
        }
    }

    /// Adds the sum of some [`end_readings`] of the grain at `centre`.
    #[inline]
    pub fn read_end(&self, centre: Point, sums: &[f64; 7], readings: &mut Readings) {
        if let Some(cell) = self.cell(centre).filter(|_| self.kind == GaugeKind::Cells) {
            readings.add(cell + CELL_CONTACTS, sums);
        }
    }

    /// Adds an impulse on a grain from the gauge's wall, at `point`. `triangle` finds the triangle
    /// there, and `wear` gives the contact's wear, times the square of `per_speed`.
    pub fn read_wall(
        &self,
        point: Point,
        [normal, impulse]: [V3<f64>; 2],
        triangle: impl FnOnce() -> Option<u32>,
        wear: impl FnOnce() -> [f64; 2],
        readings: &mut Readings,
    ) {
        let index = match self.kind {
            GaugeKind::Bands => {
                let along = offset::<f64>(point, self.zone.anchor).dot(self.direction);
                (along >= 0.0).then_some(along as u32)
            }
            GaugeKind::Triangles | GaugeKind::Wear => {
                triangle().and_then(|it| it.checked_sub(self.first_triangle))
            }
            _ => None,
        };
        if let Some(index) = index.filter(|&index| index < self.counts[0]) {
            if self.kind == GaugeKind::Wear {
                return readings.add(self.part(index as usize), &wear().map(|it| it * PER_WEAR));
            }
            let V3 { x, y, z } = impulse.across(normal) * -1.0;
            readings.add(self.part(index as usize), &[impulse.dot(normal), x, y, z]);
        }
    }
}

/// What an impulse on a grain adds to its cell: one contact, and six stresses. Its line of action
/// ends at `arm` from the centre. Pressure is positive.
#[inline]
pub fn end_readings(arm: V3<f64>, impulse: V3<f64>) -> [f64; 7] {
    let direct = arm.times(impulse) * -1.0;
    let back = impulse * -0.5;
    let mixed = V3::new(arm.x, arm.x, arm.y).times(V3::new(back.y, back.z, back.z))
        + V3::new(arm.y, arm.z, arm.z).times(V3::new(back.x, back.x, back.y));
    [1.0, direct.x, direct.y, direct.z, mixed.x, mixed.y, mixed.z]
}
