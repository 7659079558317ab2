//! The commands, their files and their exit status.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::support::{FLOOR, METHODS, assert_near, fill, has_gpu, scene_text, sides, with_table};

pub fn command(folder: &Path, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_coulee"));
    command.current_dir(folder).args(arguments.split(' '));
    command
}

/// Runs the program, and returns its standard output and standard error.
#[track_caller]
pub fn run(folder: &Path, arguments: &str, status: i32) -> (String, String) {
    let done = command(folder, arguments).output().unwrap();
    let [out, error] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert_eq!(done.status.code(), Some(status), "coulee {arguments}\n{out}{error}");
    (out, error)
}

fn heap() -> TempDir {
    let folder = TempDir::new().unwrap();
    let parts =
        fill(60, 0.01, [0.1; 3]) + FLOOR + &sides(0.1) + "[[sinks]]\nname = 'pit'\nbelow = -1\n";
    let output = "[output]\nsample_every = 0.1\nframe_every = 0.15\n";
    fs::write(folder.path().join("heap.toml"), scene_text(0.35, 0.4, &(parts + output))).unwrap();
    folder
}

pub fn read(folder: &Path, file: &str) -> String {
    fs::read_to_string(folder.join(file)).unwrap()
}

pub fn json(folder: &Path, file: &str) -> Value {
    serde_json::from_str(&read(folder, file)).unwrap()
}

pub fn column(table: &str, name: &str) -> Vec<String> {
    let index = table.lines().next().unwrap().split(',').position(|cell| cell == name).unwrap();
    table.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().to_owned()).collect()
}

#[test]
fn a_run_writes_its_series_summary_and_grains() {
    let folder = heap();
    let (out, log) = run(folder.path(), "run heap.toml", 0);
    assert!(out.is_empty() && log.contains("60 grains on cpu") && !log.contains('\r'), "{log}");
    let results = folder.path().join("heap-out");
    let series = read(&results, "series.csv");
    assert_eq!(column(&series, "time"), ["0.0", "0.1", "0.2", "0.3", "0.35"]);
    assert!(series.lines().next().unwrap().ends_with(
        "floor_tz,sides_fx,sides_fy,sides_fz,sides_tx,sides_ty,sides_tz,pit_count,pit_mass,\
         field_work,wall_work,motor_work,cohesion_work,energy_fed,energy_removed,elastic_energy,\
         energy_dissipated,energy_gained,floor_power,floor_sliding,floor_impact,sides_power,sides_sliding,sides_impact"
    ));
    let summary = json(&results, "summary.json");
    assert_eq!(
        (&summary["format"], &summary["outcome"], &summary["grains"]),
        (&1.into(), &"done".into(), &60.into())
    );
    assert!(
        summary["time"] == 0.35
            && summary["resumed_from"].is_null()
            && summary["state_hash"].is_string()
    );
    let dissipated: f64 = column(&series, "energy_dissipated")[4].parse().unwrap();
    assert!(dissipated > 0.0 && summary["checks"]["energy_held"] == true);
    assert_near(summary["energy_balance"]["dissipated"].as_f64().unwrap() / dissipated, 1.0, 1e-12);
    let worst =
        column(&series, "max_overlap").iter().map(|cell| cell.parse().unwrap()).fold(0.0, f64::max);
    assert!((summary["max_overlap"].as_f64().unwrap() - worst).abs() < 1e-15);

    // The final grains start another run just as they ended this one.
    let again = "run heap.toml --quiet --out again --set run.duration=1e-9 --set grains.0={material='grain',file='heap-out/final.csv'}";
    assert_eq!(run(folder.path(), again, 0).1, "");
    for name in ["id", "radius"] {
        assert_eq!(
            column(&read(&results, "final.csv"), name),
            column(&read(folder.path(), "again/final.csv"), name)
        );
    }
}

/// The columns of `convergence.csv` for the step at 0.1 s, on each back end.
fn histories(options: &str, columns: [&str; 2]) -> Vec<[Vec<f64>; 2]> {
    let folder = heap();
    let options: String = options.split(' ').map(|it| format!(" --set solver.{it}")).collect();
    let history = |backend| {
        let watch =
            "--set run.duration=0.1 --set run.time_step=0.004 --set output.convergence_at=0.1";
        run(
            folder.path(),
            &format!("run heap.toml --out {backend} --backend {backend} {watch}{options}"),
            0,
        );
        let table = read(folder.path(), &format!("{backend}/convergence.csv"));
        let summary = json(folder.path(), &format!("{backend}/summary.json"));
        assert!(
            summary["iterations"].as_u64() > Some(0)
                && summary["stage_seconds"]["sweeps"].is_number()
        );
        columns.map(|name| column(&table, name).iter().map(|cell| cell.parse().unwrap()).collect())
    };
    ["reference", "cpu"].into_iter().chain(has_gpu().then_some("gpu")).map(history).collect()
}

