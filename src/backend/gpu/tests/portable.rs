//! Tests that the shaders translate to SPIR-V, MSL and HLSL, for drivers that the tests cannot run.

use std::collections::HashSet;
use std::process::Command;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::valid::{FunctionInfo, GlobalUse, ModuleInfo};
use naga::{
    AddressSpace, Barrier, Block, Expression, Function, MemoryDecorations, Module, Statement,
    TypeInner,
};

use super::{ALL, gpu, skip};
use crate::backend::gpu::device::adapter::STORAGE_BUFFERS;
use crate::backend::gpu::device::open::OPTIONAL;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::linker::{link, validate};
use crate::backend::gpu::shaders::variant::Variant;
use crate::verify::tests::heaps;

const COMPILER: &str = "glslangValidator";

/// Apart from the choice of spheres or shapes, variants differ only in overrides. So each kernel is
/// checked with all features on and with all off, where that makes a difference.
fn for_each_module(check: impl Fn(&str, &Module, &ModuleInfo)) {
    let none = Variant::default();
    let mut seen = HashSet::new();
    for variant in [none, Variant { kinds: 0, ..ALL }, Variant { kinds: 2, ..none }, ALL] {
        for kernel in Kernel::family(variant.has_shapes()) {
            let linked =
                link(kernel, variant.has_shapes()).unwrap_or_else(|error| panic!("{error}"));
            let overrides = linked.overrides(variant);
            if seen.insert((linked.digest, overrides.clone())) {
                let values =
                    overrides.into_iter().map(|(name, value)| (name, value.into())).collect();
                let info = validate(&linked.module).unwrap();
                let (module, info) =
                    process_overrides(&linked.module, &info, None, &values).unwrap();
                check(&format!("{kernel:?} of {variant:?}"), &module, &info);
            }
        }
    }
}

#[test]
fn every_shader_becomes_spir_v_msl_and_hlsl_that_compiles() {
    let has_compiler = Command::new(COMPILER).arg("--version").output().is_ok();
    if !has_compiler {
        skip(COMPILER, "COULEE_REQUIRE_HLSL");
    }
    for_each_module(|name, module, info| {
        assert_binds_few_enough(module, info);
        assert_eq!(stores_that_fxc_refuses(module, info), [""; 0], "{name}");
        assert_shared_buffers_are_coherent(module, info);
        spv::write_vec(module, info, &spv::Options::default(), None).expect(name);
        let options = msl::Options { lang_version: (3, 2), ..msl::Options::default() };
        let (_, metal) =
            msl::write_string(module, info, &options, &Default::default()).expect(name);
        assert!(metal.entry_point_names.iter().all(Result::is_ok), "{name}");
        let (text, entries) = in_hlsl(name, module, info);
        if has_compiler {
            assert_compiles(name, &text, &entries[0]);
        }
    });
}

fn assert_binds_few_enough(module: &Module, info: &ModuleInfo) {
    for (index, entry) in module.entry_points.iter().enumerate() {
        let bound = module.global_variables.iter().filter(|&(handle, variable)| {
            matches!(variable.space, AddressSpace::Storage { .. })
                && !info.get_entry_point(index)[handle].is_empty()
        });
        let buffers = bound.count();
        assert!(buffers <= STORAGE_BUFFERS as usize, "{} binds {buffers} buffers", entry.name);
    }
}

fn statements(block: &Block) -> Vec<&Statement> {
    fn within(statement: &Statement) -> impl Iterator<Item = &Statement> {
        let blocks: Vec<&Block> = match statement {
            Statement::Block(block) => vec![block],
            Statement::If { accept, reject, .. } => vec![accept, reject],
            Statement::Loop { body, continuing, .. } => vec![body, continuing],
            Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        };
        blocks.into_iter().flat_map(statements).chain([statement])
    }
    block.iter().flat_map(within).collect()
}

/// The functions that store to part of a vector or a matrix by a variable index, outside a buffer.
fn stores_that_fxc_refuses(module: &Module, info: &ModuleInfo) -> Vec<String> {
    let is_refused = |(function, info): &(&Function, &FunctionInfo)| {
        let is_by_variable = |mut pointer| loop {
            match function.expressions[pointer] {
                Expression::Access { base, .. } => {
                    let (whole, space) = match *info[base].ty.inner_with(&module.types) {
                        TypeInner::Pointer { base, space } => {
                            (Some(&module.types[base].inner), space)
                        }
                        TypeInner::ValuePointer { space, .. } => (None, space),
                        _ => return false,
                    };
                    if !matches!(whole, Some(TypeInner::Array { .. }))
                        && !matches!(space, AddressSpace::Storage { .. })
                    {
                        return true;
                    }
                    pointer = base;
                }
                Expression::AccessIndex { base, .. } => pointer = base,
                _ => return false,
            }
        };
        statements(&function.body)
            .iter()
            .any(|it| matches!(it, Statement::Store { pointer, .. } if is_by_variable(*pointer)))
    };
    let entries = module
        .entry_points
        .iter()
        .enumerate()
        .map(|(at, it)| (&it.function, info.get_entry_point(at)));
    let functions = module.functions.iter().map(|(handle, it)| (it, &info[handle])).chain(entries);
    functions.filter(is_refused).filter_map(|it| it.0.name.clone()).collect()
}

