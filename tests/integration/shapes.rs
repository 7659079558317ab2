//! Shapes at rest and in flight, and ReLCP, on every back end.

use std::f64::consts::PI;

use coulee::{BackendKind, Grain, Scene};
use glam::{DQuat, DVec3};

use crate::support::{
    DENSITY, FLOOR, G, METHODS, assert_near, everywhere, fill, finish, on, scene, sides, turn_of,
    wall, with_table,
};

const CAPSULES: &str = "x,y,z,radius,length,qw,qx,qy,qz,vx\n";
const ALONG_X: &str = "1,0,1,0";
const ALONG_Y: &str = "1,1,0,0";

fn speed(grain: &Grain) -> f64 {
    DVec3::from(grain.velocity).length()
        + DVec3::from(grain.angular_velocity).length() * grain.radius
}

fn capsule_mass(radius: f64, length: f64) -> f64 {
    DENSITY * PI * radius * radius * (length + 4.0 / 3.0 * radius)
}

#[test]
fn a_capsule_lies_still_on_a_plane_and_on_two_others() {
    let rows = [
        format!("0.5,0,0.01,0.01,0.1,{ALONG_X},0"),
        format!("-0.03,0,0.01,0.01,0.1,{ALONG_Y},0"),
        format!("0.04,0,0.01,0.01,0.1,{ALONG_Y},0"),
        format!("0,0.01,0.03,0.01,0.1,{ALONG_X},0"),
    ];
    let (_folder, scene) = with_table(1.0, 0.4, FLOOR, &(CAPSULES.to_owned() + &rows.join("\n")));
    for mut simulation in everywhere(&scene) {
        let start = simulation.grains().unwrap();
        simulation.advance_to(0.5).unwrap();
        simulation.sample();
        for (before, after) in start.iter().zip(finish(&mut simulation)) {
            assert!(
                DVec3::from(before.position).distance(after.position.into()) < 2e-5
                    && speed(&after) < 1e-4,
                "{after:?}"
            );
        }
        let sample = simulation.sample();
        assert_near(-sample.walls[0].force[2] / (G * capsule_mass(0.01, 0.1)), 4.0, 1e-3);
        assert_eq!((sample.contacts, sample.constraints, sample.rounds), (5, 8, 1));
    }
}

#[test]
fn a_capsule_thrown_along_its_axis_slides_to_a_stop_and_does_not_lift() {
    let (_folder, scene) =
        with_table(0.4, 0.3, FLOOR, &format!("{CAPSULES}0,0,0.01,0.01,0.1,{ALONG_X},1"));
    for mut simulation in everywhere(&scene) {
        for time in (1..=20).map(|count| 0.02 * f64::from(count)) {
            simulation.advance_to(time).unwrap();
            let grain = simulation.grains().unwrap()[0];
            assert_near(grain.position[2], 0.01, 2e-6);
            assert_near((turn_of(grain.orientation) * DVec3::Z).z, 0.0, 1e-4);
            assert_near(grain.velocity[0], (1.0 - 0.3 * G * time).max(0.0), 1e-3);
        }
    }
}

/// The rate of rolling reveals the inertia: a = g sin θ / (1 + I / m r²).
#[test]
fn each_shape_rolls_down_a_slope_at_the_rate_of_its_inertia() {
    let tube = 3.0;
    let caps = 4.0 / 3.0;
    let cases = [
        ("type = 'ellipsoid', radii = [0.1, 0.1, 0.3]", 0.1, 0.4),
        (
            "type = 'capsule', radius = 0.1, length = 0.3",
            0.1,
            (0.5 * tube + 0.4 * caps) / (tube + caps),
        ),
        ("type = 'torus', major_radius = 0.3, minor_radius = 0.1", 0.4, (9.0 + 0.75) / 16.0),
        (
            "type = 'clump', spheres = [[1, 1, 1, 0.1], [1, 1, 1.3, 0.1], [1, 1, 1.3, 0.1]]",
            0.1,
            0.4,
        ),
    ];
    let body = |(index, (shape, height, _)): (usize, &(&str, f64, f64))| {
        format!(
            "[[bodies]]\nname = 'b{index}'\nmaterial = 'grain'\nshape = {{ {shape} }}\nposition = [0, {index}, {height}]\norientation = [{ALONG_Y}]\n"
        )
    };
    let bodies: String = cases.iter().enumerate().map(body).collect();
    let scene = scene(0.5, 0.8, &(bodies + FLOOR)).with("run.gravity", "[2, 0, -9]");
    for mut simulation in everywhere(&scene) {
        finish(&mut simulation);
        for (body, (.., inertia)) in simulation.sample().bodies.iter().zip(cases) {
            assert_near(body.velocity[0], 1.0 / (1.0 + inertia), 2e-3);
        }
    }
}

