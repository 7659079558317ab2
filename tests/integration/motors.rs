//! Motors, and the machines of the examples.

use std::f64::consts::TAU;

use coulee::{BackendKind, Options, Scene, Simulation};
use tempfile::TempDir;

use crate::support::{
    FLOOR, G, assert_near, assert_refused, body, everywhere, fill, finish, joint, on, sample_from,
    scene, sides,
};

/// A mass of 2 kg at 0.3 m, which a positive turn lifts.
fn arm(motor: &str) -> String {
    body("arm", "type = 'sphere', radius = 0.05", [0.3, 0.0, 0.0], "mass = 2")
        + &hinge("drive", motor)
}

fn hinge(name: &str, motor: &str) -> String {
    joint(
        name,
        "revolute",
        ["arm", "world"],
        &format!("point = [0, 0, 0]\naxis = [0, -1, 0]\nmotor = {{ {motor} }}"),
    )
}

fn example(name: &str) -> Scene {
    Scene::open(format!("{}/examples/mechanisms/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

#[test]
fn a_motor_lifts_an_arm_with_the_torque_m_g_l_cos_theta() {
    for mut simulation in everywhere(&scene(1.3, 0.3, &arm("speed = 2"))) {
        for time in [0.1, 0.5, 1.2] {
            simulation.advance_to(time - 0.01).unwrap();
            simulation.sample();
            simulation.advance_to(time + 0.01).unwrap();
            let drive = &simulation.sample().joints[0];
            let motor = drive.motor.unwrap();
            let torque = 2.0 * G * 0.3 * (2.0 * time).cos();
            assert_near(drive.position, 2.0 * (time + 0.01), 1e-4);
            assert_near(motor.effort, torque, 0.03);
            assert_near(motor.power, 2.0 * torque, 0.06);
        }
    }
}

#[test]
fn a_weak_motor_stalls_at_its_limit() {
    let inertia = 2.0 * (0.09 + 0.4 * 0.05 * 0.05);
    let scene = scene(0.5, 0.3, &arm("speed = 2, max_torque = 1")).with("run.gravity", "[0, 0, 0]");
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.2).unwrap();
        let sample = simulation.sample();
        assert_near(sample.joints[0].motor.unwrap().effort, 1.0, 1e-3);
        assert_near(sample.bodies[0].angular_velocity[1] * inertia, -0.2, 1e-3);
        assert_near(sample_from(&mut simulation, 0.4).bodies[0].angular_velocity[1], -2.0, 1e-3);
    }
}

#[test]
fn a_motor_follows_a_sine_or_a_table_within_its_window() {
    let courses = [
        ("sine = { amplitude = 0.1, frequency = 2 }, from = 0.1", 0.1 * (TAU * 2.0 * 0.35).sin()),
        ("table = [[0, 0], [0.1, 0.05], [0.2, 0.02]], repeat = true", 2.0 * 0.02 + 0.025),
        ("speed = -0.5, until = 0.3", -0.15),
    ];
    for (motor, end) in courses {
        let parts = body("ram", "type = 'box', size = [0.1, 0.1, 0.1]", [0.0; 3], "")
            + &joint(
                "jack",
                "prismatic",
                ["ram", "world"],
                &format!("axis = [0, 0, 1]\nmotor = {{ {motor} }}"),
            );
        for mut simulation in everywhere(&scene(0.45, 0.3, &parts)) {
            let sample = sample_from(&mut simulation, 0.0);
            assert_near(sample.bodies[0].position[2], end, 1e-5);
            assert!(sample.joints[0].motor.unwrap().slides);
        }
    }
}

#[test]
fn motors_that_fight_are_named_at_the_start_or_when_they_fall_out() {
    let twins = |second: &str| scene(1.0, 0.3, &(arm("speed = 2") + &hinge("twin", second)));
    assert_refused(&twins("speed = 3"), &["`drive`", "`twin`", "fights"]);
    // Adaptive steps shrink as far as they may before they give up, which is slow in shaders.
    let adaptive = twins("speed = 2, until = 0.1");
    let fixed = adaptive.clone().with("run.time_step", 0.002);
    for mut simulation in everywhere(&fixed).chain([on(BackendKind::Cpu, &adaptive)]) {
        let error = simulation.advance_to(1.0).unwrap_err().to_string();
        assert!(
            error.contains("has come apart")
                && (error.contains("`drive`") || error.contains("`twin`")),
            "{error}"
        );
    }
    for mut simulation in everywhere(&twins("speed = 2").with("run.duration", 0.2)) {
        assert_near(sample_from(&mut simulation, 0.0).joints[1].position, 0.4, 1e-4);
    }
}

#[test]
fn a_slider_crank_keeps_its_closed_form_round_a_whole_turn() {
    let link = |name: &str, x: f64| {
        body(
            name,
            "type = 'box', size = [0.1, 0.02, 0.02]",
            [x, 0.0, 0.0],
            "collision_group = 'engine'",
        )
    };
    let pin = |name: &str, bodies, x: f64, rest: &str| {
        joint(name, "revolute", bodies, &format!("point = [{x}, 0, 0]\naxis = [0, 1, 0]\n{rest}"))
    };
    let parts = [
        link("crank", 0.05),
        link("rod", 0.25),
        link("piston", 0.4),
        joint("bore", "prismatic", ["piston", "world"], "axis = [1, 0, 0]"),
        pin("drive", ["crank", "world"], 0.0, "motor.speed = 20"),
        pin("big_end", ["rod", "crank"], 0.1, ""),
        pin("small_end", ["rod", "piston"], 0.4, ""),
    ];
    for mut simulation in everywhere(&scene(0.35, 0.3, &parts.concat())) {
        for time in (1..=7).map(|sample| 0.05 * f64::from(sample)) {
            simulation.advance_to(time.min(0.35)).unwrap();
            let (sine, cosine) = (20.0 * time).sin_cos();
            let reach = 0.1 * cosine + (0.09 - 0.01 * sine * sine).sqrt();
            assert_near(simulation.sample().joints[0].position, reach - 0.4, 0.002 * 0.02);
        }
    }
}

#[test]
fn the_robot_walks_two_body_lengths_upright() {
    let mut simulation = on(BackendKind::Cpu, &example("robot"));
    let sample = sample_from(&mut simulation, 0.0);
    assert_eq!(sample.bodies.len(), 37);
    assert_eq!(sample.joints.iter().filter(|joint| joint.motor.is_some()).count(), 12);
    let chassis = &sample.bodies[0];
    assert!(
        chassis.position[0].abs() > 2.0 * 0.4 && chassis.orientation[0].abs() > 0.98,
        "{chassis:?}"
    );
}

#[test]
fn the_robot_takes_the_same_first_step_on_every_back_end() {
    let ends: Vec<_> = everywhere(&example("robot").with("run.duration", 0.6))
        .map(|mut simulation| sample_from(&mut simulation, 0.0).bodies[0].position)
        .collect();
    for (end, axis) in ends.iter().flat_map(|end| (0..3).map(move |axis| (end, axis))) {
        assert_near(end[axis], ends[0][axis], 1e-3);
    }
}

/// A paddle of this length, in a pen 0.2 m wide.
fn mixer(length: f64) -> Scene {
    let shape = format!("type = 'box', size = [{length}, 0.02, 0.04]");
    let drive = "point = [0.1, 0.1, 0]\naxis = [0, 0, 1]\nmotor.speed = 30";
    let parts = body("paddle", &shape, [0.1, 0.1, 0.025], "")
        + &joint("drive", "revolute", ["paddle", "world"], drive)
        + &fill(12, 0.015, [0.2, 0.2, 0.05])
        + &sides(0.2)
        + FLOOR;
    scene(0.25, 0.3, &parts)
}

#[test]
fn a_motor_that_cannot_stall_is_named_in_a_jam_and_a_weaker_one_stalls() {
    let mut jammed = on(BackendKind::Cpu, &mixer(0.18));
    jammed.advance_to(0.25).unwrap();
    let warning = jammed.take_warnings().remove(0);
    assert!(
        ["is nipped", "`drive`", "max_torque"].iter().all(|it| warning.contains(it)),
        "{warning}"
    );
    let mut weaker = on(BackendKind::Cpu, &mixer(0.18).with("joints.0.motor.max_torque", 0.5));
    assert!(sample_from(&mut weaker, 0.2).joints[0].position < 7.0);
}

#[test]
fn a_paddle_among_grains_resumes_to_the_same_bits_and_counts_its_turns() {
    let folder = TempDir::new().unwrap();
    let scene = mixer(0.12);
    let path = folder.path().join("half.checkpoint");
    for mut unbroken in everywhere(&scene) {
        unbroken.advance_to(0.22).unwrap();
        unbroken.save(&path).unwrap();
        let options = Options::default().backend(unbroken.backend());
        let mut resumed = Simulation::resume(&scene, &options, &path).unwrap();
        assert_eq!(finish(&mut resumed), finish(&mut unbroken));
        let end = resumed.sample();
        assert_eq!(end, unbroken.sample());
        assert_near(end.joints[0].position, 7.5, 1e-3);
        assert!(end.joints[0].motor.unwrap().power > 1e-3);
    }
}

#[test]
fn the_arch_stands_by_friction() {
    let drop = |friction: f64| {
        let scene =
            example("arch").with("run.duration", 1).with("materials.stone.friction", friction);
        let mut simulation = on(BackendKind::Cpu, &scene);
        let top = |sample: coulee::Sample| {
            sample.bodies.iter().map(|body| body.position[2]).fold(0.0, f64::max)
        };
        let before = top(simulation.sample());
        finish(&mut simulation);
        before - top(simulation.sample())
    };
    assert!(drop(0.7) < 0.005 && drop(0.1) > 0.1);
}
