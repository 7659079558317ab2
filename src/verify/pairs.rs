//! Tests the narrowphase's gaps on seeded poses of every pair of shapes, and of each shape against
//! each wall.

use std::sync::{Arc, OnceLock};

use glam::{DQuat, DVec3, DVec4};
use rand_pcg::Pcg64;
use rand_pcg::rand_core::Rng;
use rayon::prelude::*;

use super::Trial;
use super::slow_search::{Figure, Piece};
use crate::backend::Stage;
use crate::backend::inspect::{Inspect, Key};
use crate::model::{ColliderId, Grain, Kind, Model, Point, State, Surface, SurfaceShape, V3};
use crate::physics::collision::grid::Grid;
use crate::physics::collision::query::{Obstacle, PairQuery};
use crate::physics::dynamics::body::beside;
use crate::physics::dynamics::motion::offset;
use crate::scene::Scene;

/// The number of poses of each pair. The environment variable `COULEE_POSES` overrides it.
const POSES: usize = 12;
/// The allowed error of a gap, in least widths. It is a twentieth of the default tolerance.
const WITHIN: f64 = 1e-4;

struct Case {
    key: Key,
    /// The expected gap. It is `None` if the solids coincide, and any valid contact then passes.
    gap: Option<f64>,
    width: f64,
    about: String,
}

struct Dice(Pcg64);

impl Dice {
    fn signed(&mut self) -> f64 {
        self.0.next_u64() as f64 / 2_f64.powi(63) - 1.0
    }

    fn within(&mut self, range: f64) -> V3<f64> {
        V3::new(self.signed(), self.signed(), self.signed()) * range
    }

    fn orientation(&mut self) -> [f64; 4] {
        DVec4::from([(); 4].map(|()| self.signed()))
            .normalize()
            .to_array()
            .map(|x| f64::from(x as f32))
    }
}

fn wide(vector: V3<f64>) -> DVec3 {
    vector.to_array().into()
}

fn place(point: Point) -> DVec3 {
    wide(offset(point, [0; 3]))
}

fn grain_figure(model: &Model, grain: &Grain<f64>) -> Figure {
    let shapes = model.shapes.as_ref().unwrap();
    let solid = shapes.solid(grain);
    let [w, x, y, z] = grain.orientation;
    let centre = place(grain.position);
    let turn = DQuat::from_xyzw(x, y, z, w).normalize();
    let size = wide(solid.size);
    let rod = |from: DVec3, to: DVec3, radius| Piece::Rod {
        ends: [from, to].map(|end| centre + turn * end),
        radius,
    };
    Figure::Pieces(match solid.kind {
        Kind::Box => vec![Piece::Block { centre, turn, half: size }],
        Kind::Ellipsoid => vec![Piece::Ellipsoid { centre, turn, radii: size }],
        Kind::Sphere | Kind::Capsule => vec![rod(-size, size, solid.inner)],
        Kind::Clump => (0..solid.members[1])
            .map(|index| solid.member(&shapes.members, index))
            .map(|ball| rod(wide(ball.at) * size, wide(ball.at) * size, ball.radius))
            .collect(),
        Kind::Torus => {
            let ends = [turn * DVec3::X * size.x; 2];
            return Figure::Turned {
                point: centre,
                axis: turn * DVec3::Z,
                ends,
                radius: solid.inner,
            };
        }
    })
}

fn wall_figure(wall: &Surface) -> Figure {
    let point = place(wall.anchor);
    match wall.shape {
        SurfaceShape::Plane { normal } => {
            Figure::Pieces(vec![Piece::HalfSpace { point, normal: wide(normal) }])
        }
        SurfaceShape::Block { min, max } => {
            let centre = point + wide(min + max) / 2.0;
            let half = wide(max - min) / 2.0;
            Figure::Pieces(vec![Piece::Block { centre, turn: DQuat::IDENTITY, half }])
        }
        SurfaceShape::Revolved { axis, from, to } => {
            let axis = wide(axis);
            let ends = [from, to]
                .map(|[radius, height]| axis.any_orthonormal_vector() * radius + axis * height);
            Figure::Turned { point, axis, ends, radius: 0.0 }
        }
        SurfaceShape::Ball { .. } | SurfaceShape::Mesh { .. } => unreachable!("no wall is a ball"),
    }
}

/// Finds a random pose in which the grain slightly overlaps or just clears `other`. The narrowphase
/// only steers it there. The expected gap comes from the brute-force search.
fn near(
    model: &Model,
    mut grain: Grain<f64>,
    other: Obstacle<f64>,
    turn: Option<[f64; 4]>,
    dice: &mut Dice,
) -> Grain<f64> {
    let shapes = model.shapes.as_ref().unwrap();
    let (origin, range) = match other {
        Obstacle::Solid(solid) => (solid.position, 0.8),
        Obstacle::Wall(wall, _) => (wall.anchor, 1.5),
    };
    loop {
        grain.position = beside(origin, dice.within(range));
        grain.orientation = turn.unwrap_or(dice.orientation());
        let wanted = 0.04 * (dice.signed() + 0.5).powi(3);
        for _ in 0..6 {
            let solid = shapes.solid(&grain);
            let query = PairQuery::new(&solid, other, &shapes.members);
            let found = query.deepest(&mut V3::default(), 100.0).unwrap();
            let shift = wanted * query.inner() - found.gap;
            if shift.abs() < 0.01 * query.inner() {
                return grain;
            }
            grain.position = beside(grain.position, query.normal(&found) * shift);
        }
    }
}

