//! Measures how fast a shader can copy, which is the most that a sweep could reach.

use std::time::Instant;

use super::Gpu;
use super::layout::Call;
use super::recorder::Threads;
use crate::backend::{COPIED_BYTES, Stage};
use crate::{Error, Result};

const COPIES: u32 = 4;
/// What one thread copies.
const ITEM_BYTES: u64 = 16;

impl Gpu {
    pub(super) fn provide_for_copy(&mut self, size: u64) -> Result<()> {
        if ["source", "copy"].iter().all(|name| self.buffers.provide(&self.device, name, size)) {
            return Ok(());
        }
        Err(Error::device("the GPU has no room for a trial copy; close other programs"))
    }

    pub(super) fn time_copies(&mut self) -> Result<f64> {
        let size = COPIED_BYTES.min(self.device.largest_buffer);
        self.provide_for_copy(size)?;
        let (items, mut least) = ((size / ITEM_BYTES) as u32, f64::MAX);
        // The first copy also pays for touching the memory.
        for _ in 0..COPIES {
            let (start, before) = (Instant::now(), self.costs[Stage::Measure as usize].seconds);
            self.record(Stage::Measure, |gpu| {
                gpu.dispatch_with("stream", Threads::Count(items), Call::index(items), &[])
            })?;
            self.read_report()?;
            let timed = self.costs[Stage::Measure as usize].seconds - before;
            least = least.min(if timed > 0.0 { timed } else { start.elapsed().as_secs_f64() });
        }
        Ok(2.0 * size as f64 / least)
    }
}
