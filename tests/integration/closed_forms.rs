//! One or two grains, whose motion is known exactly, on every back end.

use glam::{DQuat, DVec3};

use crate::support::{FLOOR, G, assert_near, everywhere, finish, mass, wall, with_table};

const MOVING: &str = "x,y,z,radius,vx,vy,vz\n";

#[test]
fn a_sliding_ball_slows_without_lifting_and_rolls_on_at_five_sevenths() {
    let (_folder, scene) = with_table(0.6, 0.2, FLOOR, &format!("{MOVING}0,0,1,1,2,0,0"));
    let scenes = ["rigid", "elastic"]
        .map(|it| scene.clone().with("run.time_step", 0.01).with("solver.contact", it));
    // The default spring compresses by a hundredth of the tolerance under one grain's weight.
    let runs = everywhere(&scenes[0])
        .map(|it| (it, 1.0))
        .chain(everywhere(&scenes[1]).map(|it| (it, 1.0 - 2e-5)));
    for (mut simulation, height) in runs {
        simulation.advance_to(0.2).unwrap();
        let sliding = simulation.grains().unwrap()[0];
        assert_near(sliding.velocity[0], 2.0 - 0.2 * G * 0.2, 1e-4);
        assert_near(sliding.position[2], height, 1e-6);
        let force = simulation.sample().walls[0].force;
        assert_near(force[2] / (mass(1.0) * G), -1.0, 1e-4);
        assert_near(force[0] / (mass(1.0) * G), 0.2, 1e-4);

        let rolling = finish(&mut simulation)[0];
        assert_near(rolling.velocity[0], 2.0 * 5.0 / 7.0, 1e-4);
        assert_near(rolling.angular_velocity[1], 2.0 * 5.0 / 7.0, 1e-4);
        assert_near(simulation.sample().kinetic_energy / mass(1.0), 2.0 * 5.0 / 7.0, 1e-4);
    }
}

#[test]
fn relaxed_friction_lifts_a_sliding_ball_by_the_cone_problems_optimum() {
    let (_folder, scene) = with_table(0.01, 0.2, FLOOR, &format!("{MOVING}0,0,1,1,2,0,0"));
    let impulse = (G * 0.01 + 0.2 * 2.0) / (1.0 + 3.5 * 0.2 * 0.2);
    for mut simulation in
        everywhere(&scene.with("run.time_step", 0.01).with("solver.friction", "relaxed"))
    {
        let ball = finish(&mut simulation)[0];
        assert_near(ball.velocity[2], impulse - G * 0.01, 1e-5);
        assert_near(ball.velocity[0], 2.0 - 0.2 * impulse, 1e-5);
    }
}

#[test]
fn on_a_slope_the_pairs_friction_decides_between_rolling_and_sliding() {
    let (sine, cosine) = 0.5_f64.sin_cos();
    let downhill = DVec3::new(0.8, 0.6, 0.0);
    let gravity = G * (sine * downhill - cosine * DVec3::Z);
    let (_folder, scene) = with_table(0.1, 0.9, FLOOR, "x,y,z,radius\n0,0,0.03,0.03");
    let scene = scene.with("run.gravity", format!("{:?}", gravity.to_array()));
    let cases = [
        (scene.clone(), 5.0 / 7.0 * sine),
        (scene.clone().with("materials.wall.friction", 0.1), sine - 0.1 * cosine),
        (
            scene.with("pairs", "[{ between = ['wall', 'grain'], friction = 0.05 }]"),
            sine - 0.05 * cosine,
        ),
    ];
    for (scene, acceleration) in cases {
        for mut simulation in everywhere(&scene) {
            let velocity = DVec3::from(finish(&mut simulation)[0].velocity);
            assert_near(velocity.distance(0.1 * G * acceleration * downhill), 0.0, 1e-4);
        }
    }
}

#[test]
fn unequal_balls_collide_inelastically_and_keep_their_momentum() {
    let (_folder, scene) =
        with_table(0.1, 0.3, "", &format!("{MOVING}0,0,0,0.01,1,0,0\n0.15,0,0,0.1,0,0,0"));
    for mut simulation in everywhere(&scene.with("run.gravity", "[0, 0, 0]")) {
        for ball in finish(&mut simulation) {
            assert_near(ball.velocity[0] * 1001.0, 1.0, 0.05);
        }
        let momentum: f64 = simulation
            .grains()
            .unwrap()
            .iter()
            .map(|ball| mass(ball.radius) * ball.velocity[0])
            .sum();
        assert_near(momentum / mass(0.01), 1.0, 1e-4);
    }
}

#[test]
fn a_spinning_ball_turns_about_world_axes_however_fast() {
    for rate in [3.0, 900.0] {
        let table = format!("x,y,z,radius,wz,qw,qx,qy,qz\n0,0,0,0.01,{rate},1,1,0,0");
        let (_folder, scene) = with_table(0.05, 0.3, "", &table);
        let want = DQuat::from_rotation_z(rate * 0.05)
            * DQuat::from_rotation_x(std::f64::consts::FRAC_PI_2);
        for mut simulation in everywhere(&scene.with("run.time_step", 0.005)) {
            let [w, x, y, z] = finish(&mut simulation)[0].orientation;
            assert_near(DQuat::from_xyzw(x, y, z, w).dot(want).abs(), 1.0, 1e-5);
        }
    }
}

