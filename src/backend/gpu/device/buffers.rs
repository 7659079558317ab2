//! The buffers on a device, and the groups in which kernels bind them.

use std::collections::HashMap;

use wgpu::BufferUsages as Usages;

use super::open::Device;
use super::pipelines::Pipeline;
use crate::backend::gpu::shaders::buffer::{Alias, Binding, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::variant::Variant;

/// Each entry is a buffer that only the broadphase uses, and one that only the steps use. The two
/// share memory. The first two entries do not apply if walls have slots, since the steps then read
/// the candidates.
const SHARING: [(Buffer, Buffer); 9] = [
    (Buffer::Candidates, Buffer::RowNormals),
    (Buffer::CandidateColours, Buffer::Couplings),
    (Buffer::Buckets, Buffer::EvenImpulses),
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

/// Each kernel has a bind group for each set of aliases that it has been dispatched with.
type BindGroups = HashMap<Kernel, Vec<(Vec<Alias>, wgpu::BindGroup)>>;

pub struct Buffers {
    all: HashMap<Binding, wgpu::Buffer>,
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
        self.all.values().map(wgpu::Buffer::size).sum()
    }

    pub fn has_room(&self, buffer: Buffer, size: u64) -> bool {
        self.all.get(&memory_of(buffer, self.variant).current()).is_some_and(|it| it.size() >= size)
    }

    /// Replaces a buffer with an empty one. Returns whether the device had room for that.
    pub fn replace(&mut self, device: &Device, buffer: Buffer, size: u64) -> bool {
        let buffer = memory_of(buffer, self.variant);
        self.groups = Default::default();
        self.all.remove(&buffer.current());
        let usage = match buffer {
            Buffer::Params => Usages::UNIFORM,
            Buffer::Report => Usages::MAP_READ,
            Buffer::Ticks => Usages::QUERY_RESOLVE | Usages::COPY_SRC,
            Buffer::Launches => Usages::STORAGE | Usages::INDIRECT,
            _ => Usages::STORAGE | Usages::COPY_SRC,
        };
        // A binding cannot be empty.
        let allocate = || device.allocate(buffer.into(), size.max(32), usage | Usages::COPY_DST);
        let made = (size <= device.largest_buffer).then(allocate).flatten();
        made.map(|made| self.all.insert(buffer.current(), made)).is_some()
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

    pub fn get(&self, binding: impl Into<Binding>) -> &wgpu::Buffer {
        let binding = binding.into();
        &self.all[&Binding { buffer: memory_of(binding.buffer, self.variant), ..binding }]
    }

    pub fn bind(
        &mut self,
        device: &Device,
        kernel: Kernel,
        pipeline: &Pipeline,
        aliases: &[Alias],
    ) -> wgpu::BindGroup {
        if let Some((_, group)) =
            self.groups[0].get(&kernel).into_iter().flatten().find(|it| it.0 == aliases)
        {
            return group.clone();
        }
        let entry = |&number: &u32| {
            let declared = Binding::from_number(number);
            let alias = aliases.iter().find(|alias| alias.0.current() == declared);
            let resource = self.get(alias.map_or(declared, |alias| alias.1)).as_entire_binding();
            wgpu::BindGroupEntry { binding: number, resource }
        };
        let entries: Vec<_> = pipeline.bindings.iter().map(entry).collect();
        let description = wgpu::BindGroupDescriptor {
            label: Some(kernel.name()),
            layout: &pipeline.layout,
            entries: &entries,
        };
        let group = device.raw.create_bind_group(&description);
        self.groups[0].entry(kernel).or_default().push((aliases.to_vec(), group.clone()));
        group
    }
}
