//! Each stage of a step on both back ends, and the sweeps of each method.

use std::time::Duration;

use coulee::internal::{Flow, Rerun};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion, Throughput, criterion_group, criterion_main};

const GRAINS: u64 = 8000;

fn measure(group: &mut BenchmarkGroup<WallTime>, name: &str, rerun: &mut Rerun, stage: &str) {
    let mut time = || rerun.time(stage).expect("the step is taken");
    if time().is_zero() {
        return eprintln!("skipped {name}: this device has no timestamps");
    }
    group.bench_function(name, |bencher| {
        bencher.iter_custom(|runs| (0..runs).map(|_| time()).sum());
    });
}

fn group<'a>(criterion: &'a mut Criterion, name: &str) -> BenchmarkGroup<'a, WallTime> {
    let mut group = criterion.benchmark_group(name);
    group.sampling_mode(criterion::SamplingMode::Flat).sample_size(20);
    group.warm_up_time(Duration::from_millis(500)).measurement_time(Duration::from_secs(3));
    group
}

fn stages(criterion: &mut Criterion, flow: &Flow) {
    let adapter = std::env::var("COULEE_ADAPTER").unwrap_or_default();
    for (backend, rerun) in [("cpu", flow.on_cpu()), ("gpu", flow.on_gpu(&adapter))] {
        let Ok(mut rerun) = rerun.map_err(|error| eprintln!("skipped {backend}: {error}")) else {
            continue;
        };
        let mut group = group(criterion, backend);
        group.throughput(Throughput::Elements(GRAINS));
        Flow::stages().for_each(|stage| measure(&mut group, stage, &mut rerun, stage));
    }
}

fn methods(criterion: &mut Criterion, flow: &Flow) {
    let mut group = group(criterion, "methods");
    let mut sweeps = |name: &str, rerun: coulee::Result<Rerun>| {
        let mut rerun = rerun.expect("the solver starts");
        group.throughput(Throughput::Elements(rerun.updates));
        measure(&mut group, name, &mut rerun, "sweeps");
    };
    sweeps("one lane", flow.on_one_lane());
    for method in ["gauss-seidel", "jacobi", "block-jacobi", "apgd"] {
        for law in ["coulomb", "relaxed"] {
            let under = flow.under(&format!("method={method} friction={law}"));
            sweeps(&format!("{method}, {law}"), under.and_then(|flow| flow.on_cpu()));
        }
    }
}

fn all(criterion: &mut Criterion) {
    let flow = Flow::new(GRAINS).expect("the standard silo runs");
    stages(criterion, &flow);
    methods(criterion, &flow);
}

criterion_group!(benches, all);
criterion_main!(benches);
