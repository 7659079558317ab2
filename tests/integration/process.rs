//! A process study with everything at once: on several ranks, across a checkpoint, and in the report.

use std::fs;

use coulee::internal::on_ranks;
use coulee::{BackendKind, Options, Scene, Simulation};
use tempfile::TempDir;

use crate::program::{column, json, read, run};
use crate::support::*;

/// A lid presses two groups onto a hot liner in warm air. The fine ones then leave through a gate.
fn study() -> (TempDir, Scene) {
    let folder = TempDir::new().unwrap();
    let group = |name: &str, count, radius| {
        fill(count, radius, [0.12, 0.12, 0.09]) + &format!("group = '{name}'\n")
    };
    let rest = "temperature = 500\nignores = ['fine']\n\
        [[walls]]\nname = 'lid'\nmaterial = 'wall'\nshape = { type = 'plane', point = [0, 0, 0.09], normal = [0, 0, -1] }\n\
        motions = [{ type = 'press', direction = [0, 0, -1], stress = 2000, max_speed = 0.4 }]\n\
        [[sinks]]\nname = 'tray'\nbelow = -0.03\nsieves = [0.005, 0.01, 0.03]\n\
        [[gauges]]\nname = 'worn'\ntype = 'wear'\nwall = 'mesh'\nwear_constant = 1e-12\n\
        [[gauges]]\nname = 'mix'\ntype = 'mixing'\nmin = [0, 0, 0]\nmax = [0.12, 0.12, 0.09]\ncells = [2, 2, 2]\n\
        [[gauges]]\nname = 'bed'\ntype = 'heap'\nbase = [0.06, 0.06, 0]\nradius = 0.06\n\
        [fluid]\ndensity = 1.2\nviscosity = 1.8e-5\nvelocity = [0, 0, 6]\ntemperature = 350\nconductivity = 0.03\nheat_capacity = 2000\n";
    let parts = group("coarse", 90, 0.01) + &group("fine", 30, 0.004) + &sides(0.12) + MESH + rest;
    let heat = "[materials.grain]\nyoungs_modulus = 1e8\nconductivity = 100\nheat_capacity = 100\n";
    let path = folder.path().join("study.toml");
    fs::write(&path, scene_text(0.3, 0.3, &parts).replace("[materials.grain]\n", heat)).unwrap();
    write_obj(folder.path(), &tiles([0.0; 3], [[0.12, 0.0, 0.0], [0.0, 0.12, 0.0]], [3, 3]));
    (folder, Scene::open(path).unwrap())
}

#[test]
fn a_study_resumes_to_the_bit() {
    let (folder, scene) = study();
    let path = folder.path().join("checkpoint");
    for mut whole in everywhere(&scene) {
        whole.advance_to(0.2).unwrap();
        whole.save(&path).unwrap();
        let options = Options::default().backend(whole.backend());
        let mut resumed = Simulation::resume(&scene, &options, &path).unwrap();
        assert_eq!(finish(&mut resumed), finish(&mut whole));
        assert_eq!(resumed.sample(), whole.sample());
        assert_eq!(resumed.gauge("worn", false).unwrap(), whole.gauge("worn", false).unwrap());
    }
}

/// The runs differ as two seeds do. A heat balance that did not close would warn.
#[test]
fn ranks_share_a_study() {
    let (_folder, scene) = study();
    let whole = sample_from(&mut on(BackendKind::Cpu, &scene), 0.25);
    for kind in [BackendKind::Cpu].into_iter().chain(has_gpu().then_some(BackendKind::Gpu)) {
        let cut = on_ranks(2, Options::default().backend(kind), |options| {
            sample_from(&mut Simulation::new(&scene, options).unwrap(), 0.25)
        });
        let [heat, want] = [&cut, &whole].map(|it| it.heat.unwrap());
        assert_near(heat.fluid / want.fluid, 1.0, 0.1);
        assert_near(heat.walls / want.walls, 1.0, 0.25);
        assert_near(cut.walls[1].impact / whole.walls[1].impact, 1.0, 0.3);
        assert_near(cut.walls[2].force[2] / (0.12 * 0.12), 2000.0, 100.0);
        assert_eq!(cut.sinks[0].passing, [0.0, 100.0, 100.0]);
    }
}

