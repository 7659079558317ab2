//! Tests that every back end must pass, and that the comparison itself can fail.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use super::compare::{self, clashes};
use super::{MACHINE_SOLVERS, PLANT_SOLVERS, SHAPED_SOLVERS, SOLVERS, Trial};
use crate::backend::cpu::Host;
use crate::backend::inspect::Inspect;
use crate::backend::{Backend, Plan, SPLIT_DEGREE, Stage};
use crate::model::{ColliderId, Grain, State};
use crate::physics::collision::grid::{Bounds, Grid};
use crate::physics::collision::surface::distance;
use crate::physics::dynamics::motion::{offset, swept_sphere};
use crate::scene::Scene;

/// The index at which each family of trials begins in [`heaps`].
pub const SHAPES: usize = SOLVERS.len();
pub const MACHINES: usize = SHAPES + SHAPED_SOLVERS.len();
pub const PLANTS: usize = MACHINES + MACHINE_SOLVERS.len();

/// All the trials, in the order of [`Trial::all`].
pub fn heaps() -> &'static [Trial] {
    static HEAPS: OnceLock<Vec<Trial>> = OnceLock::new();
    HEAPS.get_or_init(|| Trial::all().unwrap().into_iter().map(|it| it.1).collect())
}

pub fn shapes() -> &'static Trial {
    &heaps()[SHAPES]
}

pub fn machine() -> &'static Trial {
    &heaps()[MACHINES]
}

/// The plant with spheres, and the plant with shapes.
pub fn plants() -> [&'static Trial; 2] {
    [&heaps()[PLANTS], &heaps()[PLANTS + PLANT_SOLVERS.len()]]
}

/// The plant with capsules among its spheres.
pub fn mixed_plant() -> &'static Trial {
    static PLANT: OnceLock<Trial> = OnceLock::new();
    PLANT.get_or_init(|| Trial::plant(&super::PLANT_SHAPES[1..]).unwrap())
}

pub fn press() -> &'static Trial {
    &heaps()[PLANTS + PLANT_SOLVERS.len() + 1]
}

pub fn sheets() -> &'static Trial {
    &heaps()[PLANTS + PLANT_SOLVERS.len() + 2]
}

pub fn colony() -> &'static Trial {
    heaps().last().unwrap()
}

/// A broadphase trial with sizes of 10 to 1 and a fast jet. Some grains have a copy 2³² position
/// units away, whose low position words are the same.
pub fn crowd() -> &'static Trial {
    static CROWD: OnceLock<Trial> = OnceLock::new();
    let cloud = |count: u32, radius: f64, top: f64, speed: f64| {
        format!(
            "[[grains]]\nmaterial = 'a'\ncount = {count}\nvelocity = [{speed}, 0, 0]\nspread = 0.1\n\
             shape = {{ type = 'sphere', radius = {radius} }}\n\
             region = {{ type = 'box', min = [-0.2, -0.1, 0], max = [0.2, 0.1, {top}] }}\n"
        )
    };
    let head = "run.duration = 0.004\nmaterials.a = { density = 1000, friction = 0.4 }\n\
                walls = [{ material = 'a', shape = { type = 'plane', point = [0, 0, 0], normal = [0, 0, 1] } }]\n";
    let clouds = [
        cloud(3, 0.045, 0.11, 0.0),
        cloud(60, 0.012, 0.11, 0.0),
        cloud(4500, 0.005, 0.11, 0.0),
        cloud(300, 0.005, 0.4, 3.0),
    ];
    CROWD.get_or_init(|| {
        let mut trial =
            Trial::at_end_of(&Scene::from_toml(&(head.to_owned() + &clouds.concat()))).unwrap();
        let count = trial.state.grains.len();
        for index in 100..400 {
            let mut twin = trial.state.grains[index];
            twin.id = (count + index - 100) as u32;
            twin.position[1] += 1 << 32;
            trial.state.grains.push(twin);
        }
        trial.plan.step.seconds = 0.001;
        trial.plan.grid =
            Grid::new(&bounds_of(&trial.state.grains), count + 300, trial.model.smallest_radius);
        trial
    })
}

