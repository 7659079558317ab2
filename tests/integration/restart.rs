//! Checkpoints: going on to the same bits, starting a changed scene, and surviving damage.

use std::fs;
use std::path::{Path, PathBuf};

use coulee::{BackendKind, Options, Scene, Simulation};
use tempfile::TempDir;

use crate::program::{column, command, json, read, run};
use crate::support::*;

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(name)
}

fn plant() -> TempDir {
    let folder = TempDir::new().unwrap();
    for name in ["plant.toml", "tray.obj"] {
        fs::copy(fixture(name), folder.path().join(name)).unwrap();
    }
    folder
}

fn checkpoints(results: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(results.join("checkpoints")).into_iter().flatten();
    let mut all: Vec<_> = entries
        .map(|it| it.unwrap().path())
        .filter(|it| it.extension().unwrap() != "part")
        .collect();
    all.sort();
    all
}

#[track_caller]
fn assert_same_results(folder: &Path, [a, b]: [&str; 2]) {
    let hashes =
        [a, b].map(|results| json(&folder.join(results), "summary.json")["state_hash"].clone());
    assert_eq!(hashes[0], hashes[1]);
    let files = [
        "series.csv",
        "residence.csv",
        "contacts.csv",
        "final.csv",
        "frames.pvd",
        "frames/grains_000004.vtp",
        "gauges/cells_000002.vti",
        "gauges/wear_000004.vtp",
    ];
    for file in files {
        let [a, b] = [a, b].map(|results| fs::read(folder.join(results).join(file)).unwrap());
        assert!(a == b, "{file} differs");
    }
}

#[test]
fn a_resumed_simulation_has_the_bits_of_an_unbroken_one_and_opens_on_any_back_end() {
    let folder = TempDir::new().unwrap();
    let scene = Scene::open(fixture("plant.toml")).unwrap();
    let path = folder.path().join("half.checkpoint");
    for mut unbroken in everywhere(&scene) {
        unbroken.advance_to(0.2).unwrap();
        unbroken.save(&path).unwrap();
        let saved = unbroken.grains().unwrap();
        let resume =
            |kind| Simulation::resume(&scene, &Options::default().backend(kind), &path).unwrap();
        let mut resumed = resume(unbroken.backend());
        let mut moved = resume(BackendKind::Reference);
        assert_eq!(moved.grains().unwrap(), saved);
        assert_eq!(finish(&mut resumed), finish(&mut unbroken));
        assert_eq!(resumed.sample(), unbroken.sample());
        assert!(!finish(&mut moved).is_empty());
    }
}

#[test]
fn a_checkpoint_of_format_1_goes_on() {
    let scene = Scene::open(fixture("plant.toml")).unwrap();
    for kind in [BackendKind::Cpu].into_iter().chain(has_gpu().then_some(BackendKind::Gpu)) {
        let mut simulation = Simulation::resume(
            &scene,
            &Options::default().backend(kind),
            fixture("format-1.checkpoint"),
        )
        .unwrap();
        assert_eq!((simulation.time(), simulation.sample().sources[0].count), (0.15, 22));
        finish(&mut simulation);
        assert_eq!(simulation.sample().sources[0].count, 60);
    }
}

#[cfg(unix)]
#[test]
fn a_run_that_a_signal_ends_resumes_to_the_same_files() {
    let folder = plant();
    let slow = "run plant.toml --quiet --set solver.iterations=1500";
    run(folder.path(), &format!("{slow} --out whole"), 0);
    for (signal, status) in [("KILL", None), ("TERM", Some(130)), ("INT", Some(130))] {
        let mut child =
            command(folder.path(), &format!("{slow} --resume --out {signal}")).spawn().unwrap();
        while checkpoints(&folder.path().join(signal)).len() < 2 {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(2));
        }
        std::process::Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), status);
        run(folder.path(), &format!("{slow} --resume --out {signal}"), 0);
        let from =
            json(&folder.path().join(signal), "summary.json")["resumed_from"].as_f64().unwrap();
        assert!(0.09 < from && from < 0.4, "{from}");
        assert_same_results(folder.path(), ["whole", signal]);
    }
}

#[test]
fn a_damaged_checkpoint_is_named_and_the_one_before_is_used() {
    let folder = plant();
    run(folder.path(), "run plant.toml --out whole", 0);
    let damages: [fn(&mut Vec<u8>); 3] =
        [|bytes| bytes.truncate(1000), |bytes| bytes[2000] ^= 4, Vec::clear];
    for damage in damages {
        run(folder.path(), "run plant.toml --out hurt --overwrite", 0);
        let newest = checkpoints(&folder.path().join("hurt")).pop().unwrap();
        let mut bytes = fs::read(&newest).unwrap();
        damage(&mut bytes);
        fs::write(&newest, bytes).unwrap();
        let (_, log) = run(folder.path(), "run plant.toml --out hurt --resume", 0);
        assert!(
            log.contains("000007.checkpoint is cut off or damaged; using")
                && log.contains("from t = 0.35"),
            "{log}"
        );
        assert_same_results(folder.path(), ["whole", "hurt"]);
    }
    checkpoints(&folder.path().join("hurt")).iter().for_each(|file| fs::write(file, "x").unwrap());
    assert!(
        run(folder.path(), "run plant.toml --out hurt --resume", 2)
            .1
            .contains("000006.checkpoint is not a checkpoint")
    );
}

