//! The overlap tolerance is held, or the run says that it was not.

use coulee::{BackendKind, ErrorKind, Scene};

use crate::support::{
    FLOOR, G, everywhere, fill, finish, on, overlap, scene, sides, weight, with_table,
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
            let (reported, measured) =
                (simulation.sample().max_overlap, overlap(&simulation.grains().unwrap()));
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
