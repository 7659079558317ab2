//! Sums the statistics at the end of an epoch. Each sum is taken slab by slab, so threads cannot
//! change its rounding.

use crate::backend::cpu::narrowphase::fluid::work_of_fluid;
use crate::physics::contact::laws::Exchange;
use crate::physics::dynamics::push::Push;
use std::ops::Range;

use rayon::prelude::*;

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::accepted::Accepted;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::records::{Fields, PairRecord};
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::plan::Plan;
use crate::backend::statistics::Statistics;
use crate::backend::status::Toll;
use crate::model::{Column, Grain, Kind, Model, V3};
use crate::physics::Real;
use crate::physics::collision::grid::Bounds;
use crate::physics::contact::SPIN_MOBILITY;
use crate::physics::contact::spring::{Hertz, stored_energy};
use crate::physics::dynamics::motion::{field_work, offset};

pub fn sum_up<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    accepted: &Accepted<R>,
    world: &World<R>,
    layout: &Layout,
    tiles: &[Tile<R>],
) -> Statistics {
    let daughters = layout.first_slots.len()..world.grains.len();
    let parts = layout.slabs.par_iter().map(|slab| slab.grains.clone()).chain([daughters]);
    let grains = parts.map(|part| count_grains(context, plan, accepted, world, part));
    let contacts = tiles.par_iter().map(|tile| count_contacts(&context.model, world, layout, tile));
    let mut total = Statistics::empty(context.model.sinks.len());
    grains.chain(contacts).collect::<Vec<_>>().iter().for_each(|part| total.merge(part));
    total
}

pub fn wall_impulses<R>(model: &Model, tiles: &[Tile<R>]) -> Vec<V3<f64>> {
    let on = |wall: usize| tiles.iter().map(move |tile| tile.wall_impulses[wall]);
    (0..2 * model.wall_names.len()).map(|wall| on(wall).fold(V3::default(), |a, b| a + b)).collect()
}

/// `heat` is what each wall gave.
pub fn tolls<R>(heat: &[f64], tiles: &[Tile<R>]) -> Vec<Toll> {
    let toll = |(wall, &heat): (usize, &f64)| {
        let mut total = Toll { heat, ..Toll::default() };
        tiles.iter().for_each(|tile| total.add(&tile.tolls[wall]));
        total
    };
    heat.iter().enumerate().map(toll).collect()
}

pub fn laws<R>(tiles: &[Tile<R>]) -> Exchange<f64> {
    let mut total = Exchange::default();
    tiles.iter().for_each(|tile| total.add(&tile.laws));
    total
}

/// The work of gravity and the fields on a grain since the epoch began, per unit of mass.
fn work_on<R: Real>(context: &Context<R>, grain: &Grain<R>, start: &Grain<R>, plan: &Plan) -> R {
    let end = context
        .model
        .period
        .map_or(grain.position, |it| it.nearest_image(grain.position, start.position));
    let acceleration = if context.model.has_shapes() {
        let shapes = &context.shapes;
        let end = Grain { position: end, ..*grain };
        (shapes.acceleration(start) + shapes.acceleration(&end)) * R::of(0.5)
    } else {
        context.model.gravity.map(R::of)
    };
    let way = offset(end, start.position);
    let gain = grain.velocity - start.velocity;
    field_work(acceleration, way, gain, R::of(plan.step.seconds))
}

/// The work of the force and the torque that are applied to the grain at `place`.
#[inline]
fn work_of_push<R: Real>(
    context: &Context<R>,
    world: &World<R>,
    place: usize,
    start: &Grain<R>,
    plan: &Plan,
) -> f64 {
    let Some(push) = Push::applied(&world.columns, place).filter(|_| world.steps_done > 0) else {
        return 0.0;
    };
    let grain = &world.grains[place];
    let seconds = R::of(plan.step.seconds);
    let period = context.model.period;
    let end = period.map_or(grain.position, |it| it.nearest_image(grain.position, start.position));
    let of_force = field_work(
        push.force,
        offset(end, start.position),
        grain.velocity - start.velocity,
        seconds,
    );
    let turning = push.torque.dot(grain.spin - start.spin) / grain.radius;
    let summed = world.columns.get(Column::TorqueWork, place).unwrap_or(R::ZERO);
    (of_force + summed - R::of(0.5) * seconds * turning).get()
}

fn count_grains<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    accepted: &Accepted<R>,
    world: &World<R>,
    places: Range<usize>,
) -> Statistics {
    let mut statistics = Statistics::empty(context.model.sinks.len());
    for (place, grain) in places.clone().zip(&world.grains[places]) {
        if world.is_ghost(place) {
            continue;
        }
        let mass = context.model.mass_of(grain.inverse_mass.get());
        // A daughter cell has no state at the start of the epoch.
        if let Some(&old) = world.origins.get(place).filter(|_| grain.id < plan.next_id) {
            let start = &accepted.grains[old as usize];
            statistics.field_work += mass * work_on(context, grain, start, plan).get();
            statistics.field_work += work_of_push(context, world, place, start, plan);
            statistics.field_work += work_of_fluid(world, place, plan);
        }
        let (squared_speed, squared_speed_over_radius) = if context.model.has_shapes() {
            let shapes = &context.shapes;
            if shapes.form_of(grain).kind != Kind::Sphere && grain.sink.is_none() {
                statistics.top_angular_speed =
                    statistics.top_angular_speed.max((grain.spin.length() / grain.radius).get());
            }
            (shapes.squared_speed(grain).get(), shapes.speed_over_radius(grain).get().powi(2))
        } else {
            let speed = grain.velocity.dot(grain.velocity).get();
            (
                speed + grain.spin.dot(grain.spin).get() / SPIN_MOBILITY,
                speed / grain.radius.get().powi(2),
            )
        };
        if let Some(sink) = grain.sink {
            let (count, total) = &mut statistics.removed[usize::from(sink)];
            *count += 1;
            *total += mass;
            statistics.removed_energy += 0.5 * mass * squared_speed;
            continue;
        }
        statistics.grains += 1;
        statistics.mass += mass;
        statistics.bounds = statistics.bounds.union(Bounds::around(grain.position));
        statistics.kinetic_energy += 0.5 * mass * squared_speed;
        statistics.speed_over_radius_squares += squared_speed_over_radius;
        statistics.top_speed_over_radius =
            statistics.top_speed_over_radius.max(squared_speed_over_radius);
    }
    statistics.top_speed_over_radius = statistics.top_speed_over_radius.sqrt();
    statistics
}

fn count_contacts<R: Real>(
    model: &Model,
    world: &World<R>,
    layout: &Layout,
    tile: &Tile<R>,
) -> Statistics {
    let mut statistics = Statistics::empty(0);
    for (pair, (pair_record, &slot)) in tile.pair_records.iter().zip(&tile.ends[0]).enumerate() {
        let load = PairRecord::from_fields(pair_record.0).history.load.get();
        let first = layout.owners[tile.slots.start + slot as usize];
        let inverse_mass = match first.body_collider() {
            Some(body_collider) => model.bodies[body_collider.body].inverse_mass,
            None => world.grains[first.0 as usize].inverse_mass.get(),
        };
        statistics.contacts += u64::from(load > 0.0);
        if let Some(Hertz { stiffness, .. }) = tile.hertz_of(pair).filter(|_| load > 0.0) {
            statistics.elastic_energy += stored_energy(stiffness.get(), load);
        }
        statistics.load += load;
        statistics.weighted_load += load * load * inverse_mass;
    }
    statistics
}
