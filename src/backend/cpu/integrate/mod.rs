//! Integration ends a step: contacts store their forces, solids move, and sinks mark the grains
//! that they remove.

mod contacts;
mod division;
mod margins;
mod shapes;
mod spheres;

use crate::physics::dynamics::push::Push;
use rayon::prelude::*;

pub use self::contacts::SolvedStep;
pub use self::division::divide;
pub use self::margins::StepMargins;
use self::shapes::ShapeIntegrator;
use super::colliders::Colliders;
use super::context::Context;
use super::data::layout::Layout;
use super::data::slots::Slots;
use super::data::world::World;
use super::storage::split;
use crate::backend::plan::Plan;
use crate::model::Column;
use crate::physics::Real;

/// Moves the grains and the bodies by the velocities in their slots.
pub fn advance<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    layout: &Layout,
    colliders: &Colliders<R>,
    slots: &Slots<R>,
    world: &mut World<R>,
) -> StepMargins {
    let model = &*context.model;
    let shapes = ShapeIntegrator { context, plan, layout, colliders, slots };
    world.steps_done += 1;
    world.columns.fill(Column::Newborn, R::ZERO);
    let lengths = || layout.slabs.iter().map(|slab| slab.grains.len());
    let parts = split(&mut world.grains, lengths()).zip(split(&mut world.swept_spheres, lengths()));
    let tasks: Vec<_> = layout.slabs.iter().zip(parts).collect();
    let grains = tasks.into_par_iter().map(|(slab, (grains, swept_spheres))| {
        let mut margins = StepMargins::default();
        if model.has_shapes() {
            margins = shapes.move_grains(slab, grains, swept_spheres);
        }
        if !model.has_shapes() || layout.is_mixed {
            margins = margins.max(spheres::move_grains(
                context,
                plan,
                layout,
                slab,
                (slots, &world.columns),
                grains,
                swept_spheres,
            ));
        }
        margins
    });
    let grains = grains.reduce(StepMargins::default, StepMargins::max);
    if model.is_pushed {
        add_torque_work(world, R::of(plan.step.seconds));
    }
    grains.max(match model.has_shapes() {
        true => shapes.move_bodies(world),
        false => spheres::move_bodies(model, plan, layout, slots, &mut world.bodies),
    })
}

/// Adds a step to the work that the applied torques have done in the epoch.
fn add_torque_work<R: Real>(World { grains, columns, steps_done, .. }: &mut World<R>, seconds: R) {
    for (place, grain) in grains.iter().enumerate() {
        let Some(push) = Push::applied(columns, place) else { return };
        let earlier = columns.get(Column::TorqueWork, place).filter(|_| *steps_done > 1);
        let work = push.torque.dot(grain.spin) * seconds / grain.radius;
        columns.set(Column::TorqueWork, place, earlier.unwrap_or(R::ZERO) + work);
    }
}
