//! Reads the gauges, and sums the statistics at the end of an epoch.

use super::seam;
use crate::Result;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::{Need, Role};
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::{Count, Scheduled};
use crate::backend::gpu::epoch::Epoch;
use crate::backend::gpu::shaders::buffer::{Alias, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::launch::EACH_PAIR;
use crate::backend::gpu::shaders::layout::{CAUGHT_WORDS, Call};
use crate::model::{Column, Gauge, Model};

/// The stage writes these buffers besides its own.
#[cfg_attr(not(test), expect(dead_code))]
pub const WRITES: &[Buffer] =
    &[Buffer::PositionsLow, Buffer::PositionsHigh, Buffer::Columns, Buffer::HaloMotions];

pub fn buffers(model: &Model, capacity: &Capacity) -> Vec<Need> {
    let caught = 4 * (CAUGHT_WORDS + Column::used_by(model).len()) as u64;
    vec![
        (Buffer::Readings, Role::Counter, 8 * model.readings().max(4) as u64),
        (Buffer::HeatFlows, Role::Counter, 16 * capacity.grains * u64::from(model.has_heat)),
        (Buffer::Caught, Role::Work, caught * capacity.grains * u64::from(model.lists_removed)),
    ]
}

/// Adds the `impulses` of a solved step to the readings, before anything moves.
pub fn read_contacts(gpu: &mut Recorder, model: &Model, impulses: &[Alias]) -> Result<()> {
    if !model.gauges.iter().any(Gauge::watches_contacts) {
        return Ok(());
    }
    gpu.dispatch_with(Kernel::GaugeContacts, Scheduled(EACH_PAIR), Call::default(), impulses)
}

pub fn record(gpu: &mut Recorder, epoch: &Epoch) -> Result<()> {
    // If cells divide, there may be twice as many grains by now.
    let grains = Count(epoch.accepted.survivors << u32::from(epoch.capacity.ids > 0));
    if epoch.model.needs_closing() {
        gpu.dispatch(Kernel::CloseEpoch, grains)?;
    }
    for left in (0..epoch.plan.heat_steps).rev().filter(|_| epoch.model.has_heat) {
        gpu.dispatch(Kernel::HeatGrains, grains)?;
        gpu.dispatch(Kernel::Conduct, Count(epoch.capacity.padded_pairs() as u32))?;
        seam::total_heat(gpu, epoch)?;
        gpu.dispatch_with(Kernel::Warm, grains, Call::flag(left == 0), &[])?;
    }
    gpu.dispatch(Kernel::CountGrains, grains)?;
    gpu.dispatch(Kernel::CountContacts, Count(epoch.capacity.padded_pairs() as u32))
}
