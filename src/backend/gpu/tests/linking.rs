//! Tests which buffers the linked kernels bind, read and write.

use crate::backend::gpu::catalogue::all_buffers;
use crate::backend::gpu::shaders::paging::{PAGE_UNIT, Paging};
use std::collections::BTreeSet;

use strum::VariantArray;
use wesl::SyntaxUtil;
use wesl::syntax::TranslationUnit;

use super::ALL;
use crate::backend::gpu::capacity::Capacity;
use crate::backend::gpu::device::buffers::Need;
use crate::backend::gpu::shaders::buffer::{Binding, Buffer};
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::backend::gpu::shaders::linker::{link, link_paged, sources};
use crate::backend::gpu::shaders::variant::Variant;
use crate::backend::gpu::stages::{broadphase, integrate, measure, narrowphase, solver};
use crate::backend::gpu::transfer::packing::grain_buffers;
use crate::model::Model;
use crate::verify::Trial;
use crate::verify::tests::{colony, heaps, plants, shapes};

/// The name of each entry point, and its folder under `shaders/`.
fn entry_points() -> Vec<(String, String)> {
    let entries = |(path, text): (Vec<String>, &str)| {
        let module: TranslationUnit = text.parse().unwrap();
        module.entry_points().map(|entry| (entry.to_string(), path[0].clone())).collect::<Vec<_>>()
    };
    sources().into_iter().flat_map(entries).collect()
}

#[test]
fn each_entry_point_has_one_id() {
    let mut entries: Vec<_> = entry_points().into_iter().map(|entry| entry.0).collect();
    let mut ids: Vec<_> = Kernel::VARIANTS.iter().map(|kernel| kernel.name()).collect();
    entries.sort();
    ids.sort_unstable();
    assert_eq!(entries, ids);
}

#[test]
fn a_stage_writes_only_its_own_buffers_and_those_that_it_lists() {
    type Needs = fn(&Model, &Capacity) -> Vec<Need>;
    let stages: [(&str, Needs, &[Buffer]); 5] = [
        ("broadphase", broadphase::buffers, broadphase::WRITES),
        ("narrowphase", narrowphase::buffers, narrowphase::WRITES),
        ("solver", solver::buffers, solver::WRITES),
        ("integrate", integrate::buffers, integrate::WRITES),
        ("measure", measure::buffers, measure::WRITES),
    ];
    let entries = entry_points();
    let mut wrong = Vec::new();
    for (folder, needs, listed) in stages {
        let is_in_stage =
            |kernel: &Kernel| entries.contains(&(kernel.name().into(), folder.into()));
        let mut written = BTreeSet::new();
        for has_shapes in [false, true] {
            for kernel in Kernel::family(has_shapes).filter(is_in_stage) {
                let linked = link(kernel, has_shapes).unwrap();
                let writable = linked
                    .buffers()
                    .filter(|it| it.1 == wgpu::BufferBindingType::Storage { read_only: false });
                for binding in writable.map(|it| Binding::from_number(it.0)) {
                    assert!(!binding.is_accepted, "{kernel:?} writes the accepted state");
                    written.insert(binding.buffer);
                }
            }
        }
        let own = needs(&heaps()[0].model, &Capacity::default()).into_iter().map(|need| need.0);
        own.chain([Buffer::Status, Buffer::Sums]).for_each(|buffer| _ = written.remove(&buffer));
        if written != listed.iter().copied().collect() {
            wrong.push((folder, written));
        }
    }
    assert_eq!(wrong, []);
}

#[test]
fn variants_share_a_kernel_only_if_it_reads_none_of_what_differs() {
    let code = |kernel, variant: Variant| {
        let linked = link(kernel, variant.has_shapes()).unwrap();
        (linked.digest, linked.overrides(variant))
    };
    let bare = Variant::default();
    assert_eq!(code(Kernel::CopyWords, bare), code(Kernel::CopyWords, ALL));
    assert_eq!(
        code(Kernel::FindPairs, bare),
        code(Kernel::FindPairs, Variant { has_moduli: true, ..bare })
    );
    assert_ne!(
        code(Kernel::FindPairs, bare),
        code(Kernel::FindPairs, Variant { is_periodic: true, ..bare })
    );
}

#[test]
fn every_array_that_grows_with_the_grains_can_lie_in_pages() {
    let sizes = |model, grains| all_buffers(model, &Capacity::for_bed(grains, model));
    for model in [&plants()[0].model, &colony().model] {
        let growing = sizes(model, 10_000).into_iter().zip(sizes(model, 20_000));
        let growing: Vec<_> =
            growing.filter(|(few, many)| few.2 < many.2).map(|it| it.0.0).collect();
        for kernel in Kernel::family(model.has_shapes()) {
            let linked = link(kernel, model.has_shapes()).unwrap();
            let grows = |number: &u32| growing.contains(&Binding::from_number(*number).buffer);
            let arrays = linked.buffers().map(|it| it.0).filter(grows).map(|it| (it, 2)).collect();
            let paged =
                link_paged(kernel, model.has_shapes(), &Paging { arrays, page_bytes: PAGE_UNIT });
            let paged = paged.unwrap_or_else(|error| panic!("{error}"));
            assert_eq!(paged.buffers().count(), linked.buffers().count());
        }
    }
}

#[test]
fn a_scene_has_buffers_only_for_the_columns_that_it_uses() {
    let words = |trial: &Trial| grain_buffers(&trial.model).map(|it| it.1).sum::<u32>();
    assert_eq!([&heaps()[0], shapes(), colony()].map(words), [21, 22, 23]);
}
