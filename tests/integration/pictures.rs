//! What a run gives a person to look at: its frames, its report and its pictures.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use crate::program::{column, json, read, run};
use crate::support::{FLOOR, fill, scene_text, sides};

/// The floor is a gate, so the grains settle and then fall into the pit.
fn bin() -> TempDir {
    let folder = TempDir::new().unwrap();
    let pit = "[[sinks]]\nname = 'pit'\nbelow = -0.1\n";
    let parts = fill(100, 0.01, [0.1, 0.1, 0.2]) + FLOOR + "until = 0.3\n" + &sides(0.1) + pit;
    fs::write(folder.path().join("bin.toml"), scene_text(0.5, 0.4, &parts)).unwrap();
    folder
}

fn picture(path: &Path) -> ([u32; 2], Vec<u8>) {
    let file = std::io::BufReader::new(fs::File::open(path).unwrap());
    let mut reader = png::Decoder::new(file).read_info().unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let info = reader.next_frame(&mut bytes).unwrap();
    ([info.width, info.height], bytes)
}

#[test]
fn a_run_ends_in_a_page_whose_frames_change_no_result() {
    let folder = bin();
    let folder = folder.path();
    assert!(run(folder, "run bin.toml --out seen", 0).1.contains("report.html"));
    run(folder, "run bin.toml --out blind --no-report", 0);
    assert_eq!(read(folder, "seen/series.csv"), read(folder, "blind/series.csv"));
    assert!(!folder.join("blind/report.html").exists() && !folder.join("blind/frames").exists());
    assert_eq!(read(folder, "seen/frames.pvd").matches("<DataSet").count(), 26);
    // The walls are written again only when the gate opens.
    let walls = read(folder, "seen/walls.pvd");
    assert_eq!(["_000000", "_000015"].map(|file| walls.matches(file).count()), [15, 11]);

    let page = read(folder, "seen/report.html");
    for words in [
        ">Passed its checks<",
        "diameters held",
        "added no energy",
        "mass balances",
        "Discharge",
        "Pressure by",
        "[run]",
    ] {
        assert!(page.contains(words), "{words}");
    }
    assert!(!page.replace("http://www.w3.org/2000/svg", "").contains("://"));
    run(folder, "report blind", 0);
    assert!(read(folder, "blind/report.html").contains("no pictures"));
    assert!(run(folder, "render blind", 2).1.contains("output.frame_every"));
}

#[test]
fn the_verdict_tells_of_a_broken_tolerance_and_of_lost_mass() {
    let folder = bin();
    let folder = folder.path();
    run(folder, "run bin.toml --out o --set run.time_step=0.005 --set solver.iterations=2", 0);
    assert_eq!(json(folder, "o/summary.json")["tolerance_held"], false);
    let page = read(folder, "o/report.html");
    assert!(page.contains("Do not trust") && page.contains("was broken") && page.contains("adapt"));

    fs::remove_file(folder.join("o/summary.json")).unwrap();
    let series = read(folder, "o/series.csv");
    let removed = column(&series, "pit_mass").pop().unwrap();
    fs::write(folder.join("o/series.csv"), series.replace(&format!(",{removed},"), ",0.0,"))
        .unwrap();
    run(folder, "report o", 0);
    let page = read(folder, "o/report.html");
    assert!(page.contains("does not balance") && page.contains("above solver.overlap"));
}

#[test]
fn an_unfinished_run_is_reported_up_to_its_last_whole_row() {
    let folder = bin();
    let folder = folder.path();
    run(folder, "run bin.toml --out o --no-report", 0);
    fs::remove_file(folder.join("o/summary.json")).unwrap();
    let series = read(folder, "o/series.csv");
    for (kept, time) in [(series.find("\n0.255,").unwrap() + 9, "0.25"), (10, "0")] {
        fs::write(folder.join("o/series.csv"), &series[..kept]).unwrap();
        run(folder, "report o", 0);
        let page = read(folder, "o/report.html");
        assert!(
            page.contains(">Unfinished<") && page.contains(&format!("reached {time} s of 0.5"))
        );
    }
}

