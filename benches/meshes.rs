//! The same pour into the same bowl, made of 500 triangles and of 500,000.

use std::f64::consts::TAU;
use std::fmt::Write;
use std::time::Instant;

use coulee::{BackendKind, Options, Scene, Simulation};
use criterion::{Criterion, criterion_group, criterion_main};

const POUR: &str = r#"
run.duration = 0.6
materials.glass = { density = 2500, friction = 0.4 }
walls = [{ material = "glass", shape = { type = "mesh", file = "" } }]

[[grains]]
material = "glass"
count = 5000
spread = 0.1
shape = { type = "sphere", radius = 0.005 }
region = { type = "cylinder", from = [0, 0, 0.06], to = [0, 0, 0.28], radius = 0.11 }
"#;

/// A paraboloid, which bends both ways, so that no two triangles share a plane.
fn bowl(rings: u32, spokes: u32) -> String {
    let mut text = String::new();
    for (ring, spoke) in (0..=rings).flat_map(|ring| (0..spokes).map(move |spoke| (ring, spoke))) {
        let radius = 0.25 * f64::from(ring) / f64::from(rings);
        let (sine, cosine) = (TAU * f64::from(spoke) / f64::from(spokes)).sin_cos();
        writeln!(text, "v {} {} {}", radius * cosine, radius * sine, 4.0 * radius * radius).ok();
        if ring < rings {
            let [own, next] = [spoke, (spoke + 1) % spokes].map(|spoke| ring * spokes + spoke + 1);
            writeln!(
                text,
                "f {own} {next} {}\nf {own} {} {}",
                next + spokes,
                next + spokes,
                own + spokes
            )
            .ok();
        }
    }
    text
}

fn meshes(criterion: &mut Criterion) {
    let folder = tempfile::TempDir::new().expect("there is a temporary folder");
    let mut group = criterion.benchmark_group("meshes");
    group.sample_size(10);
    for (rings, spokes) in [(10, 25), (250, 1000)] {
        let path = folder.path().join("bowl.obj");
        let name = format!("{} triangles", 2 * rings * spokes);
        std::fs::write(&path, bowl(rings, spokes)).expect("the mesh is written");
        let scene = Scene::from_toml(POUR).with("walls.0.shape.file", path.display());
        let pour = |_| {
            let options = Options::default().backend(BackendKind::Cpu).threads(1);
            let mut simulation = Simulation::new(&scene, &options).expect("the scene is sound");
            let start = Instant::now();
            simulation.advance_to(simulation.duration()).expect("it runs");
            start.elapsed()
        };
        group.bench_function(name, |bencher| bencher.iter_custom(|runs| (0..runs).map(pour).sum()));
    }
    group.finish();
}

criterion_group!(benches, meshes);
criterion_main!(benches);
