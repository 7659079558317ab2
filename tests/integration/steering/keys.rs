//! The keys of a running scene are changed.

use std::f64::consts::FRAC_PI_2;

use coulee::BackendKind;

use super::*;
use crate::support::{FLOOR, G, body, everywhere, joint, mass, on, wall, with_property};

fn on_floor(friction: f64, keys: &str) -> Scene {
    scene_of(&[ball([0.0, 0.0, RADIUS])], friction, &format!("{FLOOR}{keys}\n"))
}

#[test]
fn a_lift_goes_on_from_where_it_is() {
    let scene = on_floor(0.5, "motions = [{ type = 'translate', velocity = [0, 0, 0.1] }]");
    for mut simulation in everywhere(&scene) {
        advance(&mut simulation, 0.5);
        simulation.set("walls.floor.motions.0.velocity", "[0, 0, 0.3]").unwrap();
        advance(&mut simulation, 1.0);
        assert_near(simulation.grains().unwrap()[0].position[2], 0.21, 1e-4);
        let work = simulation.sample().energy.walls;
        assert_near(work / mass(RADIUS), 0.2 * G + 0.07, 0.03);
        simulation.set("walls.floor.motions", "[]").unwrap();
        advance(&mut simulation, 1.5);
        assert_near(simulation.grains().unwrap()[0].position[2], 0.21, 1e-4);
    }
}

#[test]
fn a_wall_that_stood_still_can_become_a_belt() {
    for mut simulation in everywhere(&on_floor(0.5, "")) {
        advance(&mut simulation, 2.0);
        simulation
            .set("walls.floor.motions", "[{ type = 'belt', velocity = [0.7, 0, 0] }]")
            .unwrap();
        advance(&mut simulation, 2.5);
        // A ball rolls on a belt at two sevenths of its speed.
        assert_near(simulation.grains().unwrap()[0].velocity[0], 0.2, 1e-3);
    }
}

#[test]
fn a_thousand_changes_of_a_turning_wall_add_up() {
    let turn = "motions = [{ type = 'rotate', point = [0, 0, 0], axis = [1, 0, 0], speed = 0 }]";
    let scene = weightless(scene_of(&[ball([0.0, -0.5, 0.5])], 0.0, &format!("{FLOOR}{turn}")));
    let mut simulation = on(BackendKind::Cpu, &scene);
    for count in 0..1000 {
        let speed = FRAC_PI_2 * (f64::from(count) + 0.5) / 500.0;
        simulation.set("walls.floor.motions.0.speed", speed).unwrap();
        advance(&mut simulation, f64::from(count + 1) / 1000.0);
    }
    // The floor now stands upright, and gravity lays the ball against it.
    simulation.set("walls.floor.motions", "[]").unwrap();
    simulation.set("run.gravity", "[0, 10, 0]").unwrap();
    advance(&mut simulation, 1.5);
    assert_all_near(simulation.grains().unwrap()[0].position, [0.0, -RADIUS, 0.5], 1e-4);
}

#[test]
fn a_gate_opens_and_closes() {
    let gate = wall("gate", "type = 'disc', center = [0, 0, 0], normal = [0, 0, 1], radius = 0.1");
    let scene = scene_of(&[ball([0.0, 0.0, RADIUS]), ball([0.05, 0.0, 2.0])], 0.5, &gate);
    for mut simulation in everywhere(&scene) {
        advance(&mut simulation, 0.1);
        simulation.set("walls.gate.until", 0.2).unwrap();
        advance(&mut simulation, 0.4);
        simulation.set("walls.gate.until", 100).unwrap();
        advance(&mut simulation, 1.0);
        let grains = simulation.grains().unwrap();
        assert_near(grains[0].velocity[2], -0.8 * G, 1e-3);
        assert_near(grains[1].position[2], RADIUS, 1e-4);
    }
}

#[test]
fn friction_and_gravity_change_from_now_on() {
    for mut simulation in everywhere(&on_floor(0.0, "")) {
        simulation.set("run.gravity", "[1.4, 0, -10]").unwrap();
        advance(&mut simulation, 0.5);
        assert_near(simulation.grains().unwrap()[0].velocity[0], 0.7, 1e-3);
        simulation.set("materials.grain.friction", 0.5).unwrap();
        simulation.set("materials.wall.friction", 0.5).unwrap();
        advance(&mut simulation, 1.0);
        // Angular momentum about the contact gives five sevenths of the speed of sliding.
        assert_near(simulation.grains().unwrap()[0].velocity[0], 1.0, 1e-3);
    }
}

