//! Joints, limits, ropes and springs against closed forms, on every back end.

use std::f64::consts::{PI, TAU};

use glam::{DQuat, DVec3};

use crate::support::{
    FLOOR, G, METHODS, assert_near, assert_refused, body, everywhere, finish, joint, sample_from,
    scene, turn_of,
};

const BALL: &str = "type = 'sphere', radius = 0.05";
const HINGE: &str = "point = [0, 0, 0]\naxis = [0, 1, 0]";

fn ball(name: &str, position: [f64; 3], mass: f64) -> String {
    body(name, BALL, position, &format!("mass = {mass}"))
}

#[test]
fn a_pendulum_swings_over_in_half_its_period_on_each_kind_of_joint() {
    let (sine, cosine) = 0.1_f64.sin_cos();
    let start = [0.5 * sine, 0.0, -0.5 * cosine];
    let rigid = 0.25 + 0.4 * 0.05 * 0.05;
    let point = 0.25;
    let span = format!("points = [{start:?}, [0, 0, 0]]");
    let kinds = [
        ("revolute", HINGE, rigid),
        ("spherical", "point = [0, 0, 0]", rigid),
        ("distance", &span, point),
        ("rope", &span, point),
    ];
    for (kind, keys, gyration) in kinds {
        let period = TAU * (gyration / (G * 0.5)).sqrt() * (1.0 + 0.1 * 0.1 / 16.0);
        let parts = ball("bob", start, 2.0) + &joint("pivot", kind, ["bob", "world"], keys);
        for mut simulation in everywhere(&scene(0.75 * period, 0.3, &parts)) {
            simulation.advance_to(0.5 * period).unwrap();
            assert_near(simulation.sample().bodies[0].position[0] / start[0], -1.0, 0.002);
            finish(&mut simulation);
            // The time stepping leads the exact swing by half a step.
            assert_near(simulation.sample().bodies[0].position[0] / start[0], 0.0, 0.01);
        }
    }
}

#[test]
fn a_light_chain_holds_a_thousandfold_weight_by_every_method() {
    let mut parts = String::new();
    for link in 0..6 {
        let name = format!("link{link}");
        let x = 0.2 * f64::from(link);
        let before = if link == 0 { "world".into() } else { format!("link{}", link - 1) };
        parts += &ball(&name, [0.0, 0.0, -x - 0.1], if link == 5 { 1000.0 } else { 1.0 });
        parts += &joint(
            &format!("pin{link}"),
            "spherical",
            [&name, &before],
            &format!("point = [0, 0, {}]", -x),
        );
    }
    for method in METHODS {
        let scene = scene(0.3, 0.3, &parts)
            .with("solver.method", method)
            .with("bodies.5.velocity", "[0.1, 0, 0]");
        for mut simulation in everywhere(&scene) {
            let sample = sample_from(&mut simulation, 0.0);
            assert!(sample.max_overlap < 0.002, "{}", sample.max_overlap);
            assert_near(sample.joints[0].force[2] / (1005.0 * G), 1.0, 0.005);
            assert_near(sample.bodies[5].position[2], -1.1, 0.001);
        }
    }
}

#[test]
fn a_limit_stops_a_hinge_at_its_angle_and_a_slider_at_its_end() {
    let parts = ball("arm", [0.3, 0.0, 0.0], 2.0)
        + &ball("sled", [0.0, 1.0, 0.0], 3.0)
        + &joint("hinge", "revolute", ["arm", "world"], &format!("{HINGE}\nlimits = [-1, 0.5]"))
        + &joint("rail", "prismatic", ["sled", "world"], "axis = [1, 0, 1]\nlimits = [-0.2, 1]");
    for mut simulation in everywhere(&scene(0.6, 0.3, &parts)) {
        let joints = sample_from(&mut simulation, 0.5).joints;
        assert_near(joints[0].position, 0.5, 1e-4);
        assert_near(joints[0].torque[1], -2.0 * G * 0.3 * 0.5_f64.cos(), 0.005);
        assert_near(joints[1].position, -0.2, 1e-5);
        assert_near(joints[1].force[2], 3.0 * G, 0.01);
    }
}

#[test]
fn a_rope_lets_a_weight_fall_until_it_is_taut() {
    let parts = ball("bob", [0.0, 0.0, -0.2], 2.0)
        + &joint(
            "line",
            "rope",
            ["bob", "world"],
            "points = [[0, 0, -0.2], [0, 0, 0]]\nlength = 0.5",
        );
    for mut simulation in everywhere(&scene(0.5, 0.3, &parts)) {
        simulation.advance_to(0.2).unwrap();
        let slack = simulation.sample();
        assert_near(slack.bodies[0].velocity[2], -0.2 * G, 1e-4);
        assert_eq!(slack.joints[0].force, [0.0; 3]);
        let taut = &sample_from(&mut simulation, 0.4).joints[0];
        assert_near(taut.position, 0.5, 1e-5);
        assert_near(taut.force[2], 2.0 * G, 0.01);
    }
}

