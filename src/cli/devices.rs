//! `coulee devices` lists the CPU and the GPU adapters, with the largest scene that each can hold.

use super::terminal::{Exit, print};
use crate::Result;
use crate::backend::gpu::Adapter;
use crate::simulation::Placement;

pub fn run() -> Result<Exit> {
    let cpu = Placement::on_cpu(0);
    print(&format!("cpu: {}\n{}", cpu.device, capacity(&cpu)))?;
    let adapters = Adapter::all();
    if adapters.is_empty() {
        print("gpu: none; install a Vulkan, Metal or DX12 driver\n")?;
    }
    for (number, adapter) in adapters.into_iter().enumerate() {
        let limits = adapter.limits();
        let kind =
            if adapter.is_hardware() { "hardware" } else { "software: right results, but slow" };
        print(&format!(
            "gpu {number}: {}\n  {kind}; driver {}\n",
            adapter.name(),
            adapter.driver()
        ))?;
        print(&format!(
            "  {} MiB in one buffer, {} storage buffers in a kernel, {} workgroups in a dimension\n",
            adapter.largest_buffer() >> 20,
            limits.max_storage_buffers_per_shader_stage,
            limits.max_compute_workgroups_per_dimension
        ))?;
        match adapter.shortcoming() {
            Some(shortcoming) => print(&format!("  cannot be used: it {shortcoming}\n"))?,
            None => print(&capacity(&Placement::on(adapter)))?,
        }
    }
    Ok(Exit::Done)
}

fn capacity(placement: &Placement) -> String {
    let (grains, limit) = placement.capacity();
    let each = placement.bytes_per_grain();
    format!("  at most {grains} grains, limited by {limit}; a grain takes about {each} bytes\n")
}
