use std::io::Write;
use std::mem::offset_of;
use std::sync::Arc;

use encase::ShaderType;
use glam::{IVec3, Mat3, UVec2, UVec3, Vec3, Vec4};
use wgpu::naga::{AddressSpace, GlobalVariable, Handle, TypeInner};

use super::capacity::Capacity;
use super::layout::{
    Body, Call, EXTRA_BYTES, FACTOR_BYTES, Form, Gauge, JOINT_ROWS_BYTES, Joint, JointStatus,
    LEVER_BYTES, Level, MOVER_BYTES, Medium, Motion, Pair, Params, Part, Quality, Referee,
    Refinement, Rules, SCAN_BLOCK, Span, Status, Surface, Touch, WORKGROUP, Zone,
};
use super::variant::Variant;
use super::{Adapter, Gpu, kernels};
use crate::ErrorKind;
use crate::backend::Backend;
use crate::verify::Trial;
use crate::verify::oracle::{
    assert_coulomb_answers_obey_the_law, assert_relaxed_answers_are_the_optimum,
};
use crate::verify::pairs::{all_pairs_of_shapes, assert_gaps_match_the_slow_search};
use crate::verify::tests::{
    MACHINES, PLANTS, SHAPES, after_epochs, assert_agrees_with_reference,
    assert_search_matches_all_pairs, assert_state_is_all_there_is, colony, crowd, heaps, machine,
    plants, shapes,
};

const ALL: Variant = Variant {
    has_bodies: true,
    has_meshes: true,
    carries_meshes: true,
    has_patches: true,
    has_moving_walls: true,
    has_laws: true,
    has_resistance: true,
    is_periodic: true,
    kinds: 63,
};

