//! Fixed grains, walls that let a group through, and motions that ramp, follow a table or have a phase.

use std::f64::consts::{PI, TAU};

use crate::support::*;

const R: f64 = 0.01;

#[test]
fn a_ball_passes_a_wall_that_ignores_it_and_rests_on_fixed_grains() {
    let sieve =
        wall("sieve", "type = 'disc', center = [0, 0, 0.04], normal = [0, 0, 1], radius = 1");
    let rest = format!(
        "fixed = true\n[[grains]]\nmaterial = 'grain'\nfile = 'fine.csv'\ngroup = 'fine'\n\
         [[grains]]\nmaterial = 'grain'\nfile = 'coarse.csv'\ngroup = 'coarse'\n{sieve}ignores = ['fine']\n"
    );
    let base = [0.0, 1.0, 2.0]
        .map(|it| (it * TAU / 3.0).sin_cos())
        .map(|(y, x)| [x, y].map(|it| it * 0.0125));
    let rows = base.map(|[x, y]| format!("{x},{y},0,{R}\n")).concat();
    let (folder, scene) = with_table(0.4, 0.2, &rest, &format!("x,y,z,radius\n{rows}"));
    for (file, x) in [("fine.csv", 0.0), ("coarse.csv", 0.1)] {
        std::fs::write(folder.path().join(file), format!("x,y,z,radius\n{x},0,0.06,{R}\n"))
            .unwrap();
    }
    for mut simulation in [&scene, &with_jacobians(&scene)].into_iter().flat_map(everywhere) {
        let start = simulation.grains().unwrap();
        let end = finish(&mut simulation);
        assert!((0..3).all(|at| end[at].position == start[at].position));
        assert_near(end[3].position[2], (4.0 * R * R - 0.0125 * 0.0125).sqrt(), 1e-4);
        assert_near(end[4].position[2], 0.04 + R, 1e-4);
    }
    assert_refused(&scene.with("walls.0.ignores", "['fnie']"), &["ignores", "did you mean `fine`"]);
}

/// A ball that cannot roll or slip, on a floor with these motions.
fn rider(duration: f64, motions: &str) -> (tempfile::TempDir, coulee::Scene) {
    let row = [0.1, 0.0, R, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let floor = format!("{FLOOR}motions = [{motions}]\n");
    let (folder, scene) =
        lone(duration, 1.0, &format!("type = 'sphere', radius = {R}"), row, &floor);
    (folder, with_property(scene, "rolling_resistance", 1.0))
}

#[test]
fn a_floor_carries_a_ball_as_its_ramp_table_phase_and_rpm_say() {
    let throw = "{ type = 'vibrate', amplitude = [0.01, 0, 0], rpm = 120, ramp = 0.3 }, \
                 { type = 'vibrate', amplitude = [0, 0.01, 0], rpm = 120, ramp = 0.3, phase = 1.5708 }";
    let swing = (TAU * 2.0 * 0.6).sin_cos();
    let turn = (PI * 0.5).sin_cos();
    for (motions, [x, y]) in [
        ("{ type = 'translate', velocity = [0.1, 0, 0], ramp = 0.4 }", [0.14, 0.0]),
        (
            "{ type = 'belt', velocity = [0, 0.1, 0], table = [[0.1, 0], [0.3, 2], [0.5, 0]] }",
            [0.1, 0.04],
        ),
        (
            "{ type = 'rotate', point = [0, 0, 0], axis = [0, 0, 1], rpm = 30, ramp = 0.2 }",
            [0.1 * turn.1, 0.1 * turn.0],
        ),
        (throw, [0.1 + 0.01 * swing.0, 0.01 * swing.1]),
    ] {
        let (_folder, scene) = rider(0.6, motions);
        for mut simulation in everywhere(&scene) {
            let position = finish(&mut simulation)[0].position;
            assert!((position[0] - x).hypot(position[1] - y) < 1e-3, "{motions}: {position:?}");
        }
    }
}

#[test]
fn motions_that_contradict_themselves_are_refused() {
    let shake = "type = 'vibrate', amplitude = [1, 0, 0], rpm = 60";
    for (keys, words) in [
        ("frequency = 1", ["rpm", "remove one"]),
        ("phase = 90", ["phase", "radians"]),
        ("ramp = 1, table = [[0, 1]]", ["table", "`ramp`"]),
        ("table = [[1, 0], [0, 1]]", ["table", "rising times"]),
    ] {
        assert_refused(&rider(1.0, &format!("{{ {shake}, {keys} }}")).1, &words);
    }
}
