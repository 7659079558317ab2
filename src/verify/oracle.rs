//! Checks each method against an interior-point solver and against Coulomb's law, on seeded piles.
//!
//! The Jacobian is built here from the geometry, and shares no code with the solvers'.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};
use glam::{DQuat, DVec3};

use super::Trial;
use crate::backend::cpu::Host;
use crate::backend::inspect::{Inspect, Key, Snapshot};
use crate::backend::{Plan, Stage};
use crate::model::{ColliderId, Point, SurfaceShape, V3};
use crate::physics::dynamics::motion::offset;
use crate::scene::Scene;

const METHODS: [&str; 4] = ["gauss-seidel", "jacobi", "block-jacobi", "apgd"];

/// Piles of beads, a large split grain and a tilted plank, in the middle of their collapse.
fn piles() -> &'static [Trial; 2] {
    static PILES: OnceLock<[Trial; 2]> = OnceLock::new();
    let scene = Scene::from_toml(include_str!("pile.toml"));
    let pile = |seed| Trial::at_end_of(&scene.clone().with("run.seed", seed)).unwrap();
    PILES.get_or_init(|| [1, 2].map(pile))
}

fn glam(vector: V3<f64>) -> DVec3 {
    vector.to_array().into()
}

/// A grain or a body at the start of a step. Its unknowns are its velocity, and its angular
/// velocity about its own axes.
struct Solid {
    position: Point,
    turn: DQuat,
    masses: [f64; 6],
}

/// A contact's key, its normal and two tangents, and a sparse Jacobian row for each of those axes.
type Contact = (Key, [DVec3; 3], [Vec<(usize, f64)>; 3]);

/// The contact problem of one step.
struct Problem {
    solids: Vec<Solid>,
    unconstrained: Vec<f64>,
    contacts: Vec<Contact>,
    start: Snapshot,
}

impl Problem {
    fn of(trial: &Trial) -> Self {
        let mut reference = Host::reference(Arc::clone(&trial.model)).unwrap();
        let start = trial.run_until(&mut reference, Stage::Narrowphase, &trial.plan).unwrap();
        let grains = start.grains.values().map(|grain| {
            let mass = 1.0 / grain.inverse_mass;
            let inertia = 0.4 * grain.radius.powi(2);
            let masses = [1.0, 1.0, 1.0, inertia, inertia, inertia].map(|each| mass * each);
            Solid { position: grain.position, turn: DQuat::IDENTITY, masses }
        });
        let bodies = start.bodies.iter().zip(&trial.model.bodies).map(|(body, rigid)| {
            let [w, x, y, z] = body.orientation;
            let m = rigid.inverse_mass;
            let i = rigid.inverse_inertia;
            let masses = [m, m, m, i.x, i.y, i.z].map(f64::recip);
            Solid { position: body.position, turn: DQuat::from_xyzw(x, y, z, w), masses }
        });
        let solids = grains.chain(bodies).collect();
        let mut problem = Self { solids, unconstrained: Vec::new(), contacts: Vec::new(), start };
        let fall = glam(trial.model.gravity) * trial.plan.step.seconds;
        problem.unconstrained = problem.velocities(&problem.start);
        problem.unconstrained.iter_mut().skip(2).step_by(6).for_each(|rising| *rising += fall.z);
        problem.contacts =
            problem.start.rows.keys().map(|&(key, _)| problem.rows(trial, key)).collect();
        problem
    }

    fn velocities(&self, snapshot: &Snapshot) -> Vec<f64> {
        let grains = snapshot.grains.values().map(|it| (it.velocity, it.spin * it.radius.recip()));
        let bodies = snapshot.bodies.iter().map(|it| (it.velocity, it.angular_velocity));
        let both = |((velocity, angular_velocity), solid): ((V3<f64>, _), &Solid)| {
            [velocity.to_array(), (solid.turn.inverse() * glam(angular_velocity)).to_array()]
                .concat()
        };
        grains.chain(bodies).zip(&self.solids).flat_map(both).collect()
    }

