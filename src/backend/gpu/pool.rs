//! Keeps devices open between simulations, so that a process compiles each variant once.

use std::sync::Mutex;

use super::adapter::Adapter;
use super::device::Device;
use super::kernels::{Compiled, Kernels};
use super::variant::Variant;
use crate::Result;
use crate::model::Model;

/// At most as many as have been in use at once.
static IDLE: Mutex<Vec<Equipped>> = Mutex::new(Vec::new());

struct Equipped {
    adapter: wgpu::AdapterInfo,
    device: Device,
    compiled: Compiled,
}

/// The sole use of a device, until this is dropped.
pub struct Lease(Option<Equipped>);

impl Lease {
    pub fn take(adapter: &Adapter, model: &Model) -> Result<(Self, Device, Kernels)> {
        let (info, variant) = (adapter.info(), Variant::of(model));
        let idle = IDLE.lock().ok().and_then(|mut idle| {
            idle.retain(|it| it.device.check().is_ok());
            let fitting = (0..idle.len()).filter(|&index| idle[index].adapter == info);
            let best = fitting.max_by_key(|&index| idle[index].compiled.has(variant))?;
            Some(idle.swap_remove(best))
        });
        let mut equipped = match idle {
            Some(equipped) => equipped,
            None => Equipped {
                adapter: info,
                device: Device::open(adapter)?,
                compiled: Compiled::default(),
            },
        };
        let device = equipped.device.clone();
        let kernels = equipped.compiled.kernels_for(&device, model)?;
        Ok((Self(Some(equipped)), device, kernels))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        let Some(equipped) = self.0.take().filter(|it| it.device.check().is_ok()) else { return };
        // Dropped buffers are freed once the writes that were queued for them have landed.
        equipped.device.queue.submit([]);
        if let (Ok(()), Ok(mut idle)) = (equipped.device.wait(None), IDLE.lock()) {
            idle.push(equipped);
        }
    }
}
