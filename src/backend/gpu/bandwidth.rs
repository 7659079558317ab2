//! Measures how fast a shader can copy memory, which bounds the bandwidth of a sweep.

use std::time::Instant;

use super::device::recorder::{Recorder, Threads};
use super::shaders::buffer::Buffer;
use super::shaders::kernel::Kernel;
use super::shaders::layout::Call;
use crate::backend::COPIED_BYTES;
use crate::backend::stage::Stage;
use crate::{Error, Result};

const COPIES: u32 = 4;

/// The bytes that one thread copies.
const ITEM_BYTES: u64 = 16;

/// The bytes that a copy reads and writes in a second.
pub fn time_copies(gpu: &mut Recorder) -> Result<f64> {
    let size = COPIED_BYTES.min(gpu.device().page_bytes);
    let mut least = f64::MAX;
    provide(gpu, size)?;
    // The first copy also pays for touching the memory.
    for _ in 0..COPIES {
        let start = Instant::now();
        let before = gpu.costs[Stage::Measure as usize].seconds;
        copy(gpu.stage(Stage::Measure), (size / ITEM_BYTES) as u32)?;
        gpu.read_back()?;
        let timed = gpu.costs[Stage::Measure as usize].seconds - before;
        least = least.min(if timed > 0.0 { timed } else { start.elapsed().as_secs_f64() });
    }
    Ok(2.0 * size as f64 / least)
}

/// Whether the timed kernel copies correctly.
pub fn is_faithful(gpu: &mut Recorder) -> Result<bool> {
    let items: Vec<[u32; 4]> = (0..1000).map(|item| [item, 1, 2, !item]).collect();
    provide(gpu, size_of_val(&items[..]) as u64)?;
    gpu.write(Buffer::CopySource, &items);
    copy(gpu, items.len() as u32)?;
    gpu.submit()?;
    Ok(gpu.download::<[u32; 4]>(Buffer::CopyTarget, items.len() as u32)? == items)
}

fn provide(gpu: &mut Recorder, size: u64) -> Result<()> {
    if gpu.provide(Buffer::CopySource, size) && gpu.provide(Buffer::CopyTarget, size) {
        return Ok(());
    }
    Err(Error::device("the GPU has no room for a trial copy; close other programs"))
}

fn copy(gpu: &mut Recorder, items: u32) -> Result<()> {
    gpu.dispatch_with(Kernel::CopyWords, Threads::Count(items), Call::index(items), &[])
}
