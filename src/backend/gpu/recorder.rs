//! Records dispatches into a pass for each stage, and submits them before they grow many.

use std::collections::VecDeque;

use super::Gpu;
use super::buffers::Aliases;
use super::clock::Clock;
use super::device::Device;
use super::layout::{Call, GRID_WIDTH, WORKGROUP};
use crate::Result;
use crate::backend::{Cost, Stage};

/// A submission ends at either limit, which keeps it far from a desktop's watchdog and lets the
/// device work while the host records.
const MOST_DISPATCHES: u32 = 1024;
const MOST_GRAIN_DISPATCHES: u64 = 1 << 27;
/// An interrupt waits for what has been submitted, and software takes far longer over it.
const MOST_IN_SOFTWARE: u64 = 1 << 22;
/// After a readback the device has nothing to do, so the submissions start short and lengthen.
const FIRST_DISPATCHES: u32 = 16;
const MOST_IN_FLIGHT: usize = 4;

/// How many threads a dispatch has.
#[derive(Clone, Copy)]
pub enum Threads {
    Count(u32),
    /// As many as `schedule.wgsl` wrote in this entry of `launches`.
    Scheduled(usize),
}

#[derive(Default)]
pub struct Recorder {
    /// Declared before its encoder, so that it is dropped first.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    bound: Option<(&'static str, Aliases)>,
    stage: Stage,
    pending: u32,
    /// The dispatches that have been submitted since the last readback.
    pub submitted: u32,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
}

impl Recorder {
    /// The encoder, for what cannot be done inside a pass.
    pub fn encoder(&mut self, device: &Device) -> &mut wgpu::CommandEncoder {
        (self.pass, self.bound) = (None, None);
        let fresh =
            || device.raw.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
        self.encoder.get_or_insert_with(fresh)
    }
}

impl Gpu {
    pub(super) fn dispatch(&mut self, entry: &'static str, threads: Threads) -> Result<()> {
        self.dispatch_with(entry, threads, Call::default(), &[])
    }

    pub(super) fn dispatch_with(
        &mut self,
        entry: &'static str,
        threads: Threads,
        call: Call,
        aliases: Aliases,
    ) -> Result<()> {
        #[cfg(test)]
        if self.sabotaged.as_deref() == Some(entry) {
            return Ok(());
        }
        let mut pass = match self.recorder.pass.take() {
            Some(pass) => pass,
            None => self.begin_pass()?,
        };
        if self.recorder.bound.replace((entry, aliases)) != Some((entry, aliases)) {
            let kernel = &self.kernels[entry];
            self.dispatched.insert(entry);
            pass.set_pipeline(kernel.pipeline(&self.device));
            pass.set_bind_group(0, self.buffers.bind(&self.device, entry, kernel, aliases), &[]);
        }
        pass.set_immediates(0, bytemuck::bytes_of(&call));
        match threads {
            Threads::Count(count) => {
                let groups = count.div_ceil(WORKGROUP);
                pass.dispatch_workgroups(groups.min(GRID_WIDTH), groups.div_ceil(GRID_WIDTH), 1);
            }
            Threads::Scheduled(launch) => {
                pass.dispatch_workgroups_indirect(self.buffers.get("launches"), 16 * launch as u64);
            }
        }
        self.recorder.pass = Some(pass);
        self.cost().dispatches += 1;
        self.recorder.pending += 1;
        let load = u64::from(self.recorder.pending) * self.capacity.grains;
        let most =
            self.recorder.submitted.saturating_mul(4).clamp(FIRST_DISPATCHES, MOST_DISPATCHES);
        let most_load =
            if self.device.is_hardware { MOST_GRAIN_DISPATCHES } else { MOST_IN_SOFTWARE };
        if self.recorder.pending >= most || load >= most_load {
            self.submit()?;
        }
        Ok(())
    }

    fn begin_pass(&mut self) -> Result<wgpu::ComputePass<'static>> {
        if self.clock.as_ref().is_some_and(Clock::is_full) {
            self.read_report()?;
        }
        self.cost().passes += 1;
        let timestamp_writes =
            self.clock.as_mut().map(|clock| clock.time_pass(self.recorder.stage));
        let description = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        Ok(self.recorder.encoder(&self.device).begin_compute_pass(&description).forget_lifetime())
    }

    pub(super) fn submit(&mut self) -> Result<()> {
        self.cost().submissions += 1;
        let recorder = &mut self.recorder;
        recorder.submitted = recorder.submitted.saturating_add(recorder.pending);
        (recorder.pass, recorder.bound, recorder.pending) = (None, None, 0);
        let commands = recorder.encoder.take().map(wgpu::CommandEncoder::finish);
        self.device.check()?;
        recorder.in_flight.extend(self.device.queue.submit(commands));
        if recorder.in_flight.len() > MOST_IN_FLIGHT {
            self.device.wait(recorder.in_flight.pop_front())?;
        }
        Ok(())
    }

    /// That of the stage being recorded.
    pub(super) fn cost(&mut self) -> &mut Cost {
        &mut self.costs[self.recorder.stage as usize]
    }

    /// Records a stage, whose dispatches and time are charged to it.
    pub(super) fn record(
        &mut self,
        stage: Stage,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let recorder = &mut self.recorder;
        (recorder.pass, recorder.bound, recorder.stage) = (None, None, stage);
        work(self)
    }
}