/// A lopsided clump, whose principal axes are not those that it was given in.
#[test]
fn a_tumbling_clump_keeps_its_angular_momentum() {
    let spheres = [[0.0, 0.0, 0.0, 0.02], [0.05, 0.01, 0.0, 0.015], [0.01, 0.04, 0.03, 0.01]];
    let shape = format!("shape = {{ type = 'clump', spheres = {spheres:?} }}\n");
    let (_folder, scene) =
        with_table(1.0, 0.0, &shape, "x,y,z,wx,wy,wz,qw,qx,qy,qz\n0,0,0,3,9,-4,1,2,3,4");
    let parts =
        spheres.map(|[x, y, z, radius]: [f64; 4]| (DVec3::new(x, y, z), radius, radius.powi(3)));
    let centre = parts.iter().map(|it| it.0 * it.2).sum::<DVec3>()
        / parts.iter().map(|it| it.2).sum::<f64>();
    let momentum = |grain: &Grain| {
        let turn = turn_of(grain.orientation);
        let rate = DVec3::from(grain.angular_velocity);
        let of = |&(place, radius, mass): &(DVec3, f64, f64)| {
            let arm = turn * (place - centre);
            (arm.cross(rate.cross(arm)) + rate * 0.4 * radius * radius) * mass
        };
        parts.iter().map(of).sum::<DVec3>()
    };
    for mut simulation in
        everywhere(&scene.with("run.gravity", "[0, 0, 0]").with("run.time_step", 0.002))
    {
        let start = simulation.grains().unwrap()[0];
        let energy = simulation.sample().kinetic_energy;
        assert!(
            turn_of(start.orientation)
                .abs_diff_eq(DQuat::from_xyzw(2.0, 3.0, 4.0, 1.0).normalize(), 1e-6)
        );
        let end = finish(&mut simulation)[0];
        assert!(momentum(&end).distance(momentum(&start)) < 2e-3 * momentum(&start).length());
        assert!(DVec3::from(end.angular_velocity).distance(start.angular_velocity.into()) > 1.0);
        assert_near(simulation.sample().kinetic_energy / energy, 1.0, 1e-3);
    }
}

/// One long step of a rod that spins end over end on a floor.
fn spinning_rod() -> (tempfile::TempDir, Scene) {
    let (folder, scene) =
        with_table(0.01, 0.0, FLOOR, "x,y,z,rx,ry,rz,wy\n0,0,0.01,0.05,0.01,0.01,20");
    (
        folder,
        scene
            .with("run.gravity", "[0, 0, 0]")
            .with("run.time_step", 0.01)
            .with("solver.iterations", 300),
    )
}

fn depth_of_rod(rod: &Grain) -> f64 {
    ((turn_of(rod.orientation).inverse() * DVec3::Z * DVec3::new(0.05, 0.01, 0.01)).length()
        - rod.position[2])
        / 0.02
}

#[test]
fn relcp_keeps_a_spinning_rod_out_of_the_floor_and_a_single_point_does_not() {
    let (_folder, scene) = spinning_rod();
    for mut simulation in everywhere(&scene) {
        assert_near(depth_of_rod(&finish(&mut simulation)[0]), 0.0, 0.002);
        let sample = simulation.sample();
        assert!(sample.rounds > 1 && sample.constraints == u64::from(sample.rounds), "{sample:?}");
        assert_eq!(sample.iterations, 300 * sample.rounds);
    }
    for mut simulation in everywhere(&scene.with("solver.constraints", "single-point")) {
        simulation.advance_to(0.01).unwrap();
        assert!(depth_of_rod(&simulation.grains().unwrap()[0]) > 0.1);
        assert_eq!(simulation.sample().rounds, 1);
        assert!(simulation.take_warnings().concat().contains("above solver.overlap"));
    }
}

