//! Tests of the `gpu` back end, and the helpers that they share.

mod counts;
mod examined;
mod layout;
mod linking;
mod portable;

use crate::model::Column;
use std::io::Write;
use std::sync::Arc;

use self::examined::assert_family_holds;
use super::capacity::Capacity;
use super::device::adapter::Adapter;
use super::device::recorder::Threads;
use super::engine::Gpu;
use super::room::Room;
use super::shaders::buffer::Buffer;
use super::shaders::kernel::Kernel;
use super::shaders::layout::{SCAN_BLOCK, SEATS, Tile, WORKGROUP, launch};
use super::shaders::variant::Variant;
use super::stages::prefix_sum::scan;
use super::transfer::{plan, report};
use crate::ErrorKind;
use crate::backend::Backend;
use crate::verify::Trial;
use crate::verify::oracle::{
    assert_coulomb_answers_obey_the_law, assert_relaxed_answers_are_the_optimum,
};
use crate::verify::pairs::{all_pairs_of_shapes, assert_gaps_match_the_slow_search};
use crate::verify::tests::{
    after_epochs, assert_search_matches_all_pairs, assert_state_is_all_there_is, colony, crowd,
    heaps, machine, plants, shapes,
};

const ALL: Variant = Variant {
    has_bodies: true,
    has_meshes: true,
    carries_meshes: true,
    has_patches: true,
    has_sheets: true,
    has_moving_walls: true,
    has_laws: true,
    has_resistance: true,
    has_moduli: true,
    is_periodic: true,
    is_forced: true,
    has_fluid: true,
    has_fixed_grains: true,
    has_presses: true,
    filters_pairs: true,
    kinds: 63,
    columns: (1 << Column::ALL.len()) - 1,
};

/// Reports a test as skipped for lack of something, bypassing the harness's output capture. It
/// fails instead if the environment variable `variable` is set.
fn skip(lack: &str, variable: &str) {
    assert!(std::env::var_os(variable).is_none(), "there is no {lack}");
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    writeln!(std::io::stderr(), "SKIPPED, as there is no {lack}: {test}").unwrap();
}

pub fn adapter() -> Option<Adapter> {
    Adapter::choose("").inspect_err(|_| skip("GPU adapter", "COULEE_REQUIRE_GPU")).ok()
}

fn gpu(trial: &Trial) -> Option<Gpu> {
    Some(Gpu::new(&adapter()?, Arc::clone(&trial.model)).unwrap())
}

#[test]
fn every_method_finds_the_relaxed_optimum() {
    assert_relaxed_answers_are_the_optimum(&|trial| Some(Box::new(gpu(trial)?)));
}

#[test]
fn every_method_obeys_coulombs_law_at_each_contact() {
    assert_coulomb_answers_obey_the_law(&|trial| Some(Box::new(gpu(trial)?)));
}

#[test]
fn the_search_finds_what_all_pairs_finds() {
    let Some(mut gpu) = gpu(crowd()) else { return };
    assert_search_matches_all_pairs(&mut gpu);
}

// Each variant of the shaders has one test, so that no two threads compile the same variant.
#[test]
fn spheres_agree_with_the_reference_and_keep_their_bits() {
    assert_sound(0, &[&heaps()[0], crowd()]);
    assert_capacity_has_no_say(crowd());
}

#[test]
fn shapes_agree_with_the_reference_and_keep_their_bits() {
    assert_sound(1, &[shapes()]);
    assert_capacity_has_no_say(shapes());
}

#[test]
fn a_machine_agrees_with_the_reference_and_keeps_its_bits() {
    assert_sound(2, &[machine()]);
    assert_capacity_has_no_say(machine());
}

#[test]
fn plants_and_a_colony_agree_with_the_reference_and_keep_their_bits() {
    assert_sound(3, &[plants()[0], plants()[1], colony()]);
    plants().into_iter().for_each(assert_capacity_has_no_say);
}

/// Verifies a family of trials. The `exported` trials are also saved and reloaded after each epoch,
/// with an undone epoch in between.
fn assert_sound(family: usize, exported: &[&Trial]) {
    assert_family_holds(family);
    for trial in exported {
        let Some(mut gpu) = gpu(trial) else { return };
        assert_state_is_all_there_is(trial, &mut gpu);
    }
}