#[test]
fn one_steps_history_shows_each_method_converge() {
    for method in METHODS {
        let options = format!("method={method} iterations=200");
        for [iterations, residuals] in histories(&options, ["iteration", "residual"]) {
            assert!(iterations.iter().copied().eq((0..=200).map(f64::from)), "{method}");
            assert!(residuals[200] < 0.01 * residuals[0], "{method}: {residuals:?}");
        }
    }
}

#[test]
fn the_objective_never_rises_under_algorithm_1() {
    let plain = "friction=relaxed scaling=trace warm_start=cold momentum=false iterations=40";
    // The first two converge unaided. In the last, the safeguard has to step in.
    for (options, least_omega) in [
        ("omega=0.7", 0.7..0.71),
        ("omega=0.7 lambda=0.6 symmetric=true", 0.7..0.71),
        ("omega=6 safeguard=true", 0.1..3.1),
    ] {
        for [objectives, omegas] in histories(&format!("{plain} {options}"), ["objective", "omega"])
        {
            assert!(
                objectives[40] < 0.0 && objectives.is_sorted_by(|a, b| b <= a),
                "{objectives:?}"
            );
            assert!(least_omega.contains(&omegas[40]), "{options}: {omegas:?}");
        }
    }
}

#[test]
fn frames_hold_the_grains_and_the_index_lists_them() {
    let folder = heap();
    run(folder.path(), "run heap.toml --out o", 0);
    let index = read(folder.path(), "o/frames.pvd");
    assert_eq!(index.matches("<DataSet").count(), 4);
    assert!(index.contains(r#"timestep="0.35" file="frames/grains_000003.vtp""#));
    let frame = fs::read(folder.path().join("o/frames/grains_000003.vtp")).unwrap();
    let start = frame.windows(2).position(|bytes| bytes == b"\n_").unwrap() + 2;
    let header = std::str::from_utf8(&frame[..start]).unwrap();
    let offset =
        header.split("Name=\"position\"").nth(1).unwrap().split("offset=\"").nth(1).unwrap();
    let offset: usize = offset.split('"').next().unwrap().parse().unwrap();
    let mut words =
        frame[start + offset..].chunks(8).map(|bytes| <[u8; 8]>::try_from(bytes).unwrap());
    assert_eq!(words.next().map(u64::from_le_bytes), Some(60 * 24));
    let heights: Vec<String> = words
        .skip(2)
        .step_by(3)
        .take(60)
        .map(|word| format!("{:?}", f64::from_le_bytes(word)))
        .collect();
    assert_eq!(heights, column(&read(folder.path(), "o/final.csv"), "z"));
}

#[test]
fn shapes_are_written_for_reading_back_and_for_drawing() {
    let table = "x,y,z,radius,length,rx,ry,rz,major_radius,minor_radius,scale,wx\n\
                 0,0,0,1,2,,,,,,,1\n0,9,0,,,1,2,3,,,,2\n9,0,0,,,,,,3,1,,3\n9,9,9,,,,,,,,2,4";
    let clump = "shape = { type = 'clump', spheres = [[0, 0, 0, 1], [1, 1, 0, 0.5]] }";
    let (folder, _) = with_table(0.1, 0.3, clump, table);
    let folder = folder.path();
    run(folder, "run scene.toml --quiet --out o --set output.frame_every=0.1", 0);
    run(
        folder,
        "run scene.toml --quiet --out again --set run.duration=1e-9 --set grains.0.file=o/final.csv",
        0,
    );
    let [first, again] =
        ["o", "again"].map(|results| read(folder, &format!("{results}/final.csv")));
    assert_eq!(column(&first, "length"), ["2.0", "", "", ""]);
    for name in ["radius", "length", "ry", "major_radius", "scale", "y", "qw", "qx", "qz", "wx"] {
        for (a, b) in column(&first, name).iter().zip(column(&again, name)) {
            assert!(
                *a == b || (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).abs() < 1e-5,
                "{name}"
            );
        }
    }
    let frame = fs::read(folder.join("o/frames/grains_000000.vtp")).unwrap();
    let semi_axes = [1.0_f32, 1.0, 2.0, 1.0, 2.0, 3.0, 4.0, 4.0, 1.0, 2.0, 2.0, 2.0, 1.0, 1.0, 1.0];
    let bytes = semi_axes.map(f32::to_le_bytes).concat();
    assert!(frame.windows(bytes.len()).any(|window| window == bytes));
    assert!(String::from_utf8_lossy(&frame).contains("NumberOfPoints=\"5\""));
    assert_eq!(column(&read(folder, "o/series.csv"), "rounds")[1], "1");
}

#[test]
fn results_are_replaced_only_on_request_and_nothing_else_is() {
    let folder = heap();
    run(folder.path(), "run heap.toml --out o", 0);
    fs::write(folder.path().join("o/frames/notes.txt"), "mine").unwrap();
    assert!(run(folder.path(), "run heap.toml --out o", 2).1.contains("--overwrite"));
    run(folder.path(), "run heap.toml --out o --overwrite --set run.duration=-1", 2);
    assert_eq!(json(folder.path(), "o/summary.json")["time"], 0.35);
    run(folder.path(), "run heap.toml --out o --overwrite --set run.duration=0.1", 0);
    assert!(!folder.path().join("o/frames/grains_000003.vtp").exists());
    assert_eq!(read(folder.path(), "o/frames/notes.txt"), "mine");
}

#[test]
fn bad_input_exits_with_2_and_writes_nothing() {
    let folder = heap();
    for (arguments, word) in [
        ("run absent.toml --out o", "absent.toml"),
        ("run heap.toml --out o --set solver.iteration=4", "`iterations`"),
        ("run heap.toml --out o --set solver", "KEY=VALUE"),
        ("run heap.toml --out o --threads 0", "--threads"),
        ("run heap.toml --out heap.toml/o", "cannot be a folder"),
        ("check heap.toml --set grains.0.count=5000000000", "would fit"),
        ("init hoper", "`hopper`"),
    ] {
        assert!(run(folder.path(), arguments, 2).1.contains(word), "{arguments}");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}

#[test]
fn a_run_that_fails_leaves_readable_results() {
    let (folder, _) = with_table(1.0, 0.3, "", "x,y,z,radius,vx\n0,0,0,1e-6,0\n0,1,0,1e-6,9e14");
    assert!(run(folder.path(), "run scene.toml --out o", 1).1.contains("grain 1 "));
    assert_eq!(json(folder.path(), "o/summary.json")["outcome"], "failed");
    assert_eq!(column(&read(folder.path(), "o/series.csv"), "time"), ["0.0"]);
    assert_eq!(column(&read(folder.path(), "o/final.csv"), "id"), ["0", "1"]);
    assert!(read(folder.path(), "o/report.html").contains("It failed after 0 s of 1: "));
}

#[test]
fn a_frame_that_cannot_be_written_fails_the_run() {
    let folder = heap();
    fs::create_dir(folder.path().join("o")).unwrap();
    fs::write(folder.path().join("o/frames"), "in the way").unwrap();
    assert!(run(folder.path(), "run heap.toml --out o", 1).1.contains("cannot write"));
    assert_eq!(json(folder.path(), "o/summary.json")["outcome"], "failed");
}

#[cfg(unix)]
#[test]
fn an_interrupted_run_exits_with_130_and_keeps_its_results() {
    use std::io::{BufRead, BufReader};

    let folder = heap();
    let mut running = command(folder.path(), "run heap.toml --out o --set run.duration=1e6");
    let mut child = running.stderr(std::process::Stdio::piped()).spawn().unwrap();
    // The first line comes once the handler is in place.
    let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.next().unwrap().unwrap().contains("60 grains"));
    assert!(
        Command::new("sh")
            .args(["-c", &format!("kill -INT {}", child.id())])
            .status()
            .unwrap()
            .success()
    );
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(json(folder.path(), "o/summary.json")["outcome"], "interrupted");
    assert_eq!(read(folder.path(), "o/final.csv").lines().count(), 61);

    // Once it has been brought to an end, it stays there.
    let end = json(folder.path(), "o/summary.json")["time"].as_f64().unwrap() + 0.2;
    for _ in 0..2 {
        run(folder.path(), &format!("run heap.toml --out o --resume --set run.duration={end}"), 0);
    }
    assert_eq!(json(folder.path(), "o/summary.json")["resumed_from"], end);
}

#[cfg(target_os = "linux")]
#[test]
fn gpu_never_falls_back() {
    let folder = heap();
    let mut blind = command(folder.path(), "run heap.toml --out o --backend gpu");
    let done = blind
        .env("VK_ICD_FILENAMES", "none.json")
        .env("VK_DRIVER_FILES", "none.json")
        .output()
        .unwrap();
    assert_eq!(done.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&done.stderr).contains("no GPU adapter")
            && !folder.path().join("o").exists()
    );
}

fn scenes_in(path: &Path) -> usize {
    let Ok(entries) = fs::read_dir(path) else {
        return path.extension().is_some_and(|it| it == "toml").into();
    };
    entries.map(|entry| scenes_in(&entry.unwrap().path())).sum()
}

#[test]
fn every_built_in_scene_can_be_written_checked_and_started() {
    let folder = TempDir::new().unwrap();
    let list = run(folder.path(), "init", 0).0;
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    // The scenes of the Python examples belong to their scripts.
    assert_eq!(list.lines().count(), scenes_in(&examples) - scenes_in(&examples.join("python")));
    for name in list.lines().filter_map(|line| line.split(' ').next()) {
        run(folder.path(), &format!("init {name}"), 0);
        assert!(run(folder.path(), &format!("init {name}"), 2).1.contains("already"));
        let scene = match name {
            "dosta-silo" | "dosta-impact" | "flat-silo" | "suspension" => {
                format!("{name}.toml --set grains.0.count=1000")
            }
            "reactor" => "reactor.toml --set grains.1.count=1000".into(),
            "ten-million" => "ten-million.toml --set grains.0.count=1000".into(),
            _ => format!("{name}.toml"),
        };
        let said = run(folder.path(), &format!("check {scene}"), 0).0;
        assert!(said.contains(" kg") && said.contains(" MB"), "{said}");
        let briefly = "--set run.duration=0.002 --set run.time_step=0.001 --set output={}";
        run(folder.path(), &format!("run {scene} {briefly}"), 0);
        assert!(read(folder.path(), &format!("{name}-out/report.html")).contains("to its end"));
    }
}

#[test]
#[ignore = "it takes over a minute, and the library's tests examine the same trials"]
fn verify_passes_this_machine() {
    if has_gpu() {
        assert!(run(Path::new("."), "verify", 0).0.ends_with("every stage agrees\n"));
    }
}

#[test]
fn devices_and_bench_report_on_this_machine() {
    let folder = TempDir::new().unwrap();
    assert!(run(folder.path(), "devices", 0).0.contains("grains, limited by"));
    let mut backends = vec!["cpu"];
    if has_gpu() {
        backends.push("gpu");
    }
    for backend in backends {
        let command = format!("bench --grains 500 --scenes spheres --backend {backend}");
        let table = run(folder.path(), &command, 0).0;
        assert!(table.contains("of the copy bandwidth") || table.contains("no timestamps"));
        assert_eq!(table.contains("readbacks"), backend == "gpu");
        let report = json(folder.path(), "coulee-bench.json");
        assert!(report["copy_bytes_per_second"].as_f64().unwrap() > 0.0);
        let sweeps = &report["silos"][0]["stages"][3];
        assert!(sweeps["stage"] == "sweeps" && sweeps["bytes"].as_f64().unwrap() > 0.0);
        assert_eq!(sweeps["dispatches"].as_f64().unwrap() > 0.0, backend == "gpu");
    }
}

#[test]
fn an_adapter_is_chosen_by_number_and_an_unknown_one_is_refused() {
    if !has_gpu() {
        return;
    }
    let folder = TempDir::new().unwrap();
    let listed = run(folder.path(), "devices", 0).0;
    let name = listed.lines().find_map(|line| line.strip_prefix("gpu 0: ")).unwrap();
    run(folder.path(), "init four-bar", 0);
    assert!(
        run(folder.path(), "check four-bar.toml --backend gpu --adapter 0", 0).0.contains(name)
    );
    for command in ["check four-bar.toml", "verify", "bench"] {
        let error = run(folder.path(), &format!("{command} --adapter abacus"), 2).1;
        assert!(error.contains("`abacus`") && error.contains(&format!("0: {name}")), "{error}");
    }
}

#[test]
fn the_shipped_schema_is_that_of_the_program() {
    let printed = run(Path::new("."), "schema", 0).0;
    let shipped = include_str!("../../docs/scene.schema.json");
    assert!(printed.lines().eq(shipped.lines()), "run `coulee schema > docs/scene.schema.json`");
}

#[cfg(not(feature = "mpi"))]
#[test]
fn a_build_without_mpi_does_not_run_as_one_of_several_tasks() {
    let folder = heap();
    for (task, status, refusals) in [("0", 2, 1), ("1", 0, 0)] {
        let launched = [("OMPI_COMM_WORLD_SIZE", "2"), ("OMPI_COMM_WORLD_RANK", task)];
        let ended = command(folder.path(), "run heap.toml").envs(launched).output().unwrap();
        let said = String::from_utf8(ended.stderr).unwrap();
        assert_eq!(
            (ended.status.code(), said.matches("--features mpi").count()),
            (Some(status), refusals)
        );
    }
    assert!(!folder.path().join("heap-out").exists());
}
