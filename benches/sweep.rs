//! The sphere sweep on vector lanes, against the same code on one lane.

use coulee::internal::Sweeps;
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn sweep(criterion: &mut Criterion) {
    let both = Sweeps::scalar_and_vector(8000).expect("the standard silo runs");
    let mut group = criterion.benchmark_group("sweep");
    for (name, mut sweeps) in ["one lane", "vector lanes"].into_iter().zip(both) {
        group.throughput(Throughput::Elements(sweeps.updates));
        group.bench_function(name, |bencher| bencher.iter(|| sweeps.run()));
    }
    group.finish();
}

criterion_group!(benches, sweep);
criterion_main!(benches);
