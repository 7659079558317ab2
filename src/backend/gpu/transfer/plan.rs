//! Uploads the plan of an epoch, and the walls, bodies and joints as they are at its start.

use encase::ShaderType;
use glam::{DQuat, Mat3, Vec3};

use super::convert::narrow;
use crate::backend::SPLIT_DEGREE;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::layout::{
    Body, Fluid, Joint, Level, Medium, NO_ROW, POSES, Params, Phase, Point, SolverOptions, Surface,
    UNLIMITED, WORKGROUP, kind,
};
use crate::backend::plan::Plan;
use crate::model::{
    self, FactorColumn, FrictionLaw, JointKind, Method, Model, Scaling, Spring, SurfaceShape, V3,
    WarmStart,
};
use crate::physics::contact::Rates;
use crate::physics::contact::spring::INHERITED;
use crate::physics::dynamics::motion::offset;
use crate::physics::joints::island::SOFTNESS;
use crate::physics::solver::monitor::most_trials;

pub fn buffers(model: &Model) -> Vec<Need> {
    let poses = if model.has_moving_walls() { POSES * model.surface_of(0) } else { 0 };
    let sizes = [
        (Buffer::Params, Params::min_size().get() as usize),
        (Buffer::Surfaces, size_of::<Surface>() * model.surfaces.len().max(1)),
        (Buffer::WallPoses, size_of::<Surface>() * poses.max(1)),
        (Buffer::Bodies, size_of::<Body>() * model.bodies.len().max(1)),
        (Buffer::Joints, size_of::<Joint>() * model.joints.len().max(1)),
    ];
    sizes.map(|(buffer, size)| (buffer, Role::Input, size as u64)).into()
}

pub fn upload(gpu: &Recorder, epoch: &Epoch, bodies: &[model::Body]) {
    let Epoch { model, plan, .. } = *epoch;
    gpu.write(Buffer::Params, &params(epoch).bytes());
    upload_surfaces(gpu, model, plan);
    gpu.upload(
        Buffer::Joints,
        model.islands.columns.iter().map(|column| joint(model, plan, column)),
    );
    let posed = |(index, it)| body(&model.bodies[index], it, plan.room(model, index, it));
    gpu.upload(Buffer::Bodies, bodies.iter().enumerate().map(posed));
}

fn params(epoch: &Epoch) -> Params {
    let Epoch { model, plan, capacity, accepted, .. } = *epoch;
    let grid = &plan.grid;
    let tiles = epoch.phases();
    Params {
        gravity: Vec3::from(narrow(model.gravity)),
        seconds: plan.step.seconds as f32,
        fall: Vec3::from(narrow(model.gravity * plan.fall())),
        epoch_seconds: plan.seconds() as f32,
        warm_rate: plan.step.warm_rate as f32,
        warm_start_factor: plan.step.warm_start_factor as f32,
        easing: plan.step.easing as f32,
        easing_stress: plan.step.easing_stress as f32,
        overlap_limit: plan.step.overlap_limit as f32,
        compliance: plan.step.compliance as f32,
        relaxation: plan.step.relaxation as f32,
        can_yield: plan.step.can_yield as f32,
        yield_force: plan.step.yield_force as f32,
        nipped: plan.step.nipped as f32,
        leeway: plan.step.leeway as f32,
        lookahead: plan.step.lookahead as f32,
        stabilisation_factor: plan.step.stabilisation_factor as f32,
        recovery: plan.step.recovery as f32,
        weight: plan.step.weight as f32,
        skin: plan.skin as f32,
        margin: plan.margin as f32,
        excess_limit: plan.excess_limit as f32,
        first_allowance: if plan.inherit { INHERITED as f32 } else { 0.0 },
        least_radius: model.least_radius as f32,
        old_grains: accepted.grains,
        known: accepted.known,
        grains: accepted.survivors,
        pair_capacity: capacity.padded_pairs() as u32,
        sub_body_capacity: capacity.sub_bodies as u32,
        colour_budget: capacity.colours,
        sparse_pairs: epoch.crowding.pairs,
        walls: model.surface_of(0) as u32,
        bodies: model.bodies.len() as u32,
        body_pairs: model.body_pairs.len() as u32,
        sinks: model.sinks.len() as u32,
        materials: model.materials.len() as u32,
        buckets: grid.buckets,
        finest: grid.finest as u32,
        fall_per_gravity: plan.fall() as f32,
        slack: plan.slack as f32,
        next_id: plan.next_id,
        row_capacity: capacity.rows as u32,
        most_rounds: if model.refines() { model.most_rounds() } else { 0 },
        round_budget: capacity.solves,
        bounce_speed: plan.step.bounce_speed as f32,
        gauges: model.gauges.len() as u32,
        lists_removed: model.lists_removed.into(),
        first_triangle: 3 * model.bvh.nodes.len() as u32,
        most_parts: model.most_parts() as u32,
        joints: model.joints.len() as u32,
        islands: model.islands.all.len() as u32,
        phase_count: tiles.len() as u32,
        tiles: tiles.iter().sum(),
        merges: epoch.merges().into(),
        crowded_budget: capacity.crowded_bodies * u32::from(capacity.merges_crowds),
        crowded_beyond: epoch.crowding.sub_bodies,
        named_walls: model.wall_names.len() as u32,
        heat_seconds: plan.heat_seconds as f32,
        heat_steps: plan.heat_steps,
        fluid: model.fluid.as_ref().map(|it| fluid(it, capacity.nodes)).unwrap_or_default(),
        phases: std::array::from_fn(|index| phase(plan, &tiles, index)),
        period_start: model.period.map(|period| period.start.into()).unwrap_or_default(),
        period_size: model.period.map(|period| period.size.into()).unwrap_or_default(),
        medium: model.shapes.as_ref().map(|shapes| shapes.medium.into()).unwrap_or_default(),
        rules: rules(epoch),
        levels: grid.levels.map(|level| Level {
            strides: level.strides.into(),
            origin: level.origin,
            rows: level.rows.into(),
        }),
    }
}

