//! Measures the differences between two back ends' outputs, and sets a limit on each.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::backend::inspect::{Listed, Snapshot, Solved};
use crate::backend::{Caught, Plan, Solves, Stage, Statistics, Status};
use crate::model::{Body, ColliderId, Grain, Point, Readings, State, V3};
use crate::physics::collision::surface::perpendicular;
use crate::physics::dynamics::motion::offset;

/// The limit for values that are only counted or copied.
const EXACT: f64 = 0.0;
/// The limit for a few operations in single precision.
const ROUNDING: f64 = 1e-5;
/// The limit for a solve, whose sweeps each add rounding error.
const SOLVE: f64 = 1e-4;
/// The limit for a normal predicted where two paths meet. If the paths graze, its error is the
/// square root of the rounding error in their gap.
const GRAZING: f64 = 5e-4;
/// The limit for several steps, in which a gap's rounding error is divided by the time step.
const EPOCH: f64 = 5e-3;

/// The error in one quantity of one stage, with its limit.
#[derive(Clone, Debug)]
pub struct Finding {
    pub stage: &'static str,
    pub quantity: &'static str,
    /// A count of mismatches, a length in solver units, or a fraction of the largest value.
    pub error: f64,
    pub limit: f64,
}

impl Finding {
    pub fn holds(&self) -> bool {
        self.error <= self.limit
    }
}

