//! Every buffer on the device: its name, its size, and when it is cleared.

use std::collections::HashMap;

use bytemuck::Pod;
use encase::ShaderType;
use wgpu::BufferUsages as Usages;

use super::capacity::{Capacity, PAIR_PADDING, ROW_PADDING};
use super::clock::TICK_BYTES;
use super::device::Device;
use super::kernels::Kernel;
use super::layout::{
    BLOCK_SEATS, Body, COLOURS, Coupling, EXTRA_BYTES, FACTOR_BYTES, Form, Gauge, JOINT_ROWS_BYTES,
    Joint, JointStatus, LEVER_BYTES, MOVER_BYTES, POSES, Params, Part, Quality, SCAN_BLOCK,
    SUM_WORDS, Span, Status, Surface, Touch, Zone, launch, sum,
};
use super::variant::Variant;
use crate::model::{Marker, Method, Model};
use crate::physics::collision::grid::{BUCKETS_PER_BLOCK, Grid};
use crate::{Error, Result};

/// Buffers that only the search uses, each with one that only the steps use. The two share their
/// memory. The first two are still needed in the steps if walls have slots.
const LODGERS: [(&str, &str); 9] = [
    ("found", "row_normals"),
    ("found_colours", "couplings"),
    ("buckets", "even_impulses"),
    ("bids", "odd_impulses"),
    ("taken", "row_pairs"),
    ("heads", "whole_masses"),
    ("links", "before"),
    ("unsorted_reaches", "histories"),
    ("bins", "terms"),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Part of a state, of which there are two: the accepted one and the one in the making.
    State,
    /// What the accepted state's pairs remember.
    Known,
    /// Written in an epoch before it is read.
    Work,
    /// Cleared as an epoch opens.
    Counter,
    /// Written by the host.
    Input,
}