fn fluid(it: &model::Fluid, slots: u64) -> Fluid {
    let anchor = Point::from(it.anchor);
    Fluid {
        velocity: narrow(it.velocity).into(),
        density: it.density as f32,
        anchor_low: anchor.low,
        viscosity: it.viscosity as f32,
        anchor_high: anchor.high,
        temperature: it.temperature as f32,
        per_cell: narrow(it.per_cell).into(),
        conductivity: it.conductivity as f32,
        cells: it.cells.into(),
        prandtl_root: it.prandtl_root() as f32,
        corner: narrow(it.grid.corner).into(),
        slots: slots as u32,
        per_node: narrow(it.grid.per_node).into(),
        nodes: it.grid.nodes.into(),
    }
}

/// One phase of the plan's tiling. `tiles` has the number of tiles in each.
fn phase(plan: &Plan, tiles: &[u32], index: usize) -> Phase {
    let mut phase = Phase {
        first: tiles.iter().take(index).sum(),
        tiles: tiles.get(index).copied().unwrap_or(0),
        ..Phase::default()
    };
    if let Some(boxes) = plan.tiling.as_ref().and_then(|tiling| tiling.phases.get(index)) {
        phase.corner = boxes.corner.into();
        phase.sides = boxes.sides.into();
        phase.counts = boxes.counts.into();
    }
    phase
}

fn rules(&Epoch { model, plan, accepted, .. }: &Epoch) -> SolverOptions {
    let solver = &model.solver;
    let method = model.solver.method;
    let Rates { normal, tangential, lean, blend } = Rates::of(model, 1.0);
    SolverOptions {
        rates: [normal, tangential, lean, blend].map(|rate| rate as f32).into(),
        relaxed: (solver.law == FrictionLaw::Relaxed).into(),
        apgd: (method == Method::Apgd).into(),
        safeguard: solver.safeguard.into(),
        cold: (solver.warm_start == WarmStart::Cold).into(),
        may_diverge: solver.needs_monitor().into(),
        by_trace: (solver.scaling == Scaling::Trace).into(),
        most_iterations: [plan.sweeps, plan.later_sweeps].into(),
        most_trials: [plan.sweeps, plan.later_sweeps].map(|most| most_trials(method, most)).into(),
        tolerance: solver.tolerance.unwrap_or(0.0) as f32,
        per_speed: plan.criteria.per_speed as f32,
        harmless: plan.criteria.harmless as f32,
        probe: plan.criteria.probe as f32,
        split_degree: if method.has_one_colour() { 0 } else { SPLIT_DEGREE },
        blocks: if method == Method::BlockJacobi { plan.grid.blocks() } else { 0 },
        split_groups: if method == Method::GaussSeidel {
            0
        } else {
            accepted.survivors.div_ceil(WORKGROUP)
        },
    }
}

fn upload_surfaces(gpu: &Recorder, model: &Model, plan: &Plan) {
    let all = &model.surfaces;
    let motion_bounds: Vec<_> = all.iter().map(|surface| plan.motion_bound(surface)).collect();
    let posed = |steps: u32| {
        all.iter()
            .zip(&motion_bounds)
            .map(move |(it, &motion_bound)| surface(it, plan, steps, motion_bound))
    };
    gpu.upload(Buffer::Surfaces, posed(0));
    if model.has_moving_walls() {
        let walls = |steps| posed(steps).take(model.surface_of(0));
        gpu.upload(Buffer::WallPoses, (0..=plan.steps.max(1)).flat_map(walls));
    }
}

