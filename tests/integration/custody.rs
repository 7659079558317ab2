//! A folder has one writer, a signal is soon obeyed, and what cannot be written is refused early.

use std::fs;
use std::path::Path;
use std::process::{Child, Stdio};
use std::time::Duration;

use tempfile::TempDir;

use crate::program::{command, json, read, run};
use crate::support::{FLOOR, fill, has_gpu, scene_text, sides};

/// Each step of this run takes so many sweeps that no test could wait for one.
const ENDLESS: &str =
    "run bed.toml --quiet --set solver.iterations=1000000 --set grains.0.count=3000";

fn bed() -> TempDir {
    let folder = TempDir::new().unwrap();
    let parts = fill(20, 0.01, [0.4, 0.4, 0.2]) + FLOOR + &sides(0.4);
    fs::write(folder.path().join("bed.toml"), scene_text(0.1, 0.4, &parts)).unwrap();
    folder
}

/// A run that has begun to step.
fn started(folder: &Path, arguments: &str) -> Child {
    let mut child = command(folder, arguments).spawn().unwrap();
    let rows =
        || fs::read_to_string(folder.join("bed-out/series.csv")).map_or(0, |it| it.lines().count());
    while rows() < 2 {
        assert!(child.try_wait().unwrap().is_none());
        std::thread::sleep(Duration::from_millis(2));
    }
    child
}

#[test]
fn a_second_run_is_refused_a_folder_until_the_first_is_dead() {
    let folder = bed();
    let mut first = started(folder.path(), ENDLESS);
    for flag in ["", " --overwrite", " --resume"] {
        let error = run(folder.path(), &format!("run bed.toml{flag}"), 2).1;
        assert!(error.contains("another run is writing to bed-out"), "{error}");
    }
    assert!(read(folder.path(), "bed-out/setup.json").contains("1000000"));
    first.kill().unwrap();
    first.wait().unwrap();
    run(folder.path(), "run bed.toml --overwrite --no-report", 0);
}

#[test]
fn of_runs_that_start_together_one_writes() {
    let folder = bed();
    let start = |_| {
        command(folder.path(), "run bed.toml --no-report").stderr(Stdio::null()).spawn().unwrap()
    };
    let mut statuses = [0; 4].map(start).map(|mut child| child.wait().unwrap().code().unwrap());
    statuses.sort_unstable();
    assert_eq!(statuses, [0, 2, 2, 2]);
    assert_eq!(read(folder.path(), "bed-out/series.csv").lines().count(), 102);
}

#[cfg(unix)]
#[test]
fn a_signal_ends_a_run_in_the_middle_of_a_solve_and_leaves_a_checkpoint() {
    for backend in ["cpu", "reference"].into_iter().chain(has_gpu().then_some("gpu")) {
        let folder = bed();
        // The first steps of a fall have nothing to solve, so the bed is thrown at the floor.
        let thrown = "--set grains.0.velocity=[0,0,-1] --set output.sample_every=0.1";
        let mut child = started(folder.path(), &format!("{ENDLESS} {thrown} --backend {backend}"));
        std::thread::sleep(Duration::from_millis(300));
        std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        let summary = json(folder.path(), "bed-out/summary.json");
        assert!(
            summary["outcome"] == "interrupted" && summary["steps"].as_u64() < Some(20),
            "{summary}"
        );
        assert_eq!(fs::read_dir(folder.path().join("bed-out/checkpoints")).unwrap().count(), 1);
    }
}

#[test]
fn keys_and_names_that_are_too_long_are_refused_at_once() {
    let folder = bed();
    let name = "n".repeat(300);
    let gauge =
        format!("gauges=[{{name='{name}',type='grid',min=[0,0,0],max=[1,1,1],cells=[1,1,1]}}]");
    for (arguments, words) in [
        (format!("check bed.toml --set {}b=1", "a.".repeat(50_000)), "parts"),
        (format!("run bed.toml --out {name}"), "keep each to 250"),
        (format!("check bed.toml --picture {name}.png"), "keep each to 250"),
        (format!("run bed.toml --set {gauge}"), "gauges.0.name"),
    ] {
        let error = run(folder.path(), &arguments, 2).1;
        assert!(error.contains(words) && error.len() < 1000, "{error}");
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[cfg(target_os = "linux")]
#[test]
fn an_answer_that_cannot_be_printed_is_an_error() {
    let folder = bed();
    for arguments in ["schema", "completions bash", "init", "check bed.toml", "--help"] {
        let full = fs::File::create("/dev/full").unwrap();
        let ended = command(folder.path(), arguments).stdout(full).output().unwrap();
        assert_eq!(ended.status.code(), Some(1), "{arguments}");
        assert!(String::from_utf8_lossy(&ended.stderr).contains("the standard output"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_scene_that_a_ulimit_has_no_room_for_is_refused() {
    let folder = bed();
    let program = env!("CARGO_BIN_EXE_coulee");
    let run = "run bed.toml --backend cpu --threads 2 --set";
    let grid = "type = \"grid\", min = [0, 0, 0], max = [1, 1, 1], cells = [100, 100, 100]";
    let grids =
        ["a", "b", "c", "d"].map(|name| format!("{{ name = \"{name}\", {grid} }}")).join(", ");
    for (limit, command, status) in [
        ("-v", format!("{run} grains.0.count=2000000"), 2),
        ("-d", format!("{run} grains.0.count=2000000"), 2),
        ("-v", format!("{run} 'gauges=[{grids}]'"), 2),
        ("-v", format!("{run} grains.0.count=20"), 0),
        ("-v", "render bed-out --size 4096x4096".into(), 2),
    ] {
        let line = format!("ulimit {limit} 1000000 && exec '{program}' {command}");
        let ended = std::process::Command::new("sh")
            .args(["-c", &line])
            .current_dir(&folder)
            .output()
            .unwrap();
        let error = String::from_utf8_lossy(&ended.stderr);
        assert_eq!(ended.status.code(), Some(status), "{error}");
        assert_eq!(error.contains(&format!("`ulimit {limit}`")), status == 2, "{error}");
    }
}

#[test]
fn a_brief_trial_is_lengthened_without_its_samples_and_is_never_shortened() {
    let folder = bed();
    let resume = |duration: f64| {
        let set = format!("--set output.checkpoint_every=1 --set run.duration={duration}");
        run(folder.path(), &format!("run bed.toml --quiet --no-report --resume {set}"), 0).1
    };
    assert_eq!([0.001, 0.2].map(resume), [""; 2]);
    assert_eq!(read(folder.path(), "bed-out/series.csv").lines().count(), 1 + 101 + 100);
    assert!(resume(0.1).contains("past its run.duration"));
    assert_eq!(json(folder.path(), "bed-out/setup.json")["duration"], 0.2);
}