/// A quantity's name, its error and its limit.
type Measured = (&'static str, f64, f64);

pub fn stage(stage: Stage, plan: &Plan, want: &Snapshot, got: &Snapshot) -> Vec<Finding> {
    let grains = |read: fn(&Grain<f64>) -> Vec<f64>| {
        relative(want.grains.values(), got.grains.values(), read)
    };
    let rows =
        |read: &dyn Fn(&Solved) -> Vec<f64>| relative(want.rows.values(), got.rows.values(), read);
    let pairs = |read: fn(&Listed) -> Vec<f64>| {
        relative(want.pairs.iter(), got.pairs.iter(), |pair| read(&pair.1))
    };
    let histories = |limit| ("histories", pairs(history), limit);
    let torques =
        |limit| ("torques", pairs(|pair| pair.rolling_history.torque.to_array().into()), limit);
    let bounces = |limit| ("bounces", pairs(|pair| vec![pair.rolling_history.approach]), limit);
    let impulses = |limit| ("impulses", rows(&|row| row.impulse.to_array().into()), limit);
    let bodies =
        |limit| ("bodies' velocities", of_any(&want.bodies, &got.bodies, body_motion), limit);
    let of_normals = if plan.step.lookahead > 0.0 { GRAZING } else { ROUNDING };
    let measured = match stage {
        Stage::Broadphase => vec![
            (
                "pairs",
                mismatches(
                    want.pairs.iter().map(|pair| pair.0),
                    got.pairs.iter().map(|pair| pair.0),
                ),
                EXACT,
            ),
            ("colours", pairs(|pair| vec![pair.colour.into()]), EXACT),
            ("clashes within a colour", clashes(got) as f64, EXACT),
            histories(EXACT),
            torques(EXACT),
            bounces(EXACT),
        ],
        Stage::Narrowphase => vec![
            ("rows", mismatches(want.rows.keys(), got.rows.keys()), EXACT),
            ("normals", rows(&|row| row.normal.to_array().into()), of_normals),
            // The 1 makes the error relative to at least one unit of length.
            ("gaps", rows(&|row| vec![row.bias * plan.step.seconds, 1.0]), ROUNDING),
            ("softness", rows(&|row| vec![row.softness]), SOLVE),
            ("friction", rows(&|row| vec![row.friction]), ROUNDING),
            ("lever arms", rows(&jacobian), SOLVE),
            impulses(ROUNDING),
        ],
        Stage::WarmStart => vec![("velocities", grains(motion), ROUNDING), bodies(ROUNDING)],
        Stage::Sweeps => {
            vec![("velocities", grains(motion), SOLVE), bodies(SOLVE), impulses(SOLVE)]
        }
        Stage::Refine => vec![
            ("rows", mismatches(want.rows.keys(), got.rows.keys()), EXACT),
            ("normals", rows(&|row| row.normal.to_array().into()), SOLVE),
            ("lever arms", rows(&jacobian), SOLVE),
            ("gaps", rows(&|row| vec![row.bias * plan.step.seconds, 1.0]), ROUNDING),
            ("velocities", grains(motion), SOLVE),
        ],
        Stage::Integrate => vec![
            (
                "positions",
                furthest([want, got].map(|it| positions(it.grains.values(), &it.bodies))),
                ROUNDING,
            ),
            (
                "bodies' orientations",
                of_any(&want.bodies, &got.bodies, |body| body.orientation.into()),
                ROUNDING,
            ),
            ("orientations", grains(|grain| grain.orientation.into()), ROUNDING),
            ("sunk grains", grains(|grain| vec![grain.sink.map_or(-1.0, f64::from)]), EXACT),
            histories(ROUNDING),
            // Rolling impulses are not copied between back ends, so they have a solve's error.
            torques(SOLVE),
            bounces(SOLVE),
            ("wall loads", vectors(&want.wall_impulses, &got.wall_impulses), ROUNDING),
        ],
        Stage::Measure => vec![
            (
                "sums",
                each(&figures(want.statistics.as_ref()), &figures(got.statistics.as_ref())),
                ROUNDING,
            ),
            ("gauges", readings(&want.readings, &got.readings), SOLVE),
        ],
    };
    findings(stage.name(), measured)
}

pub fn epoch(
    (want, want_state): &(Status, State),
    (got, got_state): &(Status, State),
) -> Vec<Finding> {
    let extremes = |status: &Status| {
        let worst = status.extremes;
        [
            worst.overlap,
            worst.excess,
            worst.impact,
            worst.margin_needed,
            worst.nip,
            worst.wall_speed,
            status.final_excess,
        ]
    };
    let energies = |Status { tolls, laws, statistics, .. }: &Status| {
        let of_walls = tolls.iter().flat_map(|it| [it.work, it.sliding, it.impact]);
        of_walls.chain([laws.cohesion, laws.bounced, laws.missed, statistics.field_work]).collect()
    };
    let heat = |Status { tolls, statistics: Statistics { heat, .. }, .. }: &Status| {
        tolls.iter().map(|it| it.heat).chain([heat.from_fluid, heat.generated]).collect()
    };
    let rates = |Status { statistics: Statistics { heat, drag_rate, .. }, .. }: &Status| {
        [
            *drag_rate,
            heat.rate,
            heat.capacity,
            heat.stored,
            heat.removed,
            heat.hottest,
            heat.bed_conductance,
        ]
    };
    let quality = |status: &Status| {
        let Solves { iterations, unconverged, last, .. } = status.solves;
        [iterations as f64, unconverged.into(), last.residual, last.violation, last.damping]
    };
    let counts = |Status { steps, statistics, pairs, solves, .. }: &Status| {
        let rounds = [solves.rounds, solves.capped.into(), solves.constraints];
        [[u64::from(*steps), statistics.grains, *pairs], rounds]
            .as_flattened()
            .iter()
            .map(|&count| count as f64)
            .collect::<Vec<_>>()
    };
    let caught = |Caught { grain, .. }: &Caught| {
        (grain.id, grain.sink, grain.form, grain.material, grain.radius.to_bits())
    };
    let measured = vec![
        ("counts", each(&counts(want), &counts(got)), EXACT),
        (
            "positions",
            furthest([want_state, got_state].map(|it| positions(it.grains.iter(), &it.bodies))),
            SOLVE,
        ),
        ("bodies' velocities", of_any(&want.bodies, &got.bodies, body_motion), EPOCH),
        ("joints' positions", of_any(&want.joints, &got.joints, |it| vec![it.position]), SOLVE),
        (
            "joints' reactions",
            of_any(&want.joints, &got.joints, |it| {
                [it.impulse, it.angular_impulse].map(V3::to_array).concat()
            }),
            EPOCH,
        ),
        ("motors", of_any(&want.joints, &got.joints, |it| vec![it.effort, it.work]), EPOCH),
        ("quality of the solve", each(&quality(want), &quality(got)), EPOCH),
        // It sums impulses times velocities, and so has the errors of both.
        (
            "complementarity",
            each(&[want.solves.last.complementarity], &[got.solves.last.complementarity]),
            2.0 * EPOCH,
        ),
        ("velocities", relative(want_state.grains.iter(), got_state.grains.iter(), motion), EPOCH),
        (
            "columns",
            of_any(&want_state.columns.values, &got_state.columns.values, |&it| vec![it]),
            EPOCH,
        ),
        ("work", relative([want].into_iter(), [got].into_iter(), energies), EPOCH),
        ("flows of heat", relative([want].into_iter(), [got].into_iter(), heat), EPOCH),
        ("sums of drag and heat", each(&rates(want), &rates(got)), EPOCH),
        ("overlaps and impacts", each(&extremes(want), &extremes(got)), EPOCH),
        ("wall loads", vectors(&want.wall_impulses, &got.wall_impulses), EPOCH),
        ("gauges", readings(&want.readings, &got.readings), EPOCH),
        ("catch", mismatches(want.caught.iter().map(caught), got.caught.iter().map(caught)), EXACT),
    ];
    findings("whole epoch", measured)
}

fn findings(stage: &'static str, measured: Vec<Measured>) -> Vec<Finding> {
    measured
        .into_iter()
        .map(|(quantity, error, limit)| Finding { stage, quantity, error, limit })
        .collect()
}

/// Counts the times that a pair uses a slot that another pair of its colour also uses.
pub fn clashes(snapshot: &Snapshot) -> usize {
    let uses =
        snapshot.pairs.iter().flat_map(|(_, pair)| pair.slots.map(|slot| (pair.colour, slot)));
    let mut seen = HashSet::new();
    uses.filter(|&(_, slot)| slot < ColliderId::SURFACE).filter(|&used| !seen.insert(used)).count()
}

fn motion(grain: &Grain<f64>) -> Vec<f64> {
    [grain.velocity.to_array(), grain.spin.to_array()].concat()
}

/// The spin that an impulse along each world axis gives each solid of a contact. Unlike the stored
/// Jacobian, this does not depend on the row's choice of tangents.
fn jacobian(row: &Solved) -> Vec<f64> {
    let tangent = perpendicular(row.normal);
    let frame = [row.normal, tangent, row.normal.cross(tangent)];
    let pushes = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]
        .map(|push| V3::from(push).along(&frame));
    row.angular_parts
        .iter()
        .flat_map(|end| pushes.map(|push| push.out_of(end).to_array()))
        .flatten()
        .collect()
}