fn cases() -> &'static (Trial, Vec<Case>) {
    static CASES: OnceLock<(Trial, Vec<Case>)> = OnceLock::new();
    CASES.get_or_init(|| {
        let mut trial = Trial::at_end_of(&Scene::from_toml(include_str!("pairs.toml"))).unwrap();
        let mut likes = trial.state.grains.clone();
        likes.push(trial.state.bodies[0].as_grain(&trial.model.bodies[0]));
        let model = Arc::make_mut(&mut trial.model);
        model.bodies.clear();
        model.body_pairs.clear();
        model.surfaces.pop();
        let shapes = model.shapes.as_ref().unwrap();
        let model = &*model;
        let poses = std::env::var("COULEE_POSES").map_or(POSES, |count| count.parse().unwrap());
        let mut dice = Dice(Pcg64::new(1, 1));
        let mut grains = Vec::new();
        let mut keys = Vec::new();
        let mut add = |grain: Grain<f64>| {
            grains.push(Grain { id: grains.len() as u32, ..grain });
            grains.len() as u32 - 1
        };
        for (index, &a) in likes.iter().enumerate().take(likes.len() - 1) {
            for (&b, pose) in likes[index..].iter().flat_map(|b| (0..poses).map(move |pose| (b, pose))) {
                let cell = V3::new(keys.len() % 32, keys.len() / 32 % 32, keys.len() / 1024);
                let position = beside([0; 3], cell.map(|count| 8.0 + 5.0 * count as f64));
                let b = Grain { position, orientation: dice.orientation(), ..b };
                // The first pose is coincident, and every fourth is parallel.
                let turn = (pose % 4 == 0).then_some(b.orientation);
                let a = match pose {
                    0 => Grain { position, orientation: b.orientation, ..a },
                    _ => near(model, a, Obstacle::Solid(&shapes.solid(&b)), turn, &mut dice),
                };
                let [first, second] = if b.radius as f32 >= a.radius as f32 { [a, b] } else { [b, a] };
                keys.push(((add(first), ColliderId(add(second))), pose > 0));
            }
            let is_near_side = |wall: &Surface| !matches!(wall.shape, SurfaceShape::Revolved { to, .. } if to[0] < 0.0);
            for (number, wall) in model.surfaces.iter().enumerate().filter(|it| is_near_side(it.1)) {
                for pose in 0..poses {
                    let turn = (pose % 4 == 0).then_some([1.0, 0.0, 0.0, 0.0]);
                    let a = near(model, a, Obstacle::Wall(&wall.at(0.0, 1.0), &model.bvh), turn, &mut dice);
                    keys.push(((add(a), ColliderId::from_surface(number)), true));
                }
            }
        }
        let case = |&(key @ (first, partner), is_apart): &(Key, bool)| {
            let a = &grains[first as usize];
            let b = partner.grain().map(|second| &grains[second]);
            let other = b.map_or_else(|| wall_figure(&model.surfaces[partner.surface().unwrap()]), |b| grain_figure(model, b));
            Case {
                key,
                gap: is_apart.then(|| grain_figure(model, a).separation(&other)),
                width: 2.0 * shapes.inner(a).min(shapes.inner(b.unwrap_or(a))),
                about: format!("form {} and {:?}", a.form, b.map(|b| b.form).ok_or(partner.surface())),
            }
        };
        let cases = keys.par_iter().map(case).collect();
        trial.plan.grid = Grid::new(&super::tests::bounds_of(&grains), grains.len(), model.smallest_radius);
        trial.plan.margin = 0.2;
        trial.plan.step.seconds = 1.0;
        trial.plan.step.recovery = 1e9;
        trial.plan.steps = 0;
        trial.plan.step.stabilisation_factor = 1.0;
        // A spring would take part of an overlap out of the bias.
        trial.plan.step.overlap_limit = 0.0;
        trial.plan.step.compliance = 0.0;
        trial.state = State { grains, ..State::default() };
        (trial, cases)
    })
}

pub fn all_pairs_of_shapes() -> &'static Trial {
    &cases().0
}

pub fn assert_gaps_match_the_slow_search(subject: &mut dyn Inspect) {
    let (trial, cases) = cases();
    let rows = trial.run_until(subject, Stage::Narrowphase, &trial.plan).unwrap().rows;
    let mut wrong = Vec::new();
    for Case { key, gap, width, about } in cases {
        let own = || rows.range((*key, 0)..(*key, u32::MAX)).map(|(_, row)| row);
        assert!(
            own().all(|row| (row.normal.length() - 1.0).abs() < 1e-5 && row.bias.is_finite()),
            "{about}"
        );
        // A step of one second makes the bias the gap.
        let found = own().map(|row| row.bias).fold(f64::MAX, f64::min);
        if gap.is_some_and(|gap| (found - gap).abs() > WITHIN * width) {
            wrong.push(format!(
                "{about}: {:.5} widths, not {:.5}",
                found / width,
                gap.unwrap() / width
            ));
        }
    }
    assert!(wrong.is_empty(), "{} of {}: {wrong:#?}", wrong.len(), cases.len());
}
