//! Every method and its options, through whole runs.

use coulee::{BackendKind, ErrorKind, Options, Scene, Simulation};

use crate::support::{
    FLOOR, G, METHODS, assert_near, everywhere, fill, finish, on, overlap, scene, sides, weight,
    with_table,
};

fn pile(duration: f64) -> Scene {
    scene(duration, 0.4, &(fill(100, 0.01, [0.09, 0.09, 0.13]) + FLOOR + &sides(0.09)))
}

#[test]
fn every_method_gives_the_closed_form_of_a_sliding_ball_under_both_laws() {
    let (_folder, scene) = with_table(0.01, 0.2, FLOOR, "x,y,z,radius,vx\n0,0,1,1,2");
    let scene = scene.with("run.time_step", 0.01).with("solver.iterations", 300);
    let relaxed = (G * 0.01 + 0.2 * 2.0) / (1.0 + 3.5 * 0.2 * 0.2);
    for (law, impulse) in [("coulomb", G * 0.01), ("relaxed", relaxed)] {
        for method in METHODS {
            let scene = scene.clone().with("solver.method", method).with("solver.friction", law);
            for mut simulation in everywhere(&scene) {
                let ball = finish(&mut simulation)[0];
                assert_near(ball.velocity[2], impulse - G * 0.01, 1e-5);
                assert_near(ball.velocity[0], 2.0 - 0.2 * impulse, 1e-5);
            }
        }
    }
}

#[test]
fn every_method_settles_a_pile_within_the_overlap_with_nothing_to_tune() {
    for method in &METHODS[1..] {
        for mut simulation in everywhere(&pile(0.4).with("solver.method", method)) {
            simulation.advance_to(0.35).unwrap();
            assert!(simulation.sample().max_overlap < 0.004, "{method}");
            let grains = finish(&mut simulation);
            let load: f64 = simulation.sample().walls.iter().map(|wall| -wall.force[2]).sum();
            assert_near(load / weight(&grains), 1.0, 0.02);
            assert!(overlap(&grains) < 0.002, "{method}");
        }
    }
}

#[test]
fn every_method_stops_at_a_tolerance_and_a_tighter_one_takes_longer() {
    let scene = pile(0.08).with("run.time_step", 0.002).with("solver.friction", "relaxed");
    for method in METHODS {
        let scene = scene.clone().with("solver.method", method);
        let [loose, tight] = [1e-3, 1e-5].map(|tolerance| {
            let solve = |mut simulation: Simulation| {
                finish(&mut simulation);
                let sample = simulation.sample();
                assert!(sample.residual > 0.0 && sample.residual <= tolerance, "{method}");
                sample.iterations
            };
            everywhere(&scene.clone().with("solver.tolerance", tolerance))
                .map(solve)
                .collect::<Vec<_>>()
        });
        assert!(
            loose.iter().zip(&tight).all(|(loose, tight)| loose < tight),
            "{loose:?} {tight:?}"
        );
    }
}

#[test]
fn a_solve_that_stops_at_its_cap_warns_once() {
    let scene = pile(0.08).with("solver.tolerance", 1e-9).with("solver.iterations", 30);
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.08).unwrap();
        let warnings = simulation.take_warnings();
        assert!(warnings.len() == 1 && warnings[0].contains("short of solver.tolerance"));
        assert_eq!(simulation.sample().iterations, 30);
    }
}

#[test]
fn anti_relaxation_cuts_the_complementarity_error_a_hundredfold() {
    let scene = pile(0.08).with("run.time_step", 0.002).with("solver.tolerance", 1e-6);
    for method in METHODS {
        let [relaxed, coulomb] = ["relaxed", "coulomb"].map(|law| {
            let scene = scene.clone().with("solver.method", method).with("solver.friction", law);
            let mut simulation = on(BackendKind::Cpu, &scene);
            simulation.advance_to(0.08).unwrap();
            simulation.sample().complementarity_error
        });
        assert!(100.0 * coulomb < relaxed, "{method}: {coulomb} {relaxed}");
    }
}

