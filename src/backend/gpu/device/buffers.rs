//! The buffers on a device, and the groups in which kernels bind them.

use std::collections::HashMap;

use wgpu::BufferUsages as Usages;

use super::open::Device;
use super::pages::Pages;
use super::pipelines::Pipelines;
use crate::Result;
use crate::backend::gpu::shaders::buffer::{Alias, Binding, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::linker::link;
use crate::backend::gpu::shaders::paging::{PAGE_UNIT, Paging};
use crate::backend::gpu::shaders::variant::Variant;

/// Each entry is a buffer that only the broadphase uses, and one that only the steps use. The two
/// share memory. The first two entries do not apply if walls have slots, since the steps then read
/// the candidates.
const SHARING: [(Buffer, Buffer); 11] = [
    (Buffer::Candidates, Buffer::RowNormals),
    (Buffer::CandidateColours, Buffer::Couplings),
    (Buffer::Buckets, Buffer::EvenImpulses),
    (Buffer::DealtPairs, Buffer::EvenImpulses),
    (Buffer::MemberNumbers, Buffer::RowSeats),
    (Buffer::Bids, Buffer::OddImpulses),
    (Buffer::Taken, Buffer::RowPairs),
    (Buffer::Heads, Buffer::WholeMasses),
    (Buffer::Links, Buffer::Before),
    (Buffer::UnsortedSweptSpheres, Buffer::Histories),
    (Buffer::Bins, Buffer::PairConstants),
];

/// How a buffer is used, which decides when it is cleared, swapped or freed.
#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Part of a state. There are two of these: the accepted state's and the working state's.
    State,
    /// The contact histories of the accepted state.
    Known,
    /// Scratch space, which an epoch writes before it reads.
    Work,
    /// A buffer that is cleared at the start of each epoch.
    Counter,
    /// A buffer that the host writes.
    Input,
}

/// A buffer that a scene needs, and its size in bytes.
pub type Need = (Buffer, Role, u64);

/// A kernel, ready to dispatch.
pub type Bound = (wgpu::ComputePipeline, wgpu::BindGroup);

/// Each kernel is bound once for each set of aliases that it has been dispatched with.
type BindGroups = HashMap<Kernel, Vec<(Vec<Alias>, Bound)>>;

/// The buffers that come back in one readback, in this order.
pub const REPORTED: [Buffer; 6] = [
    Buffer::Status,
    Buffer::Sums,
    Buffer::Bodies,
    Buffer::Readings,
    Buffer::JointStatuses,
    Buffer::Ticks,
];

pub struct Buffers {
    all: HashMap<Binding, Pages>,
    variant: Variant,
    /// The cached bind groups, with one cache for each way round that the two states can be.
    groups: [BindGroups; 2],
}

/// The buffer whose memory `buffer` uses, which is itself unless it shares.
fn memory_of(buffer: Buffer, variant: Variant) -> Buffer {
    let sharing = &SHARING[if variant.has_wall_slots() { 2 } else { 0 }..];
    sharing.iter().find(|pair| pair.0 == buffer).map_or(buffer, |pair| pair.1)
}

pub fn total_bytes(needs: &[Need], variant: Variant) -> u64 {
    let mut sizes = HashMap::<_, u64>::new();
    for &(buffer, role, size) in needs {
        let shared = sizes.entry(memory_of(buffer, variant)).or_default();
        *shared = (*shared).max(size << u32::from(role == Role::State));
    }
    sizes.values().sum()
}

impl Buffers {
    pub fn new(variant: Variant) -> Self {
        Self { all: HashMap::new(), variant, groups: Default::default() }
    }

    pub fn has_state(&self) -> bool {
        self.all.keys().any(|binding| binding.is_accepted)
    }

    pub fn bytes(&self) -> u64 {
        self.all.values().map(Pages::bytes).sum()
    }

    pub fn has_room(&self, buffer: Buffer, size: u64) -> bool {
        self.all
            .get(&memory_of(buffer, self.variant).current())
            .is_some_and(|it| it.bytes() >= size)
    }

    /// Replaces a buffer with an empty one. Returns whether the device had room for that.
    pub fn replace(&mut self, device: &Device, buffer: Buffer, size: u64) -> bool {
        let buffer = memory_of(buffer, self.variant);
        self.groups = Default::default();
        self.all.remove(&buffer.current());
        allocate(device, buffer, size).map(|made| self.all.insert(buffer.current(), made)).is_some()
    }

