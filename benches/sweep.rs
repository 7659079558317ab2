//! One step's iterations by each method, and the default on one lane for comparison.

use coulee::internal::{Flow, Solve};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};

fn sweep(criterion: &mut Criterion) {
    let flow = Flow::new(8000).expect("the standard silo runs");
    let mut group = criterion.benchmark_group("sweep");
    let mut measure = |name: &str, solve: coulee::Result<Solve>| {
        let mut solve = solve.expect("the solver starts");
        group.throughput(Throughput::Elements(solve.updates));
        group.bench_function(name, |bencher| {
            bencher.iter_custom(|runs| (0..runs).map(|_| solve.time().expect("it solves")).sum());
        });
    };
    measure("one lane", flow.on_one_lane());
    for method in ["gauss-seidel", "jacobi", "block-jacobi", "apgd"] {
        for law in ["coulomb", "relaxed"] {
            let solve = flow.under(&format!("method={method} friction={law}"));
            measure(&format!("{method}, {law}"), solve);
        }
    }
    group.finish();
}

criterion_group!(benches, sweep);
criterion_main!(benches);
