//! Tests of whole recorded runs, with a per-grain `tracer` column that exists only in tests.

use std::collections::BTreeSet;
use std::path::Path;

use tempfile::TempDir;

use super::recording::{Destination, Existing, Observer, Recording};
use super::summary::{Outcome, Summary};
use crate::backend::gpu::tests::adapter;
use crate::scene::Scene;
use crate::simulation::{BackendKind, Options, Simulation};

/// Grains fall through a funnel. Some are lost, some come back to the top, and new ones are fed.
const LOOP: &str = r#"
run = { duration = 0.2, time_step = 0.002 }
solver = { overlap = 0.02, iterations = 10 }
output = { sample_every = 0.05, frame_every = 0.1, checkpoint_every = 1 }
materials.traced = { density = 2500, friction = 0.1 }
walls = [{ material = "traced", shape = { type = "cone", from = [0, 0, 0], to = [0, 0, 0.04], radii = [0.02, 0.06] } }]
sinks = [
    { name = "loss", region = { type = "box", min = [0, -1, -1], max = [1, 1, -0.004] } },
    { name = "outlet", below = -0.005 },
]
grains = [{ material = "traced", count = 60, shape = { type = "sphere", radius = 0.003 }, region = { type = "box", min = [-0.02, -0.02, 0.01], max = [0.02, 0.02, 0.05] } }]
sources = [
    { name = "return", recycle = "outlet", every = 0.02, region = { type = "box", min = [-0.02, -0.02, 0.1], max = [0.02, 0.02, 0.14] } },
    { name = "feed", material = "traced", rate = 100, every = 0.02, shape = { type = "sphere", radius = 0.003 }, region = { type = "box", min = [-0.02, -0.02, 0.06], max = [0.02, 0.02, 0.09] } },
]
"#;

#[derive(Default)]
struct Epochs(u32);

impl Observer for Epochs {
    fn warn(&mut self, _: &str) {}

    fn advance(&mut self, _: &Simulation) {
        self.0 += 1;
    }
}

fn backends() -> impl Iterator<Item = BackendKind> {
    [BackendKind::Reference, BackendKind::Cpu]
        .into_iter()
        .chain(adapter().map(|_| BackendKind::Gpu))
}

fn record(scene: &Scene, backend: BackendKind, folder: &Path) -> (Summary, Simulation) {
    let destination =
        Destination { folder: folder.into(), existing: Existing::Resume, has_report: false };
    let options = Options::default().backend(backend);
    let mut recording = Recording::open(scene, &options, &destination, |_| ()).unwrap().unwrap();
    let mut epochs = Epochs::default();
    let summary = recording.complete(&mut epochs).unwrap();
    assert!(summary.outcome == Outcome::Done && epochs.0 > 0);
    (summary, recording.simulation)
}

/// The id and the tracer of each grain in `final.csv`.
fn tracers(folder: &Path) -> Vec<[f64; 2]> {
    let text = std::fs::read_to_string(folder.join("final.csv")).unwrap();
    assert!(text.lines().next().unwrap().ends_with(",tracer"));
    let ends = |row: &str| {
        [row.split(',').next(), row.rsplit(',').next()].map(|it| it.unwrap().parse().unwrap())
    };
    text.lines().skip(1).map(ends).collect()
}

#[test]
fn a_column_stays_with_its_grain_through_sinks_sources_and_a_resume() {
    let scene = Scene::from_toml(LOOP);
    for backend in backends() {
        let [whole, broken] = [(); 2].map(|()| TempDir::new().unwrap());
        let (unbroken, mut simulation) = record(&scene, backend, whole.path());
        let sample = simulation.sample();
        assert!(
            sample.sinks.iter().all(|it| it.count > 3)
                && sample.sources.iter().all(|it| it.count > 3)
        );
        assert!(
            tracers(whole.path()).iter().all(|&[id, tracer]| tracer == id + 0.5),
            "on {backend}"
        );
        let frame = std::fs::read(whole.path().join("frames/grains_000002.vtp")).unwrap();
        assert!(String::from_utf8_lossy(&frame).contains(r#"Name="tracer""#));

        record(&scene.clone().with("run.duration", 0.1), backend, broken.path());
        let (resumed, _) = record(&scene, backend, broken.path());
        assert_eq!((resumed.resumed_from, resumed.state_hash), (Some(0.1), unbroken.state_hash));
    }
}

#[test]
fn a_changed_scene_takes_a_column_from_its_checkpoint() {
    let [first, second] = [(); 2].map(|()| TempDir::new().unwrap());
    let scene = Scene::from_toml(LOOP);
    record(&scene, BackendKind::Cpu, first.path());
    let grains = format!("[{{ checkpoint = '{}' }}]", first.path().display());
    let changed = scene.with("grains", grains).with("sources", "[]").with("sinks", "[]");
    record(&changed.with("run.duration", 0.01), BackendKind::Cpu, second.path());
    // The grains are numbered anew, so only a value that was carried can differ from its id.
    let [before, after] = [first, second].map(|folder| tracers(folder.path()));
    assert!(after.iter().any(|&[id, tracer]| tracer != id + 0.5));
    assert!(before.iter().map(|row| row[1]).eq(after.iter().map(|row| row[1])));
}

#[test]
fn daughters_inherit_a_column() {
    let scene =
        Scene::from_toml(&include_str!("../../verify/colony.toml").replace("cell", "traced"));
    for backend in backends() {
        let folder = TempDir::new().unwrap();
        record(&scene.clone().with("run.duration", 0.5), backend, folder.path());
        let rows = tracers(folder.path());
        let families: BTreeSet<_> = rows.iter().map(|row| (2.0 * row[1]) as u32).collect();
        assert!(rows.len() > 65 && families.into_iter().eq((1..120).step_by(2)), "on {backend}");
    }
}
