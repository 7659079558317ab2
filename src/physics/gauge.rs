//! What a grain or a contact adds to the readings of a gauge.
//!
//! A GPU sums them in fixed point, so speeds and impulses come scaled by the plan's `per_speed`.

use super::dynamics::motion::offset;
use crate::model::{Gauge, GaugeKind, Grain, Model, Point, V3};

/// Scales the mass moments of groups into the range of the GPU's fixed-point sums.
pub const PER_MOMENT: f64 = 1.0 / 1024.0;
/// The offset of the contact readings within a cell's readings.
pub const CELL_CONTACTS: usize = 6;

fn add(readings: &mut [f64], first: usize, values: &[f64]) {
    readings[first..].iter_mut().zip(values).for_each(|(total, value)| *total += value);
}

impl Gauge {
    /// The index of the first reading of one cell, group, band or triangle.
    fn part(&self, index: usize) -> usize {
        self.first + index * self.kind.stride()
    }

    fn cell(&self, point: Point) -> Option<usize> {
        if self.kind != GaugeKind::Cells || !self.zone.contains(point) {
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
        readings: &mut [f64],
    ) {
        let material = &model.materials[usize::from(grain.material)];
        let mass = grain.inverse_mass.recip();
        if let Some(cell) = self.cell(grain.position) {
            let V3 { x, y, z } = grain.velocity * (mass * per_speed);
            add(readings, cell, &[1.0, mass * material.bulk, mass, x, y, z]);
        } else if let (GaugeKind::Groups, Some(group)) = (self.kind, material.group) {
            let V3 { x, y, z } = offset(grain.position, self.zone.anchor) * (mass * PER_MOMENT);
            add(readings, self.part(group), &[mass, x, y, z]);
        }
    }

    /// Counts a grain if its path through an epoch crossed a flow gauge's plane.
    pub fn read_path(&self, [from, to]: [Point; 2], mass: f64, readings: &mut [f64]) {
        let is_ahead =
            |point| offset::<f64>(point, self.zone.anchor).dot(self.direction) >= self.level;
        if self.kind == GaugeKind::Flow && is_ahead(from) != is_ahead(to) && self.zone.contains(to)
        {
            let sign = if is_ahead(to) { 1.0 } else { -1.0 };
            add(readings, self.first, &[sign, sign * mass]);
        }
    }

    /// Adds the stress from an impulse that acts at `arm` on the grain at `centre`. Pressure is
    /// positive.
    pub fn read_end(&self, centre: Point, arm: V3<f64>, impulse: V3<f64>, readings: &mut [f64]) {
        let Some(cell) = self.cell(centre) else { return };
        let direct = arm.times(impulse) * -1.0;
        let back = impulse * -0.5;
        let mixed = V3::new(arm.x, arm.x, arm.y).times(V3::new(back.y, back.z, back.z))
            + V3::new(arm.y, arm.z, arm.z).times(V3::new(back.x, back.x, back.y));
        add(
            readings,
            cell + CELL_CONTACTS,
            &[1.0, direct.x, direct.y, direct.z, mixed.x, mixed.y, mixed.z],
        );
    }

    /// Adds an impulse on a grain from the gauge's wall, at `point`. `triangle` finds the triangle
    /// there.
    pub fn read_wall(
        &self,
        point: Point,
        normal: V3<f64>,
        impulse: V3<f64>,
        triangle: impl FnOnce() -> Option<u32>,
        readings: &mut [f64],
    ) {
        let index = match self.kind {
            GaugeKind::Bands => {
                let along = offset::<f64>(point, self.zone.anchor).dot(self.direction);
                (along >= 0.0).then_some(along as u32)
            }
            GaugeKind::Triangles => triangle().and_then(|it| it.checked_sub(self.first_triangle)),
            _ => None,
        };
        if let Some(index) = index.filter(|&index| index < self.counts[0]) {
            let V3 { x, y, z } = impulse.across(normal) * -1.0;
            add(readings, self.part(index as usize), &[impulse.dot(normal), x, y, z]);
        }
    }
}