#[test]
fn a_damped_spring_overshoots_as_the_closed_form_says() {
    let mass = 2.0;
    let stiffness = 200.0;
    let damping = 4.0;
    let keys =
        format!("points = [[0, 0, -1], [0, 0, 0]]\nstiffness = {stiffness}\ndamping = {damping}");
    let parts =
        ball("bob", [0.0, 0.0, -1.0], mass) + &joint("coil", "spring", ["bob", "world"], &keys);
    let decay: f64 = 0.5 * damping / mass;
    let half_period = PI / (stiffness / mass - decay * decay).sqrt();
    for mut simulation in everywhere(&scene(half_period, 0.3, &parts)) {
        let stretch = sample_from(&mut simulation, 0.0).joints[0].position - 1.0;
        assert_near(stretch * stiffness / (mass * G), 1.0 + (-decay * half_period).exp(), 0.005);
    }
}

#[test]
fn two_balls_fixed_together_tumble_as_one_and_keep_their_momentum() {
    let parts = body("a", BALL, [0.0; 3], "mass = 1\nvelocity = [0, 1, 0]")
        + &ball("b", [0.4, 0.0, 0.0], 3.0)
        + &joint("weld", "fixed", ["a", "b"], "");
    let inertia = 0.3 * 0.3 + 3.0 * 0.1 * 0.1 + 4.0 * 0.4 * 0.05 * 0.05;
    for mut simulation in everywhere(&scene(0.5, 0.3, &parts).with("run.gravity", "[0, 0, 0]")) {
        let bodies = sample_from(&mut simulation, 0.0).bodies;
        let [a, b] = [&bodies[0], &bodies[1]];
        assert_near(a.velocity[1] + 3.0 * b.velocity[1], 1.0, 1e-4);
        assert_near(DVec3::from(a.position).distance(b.position.into()), 0.4, 1e-4);
        let turned = DQuat::from_rotation_z(-0.5 * 0.3 / inertia);
        assert_near(turn_of(a.orientation).angle_between(turned), 0.0, 0.005);
        assert_near(turn_of(b.orientation).angle_between(turned), 0.0, 0.005);
    }
}

#[test]
fn a_door_on_two_hinges_shares_its_weight_between_them() {
    let hinge = |name: &str, z: f64| {
        joint(
            name,
            "revolute",
            ["door", "world"],
            &format!("point = [0, 0, {z}]\naxis = [0, 0, 1]"),
        )
    };
    let door = body(
        "door",
        "type = 'box', size = [0.8, 0.04, 2]",
        [0.4, 0.0, 0.0],
        "mass = 20\nvelocity = [0, 0.4, 0]\nangular_velocity = [0, 0, 1]",
    );
    for mut simulation in
        everywhere(&scene(0.5, 0.3, &(door + &hinge("upper", 0.7) + &hinge("lower", -0.7))))
    {
        for joint in sample_from(&mut simulation, 0.0).joints {
            assert_near(joint.position, 0.5, 0.002);
            assert_near(joint.force[2] / (10.0 * G), 1.0, 0.02);
        }
    }
}

#[test]
fn a_lever_presses_on_the_floor_through_its_joint_by_every_method() {
    let parts = ball("foot", [1.0, 0.0, 0.05], 1.0)
        + &ball("load", [0.5, 0.0, 0.3], 20.0)
        + &joint("weld", "fixed", ["load", "foot"], "")
        + &joint("hinge", "revolute", ["foot", "world"], HINGE)
        + FLOOR;
    for method in METHODS {
        for mut simulation in everywhere(&scene(0.2, 0.0, &parts).with("solver.method", method)) {
            let sample = sample_from(&mut simulation, 0.1);
            assert_near(sample.walls[0].force[2] / (11.0 * G), -1.0, 0.005);
            assert!(sample.max_overlap < 0.002);
        }
    }
}

#[test]
fn a_faulty_joint_is_refused_by_name() {
    let refused = |bodies: [&str; 2], keys: &str, words: &str| {
        let parts = ball("arm", [0.3, 0.0, 0.0], 1.0) + &joint("elbow", "revolute", bodies, keys);
        assert_refused(&scene(1.0, 0.3, &parts), &["`elbow`", words]);
    };
    refused(["arn", "world"], HINGE, "unknown body `arn`");
    refused(["arm", "arm"], HINGE, "to itself");
    refused(["arm", "world"], "point = [0, 0, 0]\naxis = [0, 0, 0]", "axis");
    refused(["arm", "world"], "point = [0, 0, 0]", "is missing");
    refused(["arm", "world"], &format!("{HINGE}\nlimits = [0.1, 0.2]"), "on either side of 0");
    refused(["arm", "world"], &format!("{HINGE}\nlimits = [-1, 1]\nmotor.speed = 2"), "runs past");
    refused(
        ["arm", "world"],
        &format!("{HINGE}\nmotor = {{ speed = 1, max_force = 1 }}"),
        "max_torque",
    );
}
