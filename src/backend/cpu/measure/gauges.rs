//! Adds contact impulses and grain motion to the readings of the gauges.

use rayon::prelude::*;

use crate::backend::cpu::data::accepted::Accepted;
use crate::backend::cpu::data::records::load_vector;
use crate::backend::cpu::data::tile::{Tile, count_rows};
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::integrate::SolvedStep;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::cpu::storage::GRAINS_PER_TASK;
use crate::backend::plan::Plan;
use crate::model::{ColliderId, Gauge, Model, Point};
use crate::physics::Real;
use crate::physics::collision::surface::FAR;
use crate::physics::dynamics::body::beside;
use crate::physics::dynamics::motion::offset;

const MOST_PARTS: usize = 128;

/// Adds the impulses of a solved step to the readings.
pub fn read_contacts<R: Real>(step: &SolvedStep<R>, tiles: &[Tile<R>], readings: &mut [f64]) {
    if !step.context.model.gauges.iter().any(Gauge::watches_contacts) {
        return;
    }
    let per_part = tiles.len().div_ceil(parts(count_rows(tiles) as usize, readings));
    read_in_parts(tiles.par_chunks(per_part), readings, |tiles, readings| {
        for tile in tiles {
            for (block, source) in tile.sources.iter().enumerate() {
                for lane in 0..source.count as usize {
                    read_row(step, tile, block * BLOCK + lane, readings);
                }
            }
        }
    });
}

fn read_row<R: Real>(step: &SolvedStep<R>, tile: &Tile<R>, row: usize, readings: &mut [f64]) {
    let block = &tile.rows[row / BLOCK];
    let lane = row % BLOCK;
    let gauges = &step.context.model.gauges;
    let normal = load_vector(OneLane::default(), &block.normal, lane).map(R::get);
    let impulse = tile.net(row)[0] * step.plan.criteria.per_speed;
    if impulse.dot(impulse) == 0.0 {
        return;
    }
    let [first, partner] =
        [0, 1].map(|side| step.layout.owners[tile.slots.start + block.slots[side][lane] as usize]);
    let grain = |end: ColliderId| end.grain().map(|place| &step.world.grains[place]);
    if let (Some(a), Some(b)) = (grain(first), grain(partner)) {
        let near = step
            .context
            .model
            .period
            .map_or(b.position, |it| it.nearest_image(b.position, a.position));
        let branch = offset::<f64>(near, a.position);
        let share = (a.radius / (a.radius + b.radius)).get();
        for gauge in gauges {
            gauge.read_end(a.position, branch * share, impulse, readings);
            gauge.read_end(b.position, branch * (share - 1.0), impulse * -1.0, readings);
        }
        return;
    }
    let (centre, arm) = step.contact_arm(tile, row);
    if first.grain().is_some() {
        gauges.iter().for_each(|gauge| gauge.read_end(centre, arm, impulse, readings));
    }
    let index = partner.surface().unwrap_or_default();
    let point = beside(centre, arm);
    let wall = &step.colliders.walls[index];
    let triangle =
        || Some(wall.nearest(&step.context.bvh, offset(point, wall.anchor), R::of(FAR))?.triangle);
    for gauge in
        gauges.iter().filter(|gauge| Some(gauge.wall) == step.context.model.surfaces[index].wall)
    {
        gauge.read_wall(point, normal, impulse, triangle, readings);
    }
}

/// Ends an epoch: adds the grains to the readings, and wraps them back into a periodic box.
pub fn close<R: Real>(
    model: &Model,
    plan: &Plan,
    accepted: &Accepted<R>,
    world: &mut World<R>,
    readings: &mut [f64],
) {
    if !model.needs_closing() {
        return;
    }
    let per_part = world.grains.len().div_ceil(parts(world.grains.len(), readings)).max(1);
    let grains = world.grains.par_chunks_mut(per_part).enumerate();
    read_in_parts(grains, readings, |(part, grains), readings| {
        for (place, grain) in (part * per_part..).zip(grains) {
            let end = grain.position;
            grain.position = model.period.map_or(end, |period| period.wrapped(end));
            // A daughter appended in this epoch has no origin, and so no path.
            let origin = world.origins.get(place).map(|&old| &accepted.grains[old as usize]);
            let start = origin.map_or(end, |old| old.position);
            let image: Point =
                std::array::from_fn(|axis| start[axis] + grain.position[axis] - end[axis]);
            for gauge in &model.gauges {
                let mass = grain.inverse_mass.get().recip();
                gauge.read_path([start, end], mass, readings);
                if image != start {
                    gauge.read_path([image, grain.position], mass, readings);
                }
                if grain.sink.is_none() {
                    gauge.read_grain(model, &grain.map(R::get), plan.criteria.per_speed, readings);
                }
            }
        }
    });
}

/// The number of parts to divide `items` into. Each part has its own copy of the readings, which
/// must cost less than reading its items.
fn parts(items: usize, readings: &[f64]) -> usize {
    (items / readings.len().max(GRAINS_PER_TASK)).clamp(1, MOST_PARTS)
}

/// Reads the parts in parallel and adds them up in order, so threads cannot change the rounding.
fn read_in_parts<Part>(
    parts: impl IndexedParallelIterator<Item = Part>,
    readings: &mut [f64],
    read: impl Fn(Part, &mut [f64]) + Sync,
) {
    let each = |part| {
        let mut own = vec![0.0; readings.len()];
        read(part, &mut own);
        own
    };
    let sums: Vec<_> = parts.map(each).collect();
    readings.par_iter_mut().enumerate().with_min_len(GRAINS_PER_TASK).for_each(|(at, total)| {
        *total += sums.iter().map(|own| own[at]).sum::<f64>();
    });
}