    fn rows(&self, trial: &Trial, key: Key) -> Contact {
        let model = &trial.model;
        let grains = &self.start.grains;
        let row = self.start.rows[&(key, 0)];
        let normal = glam(row.normal);
        let mut ends = BTreeMap::new();
        let (first, arm) = match ColliderId(key.0).body_collider() {
            None => (key.0 as usize, -normal * grains[&key.0].radius),
            Some(body_collider) => {
                let SurfaceShape::Block { max, .. } = model.bodies[body_collider.body].shape else {
                    panic!("the piles have only boxes");
                };
                let sign = |bit: usize| if body_collider.part & bit == 0 { -1.0 } else { 1.0 };
                let corner = glam(max) * DVec3::new(sign(1), sign(2), sign(4));
                (
                    grains.len() + body_collider.body,
                    self.solids[grains.len() + body_collider.body].turn * corner,
                )
            }
        };
        ends.insert(first, (1.0, arm));
        if let Some(grain) = key.1.grain() {
            ends.insert(grain, (-1.0, normal * grains[&key.1.0].radius));
        } else if let Some(body) = key.1.surface().and_then(|surface| model.body_of(surface)) {
            let SurfaceShape::Block { max, .. } = model.bodies[body].shape else {
                panic!("the piles have only boxes");
            };
            let solid = &self.solids[grains.len() + body];
            let centre =
                solid.turn.inverse() * glam(offset(self.solids[first].position, solid.position));
            ends.insert(
                grains.len() + body,
                (-1.0, solid.turn * centre.clamp(-glam(max), glam(max))),
            );
        }
        let (across, along) = normal.any_orthonormal_pair();
        let entries = |axis: DVec3| {
            let of_end = |(&solid, &(side, arm)): (&usize, &(f64, DVec3))| {
                let angular_impulse = self.solids[solid].turn.inverse() * arm.cross(axis);
                (6 * solid..)
                    .zip([(axis * side).to_array(), (angular_impulse * side).to_array()].concat())
            };
            ends.iter().flat_map(of_end).collect()
        };
        (key, [normal, across, along], [normal, across, along].map(entries))
    }

    fn masses(&self) -> impl Iterator<Item = f64> {
        self.solids.iter().flat_map(|solid| solid.masses)
    }

    /// The distance between two velocity vectors, in the kinetic energy norm.
    fn distance(&self, a: &[f64], b: &[f64]) -> f64 {
        self.masses().zip(a).zip(b).map(|((mass, a), b)| mass * (a - b).powi(2)).sum::<f64>().sqrt()
    }

    /// The velocities nearest to the unconstrained ones at which each contact opens by at least μ
    /// times its slip.
    fn relaxed_optimum(&self) -> Vec<f64> {
        let count = self.unconstrained.len();
        let diagonal: Vec<usize> = (0..count).collect();
        let masses = self.masses().collect();
        let cost = CscMatrix::new_from_triplets(count, count, diagonal.clone(), diagonal, masses);
        let slope: Vec<f64> = self.masses().zip(&self.unconstrained).map(|(m, v)| -m * v).collect();
        let mut rows = vec![];
        let mut columns = vec![];
        let mut values = vec![];
        let mut bounds = vec![];
        for (key, _, entries) in &self.contacts {
            let row = self.start.rows[&(*key, 0)];
            let scales = [(1.0, row.bias), (row.friction, 0.0), (row.friction, 0.0)];
            for (entries, (scale, bound)) in entries.iter().zip(scales) {
                for &(column, value) in entries {
                    rows.push(bounds.len());
                    columns.push(column);
                    values.push(-scale * value);
                }
                bounds.push(bound);
            }
        }
        let matrix = CscMatrix::new_from_triplets(bounds.len(), count, rows, columns, values);
        let cones = vec![SupportedConeT::SecondOrderConeT(3); self.contacts.len()];
        let settings = DefaultSettings {
            verbose: false,
            tol_gap_abs: 1e-11,
            tol_gap_rel: 1e-11,
            ..DefaultSettings::default()
        };
        let mut solver =
            DefaultSolver::new(&cost, &slope, &matrix, &bounds, &cones, settings).unwrap();
        solver.solve();
        assert!(matches!(
            solver.solution.status,
            SolverStatus::Solved | SolverStatus::AlmostSolved
        ));
        solver.solution.x
    }

    /// The velocities that result from the impulses in `answer`.
    fn response(&self, answer: &Snapshot) -> Vec<f64> {
        let mut momenta = vec![0.0; self.unconstrained.len()];
        for (key, axes, entries) in &self.contacts {
            for (axis, entries) in axes.iter().zip(entries) {
                let impulse = glam(answer.rows[&(*key, 0)].impulse).dot(*axis);
                entries.iter().for_each(|&(column, value)| momenta[column] += value * impulse);
            }
        }
        let changed = momenta.iter().zip(self.masses()).zip(&self.unconstrained);
        changed.map(|((momentum, mass), unconstrained)| unconstrained + momentum / mass).collect()
    }
}

