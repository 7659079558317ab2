//! Walls that translate, turn, vibrate and run as belts.

use std::f64::consts::TAU;

use crate::support::*;

const R: f64 = 0.01;
const BALL: &str = "type = 'sphere', radius = 0.01";
const AT_REST: [f64; 9] = [0.0, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];

#[test]
fn a_belt_gives_a_ball_two_sevenths_of_its_speed_within_its_window() {
    let (_folder, scene) = lone(0.3, 0.5, BALL, AT_REST, FLOOR);
    let scene = scene
        .with("walls.floor.motions", "[{ type = 'belt', velocity = [0.35, 0, 1], from = 0.1 }]");
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        simulation.advance_to(0.1).unwrap();
        assert_near(simulation.grains().unwrap()[0].velocity[0], 0.0, 1e-6);
        let ball = finish(&mut simulation)[0];
        assert_near(ball.velocity[0], 0.1, 1e-4);
        assert_near(ball.angular_velocity[1] * R, -0.25, 1e-4);
        assert_near(ball.position[2], R, 1e-5);
    }
}

#[test]
fn a_lift_throws_its_ball_when_it_stops() {
    let (_folder, scene) = lone(0.15, 0.5, BALL, AT_REST, FLOOR);
    let scene = scene.with("run.time_step", 3e-4);
    let scene = scene.with(
        "walls.floor.motions",
        "[{ type = 'translate', velocity = [0, 0, 0.5], until = 0.1 }]",
    );
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        assert_near(
            finish(&mut simulation)[0].position[2],
            R + 0.05 + 0.5 * 0.05 - 0.5 * G * 0.05 * 0.05,
            2e-4,
        );
    }
}

#[test]
fn a_shaken_floor_keeps_its_ball_only_below_the_acceleration_of_gravity() {
    let rate = TAU * 20.0;
    for (shaking, keeps) in [(0.9, true), (1.5, false)] {
        let amplitude = shaking * G / (rate * rate);
        let (_folder, scene) = lone(0.1, 0.5, BALL, AT_REST, FLOOR);
        let motion =
            format!("[{{ type = 'vibrate', amplitude = [0, 0, {amplitude}], frequency = 20 }}]");
        for mut simulation in everywhere(&scene.with("walls.floor.motions", motion)) {
            let gap = |tick: u32| {
                let time = 0.005 * f64::from(tick);
                simulation.advance_to(time).unwrap();
                simulation.grains().unwrap()[0].position[2] - R - amplitude * (rate * time).sin()
            };
            let widest = (1..=20).map(gap).fold(0.0, f64::max);
            assert_eq!(widest < 0.01 * amplitude, keeps, "{widest}");
        }
    }
}

#[test]
fn a_ball_on_a_turntable_circles_at_two_sevenths_of_its_rate() {
    // It rolls without slipping, and stays 0.1 m from the axis.
    let rate = 7.0;
    let speed = 0.2;
    let row = [0.1, 0.0, R, 0.0, speed, 0.0, (rate * 0.1 - speed) / R, 0.0, 0.0];
    let (folder, scene) = lone(0.25 * TAU / 2.0, 0.8, BALL, row, MESH);
    write_obj(folder.path(), &tiles([-0.2, -0.2, 0.0], [[0.4, 0.0, 0.0], [0.0, 0.4, 0.0]], [8, 8]));
    let scene = scene.with(
        "walls.mesh.motions",
        "[{ type = 'rotate', point = [0, 0, 0], axis = [0, 0, 1], speed = 7 }]",
    );
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        let [x, y, _] = finish(&mut simulation)[0].position;
        assert_near(x, 0.0, 5e-4);
        assert_near(y, 0.1, 5e-4);
    }
}

#[test]
fn a_paddle_sweeps_a_ball_and_a_drum_bears_the_torque_of_its_charge() {
    let paddle = wall("paddle", "type = 'box', min = [0, -0.02, -0.1], max = [0.2, 0, 0.1]");
    let (_folder, scene) =
        lone(0.2, 0.0, BALL, [0.05, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], &paddle);
    let turning = "[{ type = 'rotate', point = [0, 0.01, 0], axis = [0, 0, 1], speed = 4 }]";
    let scene = scene.with("walls.paddle.motions", turning).with("run.gravity", "[0, 0, 0]");
    for mut simulation in everywhere(&scene) {
        // A bead on a turning rod.
        let [x, y, _] = finish(&mut simulation)[0].position;
        assert_near(x.hypot(y - R), 0.05 * 0.8_f64.cosh(), 5e-4);
        assert_near((y - R).atan2(x), 0.8, 2e-3);
    }

    let drum = wall("drum", "type = 'cylinder', from = [1, -1, 0], to = [1, 1, 0], radius = 0.1");
    let (_folder, scene) =
        lone(3.0, 0.8, BALL, [1.0, 0.0, R - 0.1, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], &drum);
    let scene = scene.with(
        "walls.drum.motions",
        "[{ type = 'rotate', point = [1, 0, 0], axis = [0, 1, 0], speed = 0.3 }]",
    );
    for mut simulation in everywhere(&with_property(scene, "rolling_resistance", 0.2)) {
        let torque = sample_from(&mut simulation, 2.0).walls[0].torque[1];
        assert_near(torque / (mass(R) * G * 0.09), -0.2_f64.atan().sin(), 0.003);
    }
}
