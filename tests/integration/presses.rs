//! Walls that press with a set force or stress.

use coulee::{BackendKind, Scene};

use crate::support::*;

const R: f64 = 0.01;

fn lid(height: f64, stages: &str) -> String {
    wall("lid", &format!("type = 'plane', point = [0, 0, {height}], normal = [0, 0, -1]"))
        + &format!(
            "motions = [{}]\n",
            stages.replace('{', "{ type = 'press', direction = [0, 0, -1],")
        )
}

fn ball_under(duration: f64, stages: &str) -> (tempfile::TempDir, Scene) {
    let shape = format!("type = 'sphere', radius = {R}");
    let row = [0.0, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    lone(duration, 0.3, &shape, row, &(FLOOR.to_owned() + &lid(0.03, stages)))
}

#[test]
fn a_lid_closes_at_its_top_speed_and_then_indents_a_ball_by_hertzs_law() {
    let (_folder, scene) = ball_under(0.4, "{ force = 2, max_speed = 0.1 }");
    let indent = |load: f64| (1.5 * load * (1.0 - 0.3 * 0.3) / (1e7 * R.sqrt())).powf(2.0 / 3.0);
    for mut simulation in everywhere(&with_property(scene, "youngs_modulus", 1e7)) {
        simulation.advance_to(0.05).unwrap();
        assert_near(simulation.sample().walls[1].travel.unwrap(), 0.005, 3e-4);
        let sample = sample_from(&mut simulation, 0.3);
        assert_near(sample.walls[1].force[2], 2.0, 0.01);
        assert_near(sample.walls[0].force[2], -2.0 - mass(R) * G, 0.01);
        let want = indent(2.0) + indent(2.0 + mass(R) * G);
        assert_near(sample.walls[1].travel.unwrap() - 0.01, want, 0.03 * want);
        assert!(sample.bodies.is_empty() && sample.joints.is_empty());
    }
}

#[test]
fn a_load_follows_its_stages_and_its_ramp() {
    let stages =
        "{ force = 1, max_speed = 0.2, until = 0.2 }, { force = 5, from = 0.2, ramp = 0.2 }";
    let (_folder, scene) = ball_under(0.5, stages);
    for mut simulation in everywhere(&scene) {
        for ([from, until], want) in [([0.15, 0.2], 1.0), ([0.25, 0.35], 3.0), ([0.45, 0.5], 5.0)] {
            simulation.advance_to(from).unwrap();
            simulation.sample();
            simulation.advance_to(until).unwrap();
            assert_near(simulation.sample().walls[1].force[2], want, 0.05 * want);
        }
        finish(&mut simulation);
    }
}

#[test]
fn a_stress_acts_on_the_area_that_the_sides_enclose() {
    let lid = lid(0.09, "{ stress = 20000, max_speed = 0.3 }");
    let cell = fill(80, R, [0.09, 0.09, 0.09]) + FLOOR + &sides(0.09) + &lid;
    for mut simulation in everywhere(&scene(0.45, 0.3, &cell)) {
        let force = sample_from(&mut simulation, 0.35).walls[2].force[2];
        assert_near(force / (0.09 * 0.09), 20000.0, 200.0);
        assert!(overlap(&simulation.grains().unwrap()) < 0.002);
    }
}

#[test]
fn a_lid_gives_way_to_a_rising_floor_and_keeps_its_force() {
    let (_folder, scene) = ball_under(0.4, "{ force = 2, max_speed = 0.2 }");
    let rising = "[{ type = 'translate', velocity = [0, 0, 0.05], from = 0.2 }]";
    for mut simulation in everywhere(&scene.with("walls.0.motions", rising)) {
        let lid = sample_from(&mut simulation, 0.3).walls.remove(1);
        assert_near(lid.force[2], 2.0, 0.02);
        assert_near(lid.travel.unwrap(), 0.0, 1e-4);
        assert_near(lid.power, -2.0 * 0.05, 0.005);
    }
}

#[test]
fn a_steered_load_takes_effect() {
    let (_folder, scene) = ball_under(0.4, "{ force = 2, max_speed = 0.2 }");
    let mut simulation = on(BackendKind::Cpu, &scene);
    simulation.advance_to(0.2).unwrap();
    simulation.set("walls.lid.motions.0.force", 7).unwrap();
    assert_near(sample_from(&mut simulation, 0.3).walls[1].force[2], 7.0, 0.07);
}

#[test]
fn a_press_that_cannot_work_is_refused() {
    for (stages, words) in [
        ("{ max_speed = 1 }", ["force", "or `stress`"]),
        ("{ stress = 100 }", ["`stress`", "give a `force`"]),
        ("{ force = 1 }, { force = 2 }", ["motions.1.from", "stage before"]),
    ] {
        assert_refused(&ball_under(1.0, stages).1, &words);
    }
    let (_folder, scene) = ball_under(1.0, "{ force = 1 }");
    assert_refused(&scene.with("walls.1.motions.0.direction", "[0, 0, 1]"), &["leads away"]);
}

#[test]
fn a_locked_lid_keeps_its_load_and_hands_it_to_a_changed_scene() {
    let (folder, scene) = ball_under(0.4, "{ force = 1000, max_speed = 0.2, until = 0.2 }");
    let scene = with_property(scene, "youngs_modulus", 1e9);
    let path = folder.path().join("pressed");
    for mut simulation in everywhere(&scene) {
        assert_near(sample_from(&mut simulation, 0.35).walls[1].force[2], 1000.0, 10.0);
        simulation.save(&path).unwrap();
        let changed = (scene.clone().with("run.duration", 0.1).with("walls.1.motions", "[]"))
            .with("grains.0", format!("{{ checkpoint = {path:?} }}"));
        let sample = sample_from(&mut on(simulation.backend(), &changed), 0.05);
        assert_near(sample.walls[1].force[2], 1000.0, 10.0);
    }
}

#[test]
fn a_stress_acts_within_the_cylinder_that_lies_round_the_lid() {
    let tube = |name: &str, [low, high, radius]: [f64; 3]| {
        wall(
            name,
            &format!(
                "type = 'cylinder', from = [0, 0, {low}], to = [0, 0, {high}], radius = {radius}"
            ),
        )
    };
    let tubes = [
        tube("cell", [0.0, 0.05, 0.04]),
        tube("feed", [0.1, 0.2, 0.02]),
        tube("drain", [-0.2, -0.1, 0.03]),
    ];
    let (folder, scene) = ball_under(0.2, "{ stress = 1000, max_speed = 0.2 }");
    let path = folder.path().join("scene.toml");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + &tubes.concat()).unwrap();
    assert_refused(&scene, &["give a `force`"]);
    for shape in [
        "{ type = 'plane', point = [0, 0, 0.03], normal = [0, 0, -1] }",
        "{ type = 'disc', center = [0, 0, 0.03], normal = [0, 0, 1], radius = 0.06 }",
        "{ type = 'box', min = [-0.06, -0.06, 0.03], max = [0.06, 0.06, 0.04] }",
    ] {
        let scene = Scene::open(&path).unwrap().with("walls.1.shape", shape);
        let force = sample_from(&mut on(BackendKind::Cpu, &scene), 0.15).walls[1].force[2];
        assert_near(force, 1000.0 * std::f64::consts::PI * 0.04 * 0.04, 0.02);
    }
}