fn assert_capacity_has_no_say(trial: &Trial) {
    let Some(mut gpu) = gpu(trial) else { return };
    let grains = trial.state.grains.len() as u64;
    let tiny = Capacity { grains, rounds: 1, solves: 1, ..Capacity::default() };
    let lists = 40 * grains;
    let colours = 48;
    let large = Capacity {
        pairs: lists,
        rows: lists,
        sub_bodies: lists,
        colours,
        rounds: 200,
        solves: 12,
        ..tiny
    };
    let [from_tiny, from_large] = [tiny, large].map(|capacity| {
        gpu.load_within(&trial.state, capacity).unwrap();
        let state = after_epochs(trial, &mut gpu, |_| ());
        assert!(
            gpu.capacity.sub_bodies > 0 && gpu.capacity.pairs > trial.state.contacts.len() as u64
        );
        state.hash()
    });
    assert_eq!(from_tiny, from_large);
}

#[test]
fn the_size_of_a_binding_has_no_say() {
    // The items of spheres have sizes that divide this. The lists of these trials take many pages.
    const PAGE: u64 = 4 * 2880;
    for trial in [crowd(), &heaps()[0], plants()[0]] {
        let [whole, paged] = [None, Some(PAGE)].map(|page| {
            let mut gpu = gpu(trial)?;
            let device = &mut gpu.recorder.lease.device;
            let usual = device.page_bytes;
            if device.largest_array == usual {
                return None;
            }
            device.page_bytes = page.unwrap_or(usual);
            gpu.load(&trial.state).unwrap();
            let state = after_epochs(trial, &mut gpu, |_| ());
            assert!(trial.judge_edits(&mut gpu).unwrap().holds());
            assert_eq!(
                gpu.recorder.buffers.get(Buffer::Histories).buffers.len() > 1,
                page.is_some()
            );
            // Other tests take this device from the pool.
            gpu.recorder.lease.device.page_bytes = usual;
            Some(state.hash())
        });
        assert_eq!(whole, paged);
    }
}

#[test]
fn tiles_with_more_members_than_seats_agree_with_the_reference() {
    let mut trial = crowd().clone();
    trial.plan.tiling = Some(trial.tiling(4.0));
    trial.plan.steps = 1;
    let Some(mut gpu) = gpu(&trial) else { return };
    let findings = trial.judge_stages(&mut gpu).unwrap();
    let tiles: Vec<Tile> = gpu.recorder.download(Buffer::Tiles, 1).unwrap();
    assert!(tiles[0].members > 2 * SEATS);
    let failed: Vec<_> = findings.iter().filter(|finding| !finding.holds()).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn a_scan_of_more_than_65535_workgroups_reaches_every_item() {
    let Some(mut gpu) = gpu(&heaps()[0]) else { return };
    let count = 66_000 * WORKGROUP + 7;
    assert!(count / SCAN_BLOCK > WORKGROUP);
    gpu.load(&heaps()[0].state).unwrap();
    for (buffer, items) in
        [(Buffer::Buckets, count), (Buffer::BlockTotals, count.div_ceil(SCAN_BLOCK))]
    {
        assert!(gpu.recorder.provide(buffer, 4 * u64::from(items)));
    }
    let values: Vec<u32> = (0..count).map(|index| index % 7).collect();
    gpu.recorder.write(Buffer::Buckets, &values);
    scan(&mut gpu.recorder, Buffer::Buckets, count).unwrap();
    gpu.recorder.submit().unwrap();
    let mut total = 0;
    for (value, before) in
        values.iter().zip(gpu.recorder.download::<u32>(Buffer::Buckets, count).unwrap())
    {
        assert_eq!(before, total);
        total += value;
    }
}

/// The shaders size these dispatches, and a device silently skips one that is too wide.
#[test]
fn a_scheduled_dispatch_of_more_than_65535_workgroups_reaches_every_item() {
    let trial = &heaps()[0];
    let Some(mut gpu) = gpu(trial) else { return };
    let count = 66_000 * WORKGROUP + 7;
    gpu.load(&trial.state).unwrap();
    gpu.prepare(&trial.plan).unwrap();
    gpu.recorder.submit().unwrap();
    for buffer in [Buffer::PairStarts, Buffer::Degrees, Buffer::SplitGrains, Buffer::SubBodySpans] {
        assert!(gpu.recorder.provide(buffer, 8 * u64::from(count + 1)));
    }
    gpu.accepted.survivors = count;
    let (recorder, epoch) = gpu.epoch(&trial.plan);
    plan::upload(recorder, &epoch, &trial.state.bodies);
    recorder.write(Buffer::Degrees, &vec![100_u32; count as usize]);
    recorder.dispatch(Kernel::AfterCounting, Threads::Count(1)).unwrap();
    recorder.dispatch(Kernel::CountSubBodies, Threads::Scheduled(launch::EACH_GRAIN)).unwrap();
    assert_eq!(report::read(recorder).unwrap().block.split_grains, count);
}

#[test]
fn a_lost_device_is_an_error_and_is_not_handed_on() {
    let trial = &heaps()[0];
    let Some(mut gpu) = gpu(trial) else { return };
    gpu.load(&trial.state).unwrap();
    gpu.attempt(&trial.plan).unwrap();
    gpu.recorder.device().raw.destroy();
    for error in [gpu.attempt(&trial.plan).unwrap_err(), gpu.state().unwrap_err()] {
        assert_eq!(error.kind(), ErrorKind::Device);
        assert!(error.to_string().contains("was lost"), "{error}");
    }
    drop(gpu);
    let mut next = self::gpu(trial).unwrap();
    next.load(&trial.state).unwrap();
    assert!(next.attempt(&trial.plan).unwrap().steps > 0);
}

#[test]
fn buffers_that_cannot_grow_are_an_error_with_the_size_that_fits() {
    let trial = crowd();
    let Some(mut gpu) = gpu(trial) else { return };
    let largest = std::mem::replace(&mut gpu.recorder.lease.device.largest_array, 200_000);
    let error = gpu.load(&trial.state).unwrap_err();
    // Other tests take this device from the pool.
    gpu.recorder.lease.device.largest_array = largest;
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains("grains would fit"), "{error}");
    assert_eq!(gpu.state().unwrap().hash(), trial.state.hash());
}