pub fn bounds_of(grains: &[Grain<f64>]) -> Bounds {
    grains.iter().fold(Bounds::EMPTY, |bounds, grain| bounds.union(Bounds::around(grain.position)))
}

pub fn assert_agrees_with_reference(trial: &Trial, subject: &mut dyn Inspect) {
    let mut findings = trial.judge_stages(subject).unwrap();
    findings.extend(trial.judge_epoch(subject).unwrap());
    let failed: Vec<_> = findings.iter().filter(|finding| !finding.holds()).collect();
    assert!(failed.is_empty(), "{:?}: {failed:#?}", trial.model.solver);
}

/// Checks the broadphase against all pairs, on a grid that fits the grains and on one so wrong that
/// every cell shares its hash bucket.
pub fn assert_search_matches_all_pairs(subject: &mut dyn Inspect) {
    let trial = crowd();
    let surely = all_pairs(trial, -1e-5);
    let possibly = all_pairs(trial, 1e-5);
    assert!(surely.len() > 5000);
    let wrong = Grid::new(&Bounds::around([1 << 40; 3]), 1, trial.model.smallest_radius);
    for grid in [trial.plan.grid.clone(), wrong] {
        let listed = trial
            .run_until(subject, Stage::Broadphase, &Plan { grid, ..trial.plan.clone() })
            .unwrap();
        let found: BTreeSet<_> = listed.pairs.iter().map(|pair| pair.0).collect();
        assert_eq!(found.len(), listed.pairs.len(), "a pair was listed twice");
        assert!(found.is_superset(&surely) && found.is_subset(&possibly));
        assert_eq!(clashes(&listed), 0, "two pairs of a colour share a body");
    }
}

fn all_pairs(Trial { model, state, plan }: &Trial, slack: f64) -> BTreeSet<(u32, ColliderId)> {
    let ball = |grain| swept_sphere(grain, plan.seconds(), model.gravity * plan.fall(), plan.skin);
    let balls: Vec<_> = state.grains.iter().map(|grain| (grain, ball(grain))).collect();
    let mut pairs = BTreeSet::new();
    for (a, own) in &balls {
        for (b, other) in balls.iter().filter(|(b, _)| (a.radius, a.id) < (b.radius, b.id)) {
            if offset::<f64>(own.centre, other.centre).length() < own.radius + other.radius + slack
            {
                pairs.insert((a.id, ColliderId(b.id)));
            }
        }
        for (index, wall) in model.surfaces.iter().enumerate() {
            if distance(&wall.shape, offset(own.centre, wall.anchor)).0 < own.radius + slack {
                pairs.insert((a.id, ColliderId::from_surface(index)));
            }
        }
    }
    pairs
}

/// The state after some epochs, with `between` called after each.
pub fn after_epochs<B: Backend + ?Sized>(
    trial: &Trial,
    backend: &mut B,
    between: impl Fn(&mut B),
) -> State {
    let mut plan = trial.plan.clone();
    for _ in 0..4 {
        let status = backend.attempt(&plan).unwrap();
        assert!(status.steps > 0);
        plan.next_id += 2 * status.statistics.divisions as u32;
        backend.accept();
        between(backend);
    }
    backend.state().unwrap()
}

/// Checks that neither reloading the state in another order nor an undone epoch changes a run.
pub fn assert_state_is_all_there_is(trial: &Trial, backend: &mut dyn Backend) {
    backend.load(&trial.state).unwrap();
    let unbroken = after_epochs(trial, backend, |_| ());
    backend.load(&trial.state).unwrap();
    let broken = after_epochs(trial, backend, |backend| {
        let mut state = backend.state().unwrap();
        state.grains.reverse();
        state.columns = state.columns.picked((0..state.grains.len()).rev());
        state.contacts.reverse();
        backend.load(&state).unwrap();
        backend
            .attempt(&Plan {
                sweeps: 3,
                later_sweeps: 3,
                skin: 0.6,
                next_id: 9999,
                ..trial.plan.clone()
            })
            .unwrap();
    });
    assert!(!unbroken.contacts.is_empty());
    assert_eq!(unbroken.hash(), broken.hash());
    assert_ne!(unbroken.hash(), trial.state.hash());
}

