//! Warns when a run does not keep the accuracy that its scene asks for.

use serde::{Deserialize, Serialize};

use super::energy::EnergyWatch;
use crate::backend::{Plan, Status};
use crate::model::{Method, Model, Solver};
use crate::scene::Settings;

/// Impacts may overlap by five tolerances, and anything else by two.
pub const IN_IMPACT: f64 = 5.0;
pub const IN_FLOW: f64 = 2.0;
/// A bed that ends this many epochs in a row above its tolerance has settled there.
const PATIENCE: u32 = 50;
/// In widths or radians: just short of what no step may leave.
const RUPTURE: f64 = 0.2;
const ENERGY_CURE: &str = "look for something that bears over a thousand times its own mass, and \
                           raise solver.iterations or set solver.tolerance";

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Watchdog {
    /// The overlap of the last warning. Another needs twice as much.
    reported: f64,
    epochs_above: u32,
    step_was_cut: bool,
    hit_the_cap: bool,
    gained_energy: bool,
    ran_out_of_rounds: bool,
    lost_grains: bool,
    #[serde(default)]
    swept_more: bool,
}

impl Watchdog {
    pub fn has_seen_no_breach(&self) -> bool {
        self.reported == 0.0
    }

    pub fn watch(
        &mut self,
        settings: &Settings,
        model: &Model,
        plan: &Plan,
        status: &Status,
        ends_run: bool,
    ) -> Option<String> {
        let (tolerance, worst) = (settings.overlap, status.extremes);
        self.epochs_above = if status.final_excess > tolerance { self.epochs_above + 1 } else { 0 };
        let impacts = worst.impact * plan.step.seconds > 2.0 * worst.excess;
        let broken = worst.excess > tolerance * if impacts { IN_IMPACT } else { IN_FLOW }
            || self.epochs_above > if ends_run { 0 } else { PATIENCE };
        if ends_run && !broken && worst.overlap > worst.excess.max(IN_FLOW * tolerance) {
            return Some(format!(
                "the run ends with {:.2e} diameters of the overlap that it started with; give the \
                 grains more room or more time",
                worst.overlap
            ));
        }
        if !broken || worst.excess < 2.0 * self.reported {
            return None;
        }
        self.reported = worst.excess;
        let cure = match (settings.time_step, settings.iterations) {
            _ if model.solver.tolerance.is_some() => {
                "tighten solver.tolerance, raise solver.iterations or shorten the step"
            }
            (Some(_), Some(_)) => {
                "remove run.time_step or solver.iterations, so that they can adapt"
            }
            (Some(_), None) => "shorten run.time_step, or remove it so that it can adapt",
            (None, Some(_)) => "raise solver.iterations, or remove it so that it can adapt",
            (None, None) => {
                "look for grains squeezed between walls or under a far heavier body, or loosen solver.overlap"
            }
        };
        let what = match loosest(model, status).filter(|_| status.is_worst_in_a_joint()) {
            Some((name, _)) => {
                format!("the joint `{name}` is out by {:.2e} widths or radians", worst.excess)
            }
            None => format!("the overlap is {:.2e} diameters", worst.excess),
        };
        Some(format!(
            "at t = {:.4} s {what}, above solver.overlap = {tolerance}; {cure}",
            plan.time
        ))
    }

    pub fn watch_solves(
        &mut self,
        solver: &Solver,
        plan: &Plan,
        status: &Status,
    ) -> Option<String> {
        let tolerance =
            solver.tolerance.filter(|_| status.solves.unconverged > 0 && !self.hit_the_cap)?;
        self.hit_the_cap = true;
        Some(format!(
            "at t = {:.4} s a solve stopped short of solver.tolerance = {tolerance:e}, within its {} iterations; \
             raise solver.iterations or loosen the tolerance. The summary counts such steps",
            plan.time, plan.sweeps
        ))
    }

    pub fn watch_sweeps(&mut self, settings: &Settings, plan: &Plan) -> Option<String> {
        let fixed = settings.iterations.filter(|&fixed| plan.sweeps > fixed && !self.swept_more)?;
        self.swept_more = true;
        Some(format!(
            "from t = {:.4} s steps take more than solver.iterations = {fixed}, so that nothing passes \
             through another thing; raise it, or remove it so that it can adapt",
            plan.time
        ))
    }

