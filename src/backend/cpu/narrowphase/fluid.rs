//! Measures how crowded each grain is, and sets the fluid's force on it for the next step.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::storage::each;
use crate::backend::plan::Plan;
use crate::model::{Column, Fluid, Grain, Model, SurfaceShape, V3};
use crate::physics::Real;
use crate::physics::dynamics::motion::offset;
use crate::physics::dynamics::push::Push;
use crate::physics::fluid::{FELT_CELLS, PACKING_QUANTUM, crowding};

/// A grain's volume and mass.
pub fn bulk_of<R: Real>(model: &Model, grain: &Grain<R>) -> [f64; 2] {
    let mass = model.mass_of(grain.inverse_mass.get());
    [mass * model.materials[usize::from(grain.material)].bulk, mass]
}

/// The superficial velocity of the fluid past a grain.
pub fn slip_of<R: Real>(model: &Model, fluid: &Fluid, grain: &Grain<R>) -> V3<f64> {
    let position = model.period.map_or(grain.position, |period| period.wrapped(grain.position));
    fluid.flow(position) - grain.velocity.map(R::get)
}

pub fn immerse<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    colliders: &Colliders<R>,
    world: &mut World<R>,
) {
    let model = &*context.model;
    let Some(fluid) = &model.fluid else { return };
    if world.steps_done == 0 {
        world.drag_rate = 0.0;
        measure_crowding(context, fluid, plan, colliders, world);
    }
    let World { grains, columns, steps_done, .. } = &*world;
    let seconds = plan.step.seconds;
    let dragged = |place: usize| {
        let grain = &grains[place];
        let value = |column| columns.get(column, place).map_or(0.0, R::get);
        let bulk @ [volume, mass] = bulk_of(model, grain);
        let slip = slip_of(model, fluid, grain);
        let resistance = fluid.resistance(slip.length(), volume, value(Column::Crowding));
        let turning = grain.spin * (R::of(1.0) / grain.radius);
        let push =
            fluid.drag([slip, turning.map(R::get), model.gravity], bulk, resistance, seconds);
        let push = Push { force: push.force.map(R::of), torque: push.torque.map(R::of) };
        // A force works at the mean of the velocities before and after its step.
        let half_step = |push: Push<R>| 0.5 * seconds * push.power(grain.velocity, turning).get();
        let earlier = Push::of_fluid(columns, place).filter(|_| *steps_done > 0);
        let work =
            earlier.map_or(0.0, |old| value(Column::FluidWork) + half_step(old)) + half_step(push);
        (push, work, if model.is_fixed(grain.inverse_mass.get()) { 0.0 } else { resistance / mass })
    };
    let all: Vec<_> = each(grains.len()).map(dragged).collect();
    for (place, (push, work, rate)) in all.into_iter().enumerate() {
        world.columns.set_vector(Column::DRAG, place, push.force);
        world.columns.set_vector(Column::DRAG_TORQUE, place, push.torque);
        world.columns.set(Column::FluidWork, place, R::of(work));
        world.drag_rate = world.drag_rate.max(rate);
    }
}

/// The fluid's work on the grain at `place` in the steps that have been taken.
pub fn work_of_fluid<R: Real>(world: &World<R>, place: usize, plan: &Plan) -> f64 {
    let Some(push) = Push::of_fluid(&world.columns, place) else { return 0.0 };
    let grain = &world.grains[place];
    let ahead = push.power(grain.velocity, grain.spin * (R::of(1.0) / grain.radius)).get();
    world.columns.get(Column::FluidWork, place).map_or(0.0, R::get)
        - 0.5 * plan.step.seconds * ahead
}

/// Spreads the grains' volumes over the nodes round them, and reads the packing back.
fn measure_crowding<R: Real>(
    context: &Context<R>,
    fluid: &Fluid,
    plan: &Plan,
    colliders: &Colliders<R>,
    world: &mut World<R>,
) {
    let model = &*context.model;
    let nodes = |grain: &Grain<R>| {
        let share = fluid.share(bulk_of(model, grain)[0]);
        std::array::from_fn::<_, 8, _>(|corner| {
            let (key, weight) = fluid.node(grain.position, corner as u32);
            (key, weight, (share * weight / PACKING_QUANTUM + 0.5) as u32)
        })
    };
    let mut packings = FxHashMap::<u32, u32>::default();
    for (key, _, amount) in world.grains.iter().flat_map(nodes) {
        let packing = packings.entry(key).or_default();
        *packing = packing.wrapping_add(amount);
    }
    let walls: Vec<_> = (model.surfaces.iter().zip(&colliders.walls))
        .filter(|(it, _)| it.wall.is_some() && plan.time < it.until)
        .filter(|(it, _)| !matches!(it.shape, SurfaceShape::Mesh { facet: 1.., .. }))
        .collect();
    let limit = R::of(FELT_CELLS / fluid.per_cell.x);
    let crowded = |place: usize| {
        let grain = &world.grains[place];
        let [all, own] =
            nodes(grain).iter().fold([0.0; 2], |[all, own], &(key, weight, amount)| {
                [all + weight * f64::from(packings[&key]), own + weight * f64::from(amount)]
            });
        let passes = model.materials[usize::from(grain.material)].passes;
        let openness =
            walls.iter().filter(|it| it.0.ignored & passes == 0).filter_map(|(_, wall)| {
                let point = offset(grain.position, wall.anchor);
                let is_near = wall.is_within(&context.bvh, point, limit);
                is_near.then(|| fluid.openness(wall.distance(&context.bvh, point).0.get()))
            });
        crowding(all * PACKING_QUANTUM, own * PACKING_QUANTUM, openness.product())
    };
    let all: Vec<_> = each(world.grains.len()).map(crowded).collect();
    for (place, crowding) in all.into_iter().enumerate() {
        world.columns.set(Column::Crowding, place, R::of(crowding));
    }
}