/// With no adapter it says so, past the test harness's capture.
fn gpu(trial: &Trial) -> Option<Gpu> {
    let Ok(adapter) = Adapter::best() else {
        assert!(std::env::var_os("COULEE_REQUIRE_GPU").is_none(), "there is no GPU adapter");
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        writeln!(std::io::stderr(), "SKIPPED, as there is no GPU adapter: {test}").unwrap();
        return None;
    };
    Some(Gpu::new(&adapter, Arc::clone(&trial.model)).unwrap())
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

// One test to a variant of the shaders, so that no two threads compile the same.
#[test]
fn spheres_agree_with_the_reference_and_keep_their_bits() {
    assert_sound(&heaps()[..SHAPES], &[&heaps()[0], &heaps()[4], &heaps()[6], crowd()]);
    assert_capacity_has_no_say(crowd());
}

#[test]
fn shapes_agree_with_the_reference_and_keep_their_bits() {
    assert_sound(&heaps()[SHAPES..MACHINES], &[shapes()]);
    assert_capacity_has_no_say(shapes());
}

#[test]
fn a_machine_agrees_with_the_reference_and_keeps_its_bits() {
    assert_sound(&heaps()[MACHINES..PLANTS], &[machine()]);
    assert_capacity_has_no_say(machine());
}

#[test]
fn plants_and_a_colony_agree_with_the_reference_and_keep_their_bits() {
    assert_sound(&heaps()[PLANTS..], &[plants()[0], plants()[1], colony()]);
    plants().into_iter().for_each(assert_capacity_has_no_say);
}

/// `compared` go stage by stage against the reference; `exported` are saved and loaded on the way.
fn assert_sound(compared: &[Trial], exported: &[&Trial]) {
    for trial in compared {
        let Some(mut gpu) = gpu(trial) else { return };
        assert_agrees_with_reference(trial, &mut gpu);
    }
    for trial in exported {
        let Some(mut gpu) = gpu(trial) else { return };
        assert_state_is_all_there_is(trial, &mut gpu);
    }
}

fn assert_capacity_has_no_say(trial: &Trial) {
    let Some(mut gpu) = gpu(trial) else { return };
    let grains = trial.state.grains.len() as u64;
    let tiny = Capacity { grains, rounds: 1, solves: 1, ..Capacity::default() };
    let (lists, colours) = (40 * grains, 48);
    let large = Capacity {
        pairs: lists,
        rows: lists,
        copies: lists,
        colours,
        rounds: 200,
        solves: 12,
        ..tiny
    };
    let [from_tiny, from_large] = [tiny, large].map(|capacity| {
        gpu.load_within(&trial.state, capacity).unwrap();
        let state = after_epochs(trial, &mut gpu, |_| ());
        assert!(gpu.capacity.copies > 0 && gpu.capacity.pairs > trial.state.contacts.len() as u64);
        state.hash()
    });
    assert_eq!(from_tiny, from_large);
}

#[test]
fn a_scan_of_more_than_65535_workgroups_reaches_every_item() {
    let Some(mut gpu) = gpu(&heaps()[0]) else { return };
    let count = 66_000 * WORKGROUP + 7;
    assert!(count / SCAN_BLOCK > WORKGROUP);
    gpu.load(&heaps()[0].state).unwrap();
    for (name, items) in [("buckets", count), ("block_totals", count.div_ceil(SCAN_BLOCK))] {
        assert!(gpu.buffers.provide(&gpu.device, name, 4 * u64::from(items)));
    }
    let values: Vec<u32> = (0..count).map(|index| index % 7).collect();
    gpu.buffers.write(&gpu.device, "buckets", &values);
    gpu.scan(count, &[("values", "buckets")]).unwrap();
    gpu.submit().unwrap();
    let mut total = 0;
    for (value, before) in values.iter().zip(gpu.download::<u32>("buckets", count).unwrap()) {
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
    for name in ["pair_starts", "degrees", "hubs", "copy_spans"] {
        assert!(gpu.buffers.provide(&gpu.device, name, 8 * u64::from(count + 1)));
    }
    gpu.accepted.survivors = count;
    gpu.upload_plan(&trial.plan);
    gpu.buffers.write(&gpu.device, "degrees", &vec![100_u32; count as usize]);
    gpu.dispatch("after_counting", super::recorder::Threads::Count(1)).unwrap();
    gpu.dispatch(
        "count_copies",
        super::recorder::Threads::Scheduled(super::layout::launch::EACH_GRAIN),
    )
    .unwrap();
    assert_eq!(gpu.read_report().unwrap().block.hubs, count);
}

#[test]
fn a_lost_device_is_an_error_and_is_not_handed_on() {
    let trial = &heaps()[0];
    let Some(mut gpu) = gpu(trial) else { return };
    gpu.load(&trial.state).unwrap();
    gpu.attempt(&trial.plan).unwrap();
    gpu.device.raw.destroy();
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
    gpu.device.largest_buffer = 200_000;
    let error = gpu.load(&trial.state).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Device);
    assert!(error.to_string().contains("grains would fit"), "{error}");
}

/// The size of a struct in the shaders, and the name and offset of each member.
fn shader_layout(name: &str) -> (usize, Vec<(String, usize)>) {
    let wanted =
        kernels::modules(ALL).filter(|it| ["gauges", "integrate", "joints"].contains(&it.0));
    let modules: Vec<_> =
        wanted.map(|(name, text)| kernels::parse(name, &text, ALL).unwrap().1).collect();
    let mut types = modules.iter().flat_map(|module| module.types.iter());
    let found = types.find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
    let TypeInner::Struct { members, span } = &found.1.inner else { panic!("{name} is no struct") };
    (
        *span as usize,
        members.iter().map(|it| (it.name.clone().unwrap(), it.offset as usize)).collect(),
    )
}

#[test]
fn storage_structs_are_laid_out_as_the_shaders_have_them() {
    macro_rules! check {
        ($name:ident { $($field:ident),* }) => {
            let fields = vec![$((stringify!($field).to_owned(), offset_of!($name, $field))),*];
            assert_eq!((size_of::<$name>(), fields), shader_layout(stringify!($name)));
        };
    }
    check!(Call { index, flag, beta });
    check!(Pair { grain, partner, slots });
    check!(Span { start, rows, first_pair, pairs });
    check!(Motion { velocity, inverse_mass, spin, share });
    check!(Surface {
        anchor_low,
        kind,
        anchor_high,
        material,
        vector,
        wall,
        segment,
        turn,
        velocity,
        path,
        spin,
        angle,
        belt,
        from_pivot
    });
    check!(Zone { anchor_low, kind, anchor_high, number, near, far });
    check!(Gauge { zone, direction, level, counts, kind, wall, first_triangle, first, stride });
    check!(Body {
        low,
        room,
        high,
        inverse_mass,
        orientation,
        velocity,
        inner_radius,
        angular_velocity,
        swing,
        inverse_inertia,
        form,
        outer_radius,
        parts,
        ignores_grains,
        padding
    });
    check!(Part { offset, form, turn, radius, inner, padding });
    check!(Joint {
        anchor_low,
        kind,
        anchor_high,
        has_motor,
        arms,
        turns,
        spring,
        softness,
        ends,
        blocks,
        limits,
        width,
        length,
        strength,
        catch_up,
        aims
    });
    check!(JointStatus { impulse, position, twist, error, effort, work, padding });
    assert_eq!(
        [JOINT_ROWS_BYTES, FACTOR_BYTES],
        ["JointRows", "Block"].map(|name| shader_layout(name).0 as u64)
    );
    check!(Form { size, kind, gyration, inner, force, outer, growth, core, members });
    check!(Touch { at, radius, history, feature, next, gap, approach });
    check!(Refinement {
        round,
        is_over,
        rows,
        most_rows,
        step_iterations,
        iterations,
        rounds,
        most_rounds,
        capped,
        ran_short
    });
    assert_eq!(
        ["Mover", "Lever", "Extra"].map(|name| shader_layout(name).0 as u64),
        [MOVER_BYTES, LEVER_BYTES, EXTRA_BYTES[1]]
    );
    check!(Quality { iteration, residual, violation, complementarity, objective, change, damping });
    check!(Referee {
        accepted,
        improved,
        probing,
        done,
        beta,
        lipschitz,
        theta,
        trials,
        first_residual,
        latest,
        best
    });
    check!(Status {
        pairs,
        padded_pairs,
        colours,
        crowded_colours,
        overflowed,
        uncoloured,
        stopped,
        steps,
        rows,
        excess,
        final_excess,
        refereed,
        iterations,
        unconverged,
        diverged,
        referee,
        constraints,
        divisions,
        refinement,
        touches,
        overlaps,
        copies,
        hubs,
        levels,
        spent,
        wall_ends,
        caught,
        markers,
        known,
        highest,
        by_colour
    });
}

#[test]
fn the_uniform_is_laid_out_as_the_shaders_have_it() {
    let first_set_word =
        |params: &Params| params.bytes().iter().position(|&byte| byte != 0).unwrap() / 4 * 4;
    macro_rules! offsets {
        ($($($field:ident).+ $([$index:literal].$inner:ident)? = $value:expr),*) => {
            vec![$({
                let mut params = Params::default();
                params.$($field).+$([$index].$inner)? = $value;
                ([$(stringify!($field)),+ $(, stringify!($inner))?].last().unwrap().to_string(), first_set_word(&params))
            }),*]
        };
    }
    let mut fields = offsets!(
        gravity = Vec3::X,
        seconds = 1.0,
        fall = Vec3::X,
        epoch_seconds = 1.0,
        warm_rate = 1.0,
        warmth = 1.0,
        easing = 1.0,
        easing_stress = 1.0,
        inherited = 1.0,
        firmness = 1.0,
        recovery = 1.0,
        weight = 1.0,
        skin = 1.0,
        margin = 1.0,
        excess_limit = 1.0,
        first_allowance = 1.0,
        least_radius = 1.0,
        old_grains = 1,
        known = 1,
        grains = 1,
        pair_capacity = 1,
        copy_capacity = 1,
        colour_budget = 1,
        walls = 1,
        bodies = 1,
        marker_pairs = 1,
        sinks = 1,
        materials = 1,
        buckets = 1,
        finest = 1,
        fall_per_gravity = 1.0,
        slack = 1.0,
        next_id = 1,
        row_capacity = 1,
        most_rounds = 1,
        round_budget = 1,
        bounce_speed = 1.0,
        gauges = 1,
        lists_catch = 1,
        first_triangle = 1,
        most_parts = 1,
        joints = 1,
        islands = 1,
        period_start = [1; 3].into(),
        period_size = [1; 3].into()
    );
    let medium = offsets!(
        medium.freedom = Vec3::X,
        medium.drag = 1.0,
        medium.anchor_low = UVec3::X,
        medium.seed = 1,
        medium.anchor_high = IVec3::X,
        medium.pull = Vec3::X,
        medium.gradient = Mat3::IDENTITY
    );
    let rules = offsets!(
        rules.rates = Vec4::X,
        rules.relaxed = 1,
        rules.apgd = 1,
        rules.safeguard = 1,
        rules.cold = 1,
        rules.may_diverge = 1,
        rules.by_trace = 1,
        rules.most_iterations = UVec2::X,
        rules.most_trials = UVec2::X,
        rules.tolerance = 1.0,
        rules.per_speed = 1.0,
        rules.harmless = 1.0,
        rules.probe = 1.0,
        rules.hub_degree = 1,
        rules.blocks = 1,
        rules.split_groups = 1
    );
    let level =
        offsets!(levels[0].strides = UVec3::X, levels[0].origin = 1, levels[0].rows = UVec2::X);
    for (field, name, size, members) in [
        ("medium", "Medium", Medium::min_size(), medium),
        ("rules", "Rules", Rules::min_size(), rules),
        ("levels", "Level", Level::min_size(), level),
    ] {
        let start = members[0].1;
        fields.push((field.into(), start));
        let members = members.into_iter().map(|(name, offset)| (name, offset - start)).collect();
        assert_eq!((size.get() as usize, members), shader_layout(name));
    }
    assert_eq!((Params::min_size().get() as usize, fields), shader_layout("Params"));
}

#[test]
fn every_shader_is_valid_without_optional_features() {
    for variant in [ALL, Variant { kinds: 0, ..ALL }, Variant::default()] {
        for (name, text) in kernels::modules(variant) {
            let (_, module, info) =
                kernels::parse(name, &text, variant).unwrap_or_else(|error| panic!("{error}"));
            for (index, entry) in module.entry_points.iter().enumerate() {
                let is_bound = |(handle, it): &(Handle<GlobalVariable>, &GlobalVariable)| {
                    matches!(it.space, AddressSpace::Storage { .. })
                        && !info.get_entry_point(index)[*handle].is_empty()
                };
                let buffers = module.global_variables.iter().filter(is_bound).count();
                assert!(buffers <= 16, "{} binds {buffers} buffers", entry.name);
            }
        }
    }
}

#[test]
fn every_pair_of_shapes_has_the_gap_that_a_slow_search_finds() {
    let Some(mut gpu) = gpu(all_pairs_of_shapes()) else { return };
    assert_gaps_match_the_slow_search(&mut gpu);
}