#[test]
fn a_run_may_be_lengthened_but_not_otherwise_changed() {
    let folder = plant();
    run(folder.path(), "run plant.toml --set run.duration=0.2", 0);
    let (_, log) =
        run(folder.path(), "run plant.toml --resume --set materials.seed.friction=0.5", 2);
    assert!(log.contains("`materials.seed.friction` has changed"), "{log}");
    run(folder.path(), "run plant.toml --resume", 0);
    assert_eq!(column(&read(folder.path(), "plant-out/series.csv"), "time").len(), 21);
    fs::write(
        folder.path().join("tray.obj"),
        read(folder.path(), "tray.obj").replace("-0.01", "-0.02"),
    )
    .unwrap();
    assert!(
        run(folder.path(), "run plant.toml --resume", 2)
            .1
            .contains("`walls.0.shape.file` has changed")
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_fails_the_run_and_leaves_earlier_results_whole() {
    let folder = plant();
    run(folder.path(), "run plant.toml --out whole", 0);
    run(folder.path(), "run plant.toml --set run.duration=0.2", 0);
    let results = folder.path().join("plant-out");
    std::os::unix::fs::symlink("/dev/full", results.join("checkpoints/000004.checkpoint.part"))
        .unwrap();
    let (_, log) = run(folder.path(), "run plant.toml --resume", 1);
    assert!(log.contains("000004.checkpoint") && log.contains("free space"), "{log}");
    assert_eq!(checkpoints(&results).len(), 2);
    assert!(run(folder.path(), "run plant.toml --resume", 0).1.contains("from t = 0.2000 s"));
}

#[test]
fn a_settled_bed_starts_a_changed_scene_without_sagging() {
    let folder = TempDir::new().unwrap();
    let walls = FLOOR.to_owned() + &sides(0.06);
    let path = folder.path().join("bed.checkpoint");
    let mut filling = on(
        BackendKind::Cpu,
        &scene(1.5, 0.0, &(fill(200, 0.01, [0.06, 0.06, 0.7]) + "group = 'bed'\n" + &walls)),
    );
    let bed = finish(&mut filling);
    filling.save(&path).unwrap();
    // Without friction the bed's load still swings a little about its weight.
    filling.sample();
    filling.advance_to(1.505).unwrap();
    let load = filling.sample().walls[0].force[2];
    assert_near(load, -weight(&bed), 0.1 * weight(&bed));
    // The source changes the solver's units, and the new wall the numbers of the others.
    let rest = format!(
        "[[grains]]\ncheckpoint = '{}'\n{}{walls}[[sources]]\nname = 'late'\nmaterial = 'grain'\nrate = 1\nfrom = 9\n\
         shape = {{ type = 'sphere', radius = 0.02 }}\nregion = {{ type = 'box', min = [0, 0, 1], max = [0.06, 0.06, 1.1] }}\n",
        path.display(),
        wall("lid", "type = 'plane', point = [0, 0, 2], normal = [0, 0, -1]")
    );
    for mut simulation in everywhere(&scene(1.0, 0.0, &rest)) {
        let start = simulation.grains().unwrap();
        assert!(start.iter().zip(&bed).all(|(a, b)| (a.position[2] - b.position[2]).abs() < 1e-8
            && (a.radius / b.radius - 1.0).abs() < 1e-13));
        simulation.advance_to(0.005).unwrap();
        let sample = simulation.sample();
        assert_near(sample.walls[1].force[2], load, 0.03 * weight(&bed));
        assert_near(reading(&sample, "bed_mass") * G, weight(&bed), 1e-4);
    }
    let renamed = Scene::from_toml(
        &scene_text(1.0, 0.5, &rest)
            .replace("materials.grain", "materials.sand")
            .replace("'grain'", "'sand'"),
    );
    assert_refused(&renamed, &["grains.0.checkpoint", "[materials.grain]"]);
}

#[test]
fn the_summary_balances_the_mass_and_the_files_agree_with_it() {
    let folder = plant();
    let (out, _) = run(folder.path(), "check plant.toml", 0);
    assert!(
        out.contains("tray.obj: 4 triangles")
            && out.contains("grain diameters")
            && out.contains("150 grains/s"),
        "{out}"
    );
    run(folder.path(), "run plant.toml --set output.dumps=true", 0);
    let results = folder.path().join("plant-out");
    let summary = json(&results, "summary.json");
    let total = |cells: Vec<String>| cells.iter().map(|it| it.parse::<f64>().unwrap()).sum();
    let kilograms = |key: &str| summary["mass_balance"][key].as_f64().unwrap();
    assert_near(
        kilograms("initial") + kilograms("fed"),
        kilograms("removed") + kilograms("present"),
        1e-8,
    );
    assert_near(
        total(column(&read(&results, "residence.csv"), "mass")),
        kilograms("removed"),
        1e-8,
    );
    let contacts = column(&read(&results, "contacts.csv"), "second");
    assert_eq!(
        Some(contacts.len().to_string()),
        column(&read(&results, "series.csv"), "contacts").pop()
    );
    assert!(kilograms("removed") > 0.0 && contacts.contains(&"tray".into()));
    assert!(
        read(&results, "frames/grains_000004.dump")
            .contains(&format!("ITEM: NUMBER OF ATOMS\n{}\n", summary["grains"]))
    );
}

#[test]
fn a_gauge_without_frames_has_the_mean_of_the_whole_of_an_extended_run() {
    let folder = plant();
    let text = read(folder.path(), "plant.toml");
    fs::write(folder.path().join("plant.toml"), text.replace("frame_every = 0.1, ", "")).unwrap();
    let common = "run plant.toml --backend cpu --no-report --resume";
    run(folder.path(), &format!("{common} --out whole"), 0);
    run(folder.path(), &format!("{common} --out extended --set run.duration=0.2"), 0);
    run(folder.path(), &format!("{common} --out extended"), 0);
    for file in ["gauges/cells.vti", "gauges/wear.vtp"] {
        let bytes = |results| fs::read(folder.path().join(results).join(file)).unwrap();
        assert!(bytes("whole") == bytes("extended"), "{file} differs");
    }
}
