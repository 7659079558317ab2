//! Reads the gauges, on one thread so that the order of their sums is fixed.

use super::Host;
use super::lanes::{BLOCK, OneLane};
use super::records::load_vector;
use super::tiles::Tile;
use crate::backend::Plan;
use crate::model::{Gauge, Partner, Point};
use crate::physics::Real;
use crate::physics::body::beside;
use crate::physics::motion::offset;
use crate::physics::wall::FAR;

impl<R: Real> Host<R> {
    /// Once a step has been solved, and before anything moves.
    pub(super) fn gauge_contacts(&mut self, plan: &Plan) {
        if !self.model.gauges.iter().any(Gauge::watches_contacts) {
            return;
        }
        let mut readings = std::mem::take(&mut self.readings);
        for tile in &self.tiles {
            for (block, source) in tile.sources.iter().enumerate() {
                for lane in 0..source.count as usize {
                    self.gauge_row(tile, block * BLOCK + lane, plan, &mut readings);
                }
            }
        }
        self.readings = readings;
    }

    fn gauge_row(&self, tile: &Tile<R>, row: usize, plan: &Plan, readings: &mut [f64]) {
        let (block, lane, gauges) = (&tile.rows[row / BLOCK], row % BLOCK, &self.model.gauges);
        let normal = load_vector(OneLane::default(), &block.normal, lane).map(R::get);
        let impulse = tile.net(row)[0] * plan.rules.per_speed;
        if impulse.dot(impulse) == 0.0 {
            return;
        }
        let [first, partner] =
            [0, 1].map(|side| self.owners[tile.slots.start + block.slots[side][lane] as usize]);
        let grain = |end: Partner| end.grain().map(|place| &self.grains[place]);
        if let (Some(a), Some(b)) = (grain(first), grain(partner)) {
            let near =
                self.model.period.map_or(b.position, |it| it.nearest(b.position, a.position));
            let (branch, share) =
                (offset::<f64>(near, a.position), (a.radius / (a.radius + b.radius)).get());
            for gauge in gauges {
                gauge.read_end(a.position, branch * share, impulse, readings);
                gauge.read_end(b.position, branch * (share - 1.0), impulse * -1.0, readings);
            }
            return;
        }
        let (centre, arm) = self.point_of(tile, row);
        if first.grain().is_some() {
            gauges.iter().for_each(|gauge| gauge.read_end(centre, arm, impulse, readings));
        }
        let (index, point) = (partner.surface().unwrap_or_default(), beside(centre, arm));
        let wall = &self.walls[index];
        let triangle =
            || Some(wall.nearest(&self.forest, offset(point, wall.anchor), R::of(FAR))?.triangle);
        for gauge in
            gauges.iter().filter(|gauge| Some(gauge.wall) == self.model.surfaces[index].wall)
        {
            gauge.read_wall((point, normal, impulse), triangle, readings);
        }
    }

    /// Ends an epoch: reads the grains, and brings them back into a box that repeats.
    pub(super) fn close(&mut self, plan: &Plan) {
        let model = &*self.model;
        if !model.needs_closing() {
            return;
        }
        for (place, grain) in self.grains.iter_mut().enumerate() {
            let end = grain.position;
            grain.position = model.period.map_or(end, |period| period.wrapped(end));
            // A daughter has no origin, and no way behind her.
            let origin = self.origins.get(place).map(|&old| &self.accepted.grains[old as usize]);
            let start = origin.map_or(end, |old| old.position);
            let image: Point =
                std::array::from_fn(|axis| start[axis] + grain.position[axis] - end[axis]);
            for gauge in &model.gauges {
                let mass = grain.inverse_mass.get().recip();
                gauge.read_path([start, end], mass, &mut self.readings);
                if image != start {
                    gauge.read_path([image, grain.position], mass, &mut self.readings);
                }
                if grain.sink.is_none() {
                    gauge.read_grain(
                        model,
                        &grain.map(R::get),
                        plan.rules.per_speed,
                        &mut self.readings,
                    );
                }
            }
        }
    }
}