pub fn catalogue(capacity: &Capacity, model: &Model) -> Vec<(&'static str, Role, u64)> {
    let (grains, pairs) = (capacity.grains, capacity.pairs + PAIR_PADDING);
    let (bodies, buckets) =
        (model.bodies.len() as u64, u64::from(Grid::buckets_for(grains as usize)) + 1);
    let (owners, slots) = (grains + bodies, grains + bodies + capacity.copies);
    let sums =
        (4 * SUM_WORDS * (sum::FIXED_SUMS + 2 * model.sinks.len() + 6 * model.wall_names.len()))
            as u64;
    let (status, body) = (size_of::<Status>() as u64, size_of::<Body>() as u64);
    // What only some scenes need is otherwise left at the least size.
    let by_block = u64::from(model.solver.method == Method::BlockJacobi);
    let blocks = by_block * buckets / u64::from(BUCKETS_PER_BLOCK);
    let shaped = u64::from(model.shapes.is_some());
    let (forms, members) =
        model.shapes.as_ref().map_or((0, 0), |it| (it.forms.len(), it.members.len()));
    let (touches, touch) = (shaped * capacity.rows.max(1), size_of::<Touch>() as u64);
    let rows = if model.shapes.is_some() { touches } else { capacity.rows + ROW_PADDING };
    let tracked = if model.solver.needs_referee() || capacity.noted > 0 { rows } else { 0 };
    let (variant, surface) = (Variant::of(model), size_of::<Surface>() as u64);
    let (lawful, forest) = (u64::from(variant.has_laws), &model.forest);
    let poses = u64::from(variant.has_moving_walls) * POSES as u64;
    let (gripped, readings) =
        (bodies > 0 || variant.has_wall_slots(), 8 * model.readings().max(4) as u64);
    let (parts, joints) = (bodies * model.most_parts() as u64, model.joints.len().max(1) as u64);
    let (islands, joint_statuses) = (&model.islands, size_of::<JointStatus>() as u64 * joints);
    vec![
        ("places", Role::State, 16 * grains),
        ("regions", Role::State, 16 * grains),
        ("motions", Role::State, 32 * slots),
        ("orientations", Role::State, 16 * grains),
        ("tags", Role::State, 4 * grains),
        ("known_pairs", Role::Known, 8 * capacity.known),
        ("known_histories", Role::Known, 16 * capacity.known),
        ("known_allowances", Role::Known, 4 * capacity.known),
        ("known_holds", Role::Known, 16 * capacity.known * lawful),
        ("known_firsts", Role::Known, 4 * capacity.known * shaped),
        // `arrange` leaves gaps between the colours, which must read as no pair.
        ("pairs", Role::Counter, 8 * (pairs + capacity.copies)),
        ("histories", Role::Work, 16 * pairs),
        ("terms", Role::Work, 8 * pairs * (1 + u64::from(variant.has_moduli))),
        ("holds", Role::Work, 16 * pairs * lawful),
        ("laws", Role::Input, 16 * model.laws.len() as u64),
        ("extras", Role::Work, EXTRA_BYTES[shaped as usize] * (rows * lawful).max(1)),
        ("forest", Role::Input, 16 * (3 * forest.nodes.len() + 4 * forest.triangles.len()) as u64),
        ("wall_poses", Role::Input, surface * (poses * model.surface_of(0) as u64).max(1)),
        ("gauges", Role::Input, (size_of::<Gauge>() * model.gauges.len().max(1)) as u64),
        ("stuffs", Role::Input, 8 * model.materials.len() as u64),
        ("readings", Role::Counter, readings),
        ("caught", Role::Work, 20 * grains * u64::from(model.lists_catch)),
        ("form_numbers", Role::State, 4 * grains * shaped),
        ("firsts", Role::Work, 4 * pairs * shaped),
        ("touches", Role::State, touch * touches),
        ("forms", Role::Input, (size_of::<Form>() * forms) as u64),
        ("members", Role::Input, 16 * members as u64),
        ("ripe_ranks", Role::Counter, 4 * capacity.ids),
        ("movers", Role::Work, MOVER_BYTES * (owners + parts) * shaped),
        ("seeds", Role::Work, 16 * pairs * shaped),
        ("earlier", Role::Work, touch * touches),
        ("levers", Role::Work, LEVER_BYTES * touches),
        ("params", Role::Input, Params::min_size().get()),
        ("surfaces", Role::Input, surface * model.surfaces.len().max(1) as u64),
        ("bodies", Role::Input, body * bodies.max(1)),
        ("marker_pairs", Role::Input, 8 * model.marker_pairs.len() as u64),
        ("parts", Role::Input, size_of::<Part>() as u64 * parts.max(1)),
        ("joints", Role::Input, size_of::<Joint>() as u64 * joints),
        ("islands", Role::Input, 16 * islands.all.len() as u64),
        ("entries", Role::Input, 16 * islands.blocks.len() as u64),
        ("products", Role::Input, 8 * islands.terms.len() as u64),
        ("joint_statuses", Role::Counter, joint_statuses),
        ("joint_rows", Role::Work, JOINT_ROWS_BYTES * joints),
        ("factors", Role::Work, FACTOR_BYTES * islands.blocks.len() as u64),
        ("frictions", Role::Input, 16 * model.friction.len() as u64),
        ("sinks", Role::Input, (size_of::<Zone>() * model.sinks.len().max(1)) as u64),
        ("status", Role::Counter, status),
        ("sums", Role::Counter, sums),
        ("launches", Role::Counter, 16 * (launch::EACH_ROW + COLOURS) as u64),
        ("buckets", Role::Counter, 4 * buckets),
        ("pair_starts", Role::Counter, 4 * (grains + 1)),
        ("degrees", Role::Counter, 4 * owners),
        ("bids", Role::Counter, 12 * grains),
        ("taken", Role::Counter, 8 * grains),
        ("found_colours", Role::Counter, 4 * pairs),
        ("heads", Role::Counter, 4 * (grains + Marker::PER_BODY as u64 * bodies)),
        ("copy_counts", Role::Counter, 4 * owners),
        ("last_ends", Role::Counter, 4 * slots * (1 - shaped)),
        ("foreign", Role::Counter, 4 * grains * by_block),
        ("block_sizes", Role::Counter, 4 * blocks),
        ("block_starts", Role::Counter, 4 * (blocks * COLOURS as u64 + 1)),
        ("ticks", Role::Input, TICK_BYTES),
        (
            "report",
            Role::Input,
            status + sums + readings + body * bodies.max(1) + joint_statuses + TICK_BYTES,
        ),
        ("block_totals", Role::Work, 4 * buckets.max(capacity.ids).div_ceil(SCAN_BLOCK.into())),
        ("bins", Role::Work, 8 * grains),
        ("unsorted_reaches", Role::Work, 16 * grains),
        ("reaches", Role::Work, 16 * grains),
        ("origins", Role::Work, 4 * grains),
        ("probes", Role::Work, 16 * grains * (1 - shaped)),
        ("found", Role::Work, 8 * pairs),
        ("links", Role::Work, 4 * capacity.known),
        ("spans", Role::Work, (size_of::<Span>() * COLOURS) as u64),
        ("hubs", Role::Work, 4 * grains),
        ("copy_spans", Role::Work, 8 * owners),
        ("grips", Role::Work, 16 * capacity.copies * u64::from(gripped)),
        ("blocks", Role::Work, 4 * grains * by_block),
        ("seats", Role::Work, 4 * grains * by_block),
        ("block_slots", Role::Work, 4 * blocks * u64::from(BLOCK_SEATS)),
        ("block_pairs", Role::Work, 8 * pairs * by_block),
        ("pair_rows", Role::Work, 4 * pairs * by_block),
        ("unforced", Role::Work, 32 * slots * u64::from(capacity.keeps_unforced)),
        ("whole_masses", Role::Work, 4 * slots),
        ("trials", Role::Work, 32 * tracked),
        ("kept", Role::Work, 32 * tracked),
        ("leads", Role::Work, 32 * tracked),
        ("answers", Role::Work, 16 * tracked),
        ("convergence", Role::Work, size_of::<Quality>() as u64 * capacity.noted),
        ("copy_partners", Role::Work, 4 * capacity.copies),
        ("before", Role::Work, 32 * slots),
        ("row_pairs", Role::Work, 4 * rows * (1 - shaped)),
        ("couplings", Role::Work, size_of::<Coupling>() as u64 * rows),
        ("row_normals", Role::Work, 16 * rows),
        ("even_impulses", Role::Work, 16 * rows),
        ("odd_impulses", Role::Work, 16 * rows),
    ]
}

