//! Compiles each kernel for a device, and keeps it for later scenes.

use std::borrow::Cow;
use std::collections::HashMap;
use std::num::NonZero;
use std::sync::{Arc, Weak};

use wgpu::naga;

use super::open::Device;
use crate::Result;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::layout::Call;
use crate::backend::gpu::shaders::linker::{Linked, link_paged};
use crate::backend::gpu::shaders::paging::Paging;
use crate::backend::gpu::shaders::variant::Variant;

/// A variant's pipelines can take hundreds of megabytes, so a device keeps only the latest few.
const MOST_VARIANTS: usize = 8;

type Compiled = HashMap<(Kernel, Paging), Arc<Pipeline>>;

pub struct Pipeline {
    pub raw: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
}

/// The digest of a kernel's text, and the overrides that it reads.
type Code = (u128, Vec<(String, u32)>);

/// The pipelines that a device has compiled.
#[derive(Default)]
pub struct Pipelines {
    /// The pipelines of each variant, with the most recently used variant last.
    variants: Vec<(Variant, Compiled)>,
    /// Most kernels are the same in many variants, which share them.
    by_code: HashMap<Code, Weak<Pipeline>>,
}

impl Pipelines {
    pub fn has(&self, variant: Variant) -> bool {
        self.variants.iter().any(|it| it.0 == variant)
    }

    pub fn get(
        &mut self,
        device: &Device,
        variant: Variant,
        kernel: Kernel,
        paging: Paging,
    ) -> Result<Arc<Pipeline>> {
        let key = (kernel, paging);
        let place = self.variants.iter().position(|it| it.0 == variant);
        let mut own = place.map_or_else(HashMap::new, |place| self.variants.remove(place).1);
        let pipeline =
            own.get(&key).cloned().map_or_else(|| self.compile(device, variant, &key), Ok)?;
        own.insert(key, Arc::clone(&pipeline));
        self.variants.push((variant, own));
        self.variants.drain(..self.variants.len().saturating_sub(MOST_VARIANTS));
        Ok(pipeline)
    }

    fn compile(
        &mut self,
        device: &Device,
        variant: Variant,
        (kernel, paging): &(Kernel, Paging),
    ) -> Result<Arc<Pipeline>> {
        let linked = link_paged(*kernel, variant.has_shapes(), paging)?;
        let overrides = linked.overrides(variant);
        self.by_code.retain(|_, pipeline| pipeline.strong_count() > 0);
        let known = self.by_code.entry((linked.digest, overrides.clone())).or_default();
        let pipeline = known.upgrade().unwrap_or_else(|| {
            Arc::new(Pipeline::new(device, *kernel, &linked, &overrides, paging))
        });
        *known = Arc::downgrade(&pipeline);
        device.check().map(|()| pipeline)
    }
}

impl Pipeline {
    fn new(
        device: &Device,
        kernel: Kernel,
        linked: &Linked,
        overrides: &[(String, u32)],
        paging: &Paging,
    ) -> Self {
        let label = Some(kernel.name());
        let mut module = linked.module.clone();
        // Metal has `@coherent` only from 3.2 on, but its barriers order a workgroup's writes
        // without it.
        if !device.raw.features().contains(wgpu::Features::MEMORY_DECORATION_COHERENT) {
            for (_, variable) in module.global_variables.iter_mut() {
                variable.memory_decorations = naga::MemoryDecorations::empty();
            }
        }
        let source = wgpu::ShaderSource::Naga(Cow::Owned(module));
        let shader =
            device.raw.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
        let entry = |(binding, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: paging.pages_of(binding).and_then(NonZero::new),
        };
        let entries: Vec<_> = linked.buffers().map(entry).collect();
        let layout = device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: size_of::<Call>() as u32,
        });
        let constants: Vec<_> =
            overrides.iter().map(|(name, value)| (name.as_str(), f64::from(*value))).collect();
        let raw = device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: &shader,
            entry_point: label,
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &constants,
                ..Default::default()
            },
            cache: None,
        });
        Self { raw, layout }
    }
}
