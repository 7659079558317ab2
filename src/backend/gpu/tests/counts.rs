//! Tests the dispatches, readbacks and memory traffic of an epoch of spheres against budgets.

use super::gpu;
use crate::backend::Backend;
use crate::backend::plan::Plan;
use crate::backend::stage::{Cost, Stage};
use crate::backend::status::Status;
use crate::bench::Silo;

/// The costs of one epoch, once the buffers have stopped growing.
fn epoch_of(grains: u64) -> Option<(Plan, Status, [Cost; Stage::ALL.len()])> {
    let trial = Silo::of_spheres(grains).in_flow().unwrap();
    let mut gpu = gpu(&trial)?;
    let plan = Plan { steps: 2, excess_limit: 1.0, ..trial.plan };
    gpu.load(&trial.state).unwrap();
    gpu.attempt(&plan).unwrap();
    gpu.attempt(&plan).unwrap();
    gpu.recorder.costs = Default::default();
    let status = gpu.attempt(&plan).unwrap();
    assert_eq!(status.steps, plan.steps);
    let costs = gpu.recorder.costs;
    Some((plan, status, costs))
}

#[test]
fn an_epoch_keeps_to_its_budgets() {
    let Some((plan, status, costs)) = epoch_of(4000) else { return };
    let total = |part: fn(&Cost) -> u64| costs.iter().map(part).sum::<u64>();
    assert_eq!((total(|it| it.readbacks), total(|it| it.allocations)), (1, 0));

    let [search, sweeps] = [Stage::Broadphase, Stage::Sweeps].map(|stage| costs[stage as usize]);
    let others = total(|it| it.dispatches) - search.dispatches - sweeps.dispatches;
    assert!(others <= 12 * u64::from(plan.steps), "{others}");
    assert!(search.dispatches <= 36, "{}", search.dispatches);
    assert_eq!(sweeps.dispatches, 4 * status.solves.iterations);
    assert!(sweeps.bytes <= 140 * status.rows * u64::from(plan.sweeps));
}

#[test]
fn a_small_scene_takes_two_dispatches_a_sweep() {
    let Some((_, status, costs)) = epoch_of(500) else { return };
    assert!(costs[Stage::Sweeps as usize].dispatches <= 2 * status.solves.iterations);
}
