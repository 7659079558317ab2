//! What `coulee verify` finds on a sound device, and on one with a kernel that does nothing.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::{ALL, adapter};
use crate::backend::gpu::examine::Examination;
use crate::backend::gpu::variant::Variant;
use crate::backend::gpu::{Gpu, shaders};
use crate::verify::Trial;
use crate::verify::tests::{MACHINES, PLANTS, SHAPES, heaps};

/// The places among the heaps of those that share their shaders.
fn family(number: usize) -> Range<usize> {
    let starts = [0, SHAPES, MACHINES, PLANTS, heaps().len()];
    starts[number]..starts[number + 1]
}

/// Of each trial of a family, once for all tests. Without an adapter there are none.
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

fn entry_points(has_shapes: bool) -> BTreeSet<String> {
    let variant = Variant { kinds: if has_shapes { ALL.kinds } else { 0 }, ..ALL };
    let modules = shaders::modules(variant)
        .map(|(name, text)| shaders::parse(name, &text, variant).unwrap().1);
    modules.flat_map(|module| module.entry_points).map(|entry| entry.name).collect()
}

/// The trials of spheres, or of shapes, that dispatch a kernel.
fn users(entry: &str, has_shapes: bool) -> impl Iterator<Item = &'static Trial> {
    let all = heaps().iter().zip((0..4).flat_map(examined));
    all.filter(move |(trial, it)| {
        trial.model.shapes.is_some() == has_shapes && it.kernels.contains(entry)
    })
    .map(|it| it.0)
}

/// Spheres share modules with shapes, and so have a few kernels that only shapes call.
fn is_idle(entry: &str, has_shapes: bool) -> bool {
    !has_shapes && ["after_refining", "hand_over", "renew_bodies"].contains(&entry)
}

#[test]
fn verify_dispatches_every_kernel_of_spheres_and_of_shapes() {
    if adapter().is_none() {
        return;
    }
    let unused = |has_shapes| {
        let is_missed = move |entry: &String| {
            users(entry, has_shapes).next().is_none() != is_idle(entry, has_shapes)
        };
        entry_points(has_shapes).into_iter().filter(is_missed).collect::<Vec<_>>()
    };
    assert_eq!([false, true].map(unused), [[""; 0]; 2]);
}

fn is_noticed(entry: &str, has_shapes: bool) -> bool {
    let Some(adapter) = adapter() else { return true };
    println!("without {entry}, among {}", if has_shapes { "shapes" } else { "spheres" });
    users(entry, has_shapes).any(|trial| {
        let open = || {
            let mut gpu = Gpu::new(&adapter, Arc::clone(&trial.model))?;
            gpu.sabotaged = Some(entry.into());
            Ok(gpu)
        };
        !Examination::with(trial, &open)
            .is_ok_and(|it| it.findings.iter().all(|finding| finding.holds()))
    })
}

#[test]
fn verify_notices_a_sweep_or_a_colouring_that_does_nothing() {
    for entry in ["sweep", "sweep_sparse", "after_counting", "colour_round"] {
        assert!(is_noticed(entry, false), "{entry}");
    }
    assert!(is_noticed("apply_impulses", true));
}

#[test]
#[ignore = "it takes several minutes"]
fn verify_notices_any_kernel_that_does_nothing() {
    let missed = |has_shapes| {
        // Without these, a pair's list of rows is a loop, which only a driver's watchdog would end.
        let hangs = move |entry: &str| has_shapes && ["make_rows", "remember"].contains(&entry);
        let is_missed = move |entry: &String| {
            !is_idle(entry, has_shapes) && !hangs(entry) && !is_noticed(entry, has_shapes)
        };
        entry_points(has_shapes).into_iter().filter(is_missed).collect::<Vec<_>>()
    };
    assert_eq!([false, true].map(missed), [[""; 0]; 2]);
}