#[test]
fn a_solve_that_diverges_is_an_error_and_leaves_the_last_sound_state() {
    for mut simulation in everywhere(&pile(0.2).with("solver.omega", 6)) {
        let error = simulation.advance_to(0.2).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Simulation);
        assert!(
            error.to_string().contains("diverged") && error.to_string().contains("solver.omega")
        );
        let free_fall = G * simulation.time();
        let grains = simulation.grains().unwrap();
        assert!(grains.iter().all(|grain| grain.velocity[2].abs() < 2.0 * free_fall + 1e-9));
    }
}

#[test]
fn stabilisation_removes_its_fraction_of_an_overlap_in_each_step() {
    // The one under-relaxed iteration stops half of the approach, leaving an overlap to remove.
    let (_folder, scene) = with_table(0.02, 0.0, FLOOR, "x,y,z,radius,vz\n0,0,1,1,-0.1");
    let scene = scene.with("run.gravity", "[0, 0, 0]").with("run.time_step", 0.01);
    let scene = scene.with("solver.iterations", 1).with("solver.lambda", 0.5);
    let scene = scene.with("solver.warm_start", "cold").with("solver.stabilisation", 0.3);
    for mut simulation in everywhere(&scene) {
        assert_near(finish(&mut simulation)[0].velocity[2], 0.5 * (-0.05 + 0.3 * 0.05), 1e-5);
    }
}

/// Ordered from the top down, one sweep passes an impact through the whole column.
#[test]
fn list_order_sweeps_the_contacts_by_the_ids_of_their_grains() {
    let rows: String =
        (0..5).map(|id| format!("0,0,{},1,{}\n", 8 - 2 * id, -f64::from(id == 0))).collect();
    let (_folder, scene) = with_table(0.001, 0.0, "", &format!("x,y,z,radius,vz\n{rows}"));
    let scene = scene.with("run.gravity", "[0, 0, 0]").with("run.time_step", 0.001);
    let scene = scene.with("solver.iterations", 1).with("solver.order", "list");
    let grains = finish(&mut on(BackendKind::Reference, &scene));
    for (grain, share) in grains.iter().zip([2.0, 4.0, 8.0, 16.0, 16.0]) {
        assert_near(grain.velocity[2], -1.0 / share, 1e-4);
    }
    let error = Simulation::new(&scene, &Options::default()).err().unwrap();
    assert!(error.to_string().contains("reference"), "{error}");
}

#[test]
fn options_that_make_no_sense_together_are_refused_by_name() {
    for (table, words) in [
        ("{ method = 'apgd', omega = 0.5 }", ["solver.omega", "apgd"]),
        ("{ method = 'apgd', momentum = false }", ["solver.momentum", "apgd"]),
        ("{ method = 'jacobi', symmetric = true }", ["solver.symmetric", "gauss-seidel"]),
        ("{ method = 'block-jacobi', order = 'list' }", ["solver.order", "gauss-seidel"]),
        ("{ safeguard = true, momentum = false }", ["solver.safeguard", "relaxed"]),
        ("{ safeguard = true, friction = 'relaxed' }", ["solver.safeguard", "momentum"]),
        ("{ method = 'apdg' }", ["apdg", "did you mean `apgd`?"]),
        ("{ lambda = 1.5 }", ["solver.lambda", "to 1"]),
    ] {
        let error =
            Simulation::new(&pile(1.0).with("solver", table), &Options::default()).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(words.iter().all(|word| error.to_string().contains(word)), "{error}");
    }
}

#[test]
fn a_fixed_effort_still_finds_the_contact_that_a_blow_closes() {
    let table = "x,y,z,radius,vx\n0,0,0,1,40\n2,0,0,1,0\n4.1,0,0,1,0";
    let (_folder, scene) = with_table(0.01, 0.0, "", table);
    let scene = scene.with("run.gravity", "[0, 0, 0]").with("run.time_step", 0.01);
    for mut simulation in everywhere(&scene.with("solver.iterations", 100)) {
        assert!(overlap(&finish(&mut simulation)) < 1e-5);
    }
}
