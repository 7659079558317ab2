//! Boxes on meshes and round walls, by their corners, edges and faces.

use glam::DVec3;
use tempfile::TempDir;

use crate::support::*;

const BRICK: &str = "type = 'box', size = [0.2, 0.1, 0.05]";

/// A box that is dropped from 2 cm above `height` must come to rest there, and be supported.
fn assert_rests_at(height: f64, walls: &str, triangles: &[[[f64; 3]; 3]]) {
    let folder = TempDir::new().unwrap();
    write_obj(folder.path(), triangles);
    let brick = body("brick", BRICK, [0.0, 0.0, height + 0.02], "");
    std::fs::write(folder.path().join("scene.toml"), scene_text(0.4, 0.5, &(brick + walls)))
        .unwrap();
    for mut simulation in
        everywhere(&coulee::Scene::open(folder.path().join("scene.toml")).unwrap())
    {
        let sample = sample_from(&mut simulation, 0.3);
        assert_near(DVec3::from(sample.bodies[0].position).distance(DVec3::Z * height), 0.0, 3e-4);
        let borne: f64 = sample.walls.iter().map(|wall| -wall.force[2]).sum();
        assert_near(borne / (DENSITY * 1e-3 * G), 1.0, 0.01);
    }
}

fn disc(radius: f64) -> String {
    wall(
        "disc",
        &format!("type = 'disc', center = [0, 0, 0], normal = [0, 0, 1], radius = {radius}"),
    )
}

#[test]
fn a_box_lands_on_a_flat_mesh_of_large_or_small_triangles() {
    for counts in [[1, 1], [23, 17]] {
        assert_rests_at(
            0.025,
            MESH,
            &tiles([-0.2, -0.2, 0.0], [[0.5, 0.0, 0.0], [0.0, 0.5, 0.0]], counts),
        );
    }
}

#[test]
fn a_box_lands_on_a_disc_that_is_wider_or_narrower_than_its_face() {
    [0.5, 0.03].into_iter().for_each(|radius| assert_rests_at(0.025, &disc(radius), &[]));
}

#[test]
fn a_box_lands_on_the_edges_of_two_plates_and_on_three_spikes() {
    let plate = |x: f64| tiles([x, -0.3, -0.1], [[0.0, 0.6, 0.0], [0.0, 0.0, 0.1]], [1, 1]);
    assert_rests_at(0.025, MESH, &[plate(-0.06), plate(0.05)].concat());
    let spike = |[x, y]: [f64; 2]| [[x, y, 0.0], [x - 0.01, y, -0.1], [x + 0.01, y, -0.1]];
    assert_rests_at(0.025, MESH, &[[-0.06, -0.03], [-0.06, 0.03], [0.07, 0.0]].map(spike));
}

#[test]
fn a_box_lands_on_rollers_in_a_pipe_and_on_the_rim_of_a_cup() {
    let along_y = |x: f64, z: f64, radius: f64| {
        wall(
            "round",
            &format!(
                "type = 'cylinder', from = [{x}, -0.3, {z}], to = [{x}, 0.3, {z}], radius = {radius}"
            ),
        )
    };
    assert_rests_at(0.025, &(along_y(-0.06, -0.02, 0.02) + &along_y(0.05, -0.02, 0.02)), &[]);
    assert_rests_at(0.025 - f64::sqrt(0.3 * 0.3 - 0.1 * 0.1), &along_y(0.0, 0.0, 0.3), &[]);
    assert_rests_at(
        0.025,
        &wall("cup", "type = 'cone', from = [0, 0, -0.1], to = [0, 0, 0], radii = [0.01, 0.04]"),
        &[],
    );
}
