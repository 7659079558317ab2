//! Times each pass on the device, so that the host need not wait to learn what a stage cost.

use super::open::Device;
use crate::backend::stage::{Cost, Stage};

const MOST_PASSES: usize = 2048;
/// A timestamp for the start and the end of each pass.
pub const TICK_BYTES: u64 = 16 * MOST_PASSES as u64;

pub struct Clock {
    queries: wgpu::QuerySet,
    seconds_per_tick: f64,
    /// The stage of each pass since the last reading.
    passes: Vec<Stage>,
}

impl Clock {
    /// Returns `None` if the device has no timestamps.
    pub fn new(device: &Device) -> Option<Self> {
        let description = wgpu::QuerySetDescriptor {
            label: Some("clock"),
            ty: wgpu::QueryType::Timestamp,
            count: 2 * MOST_PASSES as u32,
        };
        device.raw.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.raw.create_query_set(&description),
            seconds_per_tick: 1e-9 * f64::from(device.queue.get_timestamp_period()),
            passes: Vec::new(),
        })
    }

    pub fn is_full(&self) -> bool {
        self.passes.len() == MOST_PASSES
    }

    pub fn time_pass(&mut self, stage: Stage) -> wgpu::ComputePassTimestampWrites<'_> {
        let first = 2 * self.passes.len() as u32;
        self.passes.push(stage);
        wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        }
    }

    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder, ticks: &wgpu::Buffer) {
        if !self.passes.is_empty() {
            encoder.resolve_query_set(&self.queries, 0..2 * self.passes.len() as u32, ticks, 0);
        }
    }

    /// Adds the time of each pass to the cost of its stage.
    pub fn charge(&mut self, ticks: &[u64], costs: &mut [Cost]) {
        for (stage, ends) in self.passes.drain(..).zip(ticks.chunks(2)) {
            costs[stage as usize].seconds +=
                ends[1].saturating_sub(ends[0]) as f64 * self.seconds_per_tick;
        }
    }
}
