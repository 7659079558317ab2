//! Mesh walls: seams, corners, slivers, and every shape.

use std::f64::consts::TAU;

use coulee::{BackendKind, Options, Simulation};
use glam::DVec3;

use crate::support::*;

const R: f64 = 0.02;
const BALL: &str = "type = 'sphere', radius = 0.02";

/// A square floor with T-junctions between coarse and fine tiles, a fan of slivers round one vertex
/// on the x axis, and a triangle without area.
fn patchwork() -> Vec<[[f64; 3]; 3]> {
    let rim = |spoke: u32| {
        let (sine, cosine) = (TAU * f64::from(spoke) / 400.0).sin_cos();
        let out = 0.1 / sine.abs().max(cosine.abs());
        [0.3 + out * cosine, out * sine, 0.0]
    };
    let mut all = tiles([-0.1, -0.1, 0.0], [[0.15, 0.0, 0.0], [0.0, 0.2, 0.0]], [3, 2]);
    all.extend(tiles([0.05, -0.1, 0.0], [[0.15, 0.0, 0.0], [0.0, 0.2, 0.0]], [70, 91]));
    all.extend((0..400).map(|spoke| [[0.3, 0.0, 0.0], rim(spoke), rim(spoke + 1)]));
    all.extend(tiles([0.4, -0.1, 0.0], [[0.4, 0.0, 0.0], [0.0, 0.2, 0.0]], [1, 1]));
    all.push([[0.0; 3], [0.1, 0.0, 0.0], [0.2, 0.0, 0.0]]);
    all
}

#[test]
fn a_ball_rolls_over_seams_and_vertices_as_over_a_plane_from_either_side() {
    for side in [1.0, -1.0] {
        let (folder, scene) =
            lone(0.5, 0.4, BALL, [0.0, 0.0, side * R, 1.0, 0.0, 0.0, 0.0, side / R, 0.0], MESH);
        write_obj(folder.path(), &patchwork());
        for mut simulation in
            everywhere(&scene.with("run.gravity", format!("[0, 0, {}]", -side * G)))
        {
            for tick in 1..=50 {
                simulation.advance_to(0.01 * f64::from(tick)).unwrap();
                assert_near(simulation.sample().walls[0].force[2] / (mass(R) * G), -side, 0.002);
            }
            let ball = finish(&mut simulation)[0];
            assert_near(ball.velocity[0], 1.0, 1e-4);
            assert_near(ball.position[1], 0.0, 1e-5);
        }
    }
}

#[test]
fn every_shape_slides_over_seams_as_over_a_plane() {
    let shapes = [
        "type = 'ellipsoid', radii = [0.04, 0.03, 0.02]",
        "type = 'torus', major_radius = 0.03, minor_radius = 0.02",
        "type = 'clump', spheres = [[0, 0, 0, 0.02], [0.03, 0, 0, 0.02], [0, 0.03, 0, 0.02]]",
    ];
    let capsule = with_table(
        0.25,
        0.0,
        MESH,
        "x,y,z,vx,qw,qx,qy,qz,radius,length\n0,0,0.02,2,1,0,1,0,0.02,0.05\n",
    );
    let others = shapes
        .map(|shape| lone(0.25, 0.0, shape, [0.0, 0.0, R, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0], MESH));
    for (folder, scene) in others.into_iter().chain([capsule]) {
        write_obj(folder.path(), &patchwork());
        // Each shape's shaders are slow to compile, and `coulee verify` checks the GPU anyway.
        for kind in [BackendKind::Reference, BackendKind::Cpu] {
            let mut simulation = on(kind, &scene);
            let start = turn_of(simulation.grains().unwrap()[0].orientation);
            let grain = finish(&mut simulation)[0];
            assert_near(grain.velocity[0], 2.0, 1e-3);
            assert_near(grain.position[2], R, 1e-4);
            assert_near(turn_of(grain.orientation).angle_between(start), 0.0, 2e-3);
        }
    }
}

