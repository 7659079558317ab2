//! The narrowphase begins a step. It poses the colliders, measures the listed pairs, and makes a
//! row wherever the step could close a gap.

use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::{Count, Scheduled};
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::launch::{
    EACH_CANDIDATE, EACH_GRAIN, EACH_OPEN_PAIR, EACH_PAIR, EACH_SLOT, EVERY_TILE,
};
use crate::backend::gpu::shaders::layout::{
    COLLIDER_BYTES, Call, Coupling, JACOBIAN_BYTES, JOINT_ROWS_BYTES, JointStatus, ManifoldPoint,
};
use crate::backend::gpu::shaders::variant::Variant;
use crate::model::Model;

/// The stage writes these buffers besides its own.
#[cfg_attr(not(test), expect(dead_code))]
pub const WRITES: &[Buffer] = &[
    Buffer::Surfaces,
    Buffer::Motions,
    Buffer::Columns,
    Buffer::PairConstants,
    Buffer::Firsts,
    Buffer::Seeds,
    Buffer::Tiles,
    Buffer::ManifoldPoints,
];

pub fn buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let rows = capacity.padded_rows(model);
    let manifold_points = capacity.manifold_points(model);
    let shaped = u64::from(model.has_shapes());
    let colliders = capacity.owners(model) + (model.bodies.len() * model.most_parts()) as u64;
    let has_arms = !model.bodies.is_empty() || Variant::of(model).has_wall_slots();
    let joints = model.joints.len().max(1) as u64;
    vec![
        (Buffer::Predictions, Role::Work, 16 * capacity.grains * (1 - shaped)),
        (Buffer::Colliders, Role::Work, COLLIDER_BYTES * colliders * shaped),
        (Buffer::Packings, Role::Counter, 8 * capacity.nodes),
        (Buffer::ContactArms, Role::Work, 16 * capacity.sub_bodies * u64::from(has_arms)),
        (Buffer::RowPairs, Role::Work, 4 * rows * (1 - shaped)),
        (Buffer::RowSeats, Role::Work, 8 * rows * (1 - shaped) * capacity.phases.min(1)),
        (Buffer::Couplings, Role::Work, size_of::<Coupling>() as u64 * rows),
        (Buffer::RowNormals, Role::Work, 16 * rows),
        (Buffer::EvenImpulses, Role::Work, 16 * rows),
        (Buffer::Jacobians, Role::Work, JACOBIAN_BYTES * manifold_points),
        (Buffer::Earlier, Role::Work, size_of::<ManifoldPoint>() as u64 * manifold_points),
        (Buffer::JointRows, Role::Work, JOINT_ROWS_BYTES * joints),
        (Buffer::JointStatuses, Role::Counter, size_of::<JointStatus>() as u64 * joints),
    ]
}

/// Makes the rows of the next step, after `steps_done` steps of the epoch.
pub fn record(gpu: &mut Recorder, epoch: &Epoch, steps_done: u32) -> Result<()> {
    let model = epoch.model;
    if model.fluid.is_some() {
        if steps_done == 0 {
            gpu.dispatch(Kernel::SpreadVolumes, Scheduled(EACH_GRAIN))?;
            gpu.dispatch(Kernel::MeasureCrowding, Scheduled(EACH_GRAIN))?;
        }
        gpu.dispatch_with(Kernel::Immerse, Scheduled(EACH_GRAIN), Call::flag(steps_done > 0), &[])?;
    }
    if model.has_shapes() {
        gpu.dispatch(Kernel::PoseShapes, Scheduled(EACH_GRAIN))?;
        pose_parts(gpu, model, false)?;
    }
    if !model.joints.is_empty() {
        let joints = Count(model.joints.len() as u32);
        gpu.dispatch_with(Kernel::MakeJointRows, joints, Call::index(steps_done), &[])?;
    }
    if steps_done > 0 {
        pose_walls(gpu, model, steps_done)?;
    }
    match (epoch.variant.has_wall_slots(), model.has_shapes()) {
        (true, true) => gpu.dispatch(Kernel::FaceShapes, Scheduled(EACH_PAIR))?,
        (true, false) => gpu.dispatch(Kernel::FaceSpheres, Scheduled(EACH_CANDIDATE))?,
        (false, _) => {}
    }
    // The first step of an epoch finds its manifolds in the accepted state.
    let accepted = [(Buffer::Earlier, Buffer::ManifoldPoints.accepted())];
    let earlier = if steps_done == 0 { &accepted[..] } else { &[] };
    let (make_rows, launch) = match epoch.is_tiled() && !model.has_shapes() {
        true => (Kernel::MakeTileRows, EVERY_TILE),
        false => (epoch.kernel(Kernel::MakeSphereRows, Kernel::MakeShapeRows), EACH_PAIR),
    };
    gpu.dispatch_with(make_rows, Scheduled(launch), Call::default(), earlier)?;
    gpu.dispatch_with(Kernel::AfterNarrowphase, Count(1), Call::flag(steps_done > 0), &[])
}

/// ReLCP: adds a row wherever the trial pose of the step overlaps more than the rows predicted.
pub fn refine(gpu: &mut Recorder, epoch: &Epoch, steps_done: u32) -> Result<()> {
    gpu.dispatch(Kernel::TryPoses, Scheduled(EACH_SLOT))?;
    pose_parts(gpu, epoch.model, true)?;
    pose_walls(gpu, epoch.model, steps_done + 1)?;
    gpu.dispatch(Kernel::Refine, Scheduled(EACH_OPEN_PAIR))
}

pub fn pose_parts(gpu: &mut Recorder, model: &Model, is_trial: bool) -> Result<()> {
    if model.bodies.is_empty() || !model.has_shapes() {
        return Ok(());
    }
    let parts = Count((model.bodies.len() * model.most_parts()) as u32);
    gpu.dispatch_with(Kernel::PoseParts, parts, Call::flag(is_trial), &[])
}

/// Gives the walls their poses after `steps` steps.
fn pose_walls(gpu: &mut Recorder, model: &Model, steps: u32) -> Result<()> {
    if !model.has_moving_walls() {
        return Ok(());
    }
    gpu.dispatch_with(Kernel::PoseWalls, Count(model.surface_of(0) as u32), Call::index(steps), &[])
}
