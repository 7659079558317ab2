//! Records dispatches into a compute pass for each stage, and submits them in batches.

use std::collections::{HashSet, VecDeque};

use bytemuck::Pod;

use super::adapter::Adapter;
use super::buffers::{Buffers, REPORTED};
use super::clock::Clock;
use super::open::Device;
use super::pool::Lease;
use crate::Result;
use crate::backend::gpu::shaders::buffer::{Alias, Binding, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::{Call, GRID_WIDTH, WORKGROUP};
use crate::backend::gpu::shaders::paging::Paging;
use crate::backend::gpu::shaders::variant::Variant;
use crate::backend::stage::{Cost, Stage};
use crate::model::Model;

/// A submission ends at this many dispatches, or at `MOST_GRAIN_DISPATCHES`. That keeps it far from
/// a desktop's watchdog, and lets the device work while the host records.
const MOST_DISPATCHES: u32 = 1024;

/// The limit on a submission's dispatches times the scene's grains.
const MOST_GRAIN_DISPATCHES: u64 = 1 << 27;

/// Replaces `MOST_GRAIN_DISPATCHES` on a software driver, which is far slower. An interrupt must
/// wait for all submitted work.
const MOST_IN_SOFTWARE: u64 = 1 << 22;

/// After a readback the device has nothing to do, so the submissions start short and lengthen.
const FIRST_DISPATCHES: u32 = 16;

const MOST_IN_FLIGHT: usize = 4;

/// How many threads a dispatch has.
#[derive(Clone, Copy)]
pub enum Threads {
    Count(u32),
    /// An indirect dispatch, which `schedule.wesl` sizes in this entry of `launches`.
    Scheduled(usize),
}

pub struct Recorder {
    /// The open pass. It is declared before its encoder, so that it is dropped first.
    pass: Option<wgpu::ComputePass<'static>>,
    encoder: Option<wgpu::CommandEncoder>,
    /// The kernel and the aliases that the pass has bound.
    bound: Option<Kernel>,
    aliases: Vec<Alias>,
    stage: Stage,
    pending: u32,
    /// The dispatches that have been submitted since the last readback.
    submitted: u32,
    in_flight: VecDeque<wgpu::SubmissionIndex>,
    clock: Option<Clock>,
    /// The size of the scene, which tells how long a dispatch may take.
    pub grains: u64,
    pub costs: [Cost; Stage::ALL.len()],
    pub dispatched: HashSet<Kernel>,
    /// A kernel that is skipped, to test that `coulee verify` notices.
    #[cfg(test)]
    pub sabotaged: Option<Kernel>,
    pub buffers: Buffers,
    /// The lease is declared last, so that the buffers are freed before the device is handed on.
    pub lease: Lease,
}

impl Recorder {
    pub fn new(adapter: &Adapter, model: &Model) -> Result<Self> {
        let variant = Variant::of(model);
        let mut lease = Lease::take(adapter, variant)?;
        // Compile now, so that a driver's refusal comes before the run. A software driver compiles
        // slowly, so there each kernel waits for its first use.
        for kernel in Kernel::needed_by(model).filter(|_| adapter.is_hardware()) {
            let whole = Paging { arrays: Vec::new(), page_bytes: lease.device.page_bytes };
            lease.pipelines.get(&lease.device, variant, kernel, whole)?;
        }
        Ok(Self {
            pass: None,
            encoder: None,
            bound: None,
            aliases: Vec::new(),
            stage: Stage::default(),
            pending: 0,
            submitted: 0,
            in_flight: VecDeque::new(),
            clock: Clock::new(&lease.device),
            grains: 0,
            costs: Default::default(),
            dispatched: HashSet::new(),
            #[cfg(test)]
            sabotaged: None,
            buffers: Buffers::new(variant),
            lease,
        })
    }

    pub fn device(&self) -> &Device {
        &self.lease.device
    }

    /// Begins a stage, to which the dispatches and the time that follow are charged.
    pub fn stage(&mut self, stage: Stage) -> &mut Self {
        self.end_pass();
        self.stage = stage;
        self
    }

    pub fn dispatch(&mut self, kernel: Kernel, threads: Threads) -> Result<()> {
        self.dispatch_with(kernel, threads, Call::default(), &[])
    }

    pub fn dispatch_with(
        &mut self,
        kernel: Kernel,
        threads: Threads,
        call: Call,
        aliases: &[Alias],
    ) -> Result<()> {
        #[cfg(test)]
        if self.sabotaged == Some(kernel) {
            return Ok(());
        }
        let mut pass = match self.pass.take() {
            Some(pass) => pass,
            None => self.begin_pass()?,
        };
        if self.bound != Some(kernel) || self.aliases != aliases {
            let Lease { device, pipelines, .. } = &mut self.lease;
            let (pipeline, group) = self.buffers.bind(device, pipelines, kernel, aliases)?;
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            self.dispatched.insert(kernel);
            self.bound = Some(kernel);
            aliases.clone_into(&mut self.aliases);
        }
        pass.set_immediates(0, bytemuck::bytes_of(&call));
        match threads {
            Threads::Count(count) => {
                let groups = count.div_ceil(WORKGROUP);
                pass.dispatch_workgroups(groups.min(GRID_WIDTH), groups.div_ceil(GRID_WIDTH), 1);
            }
            Threads::Scheduled(launch) => {
                pass.dispatch_workgroups_indirect(
                    self.buffers.get(Buffer::Launches).whole(),
                    16 * launch as u64,
                );
            }
        }
        self.pass = Some(pass);
        self.cost().dispatches += 1;
        self.pending += 1;
        let most = self.submitted.saturating_mul(4).clamp(FIRST_DISPATCHES, MOST_DISPATCHES);
        let most_load =
            if self.device().is_hardware { MOST_GRAIN_DISPATCHES } else { MOST_IN_SOFTWARE };
        if self.pending >= most || u64::from(self.pending) * self.grains >= most_load {
            self.submit()?;
        }
        Ok(())
    }

    /// Zeroes the first `size` bytes of a buffer.
    pub fn clear(&mut self, buffer: Buffer, size: u64) {
        let parts =
            self.buffers.get(buffer).over(0..size).map(|(page, _, part)| (page.clone(), part));
        for (page, part) in parts.collect::<Vec<_>>() {
            self.encoder().clear_buffer(&page, 0, Some(part.end));
        }
    }

    pub fn submit(&mut self) -> Result<()> {
        self.cost().submissions += 1;
        self.submitted = self.submitted.saturating_add(std::mem::take(&mut self.pending));
        self.end_pass();
        let commands = self.encoder.take().map(wgpu::CommandEncoder::finish);
        let device = &self.lease.device;
        device.check()?;
        self.in_flight.extend(device.queue.submit(commands));
        if self.in_flight.len() > MOST_IN_FLIGHT {
            device.wait(self.in_flight.pop_front())?;
        }
        Ok(())
    }

    /// Makes sure that a buffer has at least `size` bytes. Returns whether the device had room.
    pub fn provide(&mut self, buffer: Buffer, size: u64) -> bool {
        self.buffers.has_room(buffer, size) || {
            self.costs[Stage::Broadphase as usize].allocations += 1;
            self.buffers.replace(&self.lease.device, buffer, size)
        }
    }

    /// Queues a write, which takes effect before the next submission's first dispatch.
    pub fn write<T: Pod>(&self, buffer: Buffer, items: &[T]) {
        self.write_at(buffer.current(), 0, items);
    }

    /// The same, from the byte `offset` on.
    pub fn write_at<T: Pod>(&self, binding: Binding, offset: u64, items: &[T]) {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        let pages = self.buffers.get(binding);
        let end = offset + bytes.len() as u64;
        assert!(end <= pages.bytes(), "{binding:?} has no room for {end} bytes");
        for (page, start, part) in pages.over(offset..end) {
            let own = (start + part.start - offset) as usize..(start + part.end - offset) as usize;
            self.device().queue.write_buffer(page, part.start, &bytes[own]);
        }
    }

    /// Makes sure that a binding has `size` bytes, and keeps its first `kept`. Returns whether the
    /// device had room.
    pub fn extend(&mut self, binding: Binding, kept: u64, size: u64) -> Result<bool> {
        if self.buffers.get(binding).bytes() >= size {
            return Ok(true);
        }
        self.cost().allocations += 1;
        let Some(old) = self.buffers.exchange(
            &self.lease.device,
            binding,
            (size + size / 8).next_multiple_of(32),
        ) else {
            return Ok(false);
        };
        let new = self.buffers.get(binding).buffers.clone();
        for ((page, _, part), target) in old.over(0..kept).zip(&new) {
            self.encoder().copy_buffer_to_buffer(page, 0, target, 0, part.end);
        }
        self.submit().and(Ok(true))
    }

    pub fn upload<T: Pod>(&self, buffer: Buffer, items: impl Iterator<Item = T>) {
        self.write(buffer, &items.collect::<Vec<T>>());
    }

    /// The first `count` items of a buffer, once all submitted work is done.
    pub fn download<T: Pod>(&self, binding: impl Into<Binding>, count: u32) -> Result<Vec<T>> {
        let mut items = vec![T::zeroed(); count as usize];
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut items);
        for (page, start, part) in self.buffers.get(binding).over(0..bytes.len() as u64) {
            self.device().read(page, &mut bytes[start as usize..][..part.end as usize])?;
        }
        Ok(items)
    }

    /// The same, once all recorded work is done.
    pub fn fetch<T: Pod>(&mut self, buffer: Buffer, count: u32) -> Result<Vec<T>> {
        self.submit()?;
        self.cost().readbacks += 1;
        self.download(buffer, count)
    }

    /// Waits for all recorded work, and returns the bytes of each buffer in [`REPORTED`].
    pub fn read_back(&mut self) -> Result<[Vec<u8>; REPORTED.len()]> {
        let parts = REPORTED.map(|part| self.buffers.get(part).whole().clone());
        let report = self.buffers.get(Buffer::Report).whole().clone();
        let clock = self.clock.take();
        let encoder = self.encoder();
        if let (Some(clock), [.., ticks]) = (&clock, &parts) {
            clock.resolve(encoder, ticks);
        }
        let mut end = 0;
        let ranges = parts.map(|part| {
            encoder.copy_buffer_to_buffer(&part, 0, &report, end, part.size());
            end += part.size();
            (end - part.size()) as usize..end as usize
        });
        self.clock = clock;
        self.submit()?;
        self.submitted = 0;
        self.cost().readbacks += 1;
        let mut bytes = vec![0; end as usize];
        self.device().read_staged(&report, &mut bytes)?;
        let parts = ranges.map(|range| bytes[range].to_vec());
        if let (Some(clock), [.., ticks]) = (&mut self.clock, &parts) {
            clock.charge(&bytemuck::pod_collect_to_vec(ticks), &mut self.costs);
        }
        Ok(parts)
    }

    fn begin_pass(&mut self) -> Result<wgpu::ComputePass<'static>> {
        if self.clock.as_ref().is_some_and(Clock::is_full) {
            self.read_back()?;
        }
        self.cost().passes += 1;
        let mut clock = self.clock.take();
        let timestamp_writes = clock.as_mut().map(|clock| clock.time_pass(self.stage));
        let description = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        let pass = self.encoder().begin_compute_pass(&description).forget_lifetime();
        self.clock = clock;
        Ok(pass)
    }

    fn end_pass(&mut self) {
        self.pass = None;
        self.bound = None;
    }

    /// The encoder, for what cannot be done inside a pass.
    fn encoder(&mut self) -> &mut wgpu::CommandEncoder {
        self.end_pass();
        let device = &self.lease.device.raw;
        self.encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
    }

    fn cost(&mut self) -> &mut Cost {
        &mut self.costs[self.stage as usize]
    }
}