fn body_motion(body: &Body) -> Vec<f64> {
    [body.velocity.to_array(), body.angular_velocity.to_array()].concat()
}

fn history(Listed { history, .. }: &Listed) -> Vec<f64> {
    [&history.friction_force.to_array()[..], &[history.load, history.allowance]].concat()
}

fn figures(statistics: Option<&Statistics>) -> Vec<f64> {
    let Some(statistics) = statistics else { return Vec::new() };
    let mut figures =
        vec![statistics.grains as f64, statistics.contacts as f64, statistics.kinetic_energy];
    figures.extend([
        statistics.mass,
        statistics.top_speed_over_radius,
        statistics.top_angular_speed,
        statistics.speed_over_radius_squares,
        statistics.load,
        statistics.weighted_load,
        statistics.elastic_energy,
        statistics.removed_energy,
    ]);
    figures.extend(statistics.bounds.min.into_iter().chain(statistics.bounds.max).map(f64::from));
    figures.extend(statistics.removed.iter().flat_map(|&(count, mass)| [count as f64, mass]));
    figures
}

fn mismatches<K: Ord>(
    want: impl ExactSizeIterator<Item = K>,
    got: impl ExactSizeIterator<Item = K>,
) -> f64 {
    let repeats = want.len().abs_diff(got.len());
    let (want, got): (BTreeSet<K>, BTreeSet<K>) = (want.collect(), got.collect());
    want.symmetric_difference(&got).count().max(repeats) as f64
}

/// The largest of the errors. A NaN, unequal lengths or empty lists give an infinite error.
fn worst(lengths: [usize; 2], errors: impl Iterator<Item = f64>) -> f64 {
    let start = if lengths[0] == lengths[1] && lengths[0] > 0 { 0.0 } else { f64::INFINITY };
    errors.map(|error| if error.is_nan() { f64::INFINITY } else { error }).fold(start, f64::max)
}

/// The largest difference, divided by the largest expected value.
fn relative<'a, T: 'a>(
    want: impl Iterator<Item = &'a T>,
    got: impl Iterator<Item = &'a T>,
    read: impl Fn(&T) -> Vec<f64> + Copy,
) -> f64 {
    let (want, got): (Vec<f64>, Vec<f64>) =
        (want.flat_map(read).collect(), got.flat_map(read).collect());
    let scale = want.iter().fold(f64::MIN_POSITIVE, |scale, value| scale.max(value.abs()));
    worst(
        [want.len(), got.len()],
        want.iter().zip(&got).map(|(want, got)| (want - got).abs() / scale),
    )
}

/// The largest relative difference in gauge readings. Each is divided by at least 0.01, because the
/// gauges' sums are scaled so that smaller values do not matter.
fn readings(want: &Readings, got: &Readings) -> f64 {
    let mut both = BTreeMap::<usize, [f64; 2]>::new();
    for (side, readings) in [want, got].into_iter().enumerate() {
        readings.iter().for_each(|(index, value)| both.entry(index).or_default()[side] = value);
    }
    worst([1, 1], both.values().map(|[want, got]| (want - got).abs() / want.abs().max(0.01)))
}

/// Like `relative`, but two empty lists agree, since a scene may have no bodies or joints.
fn of_any<T>(want: &[T], got: &[T], read: fn(&T) -> Vec<f64>) -> f64 {
    if want.is_empty() && got.is_empty() { 0.0 } else { relative(want.iter(), got.iter(), read) }
}

fn vectors(want: &[V3<f64>], got: &[V3<f64>]) -> f64 {
    relative(want.iter(), got.iter(), |vector| vector.to_array().into())
}

/// The largest difference, with each divided by its own expected value.
fn each(want: &[f64], got: &[f64]) -> f64 {
    let error = |(want, got): (&f64, &f64)| (want - got).abs() / want.abs().max(f64::MIN_POSITIVE);
    worst([want.len(), got.len()], want.iter().zip(got).map(error))
}

fn positions<'a>(grains: impl Iterator<Item = &'a Grain<f64>>, bodies: &[Body]) -> Vec<Point> {
    grains.map(|grain| grain.position).chain(bodies.iter().map(|body| body.position)).collect()
}

fn furthest([want, got]: [Vec<Point>; 2]) -> f64 {
    worst(
        [want.len(), got.len()],
        want.iter().zip(&got).map(|(&want, &got)| offset::<f64>(want, got).length()),
    )
}
