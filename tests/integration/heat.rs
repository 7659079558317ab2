//! Heat, against the closed forms of a chain of balls and of a ball in a fluid.

use std::f64::consts::PI;

use coulee::{BackendKind, GrainEdit, HeatBalance, Scene};

use crate::support::*;

const R: f64 = 0.01;
const MODULUS: f64 = 1e7;
const CONDUCTIVITY: f64 = 400.0;

fn conducting(scene: Scene, heat_capacity: f64) -> Scene {
    with_property(with_property(scene, "youngs_modulus", MODULUS), "conductivity", CONDUCTIVITY)
        .with("materials.grain.heat_capacity", heat_capacity)
}

/// Through Hertz's contact between like materials, at this reduced radius.
fn conductance(load: f64, radius: f64) -> f64 {
    2.0 * CONDUCTIVITY * (1.5 * load * radius * (1.0 - 0.3 * 0.3) / MODULUS).cbrt()
}

#[track_caller]
fn assert_closes(heat: HeatBalance) {
    let gained = heat.fed + heat.walls + heat.fluid + heat.generated - heat.removed;
    assert_near(heat.stored - heat.initial, gained, 1e-5 * heat.stored);
}

#[test]
fn a_column_that_makes_heat_has_the_temperatures_of_its_closed_form() {
    const SOURCE: f64 = 1e6;
    let rows: String =
        (0..4).map(|at| format!("0,0,{},{R}\n", R * f64::from(2 * at + 1))).collect();
    let rest = format!("temperature = 300\n{FLOOR}temperature = 300\n");
    let (_folder, scene) = with_table(1.0, 0.3, &rest, &format!("x,y,z,radius\n{rows}"));
    let scene = conducting(scene, 0.5).with("materials.grain.heat_source", SOURCE);
    let power = SOURCE * mass(R) / DENSITY;
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        let mut want = 300.0;
        for (grain, above) in finish(&mut simulation).iter().zip([4.0, 3.0, 2.0, 1.0]) {
            let radius = if grain.id == 0 { R } else { 0.5 * R };
            want += above * power / conductance(above * mass(R) * G, radius);
            assert_near(grain.temperature.unwrap(), want, 0.01 * (want - 300.0));
        }
        let sample = simulation.sample();
        let heat = sample.heat.unwrap();
        assert_near(heat.generated, 4.0 * power, 1e-4 * power);
        assert_near(sample.walls[0].heat.unwrap(), heat.walls, 1e-6);
        assert_closes(heat);
    }
}

#[test]
fn a_ball_cools_in_still_air_at_a_nusselt_number_of_two() {
    let air = "temperature = 400\n[fluid]\ndensity = 1.2\nviscosity = 1.8e-5\ntemperature = 300\n\
               conductivity = 0.026\nheat_capacity = 1005\n";
    let lag = mass(R) / (4.0 * PI * 0.026 * R);
    let (_folder, scene) = lone(lag, 0.3, &format!("type = 'sphere', radius = {R}"), [0.0; 9], air);
    let scene = scene.with("run.gravity", "[0, 0, 0]").with("materials.grain.heat_capacity", 1.0);
    for mut simulation in everywhere(&scene) {
        assert_near(
            finish(&mut simulation)[0].temperature.unwrap(),
            300.0 + 100.0 / 1_f64.exp(),
            1.0,
        );
        assert_closes(simulation.sample().heat.unwrap());
    }
}

#[test]
fn feeds_sinks_and_edits_are_in_the_balance() {
    let parts = "[[sources]]\nname = 'feed'\nmaterial = 'grain'\nrate = 200\ntemperature = 500\n\
                 shape = { type = 'sphere', radius = 0.01 }\n\
                 region = { type = 'box', min = [0, 0, 0], max = [0.1, 0.1, 0.1] }\n\
                 [[sinks]]\nname = 'pit'\nbelow = -0.1\n";
    for mut simulation in everywhere(&conducting(scene(0.4, 0.3, parts), 800.0)) {
        simulation.advance_to(0.3).unwrap();
        let newest = simulation.grains().unwrap().pop().unwrap().id;
        let mut edit = GrainEdit::default();
        edit.temperature = Some(&[600.0]);
        simulation.set_grains(&[newest], &edit).unwrap();
        finish(&mut simulation);
        let sample = simulation.sample();
        let heat = sample.heat.unwrap();
        let fed = sample.mass + sample.sinks[0].mass;
        assert_near(heat.fed / (800.0 * (500.0 * fed + 100.0 * mass(R))), 1.0, 1e-4);
        assert!(heat.removed > 0.3 * heat.fed);
        assert_closes(heat);
    }
}

#[test]
fn a_sleeping_bed_warms_as_one_that_is_awake_does() {
    let bed = fill(220, 0.0025, [0.03, 0.03, 0.04]) + FLOOR + "temperature = 400\n" + &sides(0.03);
    let mut scene = conducting(scene(6.0, 0.4, &bed), 100.0);
    for key in ["rolling_resistance", "spinning_resistance"] {
        scene = with_property(scene, key, 0.1);
    }
    let warmth = |scene: &Scene| {
        let heat = sample_from(&mut on(BackendKind::Cpu, scene), 0.0).heat.unwrap();
        assert_closes(heat);
        heat.mean_temperature - 293.15
    };
    let awake = warmth(&scene.clone().with("solver.sleep", false));
    assert!((20.0..100.0).contains(&awake), "{awake}");
    assert_near(warmth(&scene) / awake, 1.0, 0.01);
    // Awake, this hour would be three million steps.
    assert_near(warmth(&scene.with("run.duration", 3600)), 400.0 - 293.15, 2.0);
}

#[test]
fn heat_that_cannot_flow_is_refused_or_warned_of() {
    let plain = scene(1.0, 0.3, &(fill(1, R, [0.1; 3]) + FLOOR));
    let hot = |scene: &Scene, kelvin: f64| scene.clone().with("walls.0.temperature", kelvin);
    assert_refused(&hot(&plain, 400.0), &["walls.0.temperature", "heat_capacity"]);
    let stored = plain.clone().with("materials.grain.heat_capacity", 800);
    assert_refused(&hot(&stored, 400.0), &["walls.0.temperature", "conductivity"]);
    assert_refused(&stored.with("materials.grain.conductivity", 1), &["youngs_modulus", "area"]);
    let whole = conducting(plain, 800.0);
    assert_refused(&hot(&whole, -5.0), &["kelvin"]);
    assert!(on(BackendKind::Cpu, &hot(&whole, 80.0)).take_warnings()[0].contains("Celsius"));
}
