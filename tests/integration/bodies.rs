//! Free bodies, alone and among grains, on every back end.

use coulee::{BackendKind, Body, ErrorKind, Options, Simulation};
use glam::{DQuat, DVec3};

use crate::support::{
    FLOOR, G, METHODS, assert_near, body, everywhere, fill, finish, mass, on, scene, sides,
    turn_of, weight, with_table,
};

fn bodies_at_end(simulation: &mut Simulation) -> Vec<Body> {
    finish(simulation);
    simulation.sample().bodies
}

fn turn(body: &Body) -> DQuat {
    turn_of(body.orientation)
}

const BRICK: &str = "type = 'box', size = [0.3, 0.2, 0.1]";

#[test]
fn a_sphere_rolls_on_at_five_sevenths_as_a_grain_does() {
    let ball = body("ball", "type = 'sphere', radius = 1", [0.0, 0.0, 1.0], "velocity = [2, 0, 0]");
    for mut simulation in everywhere(&scene(0.6, 0.2, &(ball + FLOOR))) {
        let ball = &bodies_at_end(&mut simulation)[0];
        assert_near(ball.velocity[0], 2.0 * 5.0 / 7.0, 1e-3);
        assert_near(ball.angular_velocity[1], 2.0 * 5.0 / 7.0, 1e-3);
        assert_near(ball.position[2], 1.0, 0.002 * 2.0);
    }
}

#[test]
fn a_brick_holds_below_the_friction_angle_and_slides_above_it_by_every_method() {
    let scene = scene(0.5, 0.4, &(body("brick", BRICK, [0.0, 0.0, 0.05], "") + FLOOR));
    for (method, slope) in METHODS.into_iter().flat_map(|method| [(method, 0.35), (method, 0.6)]) {
        let (sine, cosine) = f64::atan(slope).sin_cos();
        let gravity = format!("[{}, 0, {}]", G * sine, -G * cosine);
        let scene = scene.clone().with("run.gravity", gravity).with("solver.method", method);
        for mut simulation in everywhere(&scene) {
            let brick = &bodies_at_end(&mut simulation)[0];
            assert_near(brick.velocity[0], 0.5 * G * (sine - 0.4 * cosine).max(0.0), 2e-3);
            assert_near(turn(brick).angle_between(DQuat::IDENTITY), 0.0, 2e-3);
        }
    }
}

#[test]
fn a_dropped_brick_tumbles_onto_a_face_and_the_floor_carries_it() {
    let brick = body("brick", BRICK, [0.0, 0.0, 0.4], "orientation = [1, 0.2, 0.1, 0]\nmass = 3");
    for mut simulation in everywhere(&scene(1.5, 0.5, &(brick + FLOOR))) {
        simulation.advance_to(1.3).unwrap();
        assert!(simulation.sample().max_overlap < 0.004);
        finish(&mut simulation);
        let sample = simulation.sample();
        assert_near(sample.bodies[0].position[2], 0.05, 0.002 * 0.1);
        assert_near(sample.walls[0].force[2] / (3.0 * G), -1.0, 0.01);
    }
}

#[test]
fn a_brick_spun_about_its_middle_axis_flips_and_keeps_momentum_and_energy() {
    let spin = DVec3::new(0.5, 12.0, 0.5);
    let inertia = DVec3::new(0.05, 0.1, 0.13);
    let brick = body("brick", BRICK, [0.0; 3], "angular_velocity = [0.5, 12, 0.5]");
    for mut simulation in everywhere(&scene(1.4, 0.5, &brick).with("run.gravity", "[0, 0, 0]")) {
        let energy = simulation.sample().kinetic_energy;
        let brick = &bodies_at_end(&mut simulation)[0];
        let own = turn(brick).inverse() * DVec3::from(brick.angular_velocity);
        let drift = (turn(brick) * (inertia * own)).distance(inertia * spin);
        assert_near(drift / (inertia * spin).length(), 0.0, 1e-3);
        assert_near(simulation.sample().kinetic_energy / energy, 1.0, 0.01);
        assert!((turn(brick) * DVec3::Y).y < -0.9);
    }
}

