// The convergence monitor, which measures each iteration of a solve and decides what comes next. A
// `row` is a normal, with the bias in `w`.

import package::base::params::params;
import package::base::status::{Convergence, ConvergenceMonitor, status};
import package::host::constants::{BOUNDLESS, LEAST_DAMPING, TINY};
import package::physics::collision::surface::perpendicular;
import package::physics::contact::cone::project;
import package::physics::number::across;

// A contact's impulse in one iterate, and its velocity under all the impulses of that iterate.
struct Iterate {
    impulse: vec3<f32>,
    velocity: vec3<f32>,
}

// One contact's terms in the measures of an iteration. `src/physics/solver/monitor.rs` describes
// the fields.
struct ResidualSums {
    residual: f32,
    change: f32,
    objective: f32,
    leap: f32,
    curvature: f32,
    response: f32,
    uphill: f32,
    violation: f32,
    complementarity: f32,
}

fn beyond(now: Iterate, earlier: Iterate, beta: f32) -> Iterate {
    return Iterate(now.impulse + (now.impulse - earlier.impulse) * beta, now.velocity + (now.velocity - earlier.velocity) * beta);
}

// The objective's gradient at `at`. Coulomb's law adds the anti-relaxation term of `sliding`.
fn gradient(row: vec4<f32>, mu: f32, at: vec3<f32>, sliding: vec3<f32>) -> vec3<f32> {
    let lift = select(mu * length(across(sliding, row.xyz)), 0.0, params.rules.relaxed != 0u);
    return at + row.xyz * (row.w + lift);
}

fn descend(normal: vec3<f32>, mu: f32, start: vec3<f32>, slope: vec3<f32>, stride: f32) -> vec3<f32> {
    let aim = start - slope * stride;
    let parts = project(dot(aim, normal), across(aim, normal), mu, true, 1.0);
    return parts.xyz + normal * parts.w;
}

fn ones(normal: vec3<f32>) -> vec3<f32> {
    let tangent = perpendicular(normal);
    return normal + tangent + cross(normal, tangent);
}

fn sums_of(row: vec4<f32>, mu: f32, inverse_mass: f32, trial: Iterate, kept: Iterate, lead: Iterate) -> ResidualSums {
    let slope = gradient(row, mu, trial.velocity, trial.velocity);
    let residual = (trial.impulse - descend(row.xyz, mu, trial.impulse, slope, 1.0 / inverse_mass)) * inverse_mass;
    let change = trial.impulse - kept.impulse;
    let leap = trial.impulse - lead.impulse;
    let response = trial.velocity - lead.velocity;
    let opening = dot(trial.velocity, row.xyz) + row.w;
    return ResidualSums(
        dot(residual, residual),
        dot(change, change),
        dot(change, 0.5 * (trial.velocity + kept.velocity) + row.xyz * row.w),
        dot(leap, leap),
        dot(leap, response),
        dot(response, response),
        dot(change, gradient(row, mu, lead.velocity, kept.velocity)),
        -opening,
        abs(opening * dot(trial.impulse, row.xyz)),
    );
}

fn quality(residuals: ResidualSums) -> Convergence {
    return Convergence(0u, sqrt(residuals.residual) * params.rules.per_speed, residuals.violation, residuals.complementarity, 0.0, 0.0, 1.0);
}

fn monitor_start(residuals: ResidualSums) -> ConvergenceMonitor {
    let first = quality(residuals);
    let done = u32(first.residual <= params.rules.tolerance);
    return ConvergenceMonitor(1u, 1u, params.rules.apgd, done, 0.0, 1.0, 1.0, 0u, first.residual, first, first);
}

fn monitor_judge(before: ConvergenceMonitor, residuals: ResidualSums) -> ConvergenceMonitor {
    let rules = params.rules;
    let later = min(status.refinement.round, 1u);
    var it = before;
    it.accepted = 0u;
    it.improved = 0u;
    it.trials++;
    it.done = u32(it.trials >= rules.most_trials[later]);
    if rules.apgd != 0u && !search_line(&it, residuals) {
        return it;
    }
    let last = before.latest;
    let comparable = last.iteration > 0u || rules.cold != 0u;
    if rules.safeguard != 0u && comparable && residuals.objective > 0.0 {
        it.latest.change = 0.0;
        it.latest.damping *= 0.5;
    } else {
        it.accepted = 1u;
        it.latest = quality(residuals);
        it.latest.objective = last.objective + residuals.objective;
        it.latest.change = sqrt(residuals.change);
        it.latest.damping = last.damping;
    }
    it.latest.iteration = last.iteration + 1u;
    if it.accepted != 0u && (rules.apgd == 0u || last.iteration == 0u || it.latest.residual < it.best.residual) {
        it.improved = 1u;
        it.best = it.latest;
    }
    let ended = it.latest.residual <= rules.tolerance || it.latest.iteration >= rules.most_iterations[later];
    it.done |= u32(ended || it.latest.damping < LEAST_DAMPING || residuals.residual >= BOUNDLESS);
    return it;
}

// Returns whether APGD's step was short enough.
fn search_line(it: ptr<function, ConvergenceMonitor>, residuals: ResidualSums) -> bool {
    if (*it).probing != 0u {
        (*it).probing = 0u;
        (*it).lipschitz = max(sqrt(residuals.response / residuals.leap), sqrt(TINY));
        return false;
    }
    if residuals.curvature > (*it).lipschitz * residuals.leap {
        (*it).lipschitz *= 2.0;
        return false;
    }
    let theta = (*it).theta;
    let next = 0.5 * theta * (sqrt(theta * theta + 4.0) - theta);
    let restarts = residuals.uphill > 0.0;
    (*it).beta = select(theta * (1.0 - theta) / (theta * theta + next), 0.0, restarts);
    (*it).theta = select(next, 1.0, restarts);
    (*it).lipschitz *= 0.9;
    return true;
}

fn monitor_diverged(it: ConvergenceMonitor) -> bool {
    return it.best.residual > max(2.0 * it.first_residual, params.rules.harmless);
}
