//! Impacts between grains, bodies and walls, at the default step.

use std::f64::consts::{FRAC_PI_3, PI, TAU};

use coulee::{BackendKind, Scene};
use glam::DVec3;
use tempfile::TempDir;

use crate::support::*;

const R: f64 = 0.01;
const BALL: &str = "type = 'sphere', radius = 0.01";

/// Balls without gravity, each a row of `x,y,z,vx,vy,vz`.
fn balls(duration: f64, restitution: f64, rows: &[[f64; 6]], rest: &str) -> (TempDir, Scene) {
    let rows: Vec<_> = rows.iter().map(|row| row.map(|it| it.to_string()).join(",")).collect();
    let table = format!("x,y,z,vx,vy,vz\n{}", rows.join("\n"));
    let (folder, scene) =
        with_table(duration, 0.0, &format!("shape = {{ {BALL} }}\n{rest}"), &table);
    (folder, with_property(scene, "restitution", restitution).with("run.gravity", "[0, 0, 0]"))
}

#[test]
fn a_glancing_blow_acts_along_the_line_of_centres_at_its_moment() {
    for (start, sine) in [(-0.1, 0.5), (-0.1037, 0.9), (-0.1181, 0.99)] {
        let rows = [[start, 2.0 * R * sine, 0.0, 5.0, 0.0, 0.0], [0.0; 6]];
        let (_folder, scene) = balls(1.0, 0.9, &rows, "");
        let normal = DVec3::new(f64::sqrt(1.0 - sine * sine), -sine, 0.0);
        let struck = normal * normal.x * 5.0 * 0.95;
        for mut simulation in everywhere(&scene) {
            let grains = finish(&mut simulation);
            assert_near(struck.distance(grains[1].velocity.into()), 0.0, 0.01);
            assert_near((DVec3::X * 5.0 - struck).distance(grains[0].velocity.into()), 0.0, 0.01);
        }
    }
}

#[test]
fn a_ball_that_just_clears_an_edge_or_another_ball_flies_straight() {
    let ledge = wall("ledge", "type = 'box', min = [-0.1, -1, -0.1], max = [0, 1, 0]");
    let rows = [[1.02 * R, 0.0, 0.213, 0.0, 0.0, -8.0], [3.04 * R, 0.0, -0.3, 0.0, 0.0, 0.0]];
    let (_folder, scene) = balls(0.5, 0.5, &rows, &ledge);
    for mut simulation in everywhere(&scene) {
        let grains = finish(&mut simulation);
        assert_near(DVec3::from(grains[0].velocity).distance(DVec3::Z * -8.0), 0.0, 1e-4);
    }
}

#[test]
fn a_blow_passes_down_a_cradle_whether_or_not_its_balls_touch() {
    for gap in [0.0, 0.05 * R] {
        let still = (0..4).map(|at| [f64::from(at) * (2.0 * R + gap), 0.0, 0.0, 0.0, 0.0, 0.0]);
        let rows: Vec<_> = [[-0.05, 0.0, 0.0, 1.0, 0.0, 0.0]].into_iter().chain(still).collect();
        let (_folder, scene) = balls(0.2, 1.0, &rows, "");
        for mut simulation in everywhere(&scene) {
            assert_near(finish(&mut simulation)[4].velocity[0], 1.0, 0.02);
        }
    }
}

/// 216 balls at 1 m/s or so, in a periodic box.
fn gas(fraction: f64, restitution: f64, duration: f64) -> (TempDir, Scene) {
    let pitch = R * (4.0 * FRAC_PI_3 / fraction).cbrt();
    let row = |at: u32| {
        let [x, y, z] = [at % 6, at / 6 % 6, at / 36].map(|index| pitch * (0.5 + f64::from(index)));
        let [u, v, w] = [1.1, 2.3, 3.7].map(|rate| (rate * f64::from(at * at)).sin());
        [x, y, z, u, v, w]
    };
    let side = [6.0 * pitch; 3];
    let domain = format!("[domain]\nmin = [0, 0, 0]\nmax = {side:?}\nperiodic = ['x', 'y', 'z']\n");
    balls(duration, restitution, &(0..216).map(row).collect::<Vec<_>>(), &domain)
}

