//! Prepares the rows for restitution, cohesion and resistance to rolling.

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
    system.tiles.par_iter_mut().for_each(|tile| {
        let first = if added { tile.law_rows.len() } else { 0 };
        tile.law_rows.resize(tile.rows.len(), LawBlock::default());
        tile.manifolds.slips.resize(tile.manifolds.jacobians.len(), Default::default());
        tile.rolling.resize(if resists { tile.rows.len() } else { 0 }, RollingBlock::default());
        let ends = if tile.has_shapes { &system.slots.inertia_frames } else { &system.slots.spare };
        let ends = &ends[tile.slots.clone()];
        let unconstrained = &unconstrained[tile.slots.clone()];
        kernels.prepare_laws(
            tile,
            &LawInputs { first, unconstrained, ends, plan, cohesion_range, fall },
        );
    });
}
