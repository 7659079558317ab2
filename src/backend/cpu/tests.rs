//! Tests the `cpu` and `reference` back ends against each other, against independent solvers and
//! searches, and for determinism.

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::host::{Host, SLAB_SIZE};
use super::kernels::{Kernels, fastest};
use super::lanes::OneLane;
use super::lanes::simd::EightLanes;
use super::solver;
use crate::backend::Backend;
use crate::backend::plan::Plan;
use crate::backend::stage::Stage;
use crate::bench::Silo;
use crate::model::{FrictionLaw, V3};
use crate::physics::Real;
use crate::verify::Trial;
use crate::verify::oracle::{
    assert_coulomb_answers_obey_the_law, assert_relaxed_answers_are_the_optimum,
};
use crate::verify::pairs::{all_pairs_of_shapes, assert_gaps_match_the_slow_search};
use crate::verify::tests::{
    after_epochs, assert_agrees_with_reference, assert_search_matches_all_pairs,
    assert_state_is_all_there_is, colony, crowd, heaps, machine, mixed_plant, plants, shapes,
};

fn cpu(trial: &Trial, threads: usize) -> Host<f32> {
    Host::cpu(Arc::clone(&trial.model), threads).unwrap()
}

fn reference(trial: &Trial) -> Host<f64> {
    Host::reference(Arc::clone(&trial.model)).unwrap()
}

#[test]
fn every_stage_agrees_with_the_reference_on_every_kind_of_lane() {
    for trial in heaps() {
        let baseline = dispatch!(Level::baseline(), simd => Box::new(EightLanes(simd)) as Box<dyn Kernels<f32>>);
        let baseline = Host::new(Arc::clone(&trial.model), baseline, 1, SLAB_SIZE).unwrap();
        let scalar = Host::cpu_on_one_lane(Arc::clone(&trial.model)).unwrap();
        for mut subject in [cpu(trial, 2), baseline, scalar] {
            assert_agrees_with_reference(trial, &mut subject);
        }
    }
}

#[test]
fn every_method_finds_the_relaxed_optimum() {
    assert_relaxed_answers_are_the_optimum(&|trial| Some(Box::new(cpu(trial, 1))));
    assert_relaxed_answers_are_the_optimum(&|trial| Some(Box::new(reference(trial))));
}

#[test]
fn every_method_obeys_coulombs_law_at_each_contact() {
    assert_coulomb_answers_obey_the_law(&|trial| Some(Box::new(cpu(trial, 1))));
    assert_coulomb_answers_obey_the_law(&|trial| Some(Box::new(reference(trial))));
}

#[test]
fn the_search_finds_what_all_pairs_finds() {
    assert_search_matches_all_pairs(&mut cpu(crowd(), 2));
    assert_search_matches_all_pairs(&mut reference(crowd()));
}

#[test]
fn every_pair_of_shapes_has_the_gap_that_a_slow_search_finds() {
    assert_gaps_match_the_slow_search(&mut reference(all_pairs_of_shapes()));
    assert_gaps_match_the_slow_search(&mut cpu(all_pairs_of_shapes(), 2));
}

#[test]
fn exporting_and_importing_changes_no_bit() {
    for trial in [crowd(), shapes(), machine(), colony(), plants()[0], plants()[1]] {
        assert_state_is_all_there_is(trial, &mut cpu(trial, 2));
    }
    let heap = &heaps()[0];
    assert_state_is_all_there_is(heap, &mut reference(heap));
}