#[test]
fn the_heap_exercises_every_feature() {
    for trial in &heaps()[..2] {
        assert!(!trial.model.has_shapes(), "the kernels for spheres are not tried");
        let mut reference = Host::reference(Arc::clone(&trial.model)).unwrap();
        let end = trial.run_until(&mut reference, Stage::Measure, &trial.plan).unwrap();
        let on_largest = end.pairs.iter().filter(|pair| pair.0.1 == ColliderId(700)).count();
        assert!(on_largest > SPLIT_DEGREE as usize, "no grain is split");
        for surface in 0..trial.model.surfaces.len() {
            let mut rows =
                end.rows.iter().filter(|((key, _), _)| key.1 == ColliderId::from_surface(surface));
            assert!(
                rows.any(|(_, row)| row.impulse.length() > 0.0),
                "nothing loads surface {surface}"
            );
        }
        for on_body in [false, true] {
            let meets = |partner: ColliderId| {
                partner.surface().is_some_and(|it| trial.model.body_of(it).is_some() == on_body)
            };
            let mut rows = end.rows.iter().filter(|((key, _), _)| {
                ColliderId(key.0).body_collider().is_some() && meets(key.1)
            });
            assert!(
                rows.any(|(_, row)| row.impulse.length() > 0.0),
                "no body collider is loaded (on a body: {on_body})"
            );
        }
        assert!(end.statistics.unwrap().removed[0].0 > 0, "nothing reaches the sink");
    }
}

#[test]
fn the_shapes_and_the_colony_exercise_every_feature() {
    let Trial { model, plan, .. } = shapes();
    let mut reference = Host::reference(Arc::clone(model)).unwrap();
    let first = shapes().run_until(&mut reference, Stage::Sweeps, plan).unwrap();
    let kind =
        |end: ColliderId| Some(model.shapes.as_ref()?.form_of(first.grains.get(&end.0)?).kind);
    let loaded = || first.rows.iter().filter(|(_, row)| row.impulse.length() > 0.0).map(|it| *it.0);
    let kinds = loaded().filter_map(|((a, b), _)| Some([kind(ColliderId(a))?, kind(b)?]));
    let pairs: BTreeSet<_> = kinds.map(|[a, b]| (a.min(b), a.max(b))).collect();
    assert_eq!(pairs.len(), 15, "only {pairs:?} carry a load");
    let surfaces: BTreeSet<_> =
        loaded().filter_map(|((_, partner), _)| partner.surface()).collect();
    assert_eq!(surfaces.len(), model.surfaces.len(), "only {surfaces:?} carry a load");
    assert!(loaded().any(|(_, rank)| rank > 0), "no pair has two loaded rows");
    assert!(
        shapes().run_until(&mut reference, Stage::Refine, plan).unwrap().rows.len()
            > first.rows.len()
    );

    let mut reference = Host::reference(Arc::clone(&colony().model)).unwrap();
    reference.load(&colony().state).unwrap();
    assert!(reference.attempt(&colony().plan).unwrap().statistics.divisions > 1);
}

