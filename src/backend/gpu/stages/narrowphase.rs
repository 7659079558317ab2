//! The narrowphase begins a step. It poses the colliders, measures the listed pairs, and makes a row
//! wherever the step could close a gap.

use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::{Count, Scheduled};
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::launch::{
    EACH_FOUND, EACH_GRAIN, EACH_OPEN_PAIR, EACH_PAIR, EACH_SLOT,
};
use crate::backend::gpu::shaders::layout::{
    Call, Coupling, JOINT_ROWS_BYTES, JointStatus, LEVER_BYTES, MOVER_BYTES, Touch,
};
use crate::backend::gpu::shaders::variant::Variant;
use crate::model::Model;

/// The stage writes these buffers besides its own.
#[cfg_attr(not(test), expect(dead_code))]
pub const WRITES: &[Buffer] = &[
    Buffer::Surfaces,
    Buffer::Motions,
    Buffer::Terms,
    Buffer::Firsts,
    Buffer::Seeds,
    Buffer::Touches,
];

pub fn buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let rows = capacity.padded_rows(model);
    let touches = capacity.touches(model);
    let shaped = u64::from(model.has_shapes());
    let movers = capacity.owners(model) + (model.bodies.len() * model.most_parts()) as u64;
    let has_grips = !model.bodies.is_empty() || Variant::of(model).has_wall_slots();
    let joints = model.joints.len().max(1) as u64;
    vec![
        (Buffer::Probes, Role::Work, 16 * capacity.grains * (1 - shaped)),
        (Buffer::Movers, Role::Work, MOVER_BYTES * movers * shaped),
        (Buffer::Grips, Role::Work, 16 * capacity.copies * u64::from(has_grips)),
        (Buffer::RowPairs, Role::Work, 4 * rows * (1 - shaped)),
        (Buffer::Couplings, Role::Work, size_of::<Coupling>() as u64 * rows),
        (Buffer::RowNormals, Role::Work, 16 * rows),
        (Buffer::EvenImpulses, Role::Work, 16 * rows),
        (Buffer::Levers, Role::Work, LEVER_BYTES * touches),
        (Buffer::Earlier, Role::Work, size_of::<Touch>() as u64 * touches),
        (Buffer::JointRows, Role::Work, JOINT_ROWS_BYTES * joints),
        (Buffer::JointStatuses, Role::Counter, size_of::<JointStatus>() as u64 * joints),
    ]
}

/// Makes the rows of the step that follows `steps_done` others.
pub fn record(gpu: &mut Recorder, epoch: &Epoch, steps_done: u32) -> Result<()> {
    let model = epoch.model;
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
        (true, false) => gpu.dispatch(Kernel::FaceSpheres, Scheduled(EACH_FOUND))?,
        (false, _) => {}
    }
    // The first step of an epoch finds its manifolds in the accepted state.
    let accepted = [(Buffer::Earlier, Buffer::Touches.accepted())];
    let earlier = if steps_done == 0 { &accepted[..] } else { &[] };
    let make_rows = epoch.kernel(Kernel::MakeSphereRows, Kernel::MakeShapeRows);
    gpu.dispatch_with(make_rows, Scheduled(EACH_PAIR), Call::default(), earlier)?;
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

/// Puts the walls where they stand after so many steps.
fn pose_walls(gpu: &mut Recorder, model: &Model, steps: u32) -> Result<()> {
    if !model.has_moving_walls() {
        return Ok(());
    }
    gpu.dispatch_with(Kernel::PoseWalls, Count(model.surface_of(0) as u32), Call::index(steps), &[])
}
