//! Slightly elastic contact, Hertz's law, and the rigid contact of the papers.

use std::f64::consts::PI;

use coulee::{BackendKind, Scene};

use crate::support::*;

const R: f64 = 0.02;
const BALL: &str = "type = 'sphere', radius = 0.02";

/// The force is this coefficient times the overlap to the power of 3/2. Each side has a modulus and
/// Poisson's ratio.
fn hertz(sides: &[(f64, f64)], reduced_radius: f64) -> f64 {
    let compliance: f64 =
        sides.iter().map(|(modulus, ratio)| (1.0 - ratio * ratio) / modulus).sum();
    4.0 / 3.0 * reduced_radius.sqrt() / compliance
}

fn lid(height: f64, speed: f64, until: f64) -> String {
    wall("lid", &format!("type = 'plane', point = [0, 0, {height}], normal = [0, 0, -1]"))
        + &format!(
            "motions = [{{ type = 'translate', velocity = [0, 0, {}], until = {until} }}]\n",
            -speed
        )
}

fn poured_tube() -> Scene {
    let tube =
        wall("tube", "type = 'cylinder', from = [0, 0, 0], to = [0, 0, 0.5], radius = 0.028");
    let feed = "[[sources]]\nname = 'feed'\nmaterial = 'grain'\nrate = 700\nuntil = 1\n\
                sizes = { type = 'uniform', min = 0.009, max = 0.011 }\n\
                region = { type = 'cylinder', from = [0, 0, 0.3], to = [0, 0, 0.45], radius = 0.028 }\n";
    scene(1.8, 0.5, &(tube + FLOOR + feed))
}

/// Each share is a mean of three pours, as one pour alone scatters by a tenth.
#[test]
fn the_floor_of_a_silo_bears_the_same_share_whatever_the_effort() {
    let share = |key: &str, value: f64| {
        let pour = |seed: u32| {
            let scene = poured_tube().with(key, value).with("run.seed", seed);
            let mut simulation = on(BackendKind::Cpu, &scene);
            let sample = sample_from(&mut simulation, 1.6);
            let floor = sample.walls.iter().find(|it| it.name == "floor").unwrap();
            -floor.force[2] / weight(&simulation.grains().unwrap())
        };
        (1..=3).map(pour).sum::<f64>() / 3.0
    };
    let usual = share("solver.overlap", 0.002);
    assert!(usual < 0.75, "the wall bears only {}", 1.0 - usual);
    assert_near(share("solver.iterations", 60.0), usual, 0.08);
    assert_near(share("solver.overlap", 0.001), usual, 0.08);
}

#[test]
fn the_default_spring_holds_any_load_within_the_tolerance_and_rigid_contact_does_not_give() {
    let pair = body("low", BALL, [0.0, 0.0, R], "mass = 1")
        + &body("high", BALL, [0.0, 0.0, 3.0 * R], "mass = 100");
    for tolerance in [0.002, 0.0002] {
        let scene = scene(0.3, 0.5, &(pair.clone() + FLOOR)).with("solver.overlap", tolerance);
        let sunk = |mut simulation: coulee::Simulation| {
            (R - sample_from(&mut simulation, 0.2).bodies[0].position[2]) / (2.0 * R * tolerance)
        };
        everywhere(&scene).map(sunk).for_each(|share| assert_near(share, 0.5, 0.3));
        let rigid = scene
            .with("solver.contact", "rigid")
            .with("solver.tolerance", 1e-7)
            .with("solver.iterations", 5000);
        assert_near(sunk(on(BackendKind::Reference, &rigid)), 0.0, 0.001);
    }
}

#[test]
fn a_ball_sinks_into_a_floor_as_hertz_says_whichever_has_a_modulus() {
    let (_folder, grain) = lone(1.0, 0.5, BALL, [0.0, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], FLOOR);
    let soft = |scene: &Scene| scene.clone().with("materials.grain.youngs_modulus", 1e6);
    let both = soft(&grain)
        .with("materials.wall.youngs_modulus", 3e6)
        .with("materials.wall.poisson_ratio", 0.45);
    let sinking = |sides| (mass(R) * G / hertz(sides, R)).powf(2.0 / 3.0);
    for (scene, want) in
        [(soft(&grain), sinking(&[(1e6, 0.3)])), (both, sinking(&[(1e6, 0.3), (3e6, 0.45)]))]
    {
        for mut simulation in everywhere(&scene) {
            assert_near((R - finish(&mut simulation)[0].position[2]) / want, 1.0, 0.01);
            let stored = 0.4 * mass(R) * G * want;
            assert_near(simulation.sample().energy.elastic / stored, 1.0, 0.02);
        }
    }
    for mut simulation in
        everywhere(&soft(&scene(1.0, 0.5, &(body("ball", BALL, [0.0, 0.0, R], "") + FLOOR))))
    {
        let height = sample_from(&mut simulation, 0.9).bodies[0].position[2];
        assert_near((R - height) / sinking(&[(1e6, 0.3)]), 1.0, 0.01);
    }
}

