//! Compiles the shaders, and learns from each entry point which buffers it binds.

use std::collections::HashMap;

use wgpu::naga;

use super::device::Device;
use super::layout::{Call, constants};
use crate::model::{Method, Model};
use crate::{Error, Result};

macro_rules! shaders {
    ($($name:literal),*) => { concat!($(include_str!(concat!("../../shaders/", $name, ".wgsl"))),*) };
}

const SHARED: &str = shaders!(
    "common",
    "sums",
    "solids",
    "physics/body",
    "physics/cone",
    "physics/contact",
    "physics/grid",
    "physics/motion",
    "physics/referee",
    "physics/surface"
);

pub const MODULES: [(&str, &str); 17] = [
    ("scan", shaders!("scan")),
    ("sort", shaders!("sort")),
    ("neighbours", shaders!("neighbours")),
    ("colour", shaders!("sharing", "colour")),
    ("arrange", shaders!("arrange")),
    ("copies", shaders!("sharing", "copies")),
    ("blocks", shaders!("spans", "sharing", "blocks")),
    ("hubs", shaders!("hubs")),
    ("schedule", shaders!("schedule", "judge")),
    ("contacts", shaders!("spans", "contacts")),
    ("warm_start", shaders!("spans", "rows", "warm_start")),
    ("sweep", shaders!("spans", "rows", "sweep")),
    ("block_sweep", shaders!("spans", "rows", "sweep", "block_sweep")),
    ("solve", shaders!("spans", "rows", "solve")),
    ("integrate", shaders!("spans", "rows", "integrate")),
    ("bodies", shaders!("bodies")),
    ("measure", shaders!("measure")),
];

pub struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub layout: wgpu::BindGroupLayout,
    /// The number and the name of each buffer that it uses.
    pub bindings: Vec<(u32, String)>,
}

/// The kernels by the name of their entry point.
pub type Kernels = HashMap<String, Kernel>;

/// A module's whole text, and what naga makes of it.
pub fn parse(
    name: &str,
    own: &str,
    has_bodies: bool,
) -> Result<(String, naga::Module, naga::valid::ModuleInfo)> {
    let source = format!("{}{SHARED}{own}", constants(has_bodies));
    let invalid = |report: String| {
        Error::device(format!("the shader {name} is invalid; report this:\n{report}"))
    };
    let module = naga::front::wgsl::parse_str(&source)
        .map_err(|error| invalid(error.emit_to_string(&source)))?;
    let mut validator = naga::valid::Validator::new(
        naga::valid::ValidationFlags::all(),
        naga::valid::Capabilities::IMMEDIATES,
    );
    let info =
        validator.validate(&module).map_err(|error| invalid(error.emit_to_string(&source)))?;
    Ok((source, module, info))
}

pub fn compile(device: &Device, model: &Model) -> Result<Kernels> {
    let mut kernels = Kernels::new();
    let has_bodies = !model.bodies.is_empty();
    let needed = |name: &str| match name {
        "bodies" => has_bodies,
        "blocks" | "block_sweep" => model.solver.method == Method::BlockJacobi,
        _ => true,
    };
    for (name, own) in MODULES.into_iter().filter(|module| needed(module.0)) {
        let (source, module, info) = parse(name, own, has_bodies)?;
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let shader = device
            .raw
            .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(name), source });
        for (index, entry) in module.entry_points.iter().enumerate() {
            let uses = info.get_entry_point(index);
            let used =
                module.global_variables.iter().filter(|&(handle, _)| !uses[handle].is_empty());
            let used: Vec<_> = used.map(|(_, variable)| variable).collect();
            let kernel = || Kernel::new(&device.raw, &shader, &entry.name, &used);
            kernels.entry(entry.name.clone()).or_insert_with(kernel);
        }
    }
    device.check().map(|()| kernels)
}

impl Kernel {
    fn new(
        device: &wgpu::Device,
        shader: &wgpu::ShaderModule,
        entry: &str,
        used: &[&naga::GlobalVariable],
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
        let label = Some(entry);
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label,
            entries: &entries,
        });
        let pipeline_layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label,
            bind_group_layouts: &[Some(&layout)],
            immediate_size: size_of::<Call>() as u32,
        });
        let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: Some(&pipeline_layout),
            module: shader,
            entry_point: label,
            compilation_options: wgpu::PipelineCompilationOptions::default(),
            cache: None,
        });
        Self { pipeline, layout, bindings }
    }
}
