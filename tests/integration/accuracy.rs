//! The overlap tolerance is held, or the run says that it was not.

use coulee::{BackendKind, ErrorKind, Scene};

use crate::support::{
    FLOOR, G, everywhere, fill, finish, on, overlap, scene, sides, wall, weight, with_table,
};

fn pour() -> Scene {
    scene(0.4, 0.5, &(fill(600, 0.01, [0.14, 0.14, 0.5]) + FLOOR + &sides(0.14)))
}

#[test]
fn a_tighter_tolerance_is_held_and_reported_honestly() {
    let steps = [0.002, 0.0002].map(|tolerance| {
        let mut simulation = on(BackendKind::Cpu, &pour().with("solver.overlap", tolerance));
        for sample in 1..20 {
            simulation.advance_to(0.02 * f64::from(sample)).unwrap();
            let reported = simulation.sample().max_overlap;
            let measured = overlap(&simulation.grains().unwrap());
            assert!(
                measured <= reported + 1e-6 && reported <= 2.0 * tolerance,
                "{measured} {reported}"
            );
        }
        assert!(overlap(&finish(&mut simulation)) <= tolerance);
        simulation.sample().time_step
    });
    assert!(steps[1] < steps[0]);
}

#[test]
fn with_a_fixed_step_the_sweeps_adapt() {
    let mut simulation = on(BackendKind::Cpu, &pour().with("run.time_step", 0.004));
    let mut most = 0;
    for sample in 1..=20 {
        simulation.advance_to(0.02 * f64::from(sample)).unwrap();
        let sample = simulation.sample();
        assert!((sample.time_step - 0.004).abs() < 1e-12);
        most = most.max(sample.iterations);
    }
    assert!(most > 30 && overlap(&finish(&mut simulation)) <= 0.002);
}

#[test]
fn a_run_that_cannot_adapt_warns_and_names_the_cure() {
    let mut simulation =
        on(BackendKind::Cpu, &pour().with("run.time_step", 0.004).with("solver.iterations", 3));
    simulation.advance_to(0.4).unwrap();
    let warnings = simulation.take_warnings();
    assert!(
        warnings
            .iter()
            .any(|line| line.contains("above solver.overlap")
                && line.contains("remove run.time_step"))
    );
    assert!(warnings.len() < 10, "{warnings:?}");
}

#[test]
fn grains_that_start_overlapped_are_eased_apart_not_launched() {
    let site =
        |index: u32| [index % 3, index / 3 % 3, index / 9].map(|step| 0.058 * f64::from(step));
    let rows = (0..45).map(site).map(|[x, y, z]| format!("{x},{y},{},0.03\n", z + 0.029));
    let (_folder, scene) =
        with_table(0.5, 0.5, FLOOR, &("x,y,z,radius\n".to_owned() + &rows.collect::<String>()));
    for mut simulation in everywhere(&scene) {
        assert!(simulation.take_warnings()[0].contains("start overlapped"));
        assert!(simulation.sample().max_overlap > 0.03);
        let limit =
            0.5 * weight(&simulation.grains().unwrap()) / G * (0.2 * (G * 0.06).sqrt()).powi(2);
        for sample in 1..=15 {
            simulation.advance_to(0.01 * f64::from(sample)).unwrap();
            assert!(simulation.sample().kinetic_energy < limit);
        }
        assert!(overlap(&finish(&mut simulation)) < 0.002);
    }
}

#[test]
fn a_velocity_that_overflows_stops_the_run_and_names_the_grain() {
    let (_folder, scene) =
        with_table(1.0, 0.3, "", "x,y,z,radius,vx\n0,0,0,1e-6,0\n0,1,0,1e-6,9e14");
    for mut simulation in everywhere(&scene) {
        let error = simulation.advance_to(1.0).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Simulation);
        // Double precision holds that speed, but no step is short enough for it.
        let cause = if simulation.backend() == BackendKind::Reference {
            "cannot move the clock"
        } else {
            "grain 1 "
        };
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(simulation.grains().unwrap().len(), 2);
    }
}

#[test]
fn samples_a_sliver_apart_leave_a_bed_at_rest() {
    let scene = scene(2.0, 0.5, &(fill(50, 0.005, [0.04, 0.04, 0.06]) + FLOOR + &sides(0.04)));
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(1.0).unwrap();
        let weight = weight(&simulation.grains().unwrap());
        simulation.sample();
        for (count, sliver) in (1..).zip([1e-11, 1e-8, 1e-6, 2e-5, 1e-4]) {
            for time in [0.0, sliver].map(|later| 1.0 + 0.01 * f64::from(count) + later) {
                simulation.advance_to(time).unwrap();
                let sample = simulation.sample();
                assert!(sample.time == time && sample.kinetic_energy < 1e-4 * weight * 0.01);
                let load: f64 = sample.walls.iter().map(|wall| -wall.force[2]).sum();
                assert!((load / weight - 1.0).abs() < 0.02, "{load} after {sliver}");
            }
        }
    }
}

#[test]
fn a_ball_does_not_bounce_off_a_bead_of_a_thousandth_its_mass() {
    let table = "x,y,z,radius,vz\n0,0,0.001,0.001,0\n0,0,0.0125,0.01,-2";
    let (_folder, scene) = with_table(0.02, 0.5, FLOOR, table);
    for mut simulation in everywhere(&scene) {
        for sample in 1..=20 {
            simulation.advance_to(0.001 * f64::from(sample)).unwrap();
            let rising = simulation.grains().unwrap()[1].velocity[2];
            assert!(rising < 0.1 * 2.0, "{rising}");
        }
    }
}

#[test]
fn an_overlapped_bed_with_no_room_waits_for_its_lid_to_open() {
    let site = |index: u32| {
        [index % 4, index / 4 % 4, index / 16].map(|step| 0.0099 * (f64::from(step) + 0.5))
    };
    let rows: String = (0..64).map(site).map(|[x, y, z]| format!("{x},{y},{z},0.005\n")).collect();
    let lid = wall("lid", "type = 'plane', point = [0, 0, 0.0396], normal = [0, 0, -1]")
        + "until = 0.1\n";
    let (_folder, scene) =
        with_table(0.11, 0.5, &(sides(0.0396) + FLOOR + &lid), &format!("x,y,z,radius\n{rows}"));
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.11).unwrap();
        let fastest =
            simulation.grains().unwrap().iter().map(|grain| grain.velocity[2]).fold(0.0, f64::max);
        assert!(fastest < (G * 0.01).sqrt() && simulation.sample().max_overlap < 0.02, "{fastest}");
        assert!(simulation.take_warnings().last().unwrap().contains("more room"));
    }
}

#[test]
fn a_step_far_too_long_still_lets_nothing_through_a_thin_floor() {
    let plate = wall("plate", "type = 'disc', center = [0, 0, 0], normal = [0, 0, 1], radius = 1");
    let parts = fill(150, 0.005, [0.035, 0.035, 0.4]) + &plate + &sides(0.035);
    for (step, sweeps) in [(0.02, 16), (0.005, 2)] {
        let scene =
            scene(0.4, 0.3, &parts).with("run.time_step", step).with("solver.iterations", sweeps);
        for mut simulation in everywhere(&scene) {
            simulation.advance_to(0.4).unwrap();
            assert!(simulation.grains().unwrap().iter().all(|grain| grain.position[2] > 0.0));
            let warnings = simulation.take_warnings().concat();
            assert!(warnings.contains("above solver.overlap"), "{warnings}");
            assert!(
                sweeps > 2 || warnings.contains("more than solver.iterations = 2"),
                "{warnings}"
            );
        }
    }
}
