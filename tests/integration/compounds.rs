//! Bodies of several parts, boxes on boxes, carried meshes and collision groups.

use coulee::{BackendKind, Scene};
use glam::{DQuat, DVec3};

use crate::support::{
    DENSITY, FLOOR, G, assert_near, body, everywhere, fill, finish, joint, mass, on, sample_from,
    scene, tiles, turn_of, weight, with_table, write_obj,
};

const CUBE: &str = "type = 'box', size = [0.1, 0.1, 0.1]";

fn compound(parts: &[(&str, [f64; 3])], rest: &str) -> String {
    let part = |(shape, position): &(&str, [f64; 3])| {
        format!("{{ shape = {{ {shape} }}, position = {position:?} }},")
    };
    let parts: String = parts.iter().map(part).collect();
    format!("[[bodies]]\nname = 'whole'\nmaterial = 'grain'\nparts = [{parts}]\n{rest}\n")
}

/// Each cube is turned and shifted a little against the one below.
fn stack(count: u32, duration: f64) -> Scene {
    let cube = |level: u32| {
        let shift = 0.002 * f64::from(level % 3);
        let turn = 0.1 * f64::from(level % 4);
        let position = [shift, 0.0, 0.05 + 0.1 * f64::from(level)];
        body(&format!("cube{level}"), CUBE, position, &format!("orientation = [1, 0, 0, {turn}]"))
    };
    scene(duration, 0.5, &((0..count).map(cube).collect::<String>() + FLOOR))
}

fn assert_stands_still(mut simulation: coulee::Simulation) {
    let start = simulation.sample().bodies;
    let settled = 0.9 * simulation.duration();
    let end = sample_from(&mut simulation, settled);
    for (start, end) in start.iter().zip(&end.bodies) {
        assert_near(DVec3::from(start.position).distance(end.position.into()), 0.0, 0.001);
        assert_near(DVec3::from(end.velocity).length(), 0.0, 0.002);
    }
    assert_near(end.walls[0].force[2] / (start.len() as f64 * DENSITY * 1e-3 * G), -1.0, 0.005);
}

#[test]
fn a_stack_of_twenty_boxes_stands_still_for_a_minute() {
    assert_stands_still(on(BackendKind::Cpu, &stack(20, 60.0)));
}

#[test]
fn a_short_stack_stands_on_every_back_end() {
    everywhere(&stack(5, 0.5)).for_each(assert_stands_still);
}

#[test]
fn a_box_on_a_box_holds_below_the_friction_angle_and_slides_above_it() {
    let parts = body("block", CUBE, [0.0, 0.0, 0.1], "")
        + &body("table", "type = 'box', size = [2, 1, 0.1]", [0.0; 3], "")
        + &joint("legs", "fixed", ["table", "world"], "");
    for slope in [0.35, 0.6] {
        let (sine, cosine) = f64::atan(slope).sin_cos();
        let scene = scene(0.4, 0.4, &parts)
            .with("run.gravity", format!("[{}, 0, {}]", G * sine, -G * cosine));
        for mut simulation in everywhere(&scene) {
            let block = &sample_from(&mut simulation, 0.0).bodies[0];
            assert_near(block.velocity[0], 0.4 * G * (sine - 0.4 * cosine).max(0.0), 2e-3);
            assert_near(turn_of(block.orientation).angle_between(DQuat::IDENTITY), 0.0, 2e-3);
        }
    }
}

