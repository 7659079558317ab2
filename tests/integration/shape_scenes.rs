//! Shapes in scenes, tables and fills, and what is said of degenerate ones.

use coulee::{BackendKind, Shape};
use glam::DVec3;

use crate::support::{
    FLOOR, assert_near, assert_refused, fill, on, scene, sides, turn_of, with_table,
};

#[test]
fn degenerate_shapes_and_misfit_keys_get_a_cure() {
    const CAPSULE: &str = "grains.0.shape={ type = 'capsule', radius = 0.01, length = 0.02 }";
    const GROWTH: &str = "grains.0.growth={ doubling_time = 1, divide_at = 0.08 }";
    const DRAG: [&str; 2] = ["run.dynamics=overdamped", "run.drag=1"];
    let mistakes: &[(&[&str], &[&str])] = &[
        (
            &["grains.0.shape={ type = 'ellipsoid', radii = [1, 0, 1] }"],
            &["shape.radii", "above zero"],
        ),
        (&["grains.0.shape={ type = 'torus', major_radius = 1, minor_radius = 1 }"], &["no hole"]),
        (
            &["grains.0.shape={ type = 'capsule', radius = 1, length = -1 }"],
            &["shape.length", "above zero"],
        ),
        (&["grains.0.shape={ type = 'clump', spheres = [] }"], &["1 to 64 spheres"]),
        (&["grains.0.shape={ type = 'clump', spheres = [[0, 0, 0, 0]] }"], &["radii above zero"]),
        (&["grains.0.shape={ type = 'box', size = [1, 1, 1] }"], &["[[bodies]]"]),
        (&["grains.0.orientation=[0, 0, 0, 0]"], &["all zeros"]),
        (&["grains.0.beads=5"], &["beads", "needs a capsule"]),
        (&[CAPSULE, "grains.0.beads=1"], &["from 2 to 64"]),
        (&[CAPSULE, GROWTH], &["growth", "overdamped"]),
        (&[GROWTH, DRAG[0], DRAG[1]], &["needs capsules"]),
        (&[CAPSULE, GROWTH, DRAG[0], DRAG[1], "grains.0.growth.divide_at=0.03"], &["four radii"]),
        (&[CAPSULE, GROWTH, DRAG[0], DRAG[1], "run.duration=60"], &["too many"]),
        (&[DRAG[0]], &["run.drag", "missing"]),
        (&[DRAG[1]], &["run.drag", "overdamped"]),
        (&["run.plane=xx"], &["`xy`"]),
        (
            &["fields=[{ type = 'extensile', axis = [0, 0, 0], strength = 1 }]"],
            &["fields.0.axis", "no direction"],
        ),
        (&["solver.constraints=single-point", "solver.rounds=3"], &["solves once"]),
    ];
    for (settings, words) in mistakes {
        let settings = settings.iter().filter_map(|setting| setting.split_once('='));
        let start = scene(1.0, 0.3, &fill(5, 0.01, [1.0; 3]));
        assert_refused(&settings.fold(start, |scene, (key, value)| scene.with(key, value)), words);
    }
    let tables: &[(&str, &[&str])] = &[
        ("x,y,z,rx,ry,rz\n0,0,1,1,0,2", &["grains.csv:2", "`rx`, `ry` and `rz`", "above zero"]),
        ("x,y,z,rx,ry,rz,qw,qx,qy,qz\n0,0,3,1,1,2,0,0,0,0", &["grains.csv:2", "all zero"]),
        ("x,y,z,major_radius,minor_radius\n0,0,3,1,2", &["grains.csv:2", "no hole"]),
        ("x,y,z,major_radius\n0,0,3,1", &["grains.csv:1", "`minor_radius` is missing"]),
        ("x,y,z,radius,rx,ry,rz\n0,0,3,1,1,2,3", &["grains.csv:2", "no one shape"]),
        ("x,y,z,radius,length\n0,0,3,,", &["grains.csv:2", "no size"]),
        ("x,y,z,radius,scale\n0,0,3,,2", &["grains.csv:2", "needs a `shape`"]),
        ("x,y,z,rx,ry,rz\n0,0,3,3,1,1\n2,0,3,1,1,2", &["grains.csv:3", "inside the grain"]),
    ];
    for (table, words) in tables {
        assert_refused(&with_table(1.0, 0.3, FLOOR, table).1, words);
    }
}

#[test]
fn one_table_can_hold_every_shape() {
    let table = "x,y,z,radius,length,rx,ry,rz,major_radius,minor_radius,scale\n\
                 0,0,0,1,,,,,,,\n9,0,0,1,2,,,,,,\n0,9,0,,,1,2,3,,,\n0,19,0,,,2,4,6,,,\n0,0,0,,,,,,3,1,\n9,9,9,,,,,,,,2";
    let (_folder, scene) = with_table(
        1.0,
        0.3,
        "shape = { type = 'clump', spheres = [[0, 0, 0, 1], [1, 0, 0, 1]] }",
        table,
    );
    let grains = on(BackendKind::Cpu, &scene).grains().unwrap();
    let shapes = [
        Shape::Sphere { radius: 1.0 },
        Shape::Capsule { radius: 1.0, length: 2.0 },
        Shape::Ellipsoid { radii: [1.0, 2.0, 3.0] },
        Shape::Ellipsoid { radii: [2.0, 4.0, 6.0] },
        Shape::Torus { major_radius: 3.0, minor_radius: 1.0 },
        Shape::Clump { scale: 2.0 },
    ];
    assert_eq!(grains.iter().map(|grain| grain.shape).collect::<Vec<_>>(), shapes);
    assert_near(grains[5].radius, 3.0, 1e-3);
}

#[test]
fn a_fill_of_rods_is_denser_than_their_outer_spheres_and_points_every_way() {
    let rods = scene(1.0, 0.3, &(fill(600, 0.01, [0.25; 3]) + FLOOR + &sides(0.25)));
    let rods = rods.with("grains.0.shape", "{ type = 'capsule', radius = 0.005, length = 0.04 }");
    let mut simulation = on(BackendKind::Cpu, &rods);
    assert!(simulation.sample().max_overlap < 1e-5 && simulation.take_warnings().is_empty());
    let axes: Vec<_> = simulation
        .grains()
        .unwrap()
        .iter()
        .map(|rod| turn_of(rod.orientation) * DVec3::Z)
        .collect();
    let squares = axes.iter().map(|axis| axis * axis).sum::<DVec3>() / 600.0;
    assert!(squares.abs_diff_eq(DVec3::splat(1.0 / 3.0), 0.04), "{squares}");

    let aligned =
        on(BackendKind::Cpu, &rods.with("grains.0.orientation", "[1, 1, 0, 0]")).grains().unwrap();
    assert!(aligned.iter().all(|rod| (turn_of(rod.orientation) * DVec3::Z).y < -0.999));
}