fn surface(
    surface: &model::Surface,
    plan: &Plan,
    steps: u32,
    motion_bound: model::WallMotionBound,
) -> Surface {
    let wall = plan.wall(surface, steps);
    let none = V3::default();
    let (kind, vector, segment) = match wall.shape {
        SurfaceShape::Plane { normal } => (kind::PLANE, normal, [0.0; 4]),
        SurfaceShape::Block { min, max } => (kind::BLOCK, min, [max.x, max.y, max.z, 0.0]),
        SurfaceShape::Ball { radius } => (kind::BALL, none, [radius, 0.0, 0.0, 0.0]),
        SurfaceShape::Revolved { axis, from, to } => {
            (kind::REVOLVED, axis, [from[0], from[1], to[0], to[1]])
        }
        SurfaceShape::Mesh { root, facet, flat } => {
            (kind::MESH, none, [root.into(), facet.into(), flat, 0.0])
        }
    };
    let anchor = Point::from(wall.anchor);
    Surface {
        anchor_low: anchor.low.into(),
        kind: if plan.time < surface.until { kind } else { kind::GONE } as u32,
        anchor_high: anchor.high.into(),
        material: surface.material.into(),
        vector: narrow(vector),
        wall: surface.wall.map_or(NO_ROW, |wall| wall as u32),
        segment: segment.map(|x| x as f32),
        turn: if wall.moves { wall.turn.map(|part| part as f32) } else { [1.0, 0.0, 0.0, 0.0] },
        velocity: narrow(wall.velocity),
        path: motion_bound.path as f32,
        spin: narrow(wall.spin),
        angle: motion_bound.angle as f32,
        belt: narrow(wall.belt),
        ignored: surface.ignored,
        from_pivot: narrow(offset(wall.anchor, surface.pivot)),
        temperature: surface.temperature as f32,
    }
}

fn body(rigid: &model::BodyProperties, body: &model::Body, room: f64) -> Body {
    Body {
        low: body.position.map(|quanta| quanta as u32),
        room: room as f32,
        high: body.position.map(|quanta| (quanta >> 32) as i32),
        inverse_mass: rigid.inverse_mass as f32,
        orientation: body.orientation.map(|part| part as f32),
        velocity: narrow(body.velocity),
        inner_radius: rigid.inner_radius as f32,
        angular_velocity: narrow(body.angular_velocity),
        swing: rigid.swing as f32,
        inverse_inertia: narrow(rigid.inverse_inertia),
        form: rigid.form,
        outer_radius: rigid.outer_radius as f32,
        parts: rigid.parts.len() as u32,
        ignores_grains: rigid.ignores_grains.into(),
        inverse_mechanism_mass: rigid.inverse_mechanism_mass as f32,
    }
}

/// The position from which the device measures a joint: for a revolute joint, its angle at the
/// start of the epoch.
pub fn origin(model: &Model, plan: &Plan, joint: usize) -> f64 {
    if model.joints[joint].kind == JointKind::Revolute { plan.joints[joint] } else { 0.0 }
}

fn joint(model: &Model, plan: &Plan, column: &FactorColumn) -> Joint {
    let joint = plan.joint(model, column.joint);
    let origin = origin(model, plan, column.joint);
    let anchor = Point::from(joint.anchor);
    let seconds = plan.step.seconds;
    let bounded = |value: f64| value.clamp(-UNLIMITED, UNLIMITED) as f32;
    let turns = [joint.ends[0].turn * DQuat::from_rotation_z(-origin), joint.ends[1].turn];
    let Spring { stiffness, damping, rest } = joint.spring;
    let aim = |steps: usize| {
        let aim = joint.aim(plan.start + steps as f64 * seconds, seconds);
        [aim.position - origin, aim.speed].map(bounded)
    };
    Joint {
        anchor_low: anchor.low.into(),
        kind: joint.kind as u32,
        anchor_high: anchor.high.into(),
        has_motor: joint.motor.is_some().into(),
        arms: joint.ends.map(|end| end.arm.as_vec3().extend(0.0).into()),
        turns: turns.map(|it| [it.w, it.x, it.y, it.z].map(bounded)),
        spring: [stiffness, damping, rest - origin].map(bounded),
        softness: SOFTNESS[usize::from(model.islands.all[column.island].is_redundant)] as f32,
        ends: joint.ends.map(|end| end.body.map_or(NO_ROW, |body| body as u32)),
        blocks: [column.blocks.start as u32, column.blocks.end as u32],
        limits: joint.limits.map(|limit| bounded(limit - origin)),
        width: joint.width as f32,
        length: joint.length as f32,
        strength: joint.motor.as_ref().map_or(0.0, |motor| bounded(motor.strength)),
        catch_up: joint.motor.as_ref().map_or(0.0, |motor| bounded(motor.catch_up())),
        aims: std::array::from_fn(aim),
    }
}

impl From<model::Medium<f64>> for Medium {
    fn from(medium: model::Medium<f64>) -> Self {
        Self {
            freedom: Vec3::from(narrow(medium.freedom)),
            drag: medium.drag as f32,
            anchor_low: medium.anchor.map(|quanta| quanta as u32).into(),
            seed: medium.seed,
            anchor_high: medium.anchor.map(|quanta| (quanta >> 32) as i32).into(),
            pull: Vec3::from(narrow(medium.pull)),
            gradient: Mat3::from_cols_array_2d(&medium.gradient.map(narrow)),
        }
    }
}

impl Default for Medium {
    fn default() -> Self {
        Self::from(model::Medium::default())
    }
}