#[test]
fn mass_and_inertia_are_worked_out_from_the_parts_or_given() {
    let parts = [("type = 'sphere', radius = 0.1", [0.0; 3]), (CUBE, [0.3, 0.0, 0.0])];
    let ball = mass(0.1);
    let cube = DENSITY * 1e-3;
    let centre = 0.3 * cube / (ball + cube);
    let inertia = ball * (0.004 + centre * centre) + cube * (0.02 / 12.0 + (0.3 - centre).powi(2));
    let given = "mass = 3\ncenter_of_mass = [0.1, 0, 0]\ninertia = [0.2, 0.3, 0.4]";
    for (keys, centre, inertia) in [("", centre, inertia), (given, 0.1, 0.4)] {
        let whole = compound(&parts, &format!("angular_velocity = [0, 0, 2]\n{keys}"));
        for mut simulation in everywhere(&scene(0.1, 0.3, &whole).with("run.gravity", "[0, 0, 0]"))
        {
            let sample = sample_from(&mut simulation, 0.0);
            assert_near(sample.bodies[0].position[0], centre, 1e-6);
            assert_near(sample.kinetic_energy / (2.0 * inertia), 1.0, 1e-4);
        }
    }
}

#[test]
fn a_stool_stands_on_legs_of_each_shape_and_spans_a_ball() {
    let parts = [
        ("type = 'box', size = [0.5, 0.5, 0.04]", [0.0, 0.0, 0.22]),
        ("type = 'capsule', radius = 0.02, length = 0.16", [0.2, 0.2, 0.1]),
        ("type = 'ellipsoid', radii = [0.03, 0.03, 0.1]", [-0.2, 0.2, 0.1]),
        ("type = 'sphere', radius = 0.1", [0.0, -0.2, 0.1]),
    ];
    let pet = body("pet", "type = 'sphere', radius = 0.05", [0.0, 0.05, 0.05], "mass = 1");
    for mut simulation in
        everywhere(&scene(0.3, 0.5, &(compound(&parts, "mass = 5") + &pet + FLOOR)))
    {
        let start = simulation.sample().bodies;
        let end = sample_from(&mut simulation, 0.2);
        for (start, end) in start.iter().zip(&end.bodies) {
            assert_near(DVec3::from(start.position).distance(end.position.into()), 0.0, 1e-4);
        }
        assert_near(end.walls[0].force[2] / (6.0 * G), -1.0, 0.005);
    }
}

#[test]
fn grains_press_a_carried_mesh_down_on_its_spring() {
    let pan = "[[bodies]]\nname = 'pan'\nmaterial = 'wall'\nmass = 0.1\nshape = { type = 'mesh', file = 'mesh.obj' }\n";
    let scale = joint(
        "scale",
        "prismatic",
        ["pan", "world"],
        "axis = [0, 0, 1]\nstiffness = 500\ndamping = 20",
    );
    let table = "x,y,z,radius\n0.03,0.03,0.02,0.02\n0.1,0.1,0.02,0.02\n0.05,0.15,0.02,0.02";
    let (folder, scene) = with_table(0.5, 0.5, &(pan.to_owned() + &scale), table);
    write_obj(folder.path(), &tiles([0.0; 3], [[0.2, 0.0, 0.0], [0.0, 0.2, 0.0]], [4, 4]));
    for mut simulation in everywhere(&scene) {
        let grains = finish(&mut simulation);
        let sag = (weight(&grains) + 0.1 * G) / 500.0;
        assert_near(simulation.sample().joints[0].position / sag, -1.0, 0.005);
        assert_near(grains[1].position[2], 0.02 - sag, 0.002 * 0.04);
    }
}

#[test]
fn a_body_passes_through_its_group_and_what_it_ignores() {
    let falls = |keys: &str, below: &str| {
        let parts = body("top", CUBE, [0.05, 0.05, 0.16], keys) + below + FLOOR;
        let end = |mut simulation| sample_from(&mut simulation, 0.0).bodies[0].position[2] < 0.06;
        let ends: Vec<_> = everywhere(&scene(0.2, 0.5, &parts)).map(end).collect();
        assert!(ends.iter().all(|&it| it == ends[0]));
        ends[0]
    };
    let base = body("base", CUBE, [0.05, 0.05, 0.05], "collision_group = 'frame'");
    assert!(!falls("", &base));
    assert!(falls("collision_group = 'frame'", &base));
    assert!(falls("ignores = ['frame']", &base));
    assert!(falls("ignores = ['grains']", &fill(1, 0.045, [0.1; 3])));
    assert!(falls("ignores = ['floor']", ""));
}
