// The convergence monitor's work on each row: measuring residuals, and applying its decisions.

import package::base::ids::is_surface;
import package::base::params::params;
import package::base::status::{raise, status};
import package::base::sums::{flush_gathered, gather};
import package::base::threads::{Thread, call, item_of};
import package::host::buffers::{ANSWERS_BUFFER, ITERATES_BUFFER, LEADS_BUFFER, TRIALS_BUFFER};
import package::host::constants::{
    COMPLEMENTARITY, RESIDUAL_SUMS, STATISTICS_SUMS, VIOLATION, WORKGROUP,
};
import package::physics::solver::monitor::{Iterate, beyond, descend, gradient, ones, sums_of};
import package::rows::slots::{couplings, ends_at, latest_impulses, row_normals, slots_of};
import package::solver::warm_start::whole_masses;
@if(shapes) import package::rows::shapes::{is_row, row_velocity};
@else import package::rows::spheres::{is_row, row_velocity};

// For each row: the latest trial, the last accepted iterate, the extrapolated point to step from,
// and the best impulse so far.
@group(0) @binding(TRIALS_BUFFER) var<storage, read_write> trials: array<Iterate>;
@group(0) @binding(ITERATES_BUFFER) var<storage, read_write> iterates: array<Iterate>;
@group(0) @binding(LEADS_BUFFER) var<storage, read_write> leads: array<Iterate>;
@group(0) @binding(ANSWERS_BUFFER) var<storage, read_write> answers: array<vec4<f32>>;

// Sums the rows' residuals. With `call.flag` it stores the trial, and if `call.index` is not zero
// it compares the trial with the last iterate and the extrapolated point.
@compute @workgroup_size(WORKGROUP)
fn measure_residuals(thread: Thread) {
    if is_row(item_of(thread)) {
        assess_row(item_of(thread));
    }
    workgroupBarrier();
    flush_gathered(thread.lane, 0u, STATISTICS_SUMS, RESIDUAL_SUMS);
}

fn assess_row(row: u32) {
    let slots = slots_of(row);
    let normal = row_normals[row];
    let latest = latest_impulses[row];
    let softness = couplings[row].softness;
    let trial = Iterate(latest.xyz, row_velocity(row, ends_at(slots)) + normal.xyz * (softness * dot(latest.xyz, normal.xyz)));
    if call.flag != 0u {
        trials[row] = trial;
    }
    var last = trial;
    var lead = trial;
    if call.index != 0u {
        last = iterates[row];
        lead = leads[row];
    }
    var inverse_mass = whole_masses[slots.x] + softness;
    if !is_surface(slots.y) {
        inverse_mass += whole_masses[slots.y];
    }
    let residuals = sums_of(normal, latest.w, inverse_mass, trial, last, lead);
    gather(0u, residuals.residual);
    gather(1u, residuals.change);
    gather(2u, residuals.objective);
    if params.rules.apgd != 0u {
        gather(3u, residuals.leap);
        gather(4u, residuals.curvature);
        gather(5u, residuals.response);
        gather(6u, residuals.uphill);
    }
    raise(VIOLATION, residuals.violation);
    raise(COMPLEMENTARITY, residuals.complementarity);
}

// Sets each row's impulse for the next iteration, or to the answer if the solve is done.
@compute @workgroup_size(WORKGROUP)
fn obey_monitor(thread: Thread) {
    let row = item_of(thread);
    if !is_row(row) {
        return;
    }
    let monitor = status.monitor;
    let mu = latest_impulses[row].w;
    if monitor.accepted != 0u {
        let trial = trials[row];
        var lead = trial;
        if monitor.beta != 0.0 {
            lead = beyond(trial, iterates[row], monitor.beta);
        }
        leads[row] = lead;
        iterates[row] = trial;
        if monitor.improved != 0u {
            answers[row] = vec4(trial.impulse, mu);
        }
    }
    if monitor.done != 0u || params.rules.apgd == 0u {
        latest_impulses[row] = answers[row];
        return;
    }
    let normal = row_normals[row];
    let lead = leads[row];
    var next = lead.impulse + ones(normal.xyz) * params.rules.probe;
    if monitor.probing == 0u {
        let slope = gradient(normal, mu, lead.velocity, iterates[row].velocity);
        next = descend(normal.xyz, mu, lead.impulse, slope, 1.0 / monitor.lipschitz);
    }
    latest_impulses[row] = vec4(next, mu);
}