/// Buffers that a kernel knows under other names, as (its name, the buffer's).
pub type Aliases = &'static [(&'static str, &'static str)];

#[derive(Default)]
pub struct Buffers {
    by_name: HashMap<&'static str, wgpu::Buffer>,
    /// The accepted state's, which shaders name with `old_` in front.
    old: HashMap<&'static str, wgpu::Buffer>,
    variant: Variant,
    /// One cache for each way round that the two states can be.
    groups: [HashMap<(&'static str, Aliases), wgpu::BindGroup>; 2],
    /// How many have ever been allocated.
    pub made: u64,
}

fn renamed(name: &str, aliases: Aliases) -> &str {
    aliases.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1)
}

fn lodgers(variant: Variant) -> Aliases {
    &LODGERS[if variant.has_wall_slots() { 2 } else { 0 }..]
}

pub fn total_bytes(catalogue: &[(&str, Role, u64)], variant: Variant) -> u64 {
    let mut sizes = HashMap::<_, u64>::new();
    for &(name, role, size) in catalogue {
        let shared = sizes.entry(renamed(name, lodgers(variant))).or_default();
        *shared = (*shared).max(size << u32::from(role == Role::State));
    }
    sizes.values().sum()
}

impl Buffers {
    pub fn new(variant: Variant) -> Self {
        Self { variant, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.old.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        self.by_name.values().chain(self.old.values()).map(wgpu::Buffer::size).sum()
    }

    /// Replaces those that are too small, if their role is `wanted`, and not the accepted state's.
    pub fn fit(
        &mut self,
        (device, capacity, model): (&Device, &Capacity, &Model),
        wanted: fn(Role) -> bool,
    ) -> Result<()> {
        let catalogue = catalogue(capacity, model);
        let mut entries = catalogue.iter().filter(|entry| wanted(entry.1));
        match entries.find(|&&(name, _, size)| !self.provide(device, name, size)) {
            Some(&(.., size)) => {
                device.check().and(Err(self.exhausted(device, capacity, &catalogue, size)))
            }
            None => device.check(),
        }
    }

    /// Whether there is now a buffer of this name with at least `size` bytes.
    pub fn provide(&mut self, device: &Device, name: &'static str, size: u64) -> bool {
        // A binding cannot be empty.
        let (name, size) = (renamed(name, lodgers(self.variant)), size.max(32));
        if self.by_name.get(name).is_some_and(|buffer| buffer.size() >= size) {
            return true;
        }
        (self.groups, self.made) = (Default::default(), self.made + 1);
        self.by_name.remove(name);
        let usage = match name {
            "params" => Usages::UNIFORM,
            "report" => Usages::MAP_READ,
            "ticks" => Usages::QUERY_RESOLVE | Usages::COPY_SRC,
            "launches" => Usages::STORAGE | Usages::INDIRECT,
            _ => Usages::STORAGE | Usages::COPY_SRC,
        };
        let allowed = size <= device.largest_buffer;
        let buffer =
            allowed.then(|| device.allocate(name, size, usage | Usages::COPY_DST)).flatten();
        buffer.map(|buffer| self.by_name.insert(name, buffer)).is_some()
    }

    fn exhausted(
        &self,
        device: &Device,
        capacity: &Capacity,
        catalogue: &[(&str, Role, u64)],
        size: u64,
    ) -> Error {
        let needed = total_bytes(catalogue, self.variant);
        let (had, wanted) = if size > device.largest_buffer {
            (device.largest_buffer, size)
        } else {
            (self.bytes(), needed)
        };
        Error::device(format!(
            "the GPU has no room for {} grains and {} pairs, which need {:.2} GB; about {} grains would fit, \
             or use the cpu back end",
            capacity.grains,
            capacity.pairs,
            needed as f64 / 1e9,
            (capacity.grains as f64 * had as f64 / wanted as f64) as u64
        ))
    }

    /// Frees what the next epoch would write anew, except what `kernel` binds.
    pub fn shed(&mut self, catalogue: &[(&'static str, Role, u64)], kernel: &Kernel) {
        let lodgers = lodgers(self.variant);
        for &(name, ..) in
            catalogue.iter().filter(|entry| entry.1 != Role::Input && entry.1 != Role::Known)
        {
            let is_bound =
                kernel.bindings.iter().any(|it| renamed(&it.1, lodgers) == renamed(name, lodgers));
            if !is_bound {
                self.by_name.remove(name);
            }
        }
        self.groups = Default::default();
    }

    /// Makes the state in the making the accepted one.
    pub fn swap_states(&mut self, catalogue: &[(&'static str, Role, u64)]) {
        for &(name, ..) in catalogue.iter().filter(|entry| entry.1 == Role::State) {
            let spare = self.by_name.remove(name).and_then(|fresh| self.old.insert(name, fresh));
            self.by_name.extend(spare.map(|spare| (name, spare)));
        }
        self.groups.swap(0, 1);
    }

    pub fn get(&self, name: &str) -> &wgpu::Buffer {
        let name = renamed(name, lodgers(self.variant));
        name.strip_prefix("old_").map_or_else(|| &self.by_name[name], |name| &self.old[name])
    }

    /// The write lands before the next submission's first dispatch.
    pub fn write<T: Pod>(&self, device: &Device, name: &str, items: &[T]) {
        device.queue.write_buffer(self.get(name), 0, bytemuck::cast_slice(items));
    }

    pub fn bind(
        &mut self,
        device: &Device,
        entry: &'static str,
        kernel: &Kernel,
        aliases: Aliases,
    ) -> &wgpu::BindGroup {
        if !self.groups[0].contains_key(&(entry, aliases)) {
            let entries = kernel.bindings.iter().map(|(binding, name)| wgpu::BindGroupEntry {
                binding: *binding,
                resource: self.get(renamed(name, aliases)).as_entire_binding(),
            });
            let entries: Vec<_> = entries.collect();
            let description = wgpu::BindGroupDescriptor {
                label: Some(entry),
                layout: &kernel.layout,
                entries: &entries,
            };
            let group = device.raw.create_bind_group(&description);
            self.groups[0].insert((entry, aliases), group);
        }
        &self.groups[0][&(entry, aliases)]
    }
}