#[test]
fn a_creeping_grain_moves_as_well_a_kilometre_away() {
    let table = format!("{MOVING}0,0,0.03,0.03,0.001,0,0\n1000,-300,0.03,0.03,0.001,0,0");
    let (_folder, scene) = with_table(0.2, 0.0, FLOOR, &table);
    for mut simulation in everywhere(&scene) {
        let grains = finish(&mut simulation);
        assert_near(grains[0].position[0], 0.0002, 2e-7);
        assert_near(grains[1].position[0], 1000.0002, 2e-7);
    }
}

#[test]
fn every_wall_shape_holds_a_ball_at_its_own_height() {
    let cases = [
        ("type = 'box', min = [-1, -1, -1], max = [1, 1, 0.2]", 0.3),
        ("type = 'disc', center = [0, 0, 0.2], normal = [0, 0, -1], radius = 0.5", 0.3),
        ("type = 'cylinder', from = [-1, 0, 0.7], to = [1, 0, 0.7], radius = 0.5", 0.3),
        // On the rim of a tube, and in the point of a cone, a ball touches all the way round.
        ("type = 'cylinder', from = [0, 0, -1], to = [0, 0, 0.22], radius = 0.06", 0.3),
        (
            "type = 'cone', from = [0, 0, 0.16], to = [0, 0, 1.16], radii = [0, 1]",
            0.16 + 0.02_f64.sqrt(),
        ),
    ];
    for (shape, height) in cases {
        let (_folder, scene) =
            with_table(0.3, 0.3, &wall("rest", shape), "x,y,z,radius\n0,0,0.32,0.1");
        for mut simulation in everywhere(&scene) {
            simulation.advance_to(0.2).unwrap();
            simulation.sample();
            assert_near(finish(&mut simulation)[0].position[2], height, 0.002 * 0.2);
            assert_near(simulation.sample().walls[0].force[2] / (mass(0.1) * G), -1.0, 0.01);
        }
    }
}

#[test]
fn a_gate_opens_on_time_and_a_sink_counts_what_falls() {
    let rest = format!("{FLOOR}until = 0.0333\n[[sinks]]\nname = 'pit'\nbelow = -0.02\n");
    let (_folder, scene) = with_table(0.3, 0.3, &rest, "x,y,z,radius\n0,0,0.03,0.03\n1,0,3,0.02");
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.1).unwrap();
        assert_near(simulation.grains().unwrap()[0].velocity[2], -G * (0.1 - 0.0333), 1e-4);
        assert_eq!(simulation.sample().sinks[0].count, 0);
        let left = finish(&mut simulation);
        assert_eq!((left.len(), left[0].id), (1, 1));
        let sample = simulation.sample();
        assert_eq!((sample.grains, sample.sinks[0].count), (1, 1));
        assert_near(sample.sinks[0].mass / mass(0.03), 1.0, 1e-6);

        simulation.advance_to(0.1).unwrap();
        assert_eq!(simulation.time(), 0.3, "time never runs backwards");
    }
}

/// The step would carry the bullet over 30 diameters, and the grain that it hits half as far.
#[test]
fn a_bullet_passes_neither_through_a_grain_nor_drives_it_through_a_thin_wall() {
    let plate =
        wall("plate", "type = 'disc', center = [0.52, 0, 0], normal = [1, 0, 0], radius = 1");
    let (_folder, scene) =
        with_table(0.01, 0.3, &plate, &format!("{MOVING}0,0,0,0.005,300,0,0\n0.5,0,0,0.005,0,0,0"));
    let scene = scene.with("run.gravity", "[0, 0, 0]");
    for scene in [scene.clone().with("run.time_step", 0.001), scene] {
        for mut simulation in everywhere(&scene) {
            simulation.advance_to(0.01).unwrap();
            let grains = simulation.grains().unwrap();
            assert_near(grains[0].position[0], 0.505, 0.003);
            assert_near(grains[1].position[0], 0.515, 0.003);
            assert!(simulation.sample().max_overlap < 0.01);
        }
    }
}

#[test]
fn a_powder_rests_as_well_on_a_vast_block() {
    let block = wall("ground", "type = 'box', min = [-50, -50, -50], max = [50, 50, 0]");
    let (_folder, scene) = with_table(0.005, 0.3, &block, "x,y,z,radius\n3,4,5.5e-5,5e-5");
    for mut simulation in everywhere(&scene) {
        assert_near(finish(&mut simulation)[0].position[2], 5e-5, 1e-9);
    }
}

#[test]
fn the_highest_sink_catches_first_and_one_above_the_start_is_doubted() {
    let sinks =
        "[[sinks]]\nname = 'low'\nbelow = -0.100001\n[[sinks]]\nname = 'high'\nbelow = -0.1\n";
    let (_folder, scene) = with_table(0.2, 0.3, sinks, "x,y,z,radius\n0,0,0,0.03\n0,0,-1,0.03");
    for mut simulation in everywhere(&scene) {
        assert!(simulation.take_warnings()[0].contains("1 grains start below the sink `low`"));
        assert!(finish(&mut simulation).is_empty());
        assert_eq!(
            simulation.sample().sinks.iter().map(|sink| sink.count).collect::<Vec<_>>(),
            [0, 2]
        );
    }
}