#[test]
fn a_store_that_fxc_refuses_is_found() {
    let text = "fn column(i: u32) { var m = mat2x2<f32>(); for (;;) { m[i].x += 1.0; } }\n\
                fn part(i: u32) { var all = array<vec2<f32>, 2>(); all[0][i] = 1.0; }\n\
                fn element(i: u32) { var all = array<vec2<f32>, 2>(); all[i].x = all[0][i]; }";
    let module = naga::front::wgsl::parse_str(text).unwrap();
    let info = validate(&module).unwrap();
    assert_eq!(stores_that_fxc_refuses(&module, &info), ["column", "part"]);
}

fn has_storage_barrier(module: &Module, function: &Function) -> bool {
    statements(&function.body).into_iter().any(|statement| match statement {
        Statement::ControlBarrier(barrier) => barrier.contains(Barrier::STORAGE),
        Statement::Call { function, .. } => {
            has_storage_barrier(module, &module.functions[*function])
        }
        _ => false,
    })
}

fn assert_shared_buffers_are_coherent(module: &Module, info: &ModuleInfo) {
    // One lane alone writes and reads each item of these buffers, or all lanes do so by atomics.
    // No dispatch both writes and reads `halo_motions`.
    const UNSHARED: [&str; 7] = [
        "halo_motions",
        "older_impulses",
        "law_rows",
        "before",
        "crowded_bodies",
        "status",
        "sums",
    ];
    for (index, entry) in module
        .entry_points
        .iter()
        .enumerate()
        .filter(|it| has_storage_barrier(module, &it.1.function))
    {
        for (handle, variable) in module.global_variables.iter() {
            let name = variable.name.as_deref().unwrap();
            let uses = info.get_entry_point(index)[handle];
            let is_shared = uses.contains(GlobalUse::READ | GlobalUse::WRITE)
                && matches!(variable.space, AddressSpace::Storage { .. })
                && !UNSHARED.contains(&name);
            let is_coherent = variable.memory_decorations.contains(MemoryDecorations::COHERENT);
            assert!(is_coherent || !is_shared, "{} shares {name}", entry.name);
        }
    }
}

/// Translates a module to HLSL for shader model 5.1, which is all that DX12 has without DXC. Also
/// returns the names of the entry points.
fn in_hlsl(name: &str, module: &Module, info: &ModuleInfo) -> (String, Vec<String>) {
    let immediates = hlsl::BindTarget { space: 1, ..Default::default() };
    let options = hlsl::Options { immediates_target: Some(immediates), ..Default::default() };
    let mut text = String::new();
    let written = hlsl::Writer::new(&mut text, &options, &Default::default())
        .write(module, info, None)
        .expect(name);
    (text, written.entry_point_names.into_iter().map(|entry| entry.expect(name)).collect())
}

/// glslang lacks HLSL's cast of zero to an array, and takes an empty list to mean the same.
fn without_casts_to_arrays(text: &str) -> String {
    let respell = |line: &str| match line.split_once(" = (") {
        Some((declared, cast)) if cast.ends_with("])0;") => {
            format!("{declared} = {{}};\n")
        }
        _ => format!("{line}\n"),
    };
    text.lines().map(respell).collect()
}

/// The compiler checks every function of the file, whichever is the entry point.
fn assert_compiles(name: &str, text: &str, entry: &str) {
    let folder = tempfile::TempDir::new().unwrap();
    std::fs::write(folder.path().join("shader.hlsl"), without_casts_to_arrays(text)).unwrap();
    let arguments = ["-D", "-V", "-Od", "-S", "comp", "-e", entry, "shader.hlsl"];
    let ended = Command::new(COMPILER).args(arguments).current_dir(&folder).output().unwrap();
    assert!(ended.status.success(), "{name}: {}", String::from_utf8_lossy(&ended.stdout));
}

/// The other GPU tests open their device in the same way, so they too keep to these limits.
#[test]
fn the_device_is_held_to_what_every_api_has() {
    let Some(gpu) = gpu(&heaps()[0]) else { return };
    let limits = gpu.recorder.device().raw.limits();
    let features = gpu.recorder.device().raw.features();
    assert_eq!(limits.max_storage_buffers_per_shader_stage, STORAGE_BUFFERS);
    assert!(limits.max_immediate_size <= 128);
    let optional = features - wgpu::Features::CORE_FEATURES_AND_LIMITS;
    assert_eq!(optional - OPTIONAL, wgpu::Features::IMMEDIATES);
}