#[test]
fn the_plants_exercise_every_feature() {
    for trial @ Trial { model, state, plan } in plants() {
        let mut reference = Host::reference(Arc::clone(model)).unwrap();
        let end = trial.run_until(&mut reference, Stage::Measure, plan).unwrap();
        let loaded =
            || end.rows.iter().filter(|(_, row)| row.impulse.length() > 0.0).map(|it| *it.0);
        let on_mesh = |key: &((u32, ColliderId), u32)| {
            key.0.1.surface().is_some_and(|it| model.surfaces[it].wall == Some(0))
        };
        assert!(
            loaded()
                .filter(on_mesh)
                .any(|((_, partner), rank)| rank > 0 || partner != ColliderId::from_surface(0)),
            "no grain lies in a crease"
        );
        let apart = |((a, b), _): ((u32, ColliderId), u32)| {
            Some(end.grains[&a].position[0] - end.grains.get(&b.0)?.position[0])
        };
        assert!(
            loaded().filter_map(apart).any(|it| it.abs() > model.period.unwrap().size[0] / 2),
            "no contact crosses the seam"
        );
        assert!(state.rolling_histories.iter().any(|it| it.history.torque.length() > 0.0));
        reference.load(state).unwrap();
        let status = reference.attempt(plan).unwrap();
        assert!(!status.caught.is_empty() && status.steps == 2);
        assert!(status.laws.bounced > 0.0, "nothing bounces");
        assert!(status.laws.cohesion != 0.0 && status.tolls[0].work != 0.0);
        for gauge in &model.gauges {
            assert!(
                status.readings.iter().any(|(index, _)| gauge.readings().contains(&index)),
                "`{}` reads nothing",
                gauge.name
            );
        }
    }
}

#[test]
fn the_press_nips_and_the_boxes_lean_on_every_sheet() {
    let mut reference = Host::reference(Arc::clone(&press().model)).unwrap();
    reference.load(&press().state).unwrap();
    let status = reference.attempt(&press().plan).unwrap();
    assert!(status.extremes.nip > press().plan.step.nipped, "nothing is nipped");
    assert!(status.statistics.elastic_energy > 0.0, "no contact follows Hertz's law");

    let Trial { model, plan, .. } = sheets();
    let mut reference = Host::reference(Arc::clone(model)).unwrap();
    let solved = sheets().run_until(&mut reference, Stage::Sweeps, plan).unwrap();
    let loaded = solved.rows.iter().filter(|(_, row)| row.impulse.length() > 0.0);
    let wall = |(first, partner): (u32, ColliderId)| {
        Some((ColliderId(first).body_collider()?.body, model.surfaces[partner.surface()?].wall?))
    };
    let leaning: BTreeSet<_> = loaded.filter_map(|((key, _), _)| wall(*key)).collect();
    assert_eq!(leaning, [(0, 0), (1, 1), (2, 2), (3, 3), (4, 3)].into());
}

#[test]
fn a_stage_that_does_nothing_or_leaves_poison_is_caught() {
    let trial = &heaps()[0];
    let mut reference = Host::reference(Arc::clone(&trial.model)).unwrap();
    let snapshots =
        Stage::ALL.map(|stage| trial.run_until(&mut reference, stage, &trial.plan).unwrap());
    let passes = |stage: Stage, got| {
        compare::stage(stage, &trial.plan, &snapshots[stage as usize], got)
            .iter()
            .all(compare::Finding::holds)
    };
    // Spheres have nothing to refine.
    for stage in Stage::ALL[1..].iter().filter(|&&stage| stage != Stage::Refine) {
        assert!(passes(*stage, &snapshots[*stage as usize]));
        assert!(!passes(*stage, &snapshots[*stage as usize - 1]), "{stage:?}");
    }
    let mut poisoned = snapshots[Stage::Sweeps as usize].clone();
    poisoned.rows.values_mut().next().unwrap().impulse.y = f64::NAN;
    assert!(!passes(Stage::Sweeps, &poisoned));
}

#[test]
fn editing_in_place_gives_what_reloading_gives() {
    for trial in [&heaps()[0], crowd(), machine(), mixed_plant(), colony()] {
        let mut cpu = Host::cpu(Arc::clone(&trial.model), 2).unwrap();
        assert!(trial.judge_edits(&mut cpu).unwrap().holds());
    }
}
