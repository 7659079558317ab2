//! The papers' robot and shaker, whole. The throughput is in simulated seconds a second.

use std::time::Instant;

use coulee::{BackendKind, Options, Scene, Simulation};
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};

fn mechanisms(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("mechanisms");
    group.sample_size(10).sampling_mode(SamplingMode::Flat);
    for (name, text) in [
        ("robot", include_str!("../examples/mechanisms/robot.toml")),
        ("shaker", include_str!("../examples/mechanisms/shaker.toml")),
    ] {
        let scene = Scene::from_toml(text);
        let options = Options::default().backend(BackendKind::Cpu);
        let fresh = || Simulation::new(&scene, &options).expect("the scene is sound");
        let seconds = fresh().duration().floor();
        let run = |_| {
            let mut simulation = fresh();
            let start = Instant::now();
            simulation.advance_to(seconds).expect("it runs");
            start.elapsed()
        };
        group.throughput(Throughput::Elements(seconds as u64));
        group.bench_function(name, |bencher| bencher.iter_custom(|runs| (0..runs).map(run).sum()));
    }
    group.finish();
}

criterion_group!(benches, mechanisms);
criterion_main!(benches);
