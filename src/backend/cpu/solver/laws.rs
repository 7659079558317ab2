//! Readies the rows for restitution, cohesion and resistance to rolling.

use rayon::prelude::*;

use super::system::System;
use crate::backend::cpu::data::laws::{ExtraBlock, TwistBlock};
use crate::backend::cpu::kernels::laws::Enriching;
use crate::backend::plan::Plan;
use crate::physics::Real;
use crate::physics::contact::laws::CLING;

/// Gives extras to all rows, or only to those that a round of ReLCP has `added`.
pub fn enrich<R: Real>(system: &mut System<R>, plan: &Plan, added: bool) {
    if system.context.model.laws.is_empty() {
        return;
    }
    let unforced = if added { &system.slots.unforced } else { &system.slots.motions };
    let ends = if system.context.model.has_shapes() {
        &system.slots.turnings
    } else {
        &system.slots.spare
    };
    let (kernels, resists) = (&system.context.kernels, system.context.model.has_resistance());
    let (cling, fall) = (
        CLING * system.context.model.least_radius,
        system.context.model.gravity * plan.step.seconds,
    );
    system.tiles.par_iter_mut().for_each(|tile| {
        let first = if added { tile.extras.len() } else { 0 };
        tile.extras.resize(tile.rows.len(), ExtraBlock::default());
        tile.chains.slips.resize(tile.chains.levers.len(), Default::default());
        tile.twists.resize(if resists { tile.rows.len() } else { 0 }, TwistBlock::default());
        let (unforced, ends) = (&unforced[tile.slots.clone()], &ends[tile.slots.clone()]);
        kernels.enrich(tile, &Enriching { first, unforced, ends, plan, cling, fall });
    });
}