#[test]
fn running_out_of_rounds_is_a_warning() {
    let (_folder, scene) = spinning_rod();
    for mut simulation in everywhere(&scene.with("solver.rounds", 2)) {
        simulation.advance_to(0.01).unwrap();
        assert!(simulation.take_warnings().concat().contains("solver.rounds = 2"));
        assert_eq!(simulation.sample().rounds, 2);
    }
}

#[test]
fn a_ring_rests_on_a_floor_and_another_hangs_from_a_ring_on_a_ledge() {
    let ledges = [[-1.0, -0.03], [0.03, 1.0]].map(|[from, to]| {
        wall("ledges", &format!("type = 'box', min = [-1, {from}, 0.4], max = [1, {to}, 0.5]"))
    });
    let shape = "shape = { type = 'torus', major_radius = 0.05, minor_radius = 0.01 }\n";
    let table =
        format!("x,y,z,qw,qx,qy,qz\n0,0,0.011,1,0,0,0\n0,0,0.511,1,0,0,0\n0.05,0,0.485,{ALONG_Y}");
    let (_folder, scene) =
        with_table(0.6, 0.5, &format!("{shape}{FLOOR}{}", ledges.concat()), &table);
    for mut simulation in everywhere(&scene) {
        let grains = finish(&mut simulation);
        assert!(speed(&grains[0]) < 1e-4);
        assert_near(grains[0].position[2], 0.01, 4e-5);
        assert_near(grains[2].position[2], 0.51 + 0.02 - 0.05, 2e-4);
    }
}

#[test]
fn a_heap_of_ellipsoids_comes_to_rest_on_the_floor_by_every_method() {
    let heap = scene(1.0, 0.4, &(fill(40, 0.01, [0.08, 0.08, 0.13]) + FLOOR + &sides(0.08)));
    let heap = heap
        .with("grains.0.shape", "{ type = 'ellipsoid', radii = [0.015, 0.01, 0.006] }")
        .with("grains.0.spread", 0);
    let weight = 40.0 * G * DENSITY * 4.0 / 3.0 * PI * 0.015 * 0.01 * 0.006;
    let others = METHODS[1..]
        .iter()
        .map(|method| on(BackendKind::Cpu, &heap.clone().with("solver.method", method)));
    for mut simulation in everywhere(&heap).chain(others) {
        simulation.advance_to(0.8).unwrap();
        simulation.sample();
        let mut speeds: Vec<_> = finish(&mut simulation).iter().map(speed).collect();
        speeds.sort_by(f64::total_cmp);
        let sample = simulation.sample();
        assert!(speeds[20] < 2e-3 && sample.max_overlap < 0.002, "{speeds:?}");
        assert_near(
            -sample.walls.iter().map(|wall| wall.force[2]).sum::<f64>() / weight,
            1.0,
            0.01,
        );
    }
}

/// A row that assumed its contact sphere moves in a straight line would brake the ring, and launch
/// the rod.
#[test]
fn a_ring_spins_on_and_a_rod_swings_past_a_floor_that_it_does_not_touch() {
    let table = format!(
        "x,y,z,radius,length,major_radius,minor_radius,qw,qx,qy,qz,wy\n0,0,0.024,,,0.02,0.004,{ALONG_Y},100"
    );
    let (_folder, ring) = with_table(0.2, 0.0, FLOOR, &table);
    for mut simulation in everywhere(&ring) {
        assert_near(finish(&mut simulation)[0].angular_velocity[1], 100.0, 0.1);
    }
    let (_folder, rod) =
        with_table(0.2, 0.0, FLOOR, "x,y,z,radius,length,wy\n0,0,0.0242,0.004,0.04,100");
    for mut simulation in everywhere(&rod.with("run.gravity", "[0, 0, 0]")) {
        assert_eq!(finish(&mut simulation)[0].velocity, [0.0; 3]);
    }
}

#[test]
fn a_slender_rod_that_starts_in_the_floor_is_eased_out() {
    let (_folder, scene) =
        with_table(0.3, 0.5, FLOOR, "x,y,z,radius,length\n0,0,0.0128,0.001,0.024");
    for mut simulation in everywhere(&scene) {
        simulation.advance_to(0.3).unwrap();
        assert_near(simulation.grains().unwrap()[0].position[2], 0.013, 4e-6);
    }
}