#[test]
fn an_oedometer_on_a_column_follows_hertz_and_stores_the_work_of_its_lid() {
    let rows: String =
        (0..5).map(|level| format!("0,0,{},{R}\n", R * f64::from(2 * level + 1))).collect();
    let travel = 0.3 * R;
    let (_folder, scene) = with_table(
        1.2,
        0.5,
        &(lid(10.0 * R, travel, 1.0) + FLOOR),
        &format!("x,y,z,radius\n{rows}"),
    );
    let scene = scene.with("materials.grain.youngs_modulus", 1e7).with("run.gravity", "[0, 0, 0]");
    let [on_wall, on_ball] = [hertz(&[(1e7, 0.3)], R), hertz(&[(1e7, 0.3); 2], R / 2.0)];
    let force =
        (travel / (2.0 * on_wall.powf(-2.0 / 3.0) + 4.0 * on_ball.powf(-2.0 / 3.0))).powf(1.5);
    for mut simulation in everywhere(&scene) {
        let sample = sample_from(&mut simulation, 1.1);
        assert_near(sample.walls[0].force[2] / force, 1.0, 0.01);
        assert_near(sample.energy.elastic / (0.4 * force * travel), 1.0, 0.02);
        assert_near(sample.energy.walls / sample.energy.elastic, 1.0, 0.05);
    }
}

#[test]
fn a_bead_of_real_glass_resists_a_press_as_hertz_says_and_gives_its_work_back() {
    let radius = 0.005;
    let travel = 1e-4;
    let press = wall("lid", "type = 'plane', point = [0, 0, 0.01], normal = [0, 0, -1]")
        + "motions = [{ type = 'translate', velocity = [0, 0, -0.002], until = 0.05 }, \
           { type = 'translate', velocity = [0, 0, 0.002], from = 0.05 }]\n";
    let (_folder, scene) = with_table(0.11, 0.3, &(press + FLOOR), "x,y,z,radius\n0,0,0.005,0.005");
    let force = hertz(&[(7e10, 0.3)], radius) * f64::powf(travel / 2.0, 1.5);
    for mut simulation in everywhere(&scene.with("materials.grain.youngs_modulus", 7e10)) {
        simulation.advance_to(0.0498).unwrap();
        simulation.sample();
        simulation.advance_to(0.0502).unwrap();
        assert_near(simulation.sample().walls[0].force[2] / force, 1.0, 0.02);
        assert_near(
            sample_from(&mut simulation, 0.1).energy.walls / (0.4 * force * travel),
            0.0,
            0.03,
        );
    }
}

#[test]
fn a_platen_is_flat_however_thin_and_lying_shapes_keep_their_restitution() {
    let platen = body(
        "platen",
        "type = 'box', size = [0.1, 0.1, 0.002]",
        [0.0, 0.0, 2.0 * R + 0.001],
        "mass = 0.5",
    ) + &joint("guide", "prismatic", ["platen", "world"], "axis = [0, 0, 1]");
    let (_folder, pressed) =
        lone(1.0, 0.5, BALL, [0.0, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], &(platen + FLOOR));
    let sinking = |load: f64, sides| (load * G / hertz(sides, R)).powf(2.0 / 3.0);
    let want = sinking(0.5, &[(1e8, 0.3); 2]) + sinking(0.5 + mass(R), &[(1e8, 0.3)]);
    for mut simulation in everywhere(&pressed.with("materials.grain.youngs_modulus", 1e8)) {
        assert_near(-sample_from(&mut simulation, 0.9).joints[0].position / want, 1.0, 0.02);
    }
    for (shape, turn) in [
        ("type = 'box', size = [0.1, 0.08, 0.04]", 0),
        ("type = 'capsule', radius = 0.02, length = 0.1", 1),
    ] {
        let falling = body(
            "it",
            shape,
            [0.0, 0.0, 0.021],
            &format!("velocity = [0, 0, -1]\norientation = [1, {turn}, 0, 0]"),
        );
        let scene = with_property(scene(0.03, 0.0, &(falling + FLOOR)), "restitution", 0.6)
            .with("run.gravity", "[0, 0, 0]");
        for mut simulation in everywhere(&scene.with("materials.grain.youngs_modulus", 3e6)) {
            assert_near(sample_from(&mut simulation, 0.0).bodies[0].velocity[2], 0.6, 0.03);
        }
    }
}