#[test]
fn a_law_that_the_scene_did_not_use_can_be_set() {
    for mut simulation in everywhere(&scene_of(&[ball([0.0, 0.0, 0.5 + RADIUS])], 0.5, FLOOR)) {
        advance(&mut simulation, 0.1);
        simulation.set("pairs", "[{ between = ['grain', 'wall'], restitution = 0.6 }]").unwrap();
        advance(&mut simulation, 1.6 * (1.0 / G).sqrt());
        assert_near(simulation.grains().unwrap()[0].position[2] - RADIUS, 0.18, 0.005);
    }
}

#[test]
fn a_motor_takes_a_new_speed() {
    let wheel = body("wheel", "type = 'sphere', radius = 0.1", [0.0; 3], "");
    let drive = "point = [0, 0, 0]\naxis = [0, 0, 1]\nmotor = { speed = 1.0 }";
    let scene = scene(1.0, 0.5, &(wheel + &joint("axle", "revolute", ["wheel", "world"], drive)));
    for mut simulation in everywhere(&scene) {
        advance(&mut simulation, 0.5);
        simulation.set("joints.axle.motor.speed", -3).unwrap();
        advance(&mut simulation, 1.0);
        assert_near(simulation.joints()[0].position, -1.0, 2e-3);
        assert_near(simulation.bodies()[0].angular_velocity[2], -3.0, 2e-3);
    }
}

#[test]
fn a_feed_follows_its_rate_from_nothing() {
    let source = "[[sources]]\nname = 'feed'\nmaterial = 'grain'\nrate = 0\n\
                  shape = { type = 'sphere', radius = 0.01 }\n\
                  region = { type = 'box', min = [0, 0, 0], max = [0.3, 0.3, 0.3] }\n";
    for mut simulation in everywhere(&scene(1.0, 0.5, source)) {
        for (time, rate, fed) in
            [(0.2, 500, 0.0), (0.6, 0, 200.0), (0.8, 100, 200.0), (1.0, 0, 220.0)]
        {
            advance(&mut simulation, time);
            let sample = simulation.sample();
            assert_near(sample.sources[0].count as f64, fed, 0.03 * fed);
            assert_eq!(sample.grains, sample.sources[0].count);
            simulation.set("sources.feed.rate", rate).unwrap();
        }
    }
}

#[test]
fn a_bad_key_is_named_and_changes_nothing() {
    let scene = scene_of(&[ball([0.0, 0.0, 0.1]), ball([0.0, 0.001, 0.2])], 0.5, FLOOR);
    let [mut tried, mut plain] = [0; 2].map(|_| on(BackendKind::Cpu, &scene));
    for (key, value, word) in [
        ("materials.grain.frction", "0.1", "`friction`"),
        ("materials.grain.friction", "-1", "friction"),
        ("materials.grain.density", "1000", "cannot change"),
        ("solver.overlap", "0.01", "cannot change"),
        ("walls.flor.until", "1", "floor"),
        ("run.gravity", "[0, nan, 0]", "gravity"),
    ] {
        assert_input_error(tried.set(key, value), word);
    }
    advance(&mut tried, 0.5);
    advance(&mut plain, 0.5);
    assert_eq!(tried.grains().unwrap(), plain.grains().unwrap());
}

/// A grain that sticks to a plate, and so marks the plate's pose.
fn marked_plate(motions: &str) -> Simulation {
    let plate = wall("plate", "type = 'box', min = [-0.3, -0.3, -0.01], max = [0.3, 0.3, 0]");
    let scene =
        scene_of(&[ball([0.02, 0.0, RADIUS])], 1.0, &format!("{plate}motions = [{motions}]"));
    on(BackendKind::Cpu, &with_property(scene, "rolling_resistance", 0.9))
}

