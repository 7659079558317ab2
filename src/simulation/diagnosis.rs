//! Writes the messages that say what has gone wrong in a run, and what would cure it.

use super::nip::Nip;
use crate::backend::{Plan, Status};
use crate::model::{Method, Model, Solver};
use crate::scene::Settings;

/// The error at which a joint has come apart, in widths or radians. It is just below the tunnelling
/// limit, which no accepted step exceeds.
const RUPTURE: f64 = 0.2;

/// The name and the error of the joint with the largest error.
pub fn loosest<'a>(model: &'a Model, status: &Status) -> Option<(&'a str, f64)> {
    let errors =
        model.joints.iter().zip(&status.joints).map(|(joint, it)| (joint.name.as_str(), it.error));
    errors.max_by(|a, b| a.1.total_cmp(&b.1))
}

/// The message for a joint that has come apart, if one has.
pub fn rupture(model: &Model, plan: &Plan, status: &Status) -> Option<String> {
    let (name, _) = loosest(model, status).filter(|&(_, error)| error > RUPTURE)?;
    Some(format!(
        "the joint `{name}` has come apart at t = {:.4} s; look for motors that fight, or one that drives a \
        linkage past its reach or into something that cannot give way, and give it a `max_force` or a `max_torque`",
        plan.time
    ))
}

/// A hint to append to a message, naming the most loaded of the motors that cannot stall.
pub fn jam(model: &Model, status: &Status) -> Option<String> {
    let joints = model.joints.iter().zip(&status.joints).filter(|(joint, _)| joint.cannot_stall());
    let (joint, _) = joints.max_by(|a, b| a.1.effort.abs().total_cmp(&b.1.effort.abs()))?;
    Some(format!(
        ". If the motor of `{}` has met a jam, give it a `max_force` or a `max_torque`",
        joint.name
    ))
}

/// The message for a solve that has diverged.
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

pub fn energy_cure(settings: &Settings) -> &'static str {
    match (settings.time_step, settings.iterations) {
        (Some(_), _) => "shorten run.time_step, or remove it so that it can adapt",
        (None, Some(_)) => "raise solver.iterations, or remove it so that it can adapt",
        (None, None) => {
            "look for something that bears over a thousand times its own mass, and set solver.tolerance"
        }
    }
}

/// The message for a run that has gained far more energy than it was given.
pub fn runaway(settings: &Settings, time: f64) -> String {
    let cure = energy_cure(settings);
    format!("the solver diverged just after t = {time} s, making energy from nothing; {cure}")
}

/// The warning for the first nip.
pub fn nipping(model: &Model, status: &Status, time: f64, nip: Option<Nip>) -> String {
    let (what, names) =
        nip.map_or(("a grain".into(), "the walls".into()), |it| (it.as_subject(), it.names()));
    if !model.can_nip() {
        return format!(
            "at t = {time:.4} s {what} overlaps by over a tenth of its width, which is beyond the small strains of \
             Hertz's law; check that `youngs_modulus` is in Pa, or raise it"
        );
    }
    let (law, cure) = if model.has_moduli() {
        ("on Hertz's law beyond its range of small strains", "")
    } else {
        ("on a stiffness that coulee chose", "give the materials a `youngs_modulus`, or ")
    };
    format!(
        "at t = {time:.4} s {what} is nipped and yields. While grains are nipped, the forces and torques on {names} \
         depend {law}; {cure}leave the grains more room, or too little for any to enter a gap{}",
        jam(model, status).unwrap_or_default()
    )
}

/// The message for a nip that has left a grain no room at all.
pub fn crush(model: &Model, status: &Status, time: f64, nip: Option<Nip>) -> String {
    let what = nip.map_or("a grain".into(), |it| it.as_subject());
    format!(
        "at t = {time:.4} s {what} is crushed to a twentieth of its width, and the run cannot go on; stop the motion \
         sooner with `until`, or leave the grains a way out{}",
        jam(model, status).unwrap_or_default()
    )
}

/// A hint to append to a message, saying where grains are squeezed hardest.
pub fn squeeze(model: &Model, nip: Option<Nip>) -> String {
    let is_rigid = !model.is_elastic() && !model.is_overdamped();
    let cure =
        if is_rigid { ". With solver.contact = \"elastic\" a nipped grain yields" } else { "" };
    nip.map_or(String::new(), |it| format!(", or for a lack of room round {}{cure}", it.describe()))
}

/// The message for an epoch that no attempt could finish.
pub fn standstill(model: &Model, time: f64, nip: Option<Nip>) -> String {
    let squeeze = squeeze(model, nip);
    format!(
        "no step keeps up with the grains at t = {time} s; look for a wrong unit in the scene{squeeze}"
    )
}
