//! Prepares the rows for restitution, cohesion and resistance to rolling.

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::lanes::Record;
use crate::model::{ColliderId, V3};
use crate::physics::dynamics::motion::Motion;
use rayon::prelude::*;

use super::system::System;
use crate::backend::cpu::data::laws::{LawBlock, RollingBlock};
use crate::backend::cpu::kernels::laws::LawInputs;
use crate::backend::plan::Plan;
use crate::physics::Real;
use crate::physics::contact::laws::COHESION_RANGE;

/// Makes the law rows of all rows or, if `added`, only of those that a round of ReLCP has added.
pub fn prepare_laws<R: Real>(system: &mut System<R>, plan: &Plan, added: bool) {
    if system.context.model.laws.is_empty() {
        return;
    }
    let unconstrained = if added { &system.slots.unconstrained } else { &system.slots.motions };
    let kernels = &system.context.kernels;
    let resists = system.context.model.has_resistance();
    let cohesion_range = COHESION_RANGE * system.context.model.least_radius;
    let fall = system.context.model.gravity * plan.step.seconds;
    let gains = gains(system, unconstrained, fall);
    system.tiles.par_iter_mut().for_each(|tile| {
        let first = if added { tile.law_rows.len() } else { 0 };
        tile.law_rows.resize(tile.rows.len(), LawBlock::default());
        tile.manifolds.slips.resize(tile.manifolds.jacobians.len(), Default::default());
        tile.rolling.resize(if resists { tile.rows.len() } else { 0 }, RollingBlock::default());
        let ends = if tile.has_shapes { &system.slots.inertia_frames } else { &system.slots.spare };
        let ends = &ends[tile.slots.clone()];
        let unconstrained = &unconstrained[tile.slots.clone()];
        let gains = gains.get(tile.slots.clone()).unwrap_or_default();
        kernels.prepare_laws(
            tile,
            &LawInputs { first, unconstrained, ends, plan, cohesion_range, fall, gains },
        );
    });
}

/// What gravity and the forces add to each slot's velocity in the step, if there are any forces.
fn gains<R: Real>(
    system: &System<R>,
    unconstrained: &[Record<R>],
    fall: V3<f64>,
) -> Vec<Record<R>> {
    let System { context: Context { model, .. }, world, layout, .. } = *system;
    if !model.is_forced() {
        return Vec::new();
    }
    let free = |slot: usize| Motion::from_fields(unconstrained[slot].0).velocity;
    let gain = |&owner: &ColliderId| match (owner.grain(), model.body_at(owner)) {
        (Some(place), _) => free(layout.own_slot(place)) - world.grains[place].velocity,
        (_, Some(body)) if model.has_shapes() => {
            free(layout.bodies[body].slot) - world.bodies[body].state.velocity.map(R::of)
        }
        (_, Some(_)) => fall.map(R::of),
        _ => V3::default(),
    };
    let still = Motion::from_fields([R::ZERO; 8]);
    layout
        .owners
        .par_iter()
        .map(|owner| Motion { velocity: gain(owner), ..still }.record())
        .collect()
}
