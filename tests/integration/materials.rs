//! Restitution, resistance and cohesion against closed forms, on sphere rows and on Jacobian rows.

use std::f64::consts::TAU;

use coulee::{BackendKind, Grain, Scene};

use crate::support::*;

const R: f64 = 0.01;
const BALL: &str = "type = 'sphere', radius = 0.01";

/// The final grains on every back end, with sphere rows and with Jacobian rows.
fn ends(scene: &Scene) -> Vec<Vec<Grain>> {
    let both = [scene.clone(), with_jacobians(scene)];
    both.iter().flat_map(everywhere).map(|mut simulation| finish(&mut simulation)).collect()
}

#[test]
fn a_dropped_ball_rises_to_the_square_of_its_restitution() {
    let height = 0.2;
    let e = 0.8;
    let apex = (2.0 * height / G).sqrt() * (1.0 + e);
    let (_folder, scene) =
        lone(apex, 0.3, BALL, [0.0, 0.0, R + height, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], FLOOR);
    for grains in ends(&with_property(scene, "restitution", e)) {
        assert_near(grains[0].position[2] - R, e * e * height, 0.002 * height);
    }
}

#[test]
fn a_bounce_comes_in_the_step_of_its_blow_and_does_not_depend_on_where_in_it_the_gap_closes() {
    for phase in [0.05, 0.5, 0.95] {
        let step = 1e-3;
        let speed = 2.0;
        let row = [0.0, 0.0, R + (3.0 + phase) * step * speed, 0.0, 0.0, -speed, 0.0, 0.0, 0.0];
        let (_folder, scene) = lone(0.1, 0.3, BALL, row, FLOOR);
        let scene = with_property(scene, "restitution", 0.5)
            .with("run.gravity", "[0, 0, 0]")
            .with("run.time_step", step);
        for mut simulation in everywhere(&scene) {
            for (steps, velocity) in [(3.0, -speed), (4.0, 0.5 * speed)] {
                simulation.advance_to(steps * step).unwrap();
                assert_near(simulation.grains().unwrap()[0].velocity[2], velocity, 1e-4);
            }
            assert_near(finish(&mut simulation)[0].velocity[2], 0.5 * speed, 1e-4);
        }
    }
}

#[test]
fn unequal_balls_collide_by_newtons_law_under_every_method() {
    let table = "x,y,z,vx,radius\n-0.05,0,0,1,0.01\n0,0,0,0,0.02\n";
    let (_folder, scene) = with_table(0.05, 0.3, "", table);
    let scene = scene.with("materials.grain.restitution", 0.7).with("run.gravity", "[0, 0, 0]");
    let others = METHODS[1..].iter().map(|method| {
        finish(&mut on(BackendKind::Cpu, &scene.clone().with("solver.method", method)))
    });
    for grains in ends(&scene).into_iter().chain(others) {
        assert_near(grains[0].velocity[0], (1.0 - 0.7 * 8.0) / 9.0, 1e-3);
        assert_near(grains[1].velocity[0], 1.7 / 9.0, 1e-3);
    }
}

#[test]
fn a_capsule_that_lands_flat_bounces_level() {
    let table = "x,y,z,vz,qw,qx,qy,qz,radius,length\n0,0,0.03,-1,1,1,0,0,0.01,0.04\n";
    let (_folder, scene) = with_table(0.05, 0.3, FLOOR, table);
    for mut simulation in
        everywhere(&with_property(scene, "restitution", 0.6).with("run.gravity", "[0, 0, 0]"))
    {
        let capsule = finish(&mut simulation)[0];
        assert_near(capsule.velocity[2], 0.6, 0.005);
        assert_near(capsule.angular_velocity[0], 0.0, 0.2);
    }
}

#[test]
fn a_bouncy_pile_comes_to_rest() {
    let rest = fill(200, R, [0.1, 0.1, 0.35]) + FLOOR + &sides(0.1);
    for mut simulation in everywhere(&with_property(scene(2.0, 0.4, &rest), "restitution", 0.9)) {
        let sample = sample_from(&mut simulation, 1.9);
        let weight = weight(&simulation.grains().unwrap());
        assert!(sample.kinetic_energy < 1e-4 * weight * R, "{} J are left", sample.kinetic_energy);
        assert_near(sample.walls.iter().map(|wall| wall.force[2]).sum(), -weight, 0.005 * weight);
    }
}

