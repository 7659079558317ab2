//! Records prefix sums on the device.

use crate::Result;
use crate::backend::gpu::device::recorder::Recorder;
use crate::backend::gpu::device::recorder::Threads::Count;
use crate::backend::gpu::shaders::buffer::Buffer;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::{Call, SCAN_BLOCK, WORKGROUP};

/// Replaces the first `count` words of a buffer with their exclusive prefix sums.
pub fn scan(gpu: &mut Recorder, buffer: Buffer, count: u32) -> Result<()> {
    let values = [(Buffer::ScanValues, buffer.current())];
    let call = Call::index(count);
    gpu.dispatch_with(
        Kernel::ScanBlocks,
        Count(count.div_ceil(SCAN_BLOCK) * WORKGROUP),
        call,
        &values,
    )?;
    gpu.dispatch_with(Kernel::ScanTotals, Count(1), call, &values)?;
    gpu.dispatch_with(Kernel::AddTotals, Count(count), call, &values)
}