#[test]
fn names_stay_text_in_tables_and_on_the_page() {
    let folder = bin();
    let folder = folder.path();
    let names =
        "--set sinks.0.name='=A1,\"<b>' --set walls.0.name='@floor' --set grains.0.group='+<i>'";
    let tables = "--set output.residence=true --set output.frame_every=0.25";
    run(folder, &format!("run bin.toml --out o {names} {tables}"), 0);
    for file in ["o/series.csv", "o/residence.csv"] {
        let mut reader = csv::ReaderBuilder::new();
        let rows = reader.has_headers(false).from_path(folder.join(file)).unwrap().into_records();
        let cells: Vec<_> =
            rows.flat_map(|row| Vec::from_iter(row.unwrap().iter().map(String::from))).collect();
        assert!(cells.iter().any(|cell| cell.starts_with("'=A1,\"<b>")));
        assert!(!cells.iter().any(|cell| cell.starts_with(['=', '@', '+'])));
    }
    let page = read(folder, "o/report.html");
    assert!(
        page.contains("</span>=A1,&quot;&lt;b&gt;")
            && !page.contains("<b>")
            && !page.contains("<i>")
    );
}

#[test]
fn a_damaged_result_is_named() {
    let folder = bin();
    let folder = folder.path();
    run(folder, "run bin.toml --out o --no-report --set output.frame_every=0.25", 0);
    assert!(run(folder, "report nowhere", 2).1.contains("nowhere holds no results"));
    let halved = |bytes: &[u8]| bytes[..bytes.len() / 2].to_vec();
    let edited =
        |from, to| move |bytes: &[u8]| String::from_utf8_lossy(bytes).replace(from, to).into();
    type Harm<'a> = &'a dyn Fn(&[u8]) -> Vec<u8>;
    let harms: [(_, Harm, _); 5] = [
        ("walls.pvd", &halved, "restore it"),
        ("summary.json", &halved, "line"),
        ("setup.json", &edited("\"format\": 1", "\"format\": 2"), "update coulee"),
        ("series.csv", &edited("\n0.01,", "\nsoon,"), "line 4 has `soon`"),
        ("series.csv", &edited("max_overlap", "Overlap"), "no column `max_overlap`"),
    ];
    for (file, harm, words) in harms {
        let path = folder.join("o").join(file);
        let sound = fs::read(&path).unwrap();
        fs::write(&path, harm(&sound)).unwrap();
        let error = run(folder, "report o", 2).1;
        assert!(error.contains(file) && error.contains(words), "{error}");
        fs::write(&path, sound).unwrap();
    }

    // A damaged frame costs the report only its pictures.
    let frame = folder.join("o/frames/grains_000001.vtp");
    fs::write(&frame, halved(&fs::read(&frame).unwrap())).unwrap();
    for (command, status) in [("render o", 2), ("report o", 0)] {
        let said = run(folder, command, status).1;
        assert!(said.contains("grains_000001.vtp") && said.contains("cut off"), "{said}");
    }
    let page = read(folder, "o/report.html");
    assert!(
        page.contains("cut off")
            && page.contains(">Passed its checks<")
            && page.contains("Discharge")
    );
}

#[test]
fn a_finished_run_is_not_taken_for_that_of_another_scene() {
    let folder = bin();
    let again = "run bin.toml --resume --no-report --set run.duration=0.01";
    run(folder.path(), again, 0);
    assert!(run(folder.path(), again, 0).1.contains("nothing is left to do"));
    assert!(
        run(folder.path(), &format!("{again} --set run.seed=2"), 2).1.contains("another scene")
    );
}

#[test]
fn each_option_of_a_picture_changes_it() {
    let folder = bin();
    let folder = folder.path();
    run(
        folder,
        "run bin.toml --out o --no-report --set output.frame_every=0.25 --set grains.0.group=bed",
        0,
    );
    let mut seen = Vec::new();
    for option in [
        "--colour=speed",
        "--colour=group",
        "--colour=height",
        "--colour=force",
        "--range=0,9",
        "--cut",
        "--cut=z=0.03",
        "--view=top",
    ] {
        run(folder, &format!("render o --size 320x240 {option}"), 0);
        let (size, bytes) = picture(&folder.join("o/pictures/frame_000001.png"));
        assert!(size == [320, 240] && !seen.contains(&bytes), "{option}");
        seen.push(bytes);
    }
    assert_eq!(fs::read_dir(folder.join("o/pictures")).unwrap().count(), 4);
    for option in ["--size=9x9", "--range=1,1", "--cut=w", "--view=nan,0"] {
        assert!(run(folder, &format!("render o {option}"), 2).1.contains("such as"));
    }

    run(folder, "check bin.toml --picture start.png", 0);
    let (size, bytes) = picture(&folder.join("start.png"));
    let sandy = bytes.chunks(3).filter(|pixel| pixel[0] > pixel[2].saturating_add(15)).count();
    assert!(size == [1200, 900] && sandy > 50_000, "{sandy}");
}
