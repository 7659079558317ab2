//! A steered run is saved, resumed and recorded, and a scene is written back.

use coulee::{Array, BackendKind, Options, Output, Recording, Results, Values};
use tempfile::TempDir;

use super::*;
use crate::support::{FLOOR, everywhere, fill, mass, on, sides, tiles};

const TURNS: u32 = 6;

fn plant() -> Scene {
    let feed = "[[sources]]\nname = 'feed'\nmaterial = 'grain'\nrate = 50\n\
                shape = { type = 'sphere', radius = 0.01 }\n\
                region = { type = 'box', min = [0, 0, 0.2], max = [0.1, 0.1, 0.3] }\n\
                [[gauges]]\nname = 'bed'\ntype = 'grid'\nmin = [0, 0, 0]\nmax = [0.1, 0.1, 0.6]\ncells = [1, 2, 3]\n";
    scene(0.3, 0.4, &(fill(60, RADIUS, [0.1, 0.1, 0.15]) + FLOOR + &sides(0.1) + feed))
}

fn end_of(turn: u32) -> f64 {
    0.05 * f64::from(turn + 1)
}

/// Makes every kind of edit in one turn or another.
fn steer(simulation: &mut Simulation, turn: u32) {
    let id = [u64::from(turn)];
    let push = [[0.02, 0.0, 0.1]];
    simulation.set_grains(&id, &edit(|it| it.force = Some(&push))).unwrap();
    simulation.remove_grains(&[id[0] + 20]).unwrap();
    let lift = format!("[{{ type = 'translate', velocity = [0, 0, {}] }}]", 0.01 * f64::from(turn));
    simulation.set("walls.floor.motions", lift).unwrap();
    match turn % 3 {
        0 => {
            let mut grain = ball([0.05, 0.05, 0.5]);
            grain.shape = Some(Shape::Sphere { radius: 0.006 });
            simulation.add_grains("grain", None, &[grain]).unwrap();
        }
        1 => simulation.set("materials.grain.rolling_resistance", 0.1 * f64::from(turn)).unwrap(),
        _ => {
            simulation.set("sources.feed.rate", 40 * turn).unwrap();
            simulation.set_grains(&id, &edit(|it| it.velocity = Some(&push))).unwrap();
        }
    }
}

fn take_turns(simulation: &mut Simulation, turns: std::ops::Range<u32>) {
    for turn in turns {
        advance(simulation, end_of(turn));
        steer(simulation, turn);
    }
}

#[test]
fn a_steered_run_resumes_to_the_bit() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("steered.checkpoint");
    for mut whole in everywhere(&plant()) {
        take_turns(&mut whole, 0..3);
        whole.save(&path).unwrap();
        let options = Options::default().backend(whole.backend());
        let mut resumed = Simulation::resume(&plant(), &options, &path).unwrap();
        let ends = [&mut whole, &mut resumed].map(|simulation| {
            take_turns(simulation, 3..TURNS);
            (simulation.grains().unwrap(), simulation.sample())
        });
        assert!(ends[0] == ends[1]);
    }
}

#[test]
fn reading_a_run_does_not_change_it() {
    let [mut read, mut plain] = [0; 2].map(|_| on(BackendKind::Cpu, &plant()));
    for turn in 0..TURNS {
        take_turns(&mut read, turn..turn + 1);
        assert!(
            read.contacts().is_ok() && read.grains().is_ok() && read.gauge("bed", true).is_ok()
        );
        read.sample();
    }
    take_turns(&mut plain, 0..TURNS);
    assert!(read.grains().unwrap() == plain.grains().unwrap());
}

fn reals<'a>(arrays: &'a [Array], name: &str) -> &'a [f64] {
    match &arrays.iter().find(|it| it.name == name).unwrap_or_else(|| panic!("no {name}")).values {
        Values::Reals(values) => values,
        _ => panic!("{name} is not real"),
    }
}

#[test]
fn a_recording_holds_what_the_simulation_showed() {
    let folder = TempDir::new().unwrap();
    let scene = plant().with("output.frame_every", 0.1).with("output.sample_every", 0.05);
    let options = Options::default().backend(BackendKind::Cpu);
    let output = Output::new(folder.path());
    let mut recording = Recording::open(&scene, &options, &output).unwrap().unwrap();
    let mut energies = vec![0.0];
    for turn in 0..TURNS {
        recording.advance_to(end_of(turn)).unwrap();
        energies.push(recording.simulation().sample().kinetic_energy);
        steer(recording.simulation(), turn);
    }
    let grains = recording.simulation().grains().unwrap();
    assert_input_error(recording.advance_to(1.0), "run.duration");
    recording.finish().unwrap();
    assert_eq!(recording.take_warnings(), [""; 0]);

    let results = Results::open(folder.path()).unwrap();
    let series = results.table("series").unwrap();
    assert_eq!(reals(&series, "kinetic_energy").len(), energies.len());
    for (written, shown) in reals(&series, "kinetic_energy").iter().zip(&energies) {
        assert_near(*written, *shown, 1e-6 * shown);
    }
    let last = results.table("final").unwrap();
    assert_eq!(reals(&last, "z").len(), grains.len());
    reals(&last, "z").iter().zip(&grains).for_each(|(z, it)| assert_near(*z, it.position[2], 1e-7));
    assert_eq!(results.frame_times().len(), 4);
    assert_eq!(reals(&results.frame(0).unwrap(), "position").len(), 3 * 60);
    let bed = results.gauge("bed", None).unwrap();
    assert_eq!(bed.iter().find(|it| it.name == "packing").unwrap().shape, [3, 2, 1]);

    let summary: serde_json::Value =
        serde_json::from_str(&results.summary().unwrap().unwrap()).unwrap();
    let balance = |key: &str| summary["mass_balance"][key].as_f64().unwrap();
    assert_near(balance("removed") / mass(RADIUS), f64::from(TURNS), 0.9);
    assert_near(
        (balance("initial") + balance("fed") - balance("removed")) / balance("present"),
        1.0,
        1e-5,
    );
    assert!(summary["steered"].to_string().contains("sources.feed.rate"));
    assert_input_error(Recording::open(&scene, &options, &output), "overwrite");
}

#[test]
fn a_saved_scene_gives_the_same_run() {
    let folder = TempDir::new().unwrap();
    let mut egg = ball([0.03, 0.02, 0.1 / 3.0]);
    egg.shape = Some(Shape::Ellipsoid { radii: [0.02, RADIUS, 0.007] });
    egg.orientation = Some([0.3, 0.1, -0.7, 0.2]);
    let tray = "[[walls]]\nmaterial = 'wall'\nshape = { type = 'mesh', file = 'tray' }\n";
    let scene = scene_of(&[egg, ball([0.02, 0.02, 0.1])], 0.5, tray)
        .with_mesh("tray", tiles([-0.2, -0.2, 0.0], [[0.4, 0.0, 0.0], [0.0, 0.4, 0.01]], [3, 3]))
        .with("materials.grain.rolling_resistance", 0.1);
    let path = folder.path().join("saved.toml");
    scene.save(&path).unwrap();
    let ends = [scene, Scene::open(path).unwrap()].map(|scene| {
        let mut simulation = on(BackendKind::Cpu, &scene);
        advance(&mut simulation, 0.3);
        simulation.grains().unwrap()
    });
    assert_eq!(ends[0], ends[1]);
}
