//! Tests that `coulee verify` passes a sound device, and notices a kernel that does nothing.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::adapter;
use crate::backend::gpu::engine::Gpu;
use crate::backend::gpu::shaders::kernel::Kernel;
use crate::verify::Trial;
use crate::verify::examine::Examination;
use crate::verify::tests::{MACHINES, PLANTS, SHAPES, heaps};

/// The indices in `heaps()` of one family: the trials that share a variant of the shaders.
fn family(number: usize) -> Range<usize> {
    let starts = [0, SHAPES, MACHINES, PLANTS, heaps().len()];
    starts[number]..starts[number + 1]
}

/// The examination of each trial of a family, made once for all tests. Without an adapter there are
/// none.
fn examined(number: usize) -> &'static [Examination] {
    static DONE: [OnceLock<Vec<Examination>>; 4] = [const { OnceLock::new() }; 4];
    let examine = |trial| Some(Examination::of(&adapter()?, trial).unwrap());
    DONE[number].get_or_init(|| heaps()[family(number)].iter().map_while(examine).collect())
}

pub fn assert_family_holds(number: usize) {
    for (place, examination) in family(number).zip(examined(number)) {
        let failed: Vec<_> = examination.findings.iter().filter(|it| !it.holds()).collect();
        assert!(failed.is_empty(), "trial {place}: {failed:#?}");
    }
}

/// The trials of spheres, or of shapes, that dispatch a kernel.
fn users(kernel: Kernel, has_shapes: bool) -> impl Iterator<Item = &'static Trial> {
    let all = heaps().iter().zip((0..4).flat_map(examined));
    all.filter(move |(trial, it)| {
        trial.model.has_shapes() == has_shapes && it.kernels.contains(&kernel)
    })
    .map(|it| it.0)
}

#[test]
fn verify_dispatches_every_kernel_of_spheres_and_of_shapes() {
    if adapter().is_none() {
        return;
    }
    let unused = |has_shapes| {
        Kernel::family(has_shapes)
            .filter(|&kernel| !kernel.serves_ranks() && users(kernel, has_shapes).next().is_none())
            .collect::<Vec<_>>()
    };
    assert_eq!([false, true].map(unused), [[], []]);
    for (trial, examination) in heaps().iter().zip((0..4).flat_map(examined)) {
        let needed = Kernel::needed_by(&trial.model).collect();
        assert_eq!(examination.kernels.difference(&needed).next(), None, "it was not foreseen");
    }
}

fn is_noticed(kernel: Kernel, has_shapes: bool) -> bool {
    let Some(adapter) = adapter() else { return true };
    println!("without {kernel:?}, among {}", if has_shapes { "shapes" } else { "spheres" });
    users(kernel, has_shapes).any(|trial| {
        let open = || {
            let mut gpu = Gpu::new(&adapter, Arc::clone(&trial.model))?;
            gpu.recorder.sabotaged = Some(kernel);
            Ok(gpu)
        };
        !Examination::with(trial, &open)
            .is_ok_and(|it| it.findings.iter().all(|finding| finding.holds()))
    })
}

#[test]
fn verify_notices_a_sweep_or_a_colouring_that_does_nothing() {
    for kernel in [Kernel::Sweep, Kernel::SweepSparse, Kernel::AfterCounting, Kernel::ColourRound] {
        assert!(is_noticed(kernel, false), "{kernel:?}");
    }
    assert!(is_noticed(Kernel::ApplyImpulses, true));
}

#[test]
#[ignore = "it takes several minutes"]
fn verify_notices_any_kernel_that_does_nothing() {
    // If these are skipped, a pair's list of rows loops until a driver's watchdog ends it.
    let hanging = [Kernel::MakeShapeRows, Kernel::RememberShapes];
    let missed = |has_shapes| {
        let tried =
            Kernel::family(has_shapes).filter(|&it| !hanging.contains(&it) && !it.serves_ranks());
        tried.filter(|&kernel| !is_noticed(kernel, has_shapes)).collect::<Vec<_>>()
    };
    assert_eq!([false, true].map(missed), [[], []]);
}
