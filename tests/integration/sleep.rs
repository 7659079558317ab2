//! A bed at rest sleeps, and gives the answers of one that stays awake.

use std::fs;

use coulee::{BackendKind, Options, Scene, Simulation};
use glam::{DQuat, DVec3};
use tempfile::TempDir;

use crate::program::{column, json, read, run};
use crate::support::*;

const GAUGE: &str = "[[gauges]]\nname = 'core'\ntype = 'region'\n\
                     region = { type = 'box', min = [0, 0, 0], max = [0.04, 0.04, 0.02] }\n";

/// 250 grains of 5 mm settle in a bin within half a second. `floor` adds keys to its floor.
fn bin(duration: f64, floor: &str, rest: &str) -> String {
    let parts = fill(250, 0.0025, [0.04, 0.04, 0.025]) + FLOOR + floor + &sides(0.04) + rest;
    scene_text(duration, 0.5, &parts)
}

/// The same bed behind walls of blocks, and a lone ball on the floor outside them. It is the first grain.
fn bed_and_ball(duration: f64, speed: f64, spin: f64) -> (TempDir, Scene) {
    let blocks = [[-1, -1, 0, 5], [4, -1, 5, 5], [-1, -1, 5, 0], [-1, 4, 5, 5]].map(|corners| {
        let [a, b, c, d] = corners.map(|cm| 0.01 * f64::from(cm));
        wall("bin", &format!("type = 'box', min = [{a}, {b}, 0], max = [{c}, {d}, 0.1]"))
    });
    let rest = fill(250, 0.0025, [0.04, 0.04, 0.025]) + FLOOR + &blocks.concat();
    let table = format!("x,y,z,radius,vx,wz\n0.1,0,0.0025,0.0025,{speed},{spin}\n");
    with_table(duration, 0.5, &rest, &table)
}

/// Runs the program, and returns the seconds slept and the series.
fn sleep_and_series(text: &str, flags: &str) -> (f64, String) {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bin.toml"), text).unwrap();
    run(folder.path(), &format!("run bin.toml --no-report {flags}"), 0);
    let results = folder.path().join("bin-out");
    (
        json(&results, "summary.json")["slept_seconds"].as_f64().unwrap(),
        read(&results, "series.csv"),
    )
}

fn last(series: &str, name: &str) -> f64 {
    column(series, name).last().unwrap().parse().unwrap()
}

#[test]
fn a_sleeping_bed_keeps_its_wall_loads_and_gauge_readings() {
    let text = bin(8.0, "", &format!("{GAUGE}[output]\nsample_every = 1\n"));
    let (awake_for, awake) = sleep_and_series(&text, "--backend cpu --set solver.sleep=false");
    assert_eq!(awake_for, 0.0);
    for backend in ["cpu", "reference"].into_iter().chain(has_gpu().then_some("gpu")) {
        let (slept, series) = sleep_and_series(&text, &format!("--backend {backend}"));
        assert!(slept > 4.0, "it slept for {slept} s on {backend}");
        let load = -last(&series, "floor_fz") - last(&series, "sides_fz");
        assert_near(load / (G * last(&series, "mass")), 1.0, 2e-3);
        // Another back end settles into another packing.
        let within = if backend == "cpu" { 0.01 } else { 0.15 };
        for name in ["floor_fz", "core_packing", "core_szz", "core_coordination"] {
            assert_near(last(&series, name) / last(&awake, name), 1.0, within);
        }
    }
}

#[test]
fn a_gate_a_belt_and_a_source_each_wake_the_bed() {
    let output = "[output]\nsample_every = 6.05\n";
    let source = "[[sources]]\nname = 'feed'\nmaterial = 'grain'\nrate = 1000\nfrom = 6\n\
                  shape = { type = 'sphere', radius = 0.0025 }\n\
                  region = { type = 'box', min = [0, 0, 0.03], max = [0.04, 0.04, 0.05] }\n";
    let belt = "motions = [{ type = 'belt', velocity = [0.1, 0, 0], from = 6 }]\n";
    let cases = [
        ("until = 6\n", "", "kinetic_energy", 0.02),
        (belt, "", "wall_work", 0.2),
        ("", source, "grains", 0.0),
    ];
    for (floor, rest, name, within) in cases {
        let text = bin(6.05, floor, &format!("{rest}{output}"));
        let (slept, series) = sleep_and_series(&text, "--backend cpu");
        let (_, awake) = sleep_and_series(&text, "--backend cpu --set solver.sleep=false");
        assert!((2.0..5.5).contains(&slept), "it slept for {slept} s");
        assert_near(last(&series, name) / last(&awake, name), 1.0, within);
    }
}

#[test]
fn a_ball_that_rolls_slowly_keeps_the_bed_awake() {
    let (_folder, scene) = bed_and_ball(6.0, 0.0014, 0.0);
    let mut simulation = on(BackendKind::Cpu, &scene);
    let ball = finish(&mut simulation).remove(0);
    // Friction leaves a sliding sphere five sevenths of its speed.
    assert_near(ball.position[0], 0.1 + 0.001 * 6.0, 1e-4);
}

#[test]
fn a_body_that_slowly_gathers_speed_keeps_the_bed_awake() {
    let (_folder, scene) = bed_and_ball(4.0, 0.0, 0.0);
    let ball = "[{ name = 'ball', material = 'grain', shape = { type = 'sphere', radius = 0.0025 }, \
                position = [0.1, 0.1, 0.0025] }]";
    let tilted = scene.with("bodies", ball).with("run.gravity", "[1.4e-4, 0, -9.81]");
    let mut simulation = on(BackendKind::Reference, &tilted);
    finish(&mut simulation);
    assert_near(simulation.bodies()[0].position[0] - 0.1, 8e-4, 2e-5);
}

#[test]
fn a_ball_that_spins_in_place_turns_while_the_bed_sleeps() {
    let (_folder, scene) = bed_and_ball(20.0, 0.0, 1.0);
    let mut simulation = on(BackendKind::Cpu, &scene);
    let start = turn_of(simulation.grains().unwrap().remove(0).orientation);
    let end = turn_of(finish(&mut simulation).remove(0).orientation);
    assert_near(end.angle_between(DQuat::from_axis_angle(DVec3::Z, 20.0) * start), 0.0, 0.01);
}

#[test]
fn a_bed_that_is_saved_in_its_sleep_resumes_to_the_same_bits() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("asleep.checkpoint");
    let scene = Scene::from_toml(&bin(30.0, "", GAUGE));
    let mut unbroken = on(BackendKind::Cpu, &scene);
    unbroken.advance_to(4.0).unwrap();
    unbroken.save(&path).unwrap();
    let options = Options::default().backend(BackendKind::Cpu).threads(3);
    let mut resumed = Simulation::resume(&scene, &options, &path).unwrap();
    assert_eq!(finish(&mut resumed), finish(&mut unbroken));
    assert_eq!(resumed.sample(), unbroken.sample());
}
