//! Compiles the shaders, and learns from each entry point which buffers it binds.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock, Weak};

use wgpu::naga;
use xxhash_rust::xxh3::xxh3_128;

use super::device::Device;
use super::layout::Call;
use super::shaders::{modules, parse};
use super::variant::Variant;
use crate::Result;
use crate::model::{Method, Model};

/// A variant's pipelines can take hundreds of megabytes, so a device keeps only the latest few.
const MOST_VARIANTS: usize = 8;

pub struct Kernel {
    entry: String,
    shader: wgpu::ShaderModule,
    pipeline: OnceLock<wgpu::ComputePipeline>,
    pub layout: wgpu::BindGroupLayout,
    /// The number and the name of each buffer that it uses.
    pub bindings: Vec<(u32, String)>,
}

/// The kernels by the name of their entry point.
pub type Kernels = HashMap<String, Arc<Kernel>>;

/// What a device has compiled.
#[derive(Default)]
pub struct Compiled {
    /// The latest to be used is last.
    variants: Vec<Family>,
    /// Most kernels are the same in many variants, which share them by this fingerprint of their code.
    by_code: HashMap<u128, Weak<Kernel>>,
}

/// The modules of one variant that have been needed so far.
#[derive(Default)]
struct Family {
    variant: Variant,
    modules: HashSet<&'static str>,
    kernels: Kernels,
}

impl Compiled {
    pub fn has(&self, variant: Variant) -> bool {
        self.variants.iter().any(|family| family.variant == variant)
    }

    pub fn kernels_for(&mut self, device: &Device, model: &Model) -> Result<Kernels> {
        let variant = Variant::of(model);
        let mut family = match self.variants.iter().position(|family| family.variant == variant) {
            Some(index) => self.variants.remove(index),
            None => Family { variant, ..Family::default() },
        };
        let needed = |name: &str| match name {
            "bodies" => variant.has_bodies,
            "joints" => !model.joints.is_empty(),
            "walls" => variant.has_wall_slots(),
            "laws" => variant.has_laws,
            "gauges" => model.needs_closing(),
            "refine" => model.refines(),
            "blocks" | "block_sweep" => model.solver.method == Method::BlockJacobi,
            _ => true,
        };
        for (name, own) in modules(variant).filter(|it| needed(it.0) && family.modules.insert(it.0))
        {
            for kernel in self.compile(device, name, own, variant)? {
                family.kernels.entry(kernel.entry.clone()).or_insert(kernel);
            }
        }
        let kernels = family.kernels.clone();
        self.variants.push(family);
        self.variants.drain(..self.variants.len().saturating_sub(MOST_VARIANTS));
        self.by_code.retain(|_, kernel| kernel.strong_count() > 0);
        // A driver's refusal must come before the run. Software compiles slowly, so it waits for the need.
        if device.is_hardware {
            kernels.values().for_each(|kernel| _ = kernel.pipeline(device));
        }
        device.check().map(|()| kernels)
    }

    fn compile(
        &mut self,
        device: &Device,
        name: &str,
        own: String,
        variant: Variant,
    ) -> Result<Vec<Arc<Kernel>>> {
        // Metal has the attribute only from 3.2 on, and its barriers order a workgroup's writes without it.
        let has_attribute =
            device.raw.features().contains(wgpu::Features::MEMORY_DECORATION_COHERENT);
        let own = if has_attribute { own } else { own.replace("@coherent", "") };
        let (source, module, info) = parse(name, &own, variant)?;
        let shader = OnceLock::new();
        let create_shader = || {
            let source = wgpu::ShaderSource::Wgsl(source.as_str().into());
            device
                .raw
                .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(name), source })
        };
        let kernel = |(index, entry): (usize, &naga::EntryPoint)| {
            let known = self.by_code.entry(fingerprint(&module, &entry.name)).or_default();
            known.upgrade().unwrap_or_else(|| {
                let uses = info.get_entry_point(index);
                let used =
                    module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
                let used = used.map(|(_, variable)| variable);
                let shader = shader.get_or_init(create_shader).clone();
                let kernel = Arc::new(Kernel::new(device, shader, &entry.name, used));
                *known = Arc::downgrade(&kernel);
                kernel
            })
        };
        Ok(module.entry_points.iter().enumerate().map(kernel).collect())
    }
}

/// A hash of all the code, the constants and the bindings that an entry point reaches.
pub fn fingerprint(module: &naga::Module, entry: &str) -> u128 {
    let mut reached = module.clone();
    reached.entry_points.retain(|it| it.name == entry);
    // Compaction keeps every constant that has a name.
    reached.constants.iter_mut().for_each(|(_, constant)| constant.name = None);
    naga::compact::compact(&mut reached, naga::compact::KeepUnused::No);
    xxh3_128(format!("{reached:?}").as_bytes())
}

impl Kernel {
    fn new<'a>(
        device: &Device,
        shader: wgpu::ShaderModule,
        entry: &str,
        used: impl Iterator<Item = &'a naga::GlobalVariable>,
    ) -> Self {
        let (mut bindings, mut entries) = (Vec::new(), Vec::new());
        for variable in used {
            let (Some(name), Some(place)) = (&variable.name, &variable.binding) else { continue };
            let ty = match variable.space {
                naga::AddressSpace::Storage { access } => wgpu::BufferBindingType::Storage {
                    read_only: !access.contains(naga::StorageAccess::STORE),
                },
                _ => wgpu::BufferBindingType::Uniform,
            };
            bindings.push((place.binding, name.clone()));
            entries.push(wgpu::BindGroupLayoutEntry {
                binding: place.binding,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty: wgpu::BindingType::Buffer {
                    ty,
                    has_dynamic_offset: false,
                    min_binding_size: None,
                },
                count: None,
            });
        }
        let layout = device.raw.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: Some(entry),
            entries: &entries,
        });
        Self { entry: entry.into(), shader, pipeline: OnceLock::new(), layout, bindings }
    }

    pub fn pipeline(&self, device: &Device) -> &wgpu::ComputePipeline {
        self.pipeline.get_or_init(|| {
            let label = Some(self.entry.as_str());
            let layout = device.raw.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(&self.layout)],
                immediate_size: size_of::<Call>() as u32,
            });
            device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &self.shader,
                entry_point: label,
                compilation_options: wgpu::PipelineCompilationOptions::default(),
                cache: None,
            })
        })
    }
}