#[test]
fn hard_grains_without_weight_bear_a_press_unnipped() {
    let cell = fill(80, R, [0.09, 0.09, 0.09])
        + FLOOR
        + &sides(0.09)
        + &lid(0.09, "{ stress = 1e5, max_speed = 0.2 }");
    let mut simulation =
        on(BackendKind::Cpu, &scene(0.4, 0.3, &cell).with("run.gravity", "[0, 0, 0]"));
    assert_near(sample_from(&mut simulation, 0.3).walls[2].force[2], 810.0, 8.0);
    assert!(overlap(&simulation.grains().unwrap()) < 0.002);
}

/// Awake, the hour would be millions of steps.
#[test]
fn a_bed_sleeps_under_a_press_and_wakes_for_its_next_stage() {
    let stages = "{ force = 5, max_speed = 0.3, until = 3600 }, { force = 20, from = 3600 }";
    let cell = fill(210, 0.0025, [0.03, 0.03, 0.04]) + FLOOR + &sides(0.03) + &lid(0.04, stages);
    let scene = ["rolling_resistance", "spinning_resistance"]
        .into_iter()
        .fold(scene(3600.0, 0.4, &cell), |scene, key| with_property(scene, key, 0.1));
    let mut simulation = on(BackendKind::Cpu, &scene);
    assert_near(sample_from(&mut simulation, 1800.0).walls[2].force[2], 5.0, 0.05);
    simulation.set("run.duration", 3601).unwrap();
    assert_near(sample_from(&mut simulation, 3600.5).walls[2].force[2], 20.0, 0.2);
}
