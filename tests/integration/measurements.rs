//! Wear, power, sieve analysis, mixing and the shape of a heap, each against a closed form.

use coulee::{Scene, Values};
use tempfile::TempDir;

use crate::support::*;

const R: f64 = 0.01;

fn ball(duration: f64, [height, speed]: [f64; 2], rest: &str) -> (TempDir, Scene) {
    let row = [0.0, 0.0, R + height, speed, 0.0, 0.0, 0.0, 0.0, 0.0];
    lone(duration, 0.3, &format!("type = 'sphere', radius = {R}"), row, rest)
}

#[test]
fn a_ball_wears_the_triangles_on_which_it_slides() {
    let gauge = "[[gauges]]\nname = 'worn'\ntype = 'wear'\nwall = 'mesh'\nwear_constant = 1e-12\n";
    let (folder, scene) = ball(0.2, [0.0, 1.0], &format!("{MESH}{gauge}"));
    write_obj(
        folder.path(),
        &tiles([-0.01, -0.07, 0.0], [[0.4, 0.0, 0.0], [0.0, 0.1, 0.0]], [4, 1]),
    );
    let want = mass(R) / (7.0 * 0.3);
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        let wall = sample_from(&mut simulation, 0.0).walls.remove(0);
        assert_near(wall.sliding, want, 0.03 * want);
        assert_near(wall.impact, 0.0, 1e-3 * want);
        let map = simulation.gauge("worn", false).unwrap();
        let Values::Reals(depths) = &map.iter().find(|it| it.name == "depth").unwrap().values
        else {
            panic!("{map:?}")
        };
        assert_near(depths.iter().sum::<f64>() * 0.005 / 1e-12, wall.sliding, 1e-3 * want);
        // It rolls from 83 mm on, which is within the first tile.
        assert!(depths[2..].iter().all(|&depth| depth < 1e-3 * depths[0].max(depths[1])));
    }
}

#[test]
fn a_dropped_ball_gives_up_its_height_in_blows() {
    let (_folder, scene) = ball(0.6, [0.1, 0.0], FLOOR);
    for mut simulation in everywhere(&with_property(scene, "restitution", 0.5)) {
        let wall = sample_from(&mut simulation, 0.0).walls.remove(0);
        assert_near(wall.impact / (mass(R) * G * 0.1), 1.0, 0.03);
        assert_near(wall.sliding, 0.0, 1e-9);
    }
}

#[test]
fn a_lift_spends_weight_times_speed() {
    let lift = format!("{FLOOR}motions = [{{ type = 'translate', velocity = [0, 0, 0.05] }}]\n");
    let (_folder, scene) = ball(0.3, [0.0; 2], &lift);
    for mut simulation in everywhere(&scene) {
        let power = sample_from(&mut simulation, 0.1).walls[0].power;
        assert_near(power / (mass(R) * G * 0.05), 1.0, 0.005);
    }
}

#[test]
fn a_sink_sieves_its_catch_by_mass() {
    let sink = "[[sinks]]\nname = 'tray'\nbelow = 0\nsieves = [0.005, 0.015, 0.025, 0.04]\n";
    let table = "x,y,z,radius\n0,0,0.02,0.005\n0.1,0,0.02,0.01\n0.2,0,0.02,0.015\n";
    let (_folder, scene) = with_table(0.1, 0.3, sink, table);
    for mut simulation in everywhere(&scene) {
        let passing = sample_from(&mut simulation, 0.0).sinks.remove(0).passing;
        assert_eq!(passing.len(), 4);
        for (got, thirty_sixths) in passing.into_iter().zip([0.0, 1.0, 9.0, 36.0]) {
            assert_near(got, thirty_sixths / 0.36, 1e-3);
        }
    }
    assert_refused(&scene.with("sinks.0.sieves", "[0.02, 0.01]"), &["sinks.0.sieves"]);
}

#[test]
fn the_mixing_index_is_zero_side_by_side_and_one_at_random() {
    let group = |name: &str, count: u32, [low, high]: [f64; 2]| {
        format!(
            "[[grains]]\nmaterial = 'grain'\ngroup = '{name}'\ncount = {count}\nshape = {{ type = 'sphere', radius = 0.002 }}\n\
             region = {{ type = 'box', min = [{low}, 0, 0], max = [{high}, 0.1, 0.1] }}\n"
        )
    };
    let gauge = "[[gauges]]\nname = 'mix'\ntype = 'mixing'\nmin = [0, 0, 0]\nmax = [0.1, 0.1, 0.1]\ncells = [4, 4, 4]\n";
    for ([left, right], want) in [([[0.0, 0.05], [0.05, 0.1]], 0.0), ([[0.0, 0.1]; 2], 1.0)] {
        let parts = group("a", 300, left) + &group("b", 900, right) + gauge;
        for mut simulation in everywhere(&scene(0.002, 0.3, &parts)) {
            assert_near(reading(&sample_from(&mut simulation, 0.0), "mix_index"), want, 0.03);
        }
    }
}

/// The heaps are cut from a cubic lattice, whose packing is π/6.
#[test]
fn a_cone_and_a_ridge_show_their_angle_height_and_bulk_density() {
    let slope = 30_f64.to_radians().tan();
    let cone = (-20..20, "", f64::hypot as fn(f64, f64) -> f64);
    let ridge = (-2..2, "across = [1, 0, 0]\nlength = 0.08\n", (|x: f64, _: f64| x.abs()) as _);
    for (rows, keys, distance) in [cone, ridge] {
        let mut table = String::from("x,y,z,radius\n");
        for (i, j, k) in
            (-20..20).flat_map(|i| rows.clone().flat_map(move |j| (0..12).map(move |k| (i, j, k))))
        {
            let [x, y, z] = [i, j, k].map(|it| R * f64::from(2 * it + 1));
            if z < (0.4 - distance(x, y)) * slope {
                table += &format!("{x},{y},{z},{R}\n");
            }
        }
        let gauge = format!(
            "[[gauges]]\nname = 'heap'\ntype = 'heap'\nbase = [0, 0, 0]\nradius = 0.4\n{keys}"
        );
        let (_folder, scene) = with_table(0.001, 0.3, &gauge, &table);
        for mut simulation in everywhere(&scene.with("run.gravity", "[0, 0, 0]")) {
            let sample = sample_from(&mut simulation, 0.0);
            assert_near(reading(&sample, "heap_angle"), 30.0, 1.0);
            assert_near(reading(&sample, "heap_height"), 0.4 * slope, 0.02);
            assert_near(
                reading(&sample, "heap_bulk_density") / DENSITY,
                std::f64::consts::FRAC_PI_6,
                0.01,
            );
        }
    }
}