    /// Gives a binding new, empty pages, and returns the old ones, if the device has room for both.
    pub fn exchange(&mut self, device: &Device, binding: Binding, size: u64) -> Option<Pages> {
        self.groups = Default::default();
        self.all.insert(binding, allocate(device, binding.buffer, size)?)
    }

    /// Frees the buffers that the next epoch would rewrite, except those that are `kept`.
    pub fn shed(&mut self, needs: &[Need], kept: &[Buffer]) {
        let memory = |buffer| memory_of(buffer, self.variant);
        for &(buffer, role, _) in needs {
            let is_kept = kept.iter().any(|&it| memory(it) == memory(buffer));
            if !is_kept && role != Role::Input && role != Role::Known {
                self.all.remove(&buffer.current());
            }
        }
        self.groups = Default::default();
    }

    /// Makes the working state the accepted one.
    pub fn swap_states(&mut self, needs: &[Need]) {
        for &(buffer, ..) in needs.iter().filter(|need| need.1 == Role::State) {
            let fresh = self.all.remove(&buffer.current());
            let spare = fresh.and_then(|fresh| self.all.insert(buffer.accepted(), fresh));
            self.all.extend(spare.map(|spare| (buffer.current(), spare)));
        }
        self.groups.swap(0, 1);
    }

    pub fn get(&self, binding: impl Into<Binding>) -> &Pages {
        let binding = binding.into();
        &self.all[&Binding { buffer: memory_of(binding.buffer, self.variant), ..binding }]
    }

    pub fn bind(
        &mut self,
        device: &Device,
        pipelines: &mut Pipelines,
        kernel: Kernel,
        aliases: &[Alias],
    ) -> Result<Bound> {
        if let Some((_, bound)) =
            self.groups[0].get(&kernel).into_iter().flatten().find(|it| it.0 == aliases)
        {
            return Ok(bound.clone());
        }
        let pages_of = |(number, _)| {
            let declared = Binding::from_number(number);
            let alias = aliases.iter().find(|alias| alias.0.current() == declared);
            let pages = &self.get(alias.map_or(declared, |alias| alias.1)).buffers;
            (number, pages.iter().map(wgpu::Buffer::as_entire_buffer_binding).collect::<Vec<_>>())
        };
        let all: Vec<_> =
            link(kernel, self.variant.has_shapes())?.buffers().map(pages_of).collect();
        let paged = all.iter().filter(|(_, pages)| pages.len() > 1);
        let arrays = paged.map(|(number, pages)| (*number, pages.len() as u32)).collect();
        let paging = Paging { arrays, page_bytes: device.page_bytes };
        let pipeline = pipelines.get(device, self.variant, kernel, paging)?;
        let entries = all.iter().map(|(binding, pages)| wgpu::BindGroupEntry {
            binding: *binding,
            resource: match &pages[..] {
                [whole] => wgpu::BindingResource::Buffer(whole.clone()),
                several => wgpu::BindingResource::BufferArray(several),
            },
        });
        let description = wgpu::BindGroupDescriptor {
            label: Some(kernel.name()),
            layout: &pipeline.layout,
            entries: &entries.collect::<Vec<_>>(),
        };
        let bound = (pipeline.raw.clone(), device.raw.create_bind_group(&description));
        self.groups[0].entry(kernel).or_default().push((aliases.to_vec(), bound.clone()));
        Ok(bound)
    }
}

fn allocate(device: &Device, buffer: Buffer, size: u64) -> Option<Pages> {
    let usage = match buffer {
        Buffer::Params => Usages::UNIFORM | Usages::STORAGE,
        Buffer::Report => Usages::MAP_READ,
        Buffer::Ticks => Usages::QUERY_RESOLVE | Usages::COPY_SRC,
        Buffer::Launches => Usages::STORAGE | Usages::INDIRECT,
        _ => Usages::STORAGE | Usages::COPY_SRC,
    };
    let is_whole = REPORTED.contains(&buffer) || usage != Usages::STORAGE | Usages::COPY_SRC;
    let (most, page) = match is_whole {
        true => (device.largest_buffer, device.largest_buffer),
        false => (device.largest_array, device.page_bytes),
    };
    // A binding cannot be empty, and a last page must hold whole items of whatever type.
    let size = match size > page {
        true => size.next_multiple_of(page.min(PAGE_UNIT)),
        false => size.max(32),
    };
    (size <= most)
        .then(|| Pages::new(device, buffer.into(), [size, page], usage | Usages::COPY_DST))?
}