#[test]
fn a_grain_that_strikes_a_brick_off_centre_turns_it_as_the_closed_form_says() {
    let grain = mass(0.02);
    let arm = 0.12;
    let brick = body("brick", BRICK, [0.0; 3], &format!("mass = {}", 3.0 * grain));
    let table = format!("x,y,z,radius,vz\n{arm},0,0.0701,0.02,-1");
    let (_folder, scene) = with_table(0.001, 0.0, &brick, &table);
    let inertia = 3.0 * grain * (0.09 + 0.01) / 12.0;
    let impulse = 1.0 / (1.0 / grain + 1.0 / (3.0 * grain) + arm * arm / inertia);
    for mut simulation in everywhere(&scene.with("run.gravity", "[0, 0, 0]")) {
        let brick = &bodies_at_end(&mut simulation)[0];
        assert_near(brick.velocity[2] * 3.0 * grain / impulse, -1.0, 0.005);
        assert_near(brick.angular_velocity[1] * inertia / (impulse * arm), 1.0, 0.005);
        assert_near(simulation.grains().unwrap()[0].velocity[2], impulse / grain - 1.0, 0.005);
    }
}

#[test]
fn a_bed_carries_a_lid_of_five_times_its_weight() {
    let lid_mass = 5.0 * 300.0 * mass(0.005);
    let size = "type = 'box', size = [0.098, 0.098, 0.01]";
    let lid = body("lid", size, [0.05, 0.05, 0.052], &format!("mass = {lid_mass}"));
    let scene =
        scene(0.6, 0.3, &(fill(300, 0.005, [0.1, 0.1, 0.045]) + &lid + FLOOR + &sides(0.1)));
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.5).unwrap();
        assert!(simulation.sample().max_overlap < 0.01);
        let grains = finish(&mut simulation);
        let sample = simulation.sample();
        let load: f64 = sample.walls.iter().map(|wall| -wall.force[2]).sum();
        assert_near(load / (weight(&grains) + G * lid_mass), 1.0, 0.02);
        assert!(grains.iter().all(|grain| grain.position[2] < sample.bodies[0].position[2]));
    }
}

#[test]
fn a_fast_tumble_keeps_its_energy_at_the_default_step() {
    for (shape, spin) in [("type = 'box', size = [0.02, 0.02, 0.3]", [10, 0, 50]), (BRICK, [10; 3])]
    {
        let tumbler = body("it", shape, [0.0; 3], &format!("angular_velocity = {spin:?}"));
        for mut simulation in
            everywhere(&scene(4.0, 0.0, &tumbler).with("run.gravity", "[0, 0, 0]"))
        {
            let start = simulation.sample().kinetic_energy;
            simulation.advance_to(4.0).unwrap();
            assert_near(simulation.sample().kinetic_energy / start, 1.0, 0.005);
        }
    }
}

const BALL: &str = "type = 'sphere', radius = 0.05";

#[test]
fn a_ball_rests_on_one_of_a_thousandth_its_mass() {
    let balls = body("low", BALL, [0.0, 0.0, 0.05], "mass = 1")
        + &body("high", BALL, [0.0, 0.0, 0.15], "mass = 1000");
    for mut simulation in everywhere(&scene(2.0, 0.5, &(balls + FLOOR))) {
        simulation.advance_to(1.98).unwrap();
        simulation.sample();
        finish(&mut simulation);
        let sample = simulation.sample();
        assert_near(-sample.walls[0].force[2] / (1001.0 * G), 1.0, 0.002);
        assert_near(sample.bodies[1].velocity[2], 0.0, 1e-3);
    }
}

#[test]
fn a_slab_that_lands_on_far_too_few_grains_is_warned_of() {
    let slab = body("slab", "type = 'box', size = [0.3, 0.3, 0.1]", [0.0, 0.0, 0.07], "");
    let scene = scene(0.2, 0.5, &(fill(50, 0.001, [0.02, 0.02, 0.01]) + &slab + FLOOR));
    let mut simulation = on(BackendKind::Cpu, &scene);
    simulation.advance_to(0.07).unwrap();
    let warnings = simulation.take_warnings();
    assert!(warnings.iter().any(|it| it.contains("times their own mass")), "{warnings:?}");
}

#[test]
fn a_body_that_starts_inside_something_is_refused() {
    let low = body("low", BALL, [0.0, 0.0, 0.05], "");
    for (height, holder) in [(-0.3, "wall `floor`"), (0.06, "body `")] {
        let scene = scene(1.0, 0.5, &(body("it", BALL, [0.0, 0.0, height], "") + &low + FLOOR));
        let error = Simulation::new(&scene, &Options::default()).err().unwrap();
        assert_eq!(error.kind(), ErrorKind::Input);
        assert!(error.to_string().contains(&format!("inside the {holder}")), "{error}");
    }
}
