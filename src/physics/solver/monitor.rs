//! The convergence monitor, which measures each iteration of a solve and decides what comes next.
//!
//! For APGD this is the listing of Melanz et al., whose line search repeats an iteration.
//! Velocities here are a contact's relative velocities, including its spring's term but not its
//! bias.

use serde::{Deserialize, Serialize};

use super::momentum::next_momentum;
use crate::model::{FrictionLaw, Method, Solver, V3, WarmStart};
use crate::physics::collision::surface;
use crate::physics::contact::Row;
use crate::physics::contact::cone::project;
use crate::physics::number::Number;

/// The safeguard gives up when ω has fallen to this fraction, since only rounding error is left.
pub const LEAST_DAMPING: f64 = 1e-6;

/// A contact's impulse in one iterate, and its velocity under all the impulses of that iterate.
#[derive(Clone, Copy)]
pub struct Iterate<N> {
    pub impulse: V3<N>,
    pub velocity: V3<N>,
}

impl<N: Number> Iterate<N> {
    #[inline(always)]
    pub fn of(row: &Row<N>, impulse: V3<N>, velocity: V3<N>) -> Self {
        Self {
            impulse,
            velocity: velocity.plus(row.normal, row.softness * impulse.dot(row.normal)),
        }
    }

    /// Extrapolates by the momentum `beta`. Velocities are linear in impulses, so both move alike.
    #[inline(always)]
    pub fn beyond(self, earlier: Self, beta: N) -> Self {
        Self {
            impulse: self.impulse.plus(self.impulse - earlier.impulse, beta),
            velocity: self.velocity.plus(self.velocity - earlier.velocity, beta),
        }
    }
}

/// The objective's gradient at `at`. Coulomb's law adds the anti-relaxation term of `sliding`.
#[inline(always)]
pub fn gradient<N: Number>(law: FrictionLaw, row: &Row<N>, at: V3<N>, sliding: V3<N>) -> V3<N> {
    let lift = match law {
        FrictionLaw::Coulomb => row.friction.mul_add(sliding.across(row.normal).length(), row.bias),
        FrictionLaw::Relaxed => row.bias,
    };
    at.plus(row.normal, lift)
}

/// A projected gradient step: down the gradient, and back to the nearest point of the cone.
#[inline(always)]
pub fn descend<N: Number>(row: &Row<N>, from: V3<N>, gradient: V3<N>, step: N) -> V3<N> {
    let aim = from.plus(gradient, -step);
    let normal = row.normal;
    let one = step.like(1.0);
    let (pressure, friction) =
        project(FrictionLaw::Relaxed, aim.dot(normal), aim.across(normal), row.friction, one);
    friction.plus(normal, pressure)
}

/// A unit impulse along each axis of a contact, with which APGD first estimates the Lipschitz
/// constant.
#[inline(always)]
pub fn ones<N: Number>(normal: V3<N>) -> V3<N> {
    let tangent = surface::perpendicular(normal);
    normal + tangent + normal.cross(tangent)
}

/// One contact's terms in the measures of an iteration. The last two are merged as maxima, and the
/// rest as sums.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct ResidualSums<N> {
    /// The squared projected gradient.
    pub residual: N,
    /// The squared change of impulse, and the change of the objective, from the last iterate.
    pub change: N,
    pub objective: N,
    /// For the step Δ from the extrapolated point: |Δ|², ΔᵀNΔ and |NΔ|².
    pub leap: N,
    pub curvature: N,
    pub response: N,
    /// The gradient at the extrapolated point, dotted with the change. It is positive if the
    /// momentum points uphill.
    pub uphill: N,
    pub violation: N,
    pub complementarity: N,
}

impl<N: Number> ResidualSums<N> {
    /// `kept` is the last iterate, and `lead` is the point that `trial` was stepped from. The
    /// inverse mass is that of the unsplit solids, so that every method measures alike.
    #[inline(always)]
    pub fn of(
        law: FrictionLaw,
        row: &Row<N>,
        inverse_mass: N,
        [trial, kept, lead]: [Iterate<N>; 3],
    ) -> Self {
        let inverse_mass = inverse_mass + row.softness;
        let slope = gradient(law, row, trial.velocity, trial.velocity);
        let next = descend(row, trial.impulse, slope, inverse_mass.like(1.0) / inverse_mass);
        let residual = (trial.impulse - next) * inverse_mass;
        let change = trial.impulse - kept.impulse;
        let leap = trial.impulse - lead.impulse;
        let response = trial.velocity - lead.velocity;
        let midway = (trial.velocity + kept.velocity) * inverse_mass.like(0.5);
        let opening = trial.velocity.dot(row.normal) + row.bias;
        let product = opening * trial.impulse.dot(row.normal);
        Self {
            residual: residual.dot(residual),
            change: change.dot(change),
            objective: change.dot(midway.plus(row.normal, row.bias)),
            leap: leap.dot(leap),
            curvature: leap.dot(response),
            response: response.dot(response),
            uphill: change.dot(gradient(law, row, lead.velocity, kept.velocity)),
            violation: -opening,
            complementarity: product.max(-product),
        }
    }

    #[inline(always)]
    pub fn merged(self, other: Self) -> Self {
        Self {
            residual: self.residual + other.residual,
            change: self.change + other.change,
            objective: self.objective + other.objective,
            leap: self.leap + other.leap,
            curvature: self.curvature + other.curvature,
            response: self.response + other.response,
            uphill: self.uphill + other.uphill,
            violation: self.violation.max(other.violation),
            complementarity: self.complementarity.max(other.complementarity),
        }
    }
}

