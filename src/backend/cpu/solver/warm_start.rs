//! The warm start applies to the slots the impulses that their contacts had in the previous step.

use rayon::prelude::*;

use super::laws::prepare_laws;
use super::passes::{Then, pass_forwards};
use super::system::System;
use crate::backend::cpu::data::records::Fields;
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::kernels::Kernels;
use crate::backend::cpu::lanes::Record;
use crate::backend::cpu::storage::{GRAINS_PER_TASK, each, fit};
use crate::backend::plan::{Plan, Watch};
use crate::physics::Real;
use crate::physics::dynamics::motion::Motion;
use crate::physics::joints::island::Since;

pub fn apply<R: Real>(system: &mut System<R>, plan: &Plan, watch: Watch) {
    prepare_laws(system, plan, false);
    if plan.needs_unconstrained(&system.context.model, watch) {
        fit(&mut system.slots.unconstrained, system.slots.motions.len());
        copy(&system.slots.motions, &mut system.slots.unconstrained);
    }
    if watch.measures(&system.context.model.solver) {
        let Slots { motions, whole, .. } = system.slots;
        let mass = |slot: usize| Motion::from_fields(motions[slot].0).inverse_mass;
        each(motions.len()).map(mass).collect_into_vec(whole);
    }
    apply_impulses(system);
}

/// Recomputes the velocities from the unconstrained motions and the latest impulses.
pub fn refresh<R: Real>(system: &mut System<R>) {
    copy(&system.slots.unconstrained, &mut system.slots.motions);
    apply_impulses(system);
}

fn apply_impulses<R: Real>(system: &mut System<R>) {
    let pass = |kernels: &dyn Kernels<R>, tile: &mut Tile<R>, motions: &mut [Record<R>]| {
        kernels.warm_start(tile, motions)
    };
    system.across_seam(|halo, copies| halo.begin(copies));
    pass_forwards(system, &[(pass, Then::Rest)], Since::Refresh);
}

fn copy<R: Real>(from: &[Record<R>], to: &mut [Record<R>]) {
    let parts = from.par_chunks(GRAINS_PER_TASK).zip(to.par_chunks_mut(GRAINS_PER_TASK));
    parts.for_each(|(from, to)| to.copy_from_slice(from));
}