#[test]
fn an_elastic_gas_keeps_its_energy_and_an_inelastic_one_cools_by_haffs_law() {
    for (fraction, restitution, duration) in [(0.05, 1.0, 0.5), (0.3, 1.0, 0.05), (0.05, 0.9, 0.5)]
    {
        let (_folder, scene) = gas(fraction, restitution, duration);
        let mut simulation = on(BackendKind::Cpu, &scene);
        let start = simulation.sample().kinetic_energy;
        let thermal = (2.0 * start / (3.0 * 216.0 * mass(R))).sqrt();
        let crowding = (1.0 - fraction / 2.0) / (1.0 - fraction).powi(3);
        let blows = 12.0 * fraction * crowding * thermal / (R * PI.sqrt());
        let haff = (1.0 + (1.0 - restitution * restitution) * blows * duration / 6.0).powi(-2);
        finish(&mut simulation);
        let within = if restitution < 1.0 { 0.08 } else { 0.02 };
        assert_near(simulation.sample().kinetic_energy / (start * haff), 1.0, within);
    }
}

#[test]
fn a_ball_that_races_round_a_pipe_or_a_closed_mesh_stays_inside() {
    let corner = |at: u32, z: f64| {
        let (sine, cosine) = (f64::from(at) * TAU / 48.0).sin_cos();
        [0.05 * cosine, 0.05 * sine, z]
    };
    let side = |at: u32| {
        [
            [corner(at, -1.0), corner(at + 1, -1.0), corner(at, 1.0)],
            [corner(at + 1, -1.0), corner(at + 1, 1.0), corner(at, 1.0)],
        ]
    };
    for pipe in [
        wall("pipe", "type = 'cylinder', from = [0, 0, -1], to = [0, 0, 1], radius = 0.05"),
        MESH.into(),
    ] {
        let (folder, scene) = balls(0.03, 0.0, &[[0.0398, 0.0, 0.0, 0.0, 60.0, 0.0]], &pipe);
        write_obj(folder.path(), &(0..48).flat_map(side).collect::<Vec<_>>());
        for mut simulation in everywhere(&scene.with("run.duration", 10)) {
            simulation.advance_to(0.03).unwrap();
            let place = DVec3::from(simulation.grains().unwrap()[0].position);
            assert_near(place.truncate().length(), 0.04, 0.001);
        }
    }
}

#[test]
fn a_body_of_any_shape_bounces_off_a_plane() {
    for shape in [
        BALL,
        "type = 'box', size = [0.04, 0.03, 0.02]",
        "type = 'ellipsoid', radii = [0.02, 0.015, 0.01]",
    ] {
        let falling = body("it", shape, [0.0, 0.0, 0.0537], "velocity = [0, 0, -1]");
        let scene = with_property(scene(0.1, 0.3, &(falling + FLOOR)), "restitution", 0.7);
        for mut simulation in everywhere(&scene.with("run.gravity", "[0, 0, 0]")) {
            assert_near(sample_from(&mut simulation, 0.0).bodies[0].velocity[2], 0.7, 0.01);
        }
    }
}

#[test]
fn neither_a_short_run_nor_a_fast_vibration_elsewhere_stops_a_bounce() {
    let shaker = wall("shaker", "type = 'plane', point = [10, 0, 0], normal = [-1, 0, 0]")
        + "motions = [{ type = 'vibrate', amplitude = [1e-6, 0, 0], frequency = 200 }]\n";
    for (duration, rest, gravity) in [(0.002, "", G), (0.002, "", 0.0), (0.02, &shaker, G)] {
        let (_folder, scene) = balls(
            duration,
            0.8,
            &[[0.0, 0.0, 1.02 * R, 0.0, 0.0, -0.3]],
            &(FLOOR.to_owned() + rest),
        );
        for mut simulation in
            everywhere(&scene.with("run.gravity", format!("[0, 0, {}]", -gravity)))
        {
            simulation.advance_to(0.002).unwrap();
            assert_near(simulation.grains().unwrap()[0].velocity[2], 0.24, 0.015);
        }
    }
}

#[test]
fn a_tumbling_capsule_and_balls_on_hinges_gain_no_energy() {
    let capsule = body(
        "it",
        "type = 'capsule', radius = 0.01, length = 0.05",
        [0.0, 0.0, 0.2],
        "orientation = [1, 0.3, 0.1, 0]",
    );
    let hinged = |name: &str, position: [f64; 3], x: f64| {
        body(name, BALL, position, "")
            + &joint(
                &format!("{name}_hinge"),
                "revolute",
                [name, "world"],
                &format!("point = [{x}, 0, 0.3]\naxis = [0, 1, 0]"),
            )
    };
    let cradle = hinged("left", [-R - 0.12, 0.0, 0.14], -R) + &hinged("right", [R, 0.0, 0.1], R);
    for (parts, friction) in [(capsule.clone(), 0.0), (capsule, 0.5), (cradle, 0.0)] {
        for mut simulation in
            everywhere(&with_property(scene(1.0, friction, &(parts + FLOOR)), "restitution", 1.0))
        {
            let mut peak = 0.0_f64;
            for count in 1..=20 {
                simulation.advance_to(0.05 * f64::from(count)).unwrap();
                peak = peak.max(simulation.sample().kinetic_energy);
            }
            let energy = sample_from(&mut simulation, 1.0).energy;
            assert!(energy.gained < 0.02 * peak, "{energy:?} against {peak}");
            assert!(
                friction > 0.0 || energy.dissipated.abs() < 0.03 * peak,
                "{energy:?} against {peak}"
            );
        }
    }
}