/// Solves one step. `effort` is in equivalent Gauss-Seidel sweeps.
fn solved(trial: &Trial, effort: f64, subject: &mut dyn Inspect) -> Snapshot {
    let sweeps = (effort * trial.model.solver.method.slowness()).round();
    let momentum_cap = trial.model.solver.momentum_cap(sweeps, false);
    let plan = Plan { sweeps: sweeps as u32, momentum_cap, ..trial.plan.clone() };
    trial.run_until(subject, Stage::Sweeps, &plan).unwrap()
}

type Start<'a> = &'a dyn Fn(&Trial) -> Option<Box<dyn Inspect>>;

pub fn assert_relaxed_answers_are_the_optimum(start: Start) {
    for pile in piles() {
        let problem = Problem::of(pile);
        let optimum = problem.relaxed_optimum();
        for method in METHODS {
            let trial = pile.under(&format!("method={method} friction=relaxed")).unwrap();
            let Some(mut subject) = start(&trial) else { return };
            // In f32, rounding restarts APGD's momentum near the optimum, so the last digits come
            // slowly.
            let effort = if method == "apgd" { 8000.0 } else { 1500.0 };
            let got = problem.velocities(&solved(&trial, effort, &mut *subject));
            let error = problem.distance(&got, &optimum)
                / problem.distance(&problem.unconstrained, &optimum);
            assert!(error < 1e-3, "{method}: {error}");
        }
    }
}

pub fn assert_coulomb_answers_obey_the_law(start: Start) {
    for (pile, method) in piles().iter().flat_map(|pile| METHODS.map(|method| (pile, method))) {
        // A speed is negligible below a hundredth of what gravity adds in a step.
        let negligible_speed = 0.01 * pile.model.gravity.length() * pile.plan.step.seconds;
        let tolerance = 0.3 * negligible_speed * pile.plan.criteria.per_speed;
        let trial =
            pile.under(&format!("contact=rigid method={method} tolerance={tolerance:e}")).unwrap();
        let problem = Problem::of(pile);
        let Some(mut subject) = start(&trial) else { return };
        let answer = solved(&trial, 20_000.0, &mut *subject);
        let (got, response) = (problem.velocities(&answer), problem.response(&answer));
        let drift =
            problem.distance(&got, &response) / problem.distance(&got, &problem.unconstrained);
        assert!(drift < 1e-3, "{method}: the velocities are not those of the impulses: {drift}");

        let mut stuck = 0;
        let mut sliding = 0;
        for (key, axes, entries) in &problem.contacts {
            let row = answer.rows[&(*key, 0)];
            let speeds: [f64; 3] =
                entries.each_ref().map(|row| row.iter().map(|&(at, by)| by * got[at]).sum());
            let opening = speeds[0] + row.bias;
            let slip = axes[1] * speeds[1] + axes[2] * speeds[2];
            let pressure = glam(row.impulse).dot(axes[0]);
            let friction = glam(row.impulse) - axes[0] * pressure;
            let negligible_impulse = negligible_speed * problem.solids[0].masses[0];
            let limit = row.friction * pressure;
            let case = format!(
                "{method}, {key:?}: {opening} {slip} {pressure} {friction}, {negligible_speed} {negligible_impulse}"
            );
            assert!(
                opening > -negligible_speed && friction.length() < limit + negligible_impulse,
                "{case}"
            );
            assert!(opening < negligible_speed || pressure < negligible_impulse, "{case}");
            // Friction lies on the edge of its disc and opposes the slip, unless that is
            // negligible.
            let aim = friction - slip * (negligible_impulse / negligible_speed);
            assert!(
                friction.distance(aim.clamp_length_max(limit.max(0.0))) < negligible_impulse,
                "{case}"
            );
            if pressure > 10.0 * negligible_impulse {
                *if slip.length() < negligible_speed { &mut stuck } else { &mut sliding } += 1;
            }
        }
        assert!(stuck > 20 && sliding > 20, "{stuck} stick and {sliding} slide");
    }
}

#[test]
fn the_piles_load_a_split_grain_and_a_body() {
    for pile in piles() {
        let rows = Problem::of(pile).start.rows;
        let loaded = |on: &dyn Fn(&Key) -> bool| {
            rows.iter().filter(|((key, _), row)| on(key) && row.impulse.length() > 0.0).count()
        };
        let plank = ColliderId::from_surface(pile.model.surface_of(0));
        let split_grain = ColliderId(pile.state.grains.len() as u32 - 1);
        assert!(loaded(&|key| key.1 == plank) > 0 && loaded(&|key| key.1 == split_grain) > 2);
    }
}