#[test]
fn a_crease_holds_a_ball_with_both_faces_and_a_corner_with_three() {
    let (sine, cosine) = 0.3_f64.sin_cos();
    let vee = [-1.0, 1.0].map(|side| {
        tiles([0.0, -0.1, 0.0], [[side * 0.1 * cosine, 0.0, 0.1 * sine], [0.0, 0.2, 0.0]], [9, 7])
    });
    let end = tiles([-0.1, 0.1, -0.1], [[0.2, 0.0, 0.0], [0.0, 0.0, 0.2]], [5, 5]);
    let (folder, scene) =
        lone(1.0, 0.0, BALL, [0.001, 0.07, 0.022, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], MESH);
    write_obj(folder.path(), &[vee.concat(), end].concat());
    let scene = scene.with("run.gravity", format!("[0, 2, -{G}]"));
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        let force = sample_from(&mut simulation, 0.9).walls[0].force;
        let ball = simulation.grains().unwrap()[0];
        assert!(
            DVec3::from(ball.position).distance(DVec3::new(0.0, 0.1 - R, R / cosine)) < 0.004 * R,
            "{ball:?}"
        );
        assert!(DVec3::from(ball.velocity).length() < 1e-3, "{ball:?}");
        assert!(
            (DVec3::from(force) / mass(R)).distance(DVec3::new(0.0, 2.0, -G)) < 0.02,
            "{force:?}"
        );
    }
}

#[test]
fn a_capsule_tips_over_an_edge_only_once_its_middle_is_past_it() {
    for (middle, tips) in [(-0.005, false), (0.005, true)] {
        let table = format!("x,y,z,qw,qx,qy,qz,radius,length\n{middle},0,0.01,1,0,1,0,0.01,0.06\n");
        let (folder, scene) = with_table(0.3, 0.5, MESH, &table);
        write_obj(
            folder.path(),
            &tiles([-0.1, -0.1, 0.0], [[0.1, 0.0, 0.0], [0.0, 0.2, 0.0]], [6, 6]),
        );
        for mut simulation in everywhere(&scene) {
            assert_eq!(finish(&mut simulation)[0].position[2] < 0.009, tips);
        }
    }
}

#[test]
fn a_huge_tilted_triangle_and_a_box_of_slivers_lose_no_grain() {
    let far = 3000.0;
    let mut walls = vec![[[-far, -far, -0.05 * far], [far, -far, 0.05 * far], [0.0, far, 0.0]]];
    for (corner, along) in [
        ([0.0, 0.0], [0.1, 0.0]),
        ([0.0, 0.0], [0.0, 0.1]),
        ([0.1, 0.1], [-0.1, 0.0]),
        ([0.1, 0.1], [0.0, -0.1]),
    ] {
        walls.extend(tiles(
            [corner[0], corner[1], -1.0],
            [[along[0], along[1], 0.0], [0.0, 0.0, 2.0]],
            [500, 1],
        ));
    }
    let rest =
        fill(150, 0.01, [0.1, 0.1, 0.4]).replace("min = [0, 0, 0]", "min = [0, 0, 0.01]") + MESH;
    let folder = tempfile::TempDir::new().unwrap();
    write_obj(folder.path(), &walls);
    let scene = scene(0.7, 0.3, &rest)
        .with("walls.mesh.shape.file", folder.path().join("mesh.obj").display());
    for mut simulation in everywhere(&scene) {
        assert!(simulation.take_warnings()[0].contains("its units may be wrong"));
        for grain in finish(&mut simulation) {
            let [x, y, z] = grain.position;
            let room = [x, y, 0.1 - x, 0.1 - y, (z - 0.05 * x) / 0.05_f64.hypot(1.0)];
            assert!(room.iter().all(|&room| room > 0.99 * grain.radius), "{grain:?}");
        }
    }
}

#[test]
fn a_mesh_is_scaled_turned_and_placed() {
    let (folder, scene) =
        lone(0.3, 0.5, BALL, [1.0, 2.0, 3.05, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], MESH);
    write_obj(
        folder.path(),
        &tiles([-100.0, 10.0, -100.0], [[200.0, 0.0, 0.0], [0.0, 0.0, 200.0]], [1, 1]),
    );
    let placed = "{ type = 'mesh', file = 'mesh.obj', scale = 0.001, position = [1, 2, 3], orientation = [1, 1, 0, 0] }";
    let ball =
        finish(&mut on(BackendKind::Cpu, &scene.clone().with("walls.mesh.shape", placed)))[0];
    assert_near(ball.position[2], 3.01 + R, 1e-4);

    let warnings = Simulation::new(&scene, &Options::default()).unwrap().take_warnings();
    assert!(
        warnings[0].contains("5000.0 grain diameters") && warnings[0].contains("scale = 0.001"),
        "{warnings:?}"
    );
    assert_refused(
        &scene.with("walls.mesh.shape.file", "gone.stl"),
        &["walls.0.shape.file", "gone.stl"],
    );
}