#[test]
fn threads_change_no_bit() {
    let hashes = [1, 2, 5].map(|threads| {
        let mut host = cpu(crowd(), threads);
        host.load(&crowd().state).unwrap();
        let state = after_epochs(crowd(), &mut host, |_| ());
        assert!(host.layout.slabs.len() >= 3, "the scene is too small to share out");
        state.hash()
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}

/// Bodies, ReLCP, joints, contact laws and dividing cells each couple the slabs in a different way.
#[test]
fn threads_change_no_bit_among_shapes() {
    for trial in [shapes(), machine(), plants()[1], colony()] {
        let hashes = [1, 3].map(|threads| {
            let mut host = Host::new(Arc::clone(&trial.model), fastest(), threads, 16).unwrap();
            host.load(&trial.state).unwrap();
            let state = after_epochs(trial, &mut host, |_| ());
            let slabs = host.layout.slabs.iter().filter(|slab| !slab.grains.is_empty()).count();
            assert!(slabs >= 2, "the scene is too small to share out");
            state.hash()
        });
        assert_eq!(hashes[0], hashes[1]);
    }
}

/// With slabs this small, the spheres of these trials keep their own kernels among the shapes.
fn mixing<R: Real>(trial: &Trial, kernels: Box<dyn Kernels<R>>) -> Host<R> {
    Host::new(Arc::clone(&trial.model), kernels, 2, 16).unwrap()
}

#[test]
fn exporting_and_importing_a_mixed_epoch_changes_no_bit() {
    for trial in [machine(), mixed_plant()] {
        let mut host = mixing(trial, fastest());
        assert_state_is_all_there_is(trial, &mut host);
        assert!(host.layout.is_mixed);
    }
}

/// The rows are swept in another order, so only converged answers can agree.
#[test]
fn a_mixed_epoch_reaches_the_answer_of_the_kernels_of_shapes() {
    for trial in [machine(), mixed_plant()] {
        let plan = Plan { steps: 2, sweeps: 2000, later_sweeps: 2000, ..trial.plan.clone() };
        let [got, want] =
            [mixing(trial, Box::new(OneLane::default())), reference(trial)].map(|mut host| {
                host.load(&trial.state).unwrap();
                host.attempt(&plan).unwrap();
                host.accept();
                (host.layout.is_mixed, host.state().unwrap())
            });
        assert!(got.0 && !want.0);
        let energy =
            |velocity: V3<f64>, spin: V3<f64>| velocity.dot(velocity) + 0.4 * spin.dot(spin);
        let pairs = || got.1.grains.iter().zip(&want.1.grains);
        let error: f64 =
            pairs().map(|(a, b)| energy(a.velocity - b.velocity, a.spin - b.spin)).sum();
        let total: f64 = pairs().map(|(_, it)| energy(it.velocity, it.spin)).sum();
        assert!(error < 1e-3 * total, "{}", error / total);
        let points = [got, want].map(|it| it.1.manifold_points.len() as f64);
        assert!((points[0] / points[1] - 1.0).abs() < 0.05, "{points:?}");
    }
}

/// A bed that drains to one slab goes on as if it had been saved and resumed.
#[test]
fn a_bed_that_stops_being_mixed_keeps_its_histories() {
    let trial = machine();
    let hashes = [false, true].map(|reloads| {
        let mut host = mixing(trial, fastest());
        host.load(&trial.state).unwrap();
        let state = after_epochs(trial, &mut host, |_| ());
        host.context.slab_size = SLAB_SIZE;
        if reloads {
            host.load(&state).unwrap();
        }
        after_epochs(trial, &mut host, |_| ()).hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

/// The slabs go through many sweeps at a time on one thread, several on a few threads, and one on
/// many threads.
#[test]
fn taking_sweeps_together_changes_no_bit() {
    let trial = Silo { depth: 200, ..Silo::of_spheres(2000) }.in_flow().unwrap();
    let runs = [1, 2, 16].map(|threads| {
        let lanes = Box::new(OneLane::<f32>::default());
        let mut host = Host::new(Arc::clone(&trial.model), lanes, threads, 16).unwrap();
        host.load(&trial.state).unwrap();
        let hash = after_epochs(&trial, &mut host, |_| ()).hash();
        (host.on_threads(|host| solver::most_passes(&host.system())), hash)
    });
    assert!(runs[0].0 > runs[1].0 && runs[1].0 > 1 && runs[2].0 == 1, "{runs:?}");
    assert_eq!(runs.map(|run| run.1), [runs[0].1; 3]);
}

/// Tiles sweep in a different order from the reference, so only a converged, unique answer can
/// agree.
#[test]
fn many_tiles_reach_the_answer_of_one() {
    let trial = &heaps()[1];
    assert_eq!(trial.model.solver.law, FrictionLaw::Relaxed);
    let plan = Plan { sweeps: 6000, momentum_cap: 0.98, ..trial.plan.clone() };
    let mut tiled =
        Host::new(Arc::clone(&trial.model), Box::new(OneLane::<f64>::default()), 2, 40).unwrap();
    let got = trial.run_until(&mut tiled, Stage::Sweeps, &plan).unwrap();
    assert!(tiled.layout.slabs.len() >= 4 && !tiled.tiles.last().unwrap().rows.is_empty());
    let want = trial.run_until(&mut reference(trial), Stage::Sweeps, &plan).unwrap();
    let top = want.grains.values().map(|grain| grain.velocity.length()).fold(0.0, f64::max);
    let errors = want
        .grains
        .values()
        .zip(got.grains.values())
        .map(|(a, b)| (a.velocity - b.velocity).length());
    let worst = errors.fold(0.0, f64::max) / top;
    assert!(worst < 1e-8, "{worst}");
}
