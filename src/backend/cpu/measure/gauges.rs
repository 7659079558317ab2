//! Adds contact impulses and grain motion to the readings of the gauges.

use rayon::prelude::*;

use crate::backend::cpu::data::accepted::Accepted;
use crate::backend::cpu::data::records::load_vector;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::{World, is_ghost};
use crate::backend::cpu::integrate::SolvedStep;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::cpu::storage::GRAINS_PER_TASK;
use crate::backend::plan::Plan;
use crate::model::{ColliderId, Gauge, GaugeKind, Grain, Model, Point, Readings, V3};
use crate::physics::Real;
use crate::physics::collision::surface::FAR;
use crate::physics::dynamics::body::beside;
use crate::physics::dynamics::motion::offset;
use crate::physics::gauge::end_readings;

/// Adds the impulses of a solved step to the readings of their tiles.
pub fn read_contacts<R: Real>(step: &SolvedStep<R>, tiles: &mut [Tile<R>]) {
    let gauges = &step.context.model.gauges;
    if !gauges.iter().any(Gauge::watches_contacts) {
        return;
    }
    let has_cells = gauges.iter().any(|gauge| gauge.kind == GaugeKind::Cells);
    tiles.par_iter_mut().filter(|tile| !tile.rows.is_empty()).for_each(|tile| {
        let mut readings = std::mem::take(&mut tile.readings);
        if readings.is_empty() && step.context.model.readings() > tile.slots.len() {
            readings = Readings::with_room_for(tile.slots.len());
        }
        // A grain's contacts are summed first, so that its cell is found only once.
        let mut by_slot = vec![[0.0; 7]; if has_cells { tile.slots.len() } else { 0 }];
        for (block, source) in tile.sources.iter().enumerate() {
            for lane in 0..source.count as usize {
                read_row(step, tile, block * BLOCK + lane, &mut by_slot, &mut readings);
            }
        }
        let owners = &step.layout.owners[tile.slots.clone()];
        for (sums, owner) in by_slot.iter().zip(owners).filter(|(sums, _)| sums[0] > 0.0) {
            let centre = step.world.grains[owner.0 as usize].position;
            gauges.iter().for_each(|gauge| gauge.read_end(centre, sums, &mut readings));
        }
        tile.readings = readings;
    });
}

/// `by_slot` is empty if no gauge has cells.
#[inline]
fn read_row<R: Real>(
    step: &SolvedStep<R>,
    tile: &Tile<R>,
    row: usize,
    by_slot: &mut [[f64; 7]],
    readings: &mut Readings,
) {
    let model = &step.context.model;
    let block = &tile.rows[row / BLOCK];
    let lane = row % BLOCK;
    let slots = [0, 1].map(|side| block.slots[side][lane] as usize);
    let [first, partner] = slots.map(|slot| step.layout.owners[tile.slots.start + slot]);
    if by_slot.is_empty() && partner.grain().is_some() {
        return;
    }
    let impulse = tile.net(row)[0] * step.plan.criteria.per_speed;
    if impulse.dot(impulse) == 0.0 {
        return;
    }
    let mut add = |side: usize, arm: V3<f64>, impulse: V3<f64>| {
        if let Some(sums) = by_slot.get_mut(slots[side]) {
            sums.iter_mut().zip(end_readings(arm, impulse)).for_each(|(sum, it)| *sum += it);
        }
    };
    let grain = |end: ColliderId| end.grain().map(|place| &step.world.grains[place]);
    if let (Some(a), Some(b)) = (grain(first), grain(partner)) {
        let near = model.period.map_or(b.position, |it| it.nearest_image(b.position, a.position));
        let branch = offset::<f64>(near, a.position);
        let share = (a.radius / (a.radius + b.radius)).get();
        add(0, branch * share, impulse);
        add(1, branch * (share - 1.0), impulse * -1.0);
        return;
    }
    let (centre, arm) = step.contact_arm(tile, row);
    if first.grain().is_some() {
        add(0, arm, impulse);
    }
    let index = partner.surface().unwrap_or_default();
    let point = beside(centre, arm);
    let normal = load_vector(OneLane::default(), &block.normal, lane).map(R::get);
    let wall = &step.colliders.walls[index];
    let triangle =
        || Some(wall.nearest(&step.context.bvh, offset(point, wall.anchor), R::of(FAR))?.triangle);
    for gauge in model.gauges.iter().filter(|it| Some(it.wall) == model.surfaces[index].wall) {
        let wear =
            || step.toll(tile, row, index).1.map(|it| it * step.plan.criteria.per_speed.powi(2));
        gauge.read_wall(point, [normal, impulse], triangle, wear, readings);
    }
}

/// Ends an epoch: adds the grains to the readings, and wraps them back into a periodic box.
pub fn close<R: Real>(
    model: &Model,
    plan: &Plan,
    accepted: &Accepted<R>,
    world: &mut World<R>,
    total: &mut Readings,
) {
    if !model.needs_closing() {
        return;
    }
    let read = |(part, grains): (usize, &mut [Grain<R>])| {
        let mut own = Readings::with_room_for(grains.len().min(model.readings()));
        let readings = &mut own;
        for (place, grain) in (part * GRAINS_PER_TASK..).zip(grains) {
            let end = grain.position;
            grain.position = model.period.map_or(end, |period| period.wrapped(end));
            if is_ghost(&world.columns, place) {
                continue;
            }
            // A daughter appended in this epoch has no origin, and so no path.
            let origin = world.origins.get(place).map(|&old| &accepted.grains[old as usize]);
            let start = origin.map_or(end, |old| old.position);
            let image: Point =
                std::array::from_fn(|axis| start[axis] + grain.position[axis] - end[axis]);
            for gauge in &model.gauges {
                let mass = model.mass_of(grain.inverse_mass.get());
                gauge.read_path([start, end], mass, readings);
                if image != start {
                    gauge.read_path([image, grain.position], mass, readings);
                }
                if grain.sink.is_none() {
                    gauge.read_grain(model, &grain.map(R::get), plan.criteria.per_speed, readings);
                }
            }
        }
        own
    };
    let parts: Vec<_> =
        world.grains.par_chunks_mut(GRAINS_PER_TASK).enumerate().map(read).collect();
    parts.iter().for_each(|part| total.merge(part));
}

/// Adds the readings of the tiles to those of the grains, in an order that threads cannot change.
pub fn total<R>(mut readings: Readings, tiles: &[Tile<R>]) -> Readings {
    tiles.iter().for_each(|tile| readings.merge(&tile.readings));
    readings
}
