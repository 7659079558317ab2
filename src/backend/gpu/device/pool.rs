//! Keeps devices open between simulations, so that a process compiles each variant once.

use std::sync::Mutex;

use super::adapter::Adapter;
use super::open::Device;
use super::pipelines::Pipelines;
use crate::Result;
use crate::backend::gpu::shaders::variant::Variant;

/// There are at most as many idle devices as have been in use at once.
static IDLE: Mutex<Vec<Idle>> = Mutex::new(Vec::new());

struct Idle {
    adapter: wgpu::AdapterInfo,
    device: Device,
    pipelines: Pipelines,
}

/// Exclusive use of a device, which returns to the pool when this is dropped.
pub struct Lease {
    adapter: wgpu::AdapterInfo,
    pub device: Device,
    pub pipelines: Pipelines,
}

impl Lease {
    /// Takes an idle device, preferably one that has compiled `variant`, or opens a new one.
    pub fn take(adapter: &Adapter, variant: Variant) -> Result<Self> {
        let info = adapter.info();
        let idle = IDLE.lock().ok().and_then(|mut idle| {
            idle.retain(|it| it.device.check().is_ok());
            let fitting = (0..idle.len()).filter(|&index| idle[index].adapter == info);
            let best = fitting.max_by_key(|&index| idle[index].pipelines.has(variant))?;
            Some(idle.swap_remove(best))
        });
        Ok(match idle {
            Some(Idle { adapter, device, pipelines }) => Self { adapter, device, pipelines },
            None => Self {
                adapter: info,
                device: Device::open(adapter)?,
                pipelines: Pipelines::default(),
            },
        })
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        if self.device.check().is_err() {
            return;
        }
        // Dropped buffers are freed once the writes that were queued for them have landed.
        self.device.queue.submit([]);
        if let (Ok(()), Ok(mut idle)) = (self.device.wait(None), IDLE.lock()) {
            let pipelines = std::mem::take(&mut self.pipelines);
            idle.push(Idle {
                adapter: self.adapter.clone(),
                device: self.device.clone(),
                pipelines,
            });
        }
    }
}