#[test]
fn a_device_that_runs_out_of_room_still_gives_its_state_and_can_go_on() {
    for trial in [crowd(), plants()[1]] {
        let Some(mut gpu) = gpu(trial) else { return };
        gpu.load(&trial.state).unwrap();
        let unbroken = after_epochs(trial, &mut gpu, |_| ());
        gpu.load(&trial.state).unwrap();
        let squeezed = after_epochs(trial, &mut gpu, |gpu| {
            let capacity = gpu.capacity;
            let bytes = gpu.bytes();
            gpu.shed().unwrap();
            assert!(gpu.bytes() < bytes);
            let accepted = gpu.state().unwrap();
            gpu.capacity.rows = 1 << 40;
            assert!(gpu.attempt(&trial.plan).unwrap_err().to_string().contains("no room"));
            assert_eq!(gpu.state().unwrap().hash(), accepted.hash());
            gpu.capacity.rows = capacity.rows;
        });
        assert_eq!(unbroken.hash(), squeezed.hash());
    }
}

#[test]
fn the_room_follows_the_shapes_the_laws_and_the_method() {
    let grains = 100_000_000;
    let buffer = 128 << 20;
    let dense = |trial: &Trial, free| Room::within(&trial.model, grains, [free, buffer]).dense;
    let [spheres, jacobi, lawful, shaped] =
        [&heaps()[0], &heaps()[2], plants()[0], shapes()].map(|it| dense(it, u64::MAX));
    assert!(spheres > 1_000_000 && jacobi < spheres / 3, "{spheres} {jacobi}");
    assert!(shaped < lawful && lawful < spheres / 2, "{shaped} {lawful}");
    assert!((500..1500).contains(&(100_000_000 / dense(&heaps()[0], 100_000_000))));
    let Some(adapter) = adapter() else { return };
    assert_eq!(adapter.free_bytes(100 << 20), 100 << 20);
}

#[test]
fn every_pair_of_shapes_has_the_gap_that_a_slow_search_finds() {
    let Some(mut gpu) = gpu(all_pairs_of_shapes()) else { return };
    assert_gaps_match_the_slow_search(&mut gpu);
}
