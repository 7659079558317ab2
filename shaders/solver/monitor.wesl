// Runs the convergence monitor on the device. Once a solve is done, the dispatches that the host
// queued for it get zero workgroups.

import package::base::params::params;
import package::base::status::{Convergence, status};
import package::base::sums::take_total;
import package::base::threads::call;
import package::host::buffers::CONVERGENCE_BUFFER;
import package::host::constants::{COMPLEMENTARITY, STATISTICS_SUMS, VIOLATION};
import package::physics::solver::monitor::{
    ResidualSums, monitor_diverged, monitor_judge, monitor_start,
};
import package::schedule::launch_solve;

const NOTING = 2u;
@group(0) @binding(CONVERGENCE_BUFFER) var<storage, read_write> convergence: array<Convergence>;

fn take_residuals() -> ResidualSums {
    return ResidualSums(
        take_total(STATISTICS_SUMS),
        take_total(STATISTICS_SUMS + 1u),
        take_total(STATISTICS_SUMS + 2u),
        take_total(STATISTICS_SUMS + 3u),
        take_total(STATISTICS_SUMS + 4u),
        take_total(STATISTICS_SUMS + 5u),
        take_total(STATISTICS_SUMS + 6u),
        bitcast<f32>(atomicExchange(&status.highest[VIOLATION], 0u)),
        bitcast<f32>(atomicExchange(&status.highest[COMPLEMENTARITY], 0u)),
    );
}

// `call.index` is the number of the trial, with 0 for the first guess. If `call.flag` is zero, this
// only measures a finished solve. If it is `NOTING`, each iteration is logged in `convergence`.
@compute @workgroup_size(1)
fn update_monitor() {
    if (status.stopped | status.refinement.is_over) != 0u || (call.index > 0u && status.monitor.done != 0u) {
        return;
    }
    let residuals = take_residuals();
    if call.index == 0u {
        status.monitor = monitor_start(residuals);
    } else {
        status.monitor = monitor_judge(status.monitor, residuals);
    }
    if call.flag == NOTING {
        convergence[status.monitor.latest.iteration] = status.monitor.latest;
    }
    if status.monitor.done != 0u && call.flag != 0u {
        launch_solve(0u);
    }
}

@compute @workgroup_size(1)
fn conclude_solve() {
    if (status.stopped | status.refinement.is_over) != 0u {
        return;
    }
    let monitor = status.monitor;
    status.monitored++;
    status.iterations += monitor.latest.iteration;
    status.unconverged += u32(params.rules.tolerance > 0.0 && monitor.best.residual > params.rules.tolerance);
    status.diverged |= u32(params.rules.may_diverge != 0u && monitor_diverged(monitor));
    launch_solve(1u);
}