    pub fn watch_rounds(
        &mut self,
        solver: &Solver,
        plan: &Plan,
        status: &Status,
    ) -> Option<String> {
        let is_news =
            status.solves.capped > 0 && !std::mem::replace(&mut self.ran_out_of_rounds, true);
        is_news.then(|| {
            format!(
                "at t = {:.4} s a step still overlapped in a new place after solver.rounds = {}; raise \
                 that, or shorten the step. The summary counts such steps",
                plan.time, solver.rounds
            )
        })
    }

    pub fn watch_energy(&mut self, energy: &EnergyWatch, time: f64) -> Option<String> {
        let is_news = energy.is_suspect() && !std::mem::replace(&mut self.gained_energy, true);
        is_news.then(|| {
            format!("at t = {time:.4} s unfinished solves are adding energy; {ENERGY_CURE}")
        })
    }

    pub fn watch_escapes(&mut self, time: f64) -> Option<String> {
        (!std::mem::replace(&mut self.lost_grains, true)).then(|| {
            format!(
                "at t = {time:.4} s a grain has left the domain; look for a gap in the walls, or enlarge the domain. The \
                 column escaped_count counts such grains"
            )
        })
    }

    /// `speed`, in metres a second, is one that forces shorter steps than were wanted.
    pub fn watch_speed(
        &mut self,
        settings: &Settings,
        time: f64,
        speed: Option<f64>,
    ) -> Option<String> {
        let speed = speed.filter(|_| !self.step_was_cut)?;
        self.step_was_cut = true;
        let than = if settings.time_step.is_some() { " than run.time_step" } else { "" };
        Some(format!(
            "at t = {time:.4} s steps are shorter{than}, so that nothing passes through another thing; \
             the fastest moves at {speed:.1e} m/s or more, and if it is a grain that has escaped, add a sink or a [domain]"
        ))
    }
}

/// The name and the error of the joint that is furthest out.
fn loosest<'a>(model: &'a Model, status: &Status) -> Option<(&'a str, f64)> {
    let errors =
        model.joints.iter().zip(&status.joints).map(|(joint, it)| (joint.name.as_str(), it.error));
    errors.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// What to say of a joint that has come apart, if one has.
pub fn rupture(model: &Model, plan: &Plan, status: &Status) -> Option<String> {
    let (name, _) = loosest(model, status).filter(|&(_, error)| error > RUPTURE)?;
    Some(format!(
        "the joint `{name}` has come apart at t = {:.4} s; look for motors that fight, or one that drives a \
        linkage past its reach or into something that cannot give way, and give it a `max_force` or a `max_torque`",
        plan.time
    ))
}

/// What to add of the motor that works hardest among those that cannot stall.
pub fn jam(model: &Model, status: &Status) -> Option<String> {
    let joints = model.joints.iter().zip(&status.joints).filter(|(joint, _)| {
        joint.is_driven && joint.motor.as_ref().is_some_and(|motor| motor.strength.is_infinite())
    });
    let (joint, _) = joints.max_by(|a, b| a.1.effort.abs().total_cmp(&b.1.effort.abs()))?;
    Some(format!(
        ". If the motor of `{}` has met a jam, give it a `max_force` or a `max_torque`",
        joint.name
    ))
}

/// What to say of a solve that ended far worse than it began.
pub fn divergence(solver: &Solver, time: f64) -> String {
    let cure = if solver.omega > 1.0 {
        "lower solver.omega"
    } else if solver.momentum && solver.method != Method::Apgd {
        "set solver.momentum = false, or shorten the step"
    } else {
        "raise solver.iterations, or shorten the step"
    };
    format!(
        "the {} solver diverged just after t = {time} s, and its answer was thrown away; {cure}",
        solver.method.name()
    )
}

/// What to say of a run that has gained far more energy than gravity gave it.
pub fn runaway(time: f64) -> String {
    format!(
        "the solver diverged just after t = {time} s, making energy from nothing; {ENERGY_CURE}"
    )
}
