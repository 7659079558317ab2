//! Divides the cells that have grown to their full length.

use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::world::World;
use crate::backend::plan::Plan;
use crate::model::{Column, Grain};
use crate::physics::Real;
use crate::physics::dynamics::growth::{daughters, is_ripe};

/// Returns the number of cells that divided. The first daughter takes over the parent's index and
/// contacts.
pub fn divide<R: Real>(context: &Context<R>, plan: &Plan, world: &mut World<R>) -> u64 {
    if context.model.fastest_growth() == 0.0 {
        return 0;
    }
    let World { grains, columns, .. } = world;
    let form_of = |grain: &Grain<R>| context.shapes.form_of(grain);
    let mut ripe: Vec<_> =
        (0..grains.len()).filter(|&at| is_ripe(&grains[at], form_of(&grains[at]))).collect();
    ripe.sort_unstable_by_key(|&at| grains[at].id);
    for (id, &at) in (plan.next_id..).step_by(2).zip(&ripe) {
        let [first, second] = daughters(&grains[at], form_of(&grains[at]), id);
        grains[at] = first;
        grains.push(second);
        columns.set(Column::Newborn, at, R::of(1.0));
        columns.push_copy(at);
    }
    ripe.len() as u64
}
