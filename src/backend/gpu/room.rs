//! How many of a scene's grains an adapter has room for.

use super::capacity::Capacity;
use super::catalogue::all_buffers;
use super::device::adapter::Adapter;
use super::device::buffers::total_bytes;
use super::device::open::Device;
use super::shaders::variant::Variant;
use crate::model::Model;

/// Any card has this much memory free, so a smaller scene needs no probing.
const SURELY_FREE: u64 = 256 << 20;
/// Free memory is probed by allocating pieces of this size.
const PIECE: u64 = 64 << 20;

pub struct Room {
    /// The memory that a dense bed of the scene's grains takes on the device.
    pub bytes: u64,
    /// The most grains that fit when far apart, and when in a dense bed. Neither exceeds the
    /// scene's number of grains.
    pub loose: u64,
    pub dense: u64,
    /// The limit that sets those numbers, in words for the user.
    pub limit: String,
}

impl Room {
    /// `host_bytes` is the memory that is free to an adapter that shares the host's.
    pub fn on(adapter: &Adapter, model: &Model, grains: u64, host_bytes: u64) -> Self {
        let bytes = needs(&Capacity::for_bed(grains, model), model).0;
        let free = match adapter.has_own_memory() {
            true if bytes > SURELY_FREE => adapter.free_bytes(bytes),
            true => bytes,
            false => host_bytes,
        };
        Self::within(model, grains, [free, adapter.largest_array()])
    }

    pub(super) fn within(model: &Model, grains: u64, [free, largest_array]: [u64; 2]) -> Self {
        let most = |capacity: &dyn Fn(u64) -> Capacity| {
            let mut fitting = 0;
            let mut beyond = grains + 1;
            while fitting + 1 < beyond {
                let middle = fitting.midpoint(beyond);
                let (total, largest) = needs(&capacity(middle), model);
                *(if total <= free && largest <= largest_array {
                    &mut fitting
                } else {
                    &mut beyond
                }) = middle;
            }
            fitting
        };
        let dense = most(&|grains| Capacity::for_bed(grains, model));
        let limit = if needs(&Capacity::for_bed(dense + 1, model), model).1 > largest_array {
            format!("the {} MiB that the GPU allows in one buffer", largest_array >> 20)
        } else {
            format!("the {:.2} GB that the GPU has free", free as f64 / 1e9)
        };
        let bytes = needs(&Capacity::for_bed(grains, model), model).0;
        Self { bytes, loose: most(&Capacity::for_grains), dense, limit }
    }
}

/// The bytes of all buffers, and of the largest.
fn needs(capacity: &Capacity, model: &Model) -> (u64, u64) {
    let catalogue = all_buffers(model, capacity);
    let largest = catalogue.iter().map(|entry| entry.2).max().unwrap_or(0);
    (total_bytes(&catalogue, Variant::of(model)), largest)
}

impl Adapter {
    /// How many of the `wanted` bytes the driver's budget allows. wgpu does not report the budget,
    /// but it can refuse buffers beyond it. The trial buffers are never written, so this is quick.
    pub(super) fn free_bytes(&self, wanted: u64) -> u64 {
        let Some(device) = self.within_budget().and_then(|twin| Device::open(&twin).ok()) else {
            return wanted;
        };
        let pieces = (0..wanted.div_ceil(PIECE))
            .map_while(|_| device.allocate("probe", PIECE, wgpu::BufferUsages::STORAGE));
        wanted.min(pieces.collect::<Vec<_>>().len() as u64 * PIECE)
    }
}