/// How good an iterate is, in solver units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Convergence {
    pub iteration: u32,
    /// The norm of the projected gradient, in diameters per step.
    pub residual: f64,
    /// The fastest that a contact closes beyond its gap.
    pub violation: f64,
    /// The largest product of a normal impulse and its rate of opening.
    pub complementarity: f64,
    /// The objective of the relaxed problem, relative to its value at the first guess.
    pub objective: f64,
    /// The norm of the change of impulses in the iteration.
    pub change: f64,
    /// The fraction of ω that the safeguard has left.
    pub damping: f64,
}

impl Convergence {
    /// Adds the measures of a fixed number of sweeps over other rows.
    pub fn merge(&mut self, other: Self) {
        self.residual = self.residual.hypot(other.residual);
        self.violation = self.violation.max(other.violation);
        self.complementarity = self.complementarity.max(other.complementarity);
    }
}

/// The scales and thresholds by which a solve is judged.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct SolveCriteria {
    /// Converts a speed to diameters per step.
    pub per_speed: f64,
    /// A residual below this is never called divergence.
    pub harmless: f64,
    /// The size of the impulses with which APGD probes the problem.
    pub probe: f64,
}

/// The most trials of a solve, including APGD's retries. Its Lipschitz estimate falls by a tenth in
/// each iteration, and one retry in seven makes up for that. With this bound, a GPU can be handed a
/// whole solve at once.
pub fn most_trials(method: Method, most_iterations: u32) -> u32 {
    most_iterations + if method == Method::Apgd { most_iterations / 6 + 12 } else { 0 }
}

#[derive(Clone, Copy, Debug)]
pub struct ConvergenceMonitor {
    /// Whether the last trial is the new iterate, and whether it is the best answer so far.
    pub accepted: bool,
    pub improved: bool,
    /// Whether the next trial is APGD's probe for its first Lipschitz estimate.
    pub probing: bool,
    pub done: bool,
    pub beta: f64,
    pub lipschitz: f64,
    pub latest: Convergence,
    pub best: Convergence,
    theta: f64,
    trials: u32,
    first_residual: f64,
}

impl ConvergenceMonitor {
    /// Starts from the residual sums of the first guess.
    pub fn start(solver: &Solver, criteria: &SolveCriteria, residuals: &ResidualSums<f64>) -> Self {
        let latest = Convergence { damping: 1.0, ..quality(criteria, residuals) };
        Self {
            accepted: true,
            improved: true,
            probing: solver.method == Method::Apgd,
            done: latest.residual <= solver.tolerance.unwrap_or(0.0),
            beta: 0.0,
            lipschitz: 1.0,
            latest,
            best: latest,
            theta: 1.0,
            trials: 0,
            first_residual: latest.residual,
        }
    }

    /// Judges one trial, and returns whether it completed an iteration.
    pub fn judge(
        &mut self,
        solver: &Solver,
        criteria: &SolveCriteria,
        most_iterations: u32,
        residuals: &ResidualSums<f64>,
    ) -> bool {
        let apgd = solver.method == Method::Apgd;
        self.accepted = false;
        self.improved = false;
        self.trials += 1;
        self.done = self.trials >= most_trials(solver.method, most_iterations);
        if apgd && !self.search_line(residuals) {
            return false;
        }
        let Convergence { iteration, objective, damping, .. } = self.latest;
        // A warm guess may lie outside the cones, where the objective can be lower than inside.
        let comparable = iteration > 0 || solver.warm_start == WarmStart::Cold;
        self.accepted = !(solver.safeguard && comparable && residuals.objective > 0.0);
        self.latest = if self.accepted {
            let objective = objective + residuals.objective;
            let change = residuals.change.sqrt();
            Convergence { objective, change, damping, ..quality(criteria, residuals) }
        } else {
            Convergence { change: 0.0, damping: 0.5 * damping, ..self.latest }
        };
        self.latest.iteration = iteration + 1;
        self.improved =
            self.accepted && (!apgd || iteration == 0 || self.latest.residual < self.best.residual);
        if self.improved {
            self.best = self.latest;
        }
        self.done |= self.latest.residual <= solver.tolerance.unwrap_or(0.0)
            || self.latest.iteration >= most_iterations
            || self.latest.damping < LEAST_DAMPING
            || !self.latest.residual.is_finite();
        true
    }

    /// Returns whether APGD's step was short enough.
    fn search_line(&mut self, residuals: &ResidualSums<f64>) -> bool {
        if std::mem::take(&mut self.probing) {
            self.lipschitz = (residuals.response / residuals.leap)
                .sqrt()
                .max(crate::physics::number::TINY.sqrt());
            return false;
        }
        if residuals.curvature > self.lipschitz * residuals.leap {
            self.lipschitz *= 2.0;
            return false;
        }
        (self.beta, self.theta) =
            if residuals.uphill > 0.0 { (0.0, 1.0) } else { next_momentum(self.theta) };
        self.lipschitz *= 0.9;
        true
    }

    /// Whether the answer is clearly worse than the first guess.
    pub fn diverged(&self, criteria: &SolveCriteria) -> bool {
        !self.best.residual.is_finite()
            || self.best.residual > (2.0 * self.first_residual).max(criteria.harmless)
    }

    /// The quality of the answer, and the iterations spent on it.
    pub fn answer(&self) -> Convergence {
        Convergence { iteration: self.latest.iteration, ..self.best }
    }
}

fn quality(criteria: &SolveCriteria, residuals: &ResidualSums<f64>) -> Convergence {
    Convergence {
        residual: residuals.residual.sqrt() * criteria.per_speed,
        violation: residuals.violation,
        complementarity: residuals.complementarity,
        ..Convergence::default()
    }
}