#[test]
fn a_soft_blow_is_as_deep_as_hertz_says_and_ends_with_its_restitution() {
    let row = [0.0, 0.0, 1.01 * R, 0.0, 0.0, -0.5, 0.0, 0.0, 0.0];
    let (_folder, scene) = lone(0.02, 0.0, BALL, row, FLOOR);
    let scene = scene.with("materials.grain.youngs_modulus", 1e6).with("run.gravity", "[0, 0, 0]");
    let deepest = (1.25 * mass(R) * 0.25 / hertz(&[(1e6, 0.3)], R)).powf(0.4);
    for restitution in [1.0, 0.5] {
        for mut simulation in everywhere(&with_property(scene.clone(), "restitution", restitution))
        {
            assert_near(finish(&mut simulation)[0].velocity[2], 0.5 * restitution, 0.015);
            let depth = simulation.sample().max_overlap * 2.0 * R / deepest;
            assert!(restitution < 1.0 || (depth - 1.0).abs() < 0.03, "{depth}");
        }
    }
}

#[test]
fn a_pour_of_stiff_grains_does_not_shrink_its_steps_to_follow_every_blow() {
    let scene = scene(0.2, 0.3, &(fill(1500, 0.001, [0.012, 0.01, 0.25]) + FLOOR + &sides(0.012)));
    let steps = |scene: Scene| {
        let mut simulation = on(BackendKind::Cpu, &with_property(scene, "restitution", 0.5));
        let mut in_span = |count: u32| {
            simulation.advance_to(0.002 * f64::from(count)).unwrap();
            0.002 / simulation.sample().time_step
        };
        (1..=100).map(&mut in_span).sum::<f64>()
    };
    let ratio = steps(scene.clone().with("materials.grain.youngs_modulus", 1e9)) / steps(scene);
    assert!(ratio < 2.0, "{ratio}");
}

#[test]
fn moduli_that_cannot_be_meant_are_refused() {
    let scene = scene(1.0, 0.5, &fill(1, R, [1.0; 3]));
    let with_modulus = |pascals: f64| scene.clone().with("materials.grain.youngs_modulus", pascals);
    assert_refused(&with_modulus(70.0), &["youngs_modulus", "in Pa"]);
    assert_refused(
        &with_modulus(1e7).with("materials.grain.poisson_ratio", 0.7),
        &["poisson_ratio"],
    );
    assert_refused(
        &with_modulus(1e7).with("solver.contact", "rigid"),
        &["rigid", "youngs_modulus"],
    );
}

/// A block of grains that start 1.6% too close. `roof` is any walls that confine it.
fn overlapped_bed(roof: &str) -> (tempfile::TempDir, Scene) {
    let pitch = 2.0 * R * 0.984;
    let site = |at: u32| {
        let [x, y, z] = [at % 3, at / 3 % 3, at / 9].map(|index| R + pitch * f64::from(index));
        format!("{x},{y},{z},{R}\n")
    };
    let rows: String = (0..36).map(site).collect();
    with_table(1.0, 0.5, &(FLOOR.to_owned() + roof), &format!("x,y,z,radius\n{rows}"))
}

#[test]
fn a_bed_that_starts_overlapped_never_gets_worse_and_says_what_is_left() {
    let width = 2.0 * R * (1.0 + 2.0 * 0.984);
    for (walls, is_free) in [(String::new(), true), (sides(width), false)] {
        let (_folder, scene) = overlapped_bed(&walls);
        for mut simulation in everywhere(&scene) {
            assert!(simulation.take_warnings()[0].contains("start overlapped"));
            simulation.advance_to(1.0).unwrap();
            assert!(simulation.sample().max_overlap < 0.0185);
            let left = overlap(&simulation.grains().unwrap());
            let warnings = simulation.take_warnings();
            assert!(left < if is_free { 0.002 } else { 0.0175 }, "{left}");
            assert_eq!(
                warnings.iter().any(|it| it.contains("that it started with")),
                !is_free,
                "{warnings:?}"
            );
        }
    }
}

#[test]
fn a_bed_from_a_soft_sphere_code_keeps_its_overlaps_as_loads() {
    let sunk = |balls: f64, sides: &[(f64, f64)], radius| {
        (balls * DENSITY * 4.0 / 3.0 * PI * R.powi(3) * G / hertz(sides, radius)).powf(2.0 / 3.0)
    };
    let low = R - sunk(2.0, &[(1e5, 0.3)], R);
    let high = low + 2.0 * R - sunk(1.0, &[(1e5, 0.3); 2], R / 2.0);
    let (_folder, scene) =
        with_table(0.3, 0.5, FLOOR, &format!("x,y,z,radius\n0,0,{low},{R}\n0,0,{high},{R}"));
    for mut simulation in everywhere(&scene.with("materials.grain.youngs_modulus", 1e5)) {
        assert_near(finish(&mut simulation)[1].position[2], high, 0.02 * (3.0 * R - high));
    }
}
