// Decides a solve on the device. Once it is done, what the host queued for it is sized to nothing.

import package::base::params::params;
import package::base::status::{Quality, status};
import package::base::sums::take_total;
import package::base::threads::call;
import package::host::buffers::CONVERGENCE_BUFFER;
import package::host::constants::{CENSUS_SUMS, COMPLEMENTARITY, VIOLATION};
import package::physics::solver::monitor::{Tally, has_diverged, judged, started};
import package::schedule::launch_solve;

const NOTING = 2u;
@group(0) @binding(CONVERGENCE_BUFFER) var<storage, read_write> convergence: array<Quality>;

fn take_tally() -> Tally {
    return Tally(
        take_total(CENSUS_SUMS),
        take_total(CENSUS_SUMS + 1u),
        take_total(CENSUS_SUMS + 2u),
        take_total(CENSUS_SUMS + 3u),
        take_total(CENSUS_SUMS + 4u),
        take_total(CENSUS_SUMS + 5u),
        take_total(CENSUS_SUMS + 6u),
        bitcast<f32>(atomicExchange(&status.highest[VIOLATION], 0u)),
        bitcast<f32>(atomicExchange(&status.highest[COMPLEMENTARITY], 0u)),
    );
}

// `call.index` is the trial, from 0 for the first guess. Without `call.flag` it only measures an
// answer; `NOTING` has it note each iteration.
@compute @workgroup_size(1)
fn update_monitor() {
    if (status.stopped | status.refinement.is_over) != 0u || (call.index > 0u && status.referee.done != 0u) {
        return;
    }
    let tally = take_tally();
    if call.index == 0u {
        status.referee = started(tally);
    } else {
        status.referee = judged(status.referee, tally);
    }
    if call.flag == NOTING {
        convergence[status.referee.latest.iteration] = status.referee.latest;
    }
    if status.referee.done != 0u && call.flag != 0u {
        launch_solve(0u);
    }
}

@compute @workgroup_size(1)
fn conclude_solve() {
    if (status.stopped | status.refinement.is_over) != 0u {
        return;
    }
    let referee = status.referee;
    status.refereed++;
    status.iterations += referee.latest.iteration;
    status.unconverged += u32(params.rules.tolerance > 0.0 && referee.best.residual > params.rules.tolerance);
    status.diverged |= u32(params.rules.may_diverge != 0u && has_diverged(referee));
    launch_solve(1u);
}
