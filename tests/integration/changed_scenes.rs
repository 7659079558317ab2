//! The duration changes no physics, and a changed scene goes on from where its walls were.

use coulee::{BackendKind, Grain, Options, Scene, Simulation};
use glam::DVec3;
use tempfile::TempDir;

use crate::support::*;

const SOURCE: &str = "[[sources]]\nname = 'feed'\nmaterial = 'grain'\nrate = 100\n\
                      shape = { type = 'sphere', radius = 0.002 }\n\
                      region = { type = 'box', min = [0, 0, 0.1], max = [0.05, 0.05, 0.15] }\n";

#[test]
fn the_duration_changes_no_bit() {
    let crowd = |velocity: &str| {
        fill(30, 0.01, [0.1; 3]) + &format!("velocity = {velocity}\n") + FLOOR + &sides(0.1)
    };
    let spring =
        body("bob", "type = 'sphere', radius = 0.02", [0.0, 0.0, 0.5], "velocity = [0, 0, 0.1]")
            + &joint(
                "hinge",
                "revolute",
                ["world", "bob"],
                "point = [0.1, 0, 0.5]\naxis = [0, 1, 0]",
            );
    let scenes = [
        scene(1.0, 0.4, &(crowd("[0, 0, 0]") + SOURCE)),
        scene(1.0, 0.4, &(crowd("[0.1, 0, -0.5]") + SOURCE + "velocity = [0, 0, -1]"))
            .with("run.gravity", "[0, 0, 0]"),
        scene(1.0, 0.4, &spring).with("run.gravity", "[0, 0, 0]"),
    ];
    for scene in scenes {
        let [short, long] = [0.05, 5000.0].map(|duration| {
            let mut simulation = on(
                BackendKind::Cpu,
                &with_property(scene.clone(), "restitution", 0.5).with("run.duration", duration),
            );
            simulation.advance_to(0.04).unwrap();
            (simulation.grains().unwrap(), simulation.sample())
        });
        assert_eq!(short, long);
    }
}

#[test]
fn a_run_that_is_resumed_for_longer_goes_on_feeding() {
    let folder = TempDir::new().unwrap();
    let scene = scene(0.5, 0.5, &(SOURCE.to_owned() + "[[sinks]]\nname = 'out'\nbelow = 0"));
    let path = folder.path().join("end.checkpoint");
    for mut first in everywhere(&scene) {
        finish(&mut first);
        first.save(&path).unwrap();
        let longer = scene.clone().with("run.duration", 1.0);
        let options = Options::default().backend(first.backend());
        let mut second = Simulation::resume(&longer, &options, &path).unwrap();
        finish(&mut second);
        assert_near(second.sample().sources[0].count as f64, 100.0, 4.0);
    }
}

/// A grain that rides on a tray, which has these motions.
fn tray(duration: f64, grains: &str, motions: &str) -> Scene {
    let tray = wall("tray", "type = 'box', min = [-0.05, -0.05, -0.01], max = [0.05, 0.05, 0]");
    scene(duration, 1.0, &format!("{grains}\n{tray}motions = [{motions}]"))
        .with("materials.grain.rolling_resistance", 1)
        .with("materials.wall.rolling_resistance", 1)
}

/// Runs each scene from the last one's checkpoint.
fn chained(stages: &[(f64, &str)]) -> Grain {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("stage.checkpoint");
    let mut grains = "[[grains]]\nmaterial = 'grain'\ncount = 1\nshape = { type = 'sphere', radius = 0.01 }\n\
                      region = { type = 'box', min = [0.01999, -0.01001, 0], max = [0.04001, 0.01001, 0.02002] }".to_owned();
    let run = |&(duration, motions): &(f64, &str)| {
        let mut simulation = on(BackendKind::Cpu, &tray(duration, &grains, motions));
        let ended = finish(&mut simulation)[0];
        simulation.save(&path).unwrap();
        grains = format!("[[grains]]\ncheckpoint = '{}'", path.display());
        ended
    };
    stages.iter().map(run).reduce(|_, last| last).unwrap()
}

#[test]
fn a_wall_of_the_same_name_goes_on_from_its_pose() {
    let lift = "{ type = 'translate', velocity = [0, 0, 0.05] }";
    let turn = "{ type = 'rotate', point = [0, 0, 0], axis = [0, 1, 0], speed = 0.2 }";
    let shake = "{ type = 'vibrate', amplitude = [0, 0, 0.01], frequency = 1 }";
    for motions in [lift, turn, shake, &format!("{turn}, {lift}"), &format!("{lift}, {turn}")] {
        let whole = chained(&[(0.9, motions)]);
        let parts = chained(&[(0.3, motions); 3]);
        assert!(
            DVec3::from(whole.position).distance(parts.position.into()) < 2e-4,
            "{motions}\n{whole:?}\n{parts:?}"
        );
    }
    let late = shake.replace("frequency", "from = 0.1, frequency");
    assert_near(chained(&[(0.3, &late), (0.65, &late)]).position[2], 0.0, 2e-4);
    let stopped = chained(&[(0.4, lift), (0.2, ""), (0.2, "")]);
    assert_near(stopped.position[2], 0.03, 1e-4);
}

#[test]
fn a_wall_that_the_scene_has_moved_by_hand_is_not_moved_twice() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("lifted.checkpoint");
    let mut first = on(
        BackendKind::Cpu,
        &tray(0.4, &fill(1, 0.01, [0.022; 3]), "{ type = 'translate', velocity = [0, 0, 0.03] }"),
    );
    let lifted = finish(&mut first)[0];
    first.save(&path).unwrap();
    let placed = tray(0.1, &format!("[[grains]]\ncheckpoint = '{}'", path.display()), "")
        .with("walls.0.shape.max", "[0.05, 0.05, 0.012]");
    let mut second = on(BackendKind::Cpu, &placed);
    assert!(second.take_warnings()[0].contains("starts where the scene puts it"));
    assert_near(finish(&mut second)[0].position[2], lifted.position[2], 1e-4);
}

#[test]
fn a_tube_that_the_scene_has_moved_by_hand_is_not_moved_off_its_bed() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("carried.checkpoint");
    let tube = |x: f64, radius: f64| {
        let ends = format!("from = [{x}, 0.011, -1], to = [{x}, 0.011, 1]");
        FLOOR.to_owned() + &wall("tube", &format!("type = 'cylinder', {ends}, radius = {radius}"))
    };
    let carry = "motions = [{ type = 'translate', velocity = [0.2, 0, 0] }]";
    let stack = fill(3, 0.01, [0.022, 0.022, 0.08]);
    let mut first = on(BackendKind::Cpu, &scene(0.5, 0.1, &(stack + &tube(0.011, 0.016) + carry)));
    finish(&mut first);
    first.save(&path).unwrap();
    let grains = format!("[[grains]]\ncheckpoint = '{}'\n", path.display());
    for (x, warnings) in [(0.111, 1), (0.011, 0)] {
        let mut second =
            on(BackendKind::Cpu, &scene(0.3, 0.1, &(grains.clone() + &tube(x, 0.017))));
        assert_eq!(second.take_warnings().len(), warnings);
        finish(&mut second).iter().for_each(|grain| assert_near(grain.position[0], 0.111, 0.008));
    }
}