/// The pull-off force is ten times the weight of a ball of this size.
const PULL_OFF: f64 = 0.8;

#[test]
fn a_spinning_doublet_holds_until_its_tension_passes_the_pull_off_force() {
    for (share, holds) in [(0.01, true), (0.7, true), (1.5, false)] {
        let speed = (share * PULL_OFF * R / mass(R)).sqrt();
        let rows = [[-R, 0.0, 0.0, 0.0, -speed, 0.0], [R, 0.0, 0.0, 0.0, speed, 0.0]];
        let (_folder, scene) = balls(10.0, 0.0, &rows, "");
        for mut simulation in
            everywhere(&with_property(scene, "cohesion", PULL_OFF / (TAU * R / 2.0)))
        {
            simulation.advance_to(6.0 * R / speed).unwrap();
            let grains = simulation.grains().unwrap();
            let apart = DVec3::from(grains[0].position).distance(grains[1].position.into());
            assert_eq!(apart < 2.02 * R, holds, "{apart} at {share}");
        }
    }
}

#[test]
fn whether_a_grain_sticks_follows_from_its_energy_and_not_from_the_samples() {
    // The pull acts over a hundredth of the radius, and a rebound keeps a quarter of the energy.
    let critical = (2.0 * 3.0 * PULL_OFF * 0.01 * R / mass(R)).sqrt();
    for (speed, sticks) in [(0.9 * critical, true), (1.1 * critical, false)] {
        let (_folder, scene) = balls(0.1, 0.5, &[[0.0, 0.0, 1.5 * R, 0.0, 0.0, -speed]], FLOOR);
        for samples in [1, 37, 400] {
            for mut simulation in
                everywhere(&with_property(scene.clone(), "cohesion", PULL_OFF / (TAU * R)))
            {
                (1..samples).for_each(|at| {
                    simulation.advance_to(0.1 * f64::from(at) / f64::from(samples)).unwrap()
                });
                let height = finish(&mut simulation)[0].position[2];
                assert_eq!(
                    height < 1.01 * R,
                    sticks,
                    "{height} at {speed} m/s with {samples} samples"
                );
            }
        }
    }
}

#[test]
fn a_fixed_step_that_is_too_long_for_blows_or_for_cohesion_is_warned_of() {
    let (_gas, dense) = gas(0.3, 1.0, 0.2);
    let (_ball, lone) = balls(0.2, 0.0, &[[0.0, 0.0, R, 1.0, 0.0, 0.0]], FLOOR);
    for (scene, words) in [
        (dense, "have not bounced"),
        (with_property(lone, "cohesion", 100.0 * PULL_OFF / (TAU * R)), "too long for cohesion"),
    ] {
        let mut simulation = on(BackendKind::Cpu, &scene.with("run.time_step", 0.002));
        simulation.advance_to(0.2).unwrap();
        let warnings = simulation.take_warnings();
        assert!(
            warnings.iter().any(|it| it.contains(words) && it.contains("run.time_step")),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_stream_that_is_too_fast_for_its_grains_to_bounce_draws_a_warning() {
    let warnings = |stream: f64| {
        let row = |(at, own): (usize, f64)| format!("{at},0,0,0.01,{}\n", stream + own);
        let rows: String = [-0.3, 0.1, 0.3, -0.2].into_iter().enumerate().map(row).collect();
        let (_folder, scene) = with_table(1.0, 0.0, "", &format!("x,y,z,radius,vx\n{rows}"));
        let lively = with_property(scene, "restitution", 0.9).with("run.gravity", "[0, 0, 0]");
        on(coulee::BackendKind::Cpu, &lively).take_warnings()
    };
    assert!(warnings(20.0)[0].contains("do not bounce"));
    assert_eq!(warnings(2.0), [""; 0]);
}
