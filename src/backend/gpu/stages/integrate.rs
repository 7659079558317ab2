//! Integration ends a step. It stores the contact histories, moves the grains, and marks those that
//! sinks remove.

use super::prefix_sum::scan;
use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::{Count, Scheduled};
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::{Alias, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::Call;
use crate::backend::gpu::shaders::layout::launch::{EACH_GRAIN, EACH_PAIR};
use crate::model::Model;

/// The stage writes these buffers besides its own.
#[cfg_attr(not(test), expect(dead_code))]
pub const WRITES: &[Buffer] = &[
    Buffer::PositionsLow,
    Buffer::PositionsHigh,
    Buffer::Motions,
    Buffer::Orientations,
    Buffer::Tags,
    Buffer::FormNumbers,
    Buffer::Columns,
    Buffer::Bodies,
    Buffer::SweptSpheres,
    Buffer::Predictions,
    Buffer::Histories,
    Buffer::RollingHistories,
    Buffer::Earlier,
];

pub fn buffers(_: &Model, capacity: &Capacity) -> Vec<Need> {
    vec![(Buffer::RipeRanks, Role::Counter, 4 * capacity.ids)]
}

/// Records the end of a step. `impulses` binds the buffers that hold the solved impulses.
pub fn record(gpu: &mut Recorder, epoch: &Epoch, impulses: &[Alias]) -> Result<()> {
    let model = epoch.model;
    if !model.joints.is_empty() {
        gpu.dispatch(Kernel::LoadJoints, Count(model.islands.all.len() as u32))?;
    }
    let remember = epoch.kernel(Kernel::RememberSpheres, Kernel::RememberShapes);
    gpu.dispatch_with(remember, Scheduled(EACH_PAIR), Call::default(), impulses)?;
    gpu.dispatch(epoch.kernel(Kernel::MoveSpheres, Kernel::MoveShapes), Scheduled(EACH_GRAIN))?;
    if !model.has_shapes() && !model.bodies.is_empty() {
        gpu.dispatch(Kernel::MoveBodies, Count(model.bodies.len() as u32))?;
    }
    Ok(())
}

/// Divides the cells that have grown to their full length.
pub fn divide(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    gpu.dispatch(Kernel::MarkRipe, Count(epoch.accepted.survivors))?;
    scan(gpu, Buffer::RipeRanks, epoch.plan.next_id + 1)?;
    gpu.dispatch(Kernel::Divide, Count(epoch.accepted.survivors))
}