#[test]
fn rolling_resistance_slows_a_ball_and_holds_it_on_a_slope() {
    let resistance = 0.1;
    let rolling = [0.0, 0.0, R, 0.5, 0.0, 0.0, 0.0, 0.5 / R, 0.0];
    let (_folder, scene) = lone(0.3, 0.5, BALL, rolling, FLOOR);
    for grains in ends(&with_property(scene, "rolling_resistance", resistance)) {
        assert_near(grains[0].velocity[0], 0.5 - 5.0 / 7.0 * resistance * G * 0.3, 1e-3);
    }
    let (_folder, scene) = lone(0.3, 0.5, BALL, [0.0, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], FLOOR);
    for slope in [0.09, 0.15] {
        let scene = with_property(scene.clone(), "rolling_resistance", resistance)
            .with("run.gravity", format!("[{}, 0, -{G}]", slope * G));
        for grains in ends(&scene) {
            assert_near(
                grains[0].velocity[0],
                5.0 / 7.0 * (slope - resistance).max(0.0) * G * 0.3,
                1e-3,
            );
        }
    }
}

#[test]
fn spinning_resistance_slows_a_top_and_twists_the_floor() {
    let (_folder, scene) =
        lone(0.2, 0.5, BALL, [0.0, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 40.0], FLOOR);
    let scene = with_property(scene, "spinning_resistance", 0.05);
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        let torque = 0.05 * R * mass(R) * G;
        assert_near(sample_from(&mut simulation, 0.1).walls[0].torque[2], torque, 0.005 * torque);
        assert_near(
            simulation.grains().unwrap()[0].angular_velocity[2],
            40.0 - 2.5 * 0.05 * G / R * 0.2,
            0.1,
        );
    }
}

#[test]
fn cohesion_holds_a_hanging_pair_up_to_the_pull_off_force() {
    // The upper ball's cohesion to the ceiling is twice that to the lower ball, and bears twice the
    // weight.
    let just_enough = mass(R) * G / (TAU * 0.5 * R);
    let (_folder, scene) =
        with_table(0.1, 0.3, FLOOR, "x,y,z,radius\n0,0,0.01,0.01\n0,0,0.03,0.01\n");
    let scene =
        scene.with("run.gravity", format!("[0, 0, {G}]")).with("materials.wall.cohesion", 1e3);
    for (factor, holds) in [(1.03, true), (0.97, false)] {
        let pair = format!("[{{ between = ['grain', 'wall'], cohesion = {} }}]", 2.0 * just_enough);
        for grains in ends(
            &scene
                .clone()
                .with("materials.grain.cohesion", factor * just_enough)
                .with("pairs", pair),
        ) {
            assert_near(grains[0].position[2], R, 1e-4);
            assert_eq!(grains[1].position[2] < 3.01 * R, holds, "at {factor}: {:?}", grains[1]);
        }
    }
}

#[test]
fn cohesion_adds_to_friction_and_nothing_to_the_load_on_a_wall() {
    let (_folder, scene) =
        lone(0.02, 0.2, BALL, [0.0, 0.0, R, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0], FLOOR);
    for mut simulation in
        everywhere(&with_property(scene, "cohesion", 2.0 * mass(R) * G / (TAU * R)))
    {
        let [x, _, z] =
            sample_from(&mut simulation, 0.01).walls[0].force.map(|it| it / (mass(R) * G));
        assert_near(z, -1.0, 0.01);
        assert_near(x, 0.2 * 3.0, 0.01);
    }
}

#[test]
fn laws_that_cannot_hold_are_refused() {
    let scene = scene(1.0, 0.3, &fill(1, R, [0.1; 3]));
    assert_refused(
        &scene.clone().with("materials.grain.restitution", 1.2),
        &["restitution", "from 0 to 1"],
    );
    let rolling = scene.clone().with("materials.grain.rolling_resistance", 0.1);
    assert_refused(
        &rolling.with("solver.method", "apgd"),
        &["rolling_resistance", "solver.method"],
    );
    assert_refused(
        &scene.with("pairs", "[{ between = ['grain', 'wall'] }]"),
        &["pairs.0", "changes nothing"],
    );
}