#[test]
fn motions_that_are_set_in_turn_act_as_their_list_in_a_file() {
    let slide = "type = 'translate', velocity = [0.05, 0, 0]";
    let turn = "type = 'rotate', point = [0, 0, 0], axis = [0, 0, 1], speed = 1.5";
    let tap = "type = 'vibrate', amplitude = [0.004, 0, 0], frequency = 1.5";
    for motions in [[slide, turn, slide], [turn, slide, turn], [tap, tap, tap]] {
        let timed = |turn: usize| {
            let start = turn as f64;
            format!("{{ {}, from = {}, until = {} }}", motions[turn], start + 0.1, start + 0.9)
        };
        let mut listed = marked_plate(&[0, 1, 2].map(timed).join(", "));
        let mut steered = marked_plate("");
        for turn in 0..3 {
            steered.set("walls.plate.motions", format!("[{}]", timed(turn))).unwrap();
            let [one, other] = [&mut listed, &mut steered].map(|simulation| {
                advance(simulation, turn as f64 + 1.0);
                simulation.grains().unwrap()[0].position
            });
            assert_all_near(one, other, 2e-4);
        }
    }
}

#[test]
fn a_screen_that_is_started_late_keeps_its_circular_throw() {
    let mut simulation = marked_plate("");
    advance(&mut simulation, 1.2);
    let throw = "[{ type = 'vibrate', amplitude = [0.001, 0, 0], frequency = 2 }, \
                  { type = 'vibrate', amplitude = [0, 0, 0.001], frequency = 2, from = 0.125 }]";
    simulation.set("walls.plate.motions", throw).unwrap();
    for time in [1.4, 1.5, 1.65, 1.77] {
        advance(&mut simulation, time);
        let [x, _, z] = simulation.grains().unwrap()[0].position;
        assert_near((x - 0.02).hypot(z - RADIUS), 0.001, 1e-4);
    }
}

fn hinged_wheel(keys: &str) -> Simulation {
    let wheel = body("wheel", "type = 'sphere', radius = 0.1", [0.0; 3], "");
    let keys = format!("point = [0, 0, 0]\naxis = [0, 0, 1]\n{keys}");
    let axle = joint("axle", "revolute", ["wheel", "world"], &keys);
    on(BackendKind::Cpu, &scene(3.0, 0.5, &(wheel + &axle)))
}

#[test]
fn a_table_starts_again_from_a_new_time_and_goes_on_when_it_grows() {
    let mut simulation = hinged_wheel("motor = { table = [[0, 0], [0.5, 0.3]] }");
    advance(&mut simulation, 1.0);
    simulation.set("joints.axle.motor.from", 1.0).unwrap();
    advance(&mut simulation, 1.25);
    simulation.set("joints.axle.motor.table", "[[0, 0], [0.5, 0.3], [1, 0.1]]").unwrap();
    for (time, angle) in [(1.5, 0.6), (2.5, 0.4)] {
        advance(&mut simulation, time);
        assert_near(simulation.joints()[0].position, angle, 2e-3);
    }
}

#[test]
fn a_motor_cannot_be_driven_past_its_limits_nor_a_gate_shut_over_a_body() {
    let mut simulation = hinged_wheel("limits = [-1, 1]\nmotor = { speed = 0.1 }");
    advance(&mut simulation, 1.0);
    assert_input_error(simulation.set("joints.axle.motor.speed", 0.5), "limits");
    simulation.set("joints.axle.motor.speed", 0.4).unwrap();

    let stone = body("stone", "type = 'sphere', radius = 0.01", [0.0, 0.0, 0.01], "");
    let mut simulation =
        on(BackendKind::Cpu, &scene(1.0, 0.5, &format!("{stone}{FLOOR}until = 0.1")));
    advance(&mut simulation, 0.3);
    assert_input_error(simulation.set("walls.floor.until", 9), "`stone`");
}

#[test]
fn a_modulus_that_is_raised_under_load_draws_a_warning() {
    let mut simulation =
        on(BackendKind::Cpu, &on_floor(0.5, "").with("materials.grain.youngs_modulus", 1e7));
    advance(&mut simulation, 0.2);
    simulation.set("materials.grain.youngs_modulus", 1e8).unwrap();
    assert!(simulation.take_warnings()[0].contains("stiffened"));
}
