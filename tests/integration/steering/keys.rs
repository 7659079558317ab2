//! The keys of a running scene are changed.

use std::f64::consts::FRAC_PI_2;

use coulee::BackendKind;

use super::*;
use crate::support::{FLOOR, G, body, everywhere, joint, mass, on, wall};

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