#[test]
fn the_files_the_report_and_the_pictures_show_what_a_study_measures() {
    let (folder, _) = study();
    let folder = folder.path();
    run(folder, "run study.toml --out o --set output.frame_every=0.15", 0);
    assert!(column(&read(folder, "o/final.csv"), "temperature").len() > 90);
    assert!(json(folder, "o/summary.json")["heat_balance"]["walls"].as_f64().unwrap() > 0.0);
    let page = read(folder, "o/report.html");
    for words in [
        "Mixing",
        "Bulk density",
        "Temperature",
        "Power",
        "Travel of presses",
        "Sliding wear",
        "Sieve analysis",
        "Means",
    ] {
        assert!(page.contains(words), "{words}");
    }
    run(folder, "report o --window 0.25,0.3", 0);
    assert!(read(folder, "o/report.html") != page);
    assert!(run(folder, "report o --window 0.3,0.2", 2).1.contains("such as"));
    let mut seen = Vec::new();
    for option in ["--colour=group", "--colour=size", "--colour=temperature"] {
        run(folder, &format!("render o --size 320x240 {option}"), 0);
        let bytes = fs::read(folder.join("o/pictures/frame_000002.png")).unwrap();
        assert!(!seen.contains(&bytes), "{option}");
        seen.push(bytes);
    }
    run(folder, "render o --size 320x240 --map=worn", 0);
    assert!(folder.join("o/pictures/worn.png").exists() && page.contains("worn: the highest wear"));
    assert!(run(folder, "render o --map=wron", 2).1.contains("worn"));
}

#[test]
fn the_picture_of_a_check_marks_sinks_gauges_and_motions() {
    let (folder, _) = study();
    let mut seen = Vec::new();
    for change in ["run.seed=1", "sinks=[]", "gauges=[]", "walls.lid.motions=[]"] {
        run(
            folder.path(),
            &format!("check study.toml --picture p.png --size 400x300 --set {change}"),
            0,
        );
        let bytes = fs::read(folder.path().join("p.png")).unwrap();
        assert!(!seen.contains(&bytes), "{change}");
        seen.push(bytes);
    }
}

/// A ball on a slope gathers speed as its rolling resistance lets it, and one on a steeper slope as its
/// friction does.
#[test]
fn calibration_finds_the_friction_and_rolling_resistance_of_two_slopes() {
    let folder = TempDir::new().unwrap();
    let mut targets = String::new();
    for (name, along, gain) in
        [("gentle", 3.0, (3.0 - 0.15 * 9.0) / 1.4), ("steep", 20.0, 20.0 - 0.6 * 9.0)]
    {
        let ball = "[[grains]]\nmaterial = 'grain'\nfile = 'ball.csv'\ngroup = 'ball'\n";
        let text = scene_text(0.5, 0.4, &format!("{ball}{FLOOR}"))
            .replace("[run]\n", &format!("[run]\ngravity = [{along}, 0, -9]\n"))
            .replace("[materials.grain]\n", "[materials.grain]\nrolling_resistance = 0.08\n")
            .replace(
                "[materials.wall]\nfriction = 0.4",
                "[materials.wall]\nfriction = 2\nrolling_resistance = 2",
            );
        fs::write(folder.path().join(format!("{name}.toml")), text).unwrap();
        targets += &format!(" {name}.toml:ball_x={}", 0.125 * gain);
    }
    fs::write(folder.path().join("ball.csv"), "x,y,z,radius\n0,0,0.01,0.01\n").unwrap();
    let said = run(folder.path(), &format!("calibrate --seeds 2{targets}"), 0).0;
    let value = |key: &str| {
        let line = said.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        line.split(' ').next().unwrap().parse().unwrap()
    };
    assert_near(value("friction = "), 0.6, 0.03);
    assert_near(value("rolling_resistance = "), 0.15, 0.01);
    assert!(run(folder.path(), "calibrate gentle.toml:bal_x=1", 2).1.contains("did you mean"));
}
