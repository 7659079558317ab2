//! Warns when a run does not keep the accuracy that its scene asks for.

use serde::{Deserialize, Serialize};

use super::diagnosis::{energy_cure, loosest};
use super::effort::MOST_OVERLOAD;
use super::energy::Audit;
use super::scales::DRAG_STEP;
use crate::backend::{Plan, Statistics, Status};
use crate::model::{Model, Solver};
use crate::physics::contact::spring::HERTZ_RANGE;
use crate::scene::Settings;

/// The overlap allowed in an impact, in tolerances.
pub const IN_IMPACT: f64 = 5.0;
/// The overlap allowed at any other time, in tolerances.
pub const IN_FLOW: f64 = 2.0;
/// A bed that ends this many epochs in a row above its tolerance has settled there.
const PATIENCE: u32 = 50;
/// The overlap at which a grain is crushed, in widths. A little deeper, its centre would reach the
/// wall.
pub const CRUSHED: f64 = 0.475;
/// The share of the kinetic energy that unpredicted impacts may lose without a warning.
const MOST_MISSED: f64 = 0.05;
/// A bed is fine if its mean grain has less than this share of the mass of its heaviest.
const FINE: f64 = 0.05;

/// The results of a run's self-checks, in more detail than whether its tolerance held.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Checks {
    /// The worst overlap due to solver error, in diameters. It excludes nips, inherited overlap and
    /// Hertzian compression.
    pub solver_overlap: f64,
    /// Whether that overlap stayed within the limits of the tolerance.
    pub solver_overlap_held: bool,
    /// The share of the simulated time in epochs whose worst such overlap was above the tolerance.
    pub share_above_tolerance: f64,
    /// The overlap of the deepest nip, in diameters; zero if nothing was nipped.
    pub deepest_nip: f64,
    /// Whether contacts added no energy; `None` under drag or growth, whose work is not measured.
    pub energy_held: Option<bool>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub struct Watchdog {
    #[serde(default)]
    saw_edited_overlap: bool,
    #[serde(default)]
    saw_stiffening: bool,
    #[serde(default)]
    saw_faint_forces: bool,
    /// The overlap in the last warning. The next warning needs twice as much.
    reported: f64,
    epochs_above: u32,
    step_was_cut: bool,
    hit_the_cap: bool,
    gained_energy: bool,
    ran_out_of_rounds: bool,
    lost_grains: bool,
    #[serde(default)]
    swept_more: bool,
    #[serde(default)]
    lost_rebounds: bool,
    #[serde(default)]
    outran_cohesion: bool,
    #[serde(default)]
    outran_drag: bool,
    #[serde(default)]
    blurred_the_bed: bool,
    #[serde(default)]
    ended_overlapped: bool,
    #[serde(default)]
    was_overloaded: bool,
    /// The number of epochs in a row that had a nip.
    #[serde(default)]
    epochs_nipped: u32,
    /// The deepest nip since the first warning of one.
    #[serde(default)]
    deepest_nip: f64,
    /// Whether such a nip compressed the default spring, and so counts against the tolerance.
    #[serde(default)]
    yielded: bool,
    #[serde(default)]
    worst_excess: f64,
    /// The simulated seconds in epochs above the tolerance, and in all epochs.
    #[serde(default)]
    seconds: [f64; 2],
}

impl Watchdog {
    pub fn has_held_tolerance(&self) -> bool {
        self.reported == 0.0 && !self.ended_overlapped && !self.yielded
    }

    pub fn checks(&self, model: &Model) -> Checks {
        let is_judged = !model.is_overdamped() && model.fastest_growth() == 0.0;
        Checks {
            solver_overlap: self.worst_excess,
            solver_overlap_held: self.reported == 0.0,
            share_above_tolerance: self.seconds[0] / self.seconds[1].max(f64::MIN_POSITIVE),
            deepest_nip: self.deepest_nip,
            energy_held: is_judged.then_some(!self.gained_energy),
        }
    }

    /// Whether this is the first nip that is too deep or lasts too long to be an impact.
    pub fn sees_a_nip(
        &mut self,
        settings: &Settings,
        model: &Model,
        status: &Status,
        ends_run: bool,
    ) -> bool {
        let depth = status.extremes.nip;
        let is_first = self.deepest_nip == 0.0;
        self.epochs_nipped = if depth > settings.overlap { self.epochs_nipped + 1 } else { 0 };
        let lasts = self.epochs_nipped > if ends_run { 0 } else { PATIENCE };
        if depth > IN_IMPACT * settings.overlap || lasts {
            self.deepest_nip = self.deepest_nip.max(depth);
            self.yielded |= !model.has_moduli() || depth < HERTZ_RANGE;
        }
        is_first && self.deepest_nip > 0.0
    }

    pub fn watch_inherited(
        &mut self,
        settings: &Settings,
        status: &Status,
        ends_run: bool,
    ) -> Option<String> {
        let left = status.extremes.allowance;
        self.ended_overlapped = ends_run && left > settings.overlap;
        self.ended_overlapped.then(|| {
            format!(
                "the run ends with {left:.2e} diameters of the overlap that it started with; give the grains more \
                 room or more time or, if they come from a soft-sphere code, its `youngs_modulus`"
            )
        })
    }

    /// Warns once that a modulus has been raised under load.
    pub fn watch_stiffening(&mut self, key: &str, time: f64) -> Option<String> {
        (!std::mem::replace(&mut self.saw_stiffening, true)).then(|| {
            format!(
                "at t = {time:.4} s `{key}` stiffened loaded contacts, which keep their overlaps and so \
                 throw the grains apart; raise a modulus in small steps, and let the bed settle between"
            )
        })
    }

    /// Warns once that single precision rounds the applied forces away.
    pub fn watch_faint_forces(&mut self, time: f64) -> Option<String> {
        (!std::mem::replace(&mut self.saw_faint_forces, true)).then(|| {
            format!(
                "at t = {time:.4} s the applied forces change the grains' speeds by under a millionth in \
                 a step, and are partly lost to rounding; use the reference back end, or a frame that moves with the grains"
            )
        })
    }

    /// Warns once if an edit has left more overlap than a flow would have.
    pub fn watch_edits(
        &mut self,
        settings: &Settings,
        status: &Status,
        time: f64,
    ) -> Option<String> {
        let overlap = status.extremes.allowance;
        let is_news = overlap > IN_FLOW * settings.overlap
            && !std::mem::replace(&mut self.saw_edited_overlap, true);
        is_news.then(|| {
            format!(
                "at t = {time:.4} s an edit left grains overlapped by up to {overlap:.2e} diameters; they are \
                 eased apart, and max_overlap includes this until they are"
            )
        })
    }

    pub fn watch(
        &mut self,
        settings: &Settings,
        model: &Model,
        plan: &Plan,
        status: &Status,
        ends_run: bool,
    ) -> Option<String> {
        let tolerance = settings.overlap;
        let worst = status.extremes;
        self.epochs_above = if status.final_excess > tolerance { self.epochs_above + 1 } else { 0 };
        // A nip has a warning of its own.
        let is_nipping = worst.nip > plan.step.nipped;
        self.epochs_above *= u32::from(!is_nipping);
        let impacts = is_nipping || worst.impact * plan.step.seconds > 2.0 * worst.excess;
        let broken = worst.excess > tolerance * if impacts { IN_IMPACT } else { IN_FLOW }
            || self.epochs_above > if ends_run { 0 } else { PATIENCE };
        let seconds = f64::from(status.steps) * plan.step.seconds;
        self.seconds[0] += if worst.excess > tolerance { seconds } else { 0.0 };
        self.seconds[1] += seconds;
        self.worst_excess = self.worst_excess.max(worst.excess);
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
            (None, None) if !model.is_elastic() && model.can_nip() => {
                "if walls squeeze the grains, set solver.contact = \"elastic\" so that they can yield"
            }
            (None, None) => {
                "look for something that bears over a thousand times its own mass, and give it a \
                 solver.tolerance; or loosen solver.overlap"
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

    pub fn watch_energy(
        &mut self,
        settings: &Settings,
        audit: &Audit,
        time: f64,
    ) -> Option<String> {
        let is_news = audit.is_suspect() && !std::mem::replace(&mut self.gained_energy, true);
        is_news.then(|| {
            format!(
                "at t = {time:.4} s contacts are adding energy, which the column energy_gained shows; {}",
                energy_cure(settings)
            )
        })
    }

    /// `missed` is the share of the kinetic energy that unpredicted impacts have lost.
    pub fn watch_rebounds(
        &mut self,
        settings: &Settings,
        missed: f64,
        time: f64,
    ) -> Option<String> {
        let is_news = missed > MOST_MISSED && !std::mem::replace(&mut self.lost_rebounds, true);
        let cure = match settings.time_step {
            Some(_) => "shorten run.time_step, or remove it so that it can adapt",
            None => "set a shorter run.time_step",
        };
        is_news.then(|| {
            format!(
                "by t = {time:.4} s impacts that follow each other within a step have not bounced, and have lost \
                 {:.0}% of the kinetic energy; {cure}",
                100.0 * missed
            )
        })
    }

    /// `longest` is the longest time step that keeps a cohesive pair within the cohesive range.
    pub fn watch_cohesion(
        &mut self,
        settings: &Settings,
        plan: &Plan,
        longest: f64,
    ) -> Option<String> {
        let is_long = settings.time_step.is_some() && plan.step.seconds > 2.0 * longest;
        (is_long && !std::mem::replace(&mut self.outran_cohesion, true)).then(|| {
            format!(
                "at t = {:.4} s run.time_step is too long for cohesion, so grains that should cling may part; \
                 shorten it to {longest:.1e} s, or remove it so that it can adapt",
                plan.time
            )
        })
    }

    pub fn watch_drag(&mut self, plan: &Plan, status: &Status) -> Option<String> {
        let longest = plan.statistics.drag_rate.min(status.statistics.drag_rate).recip();
        (plan.step.seconds > longest && !std::mem::replace(&mut self.outran_drag, true)).then(|| {
            format!(
                "at t = {:.4} s run.time_step is too long for the fluid's drag, so grains settle too fast; shorten it \
                 to {:.1e} s, or remove it so that it can adapt",
                plan.time,
                DRAG_STEP * longest
            )
        })
    }

    /// The fluid's cells are as wide as the largest grain, and blur a bed of far smaller ones.
    pub fn watch_crowding(
        &mut self,
        model: &Model,
        time: f64,
        statistics: &Statistics,
    ) -> Option<String> {
        model.fluid.as_ref()?;
        let is_bed = statistics.contacts > statistics.grains.max(20);
        let is_fine = statistics.mass < FINE * model.heaviest * statistics.grains as f64;
        (is_bed && is_fine && !std::mem::replace(&mut self.blurred_the_bed, true)).then(|| {
            format!(
                "at t = {time:.4} s most grains are far smaller than the largest, of {:.2e} m, over whose width the fluid \
                 measures their packing; where they lie under ten such widths deep they get too little drag, so leave \
                 out the largest grains if they are few",
                2.0 * model.units.length_in_metres(model.largest_radius)
            )
        })
    }

    /// `overload` is how many times their own mass the lightest solids hold back.
    pub fn watch_overload(&mut self, solver: &Solver, time: f64, overload: f64) -> Option<String> {
        let is_beyond = overload > 2.0 * MOST_OVERLOAD && solver.tolerance.is_none();
        (is_beyond && !std::mem::replace(&mut self.was_overloaded, true)).then(|| {
            format!(
                "at t = {time:.4} s grains or bodies hold back {overload:.0e} times their own mass, which no solve \
                 follows, so what they bear may bounce or tremble; make the masses more alike, or drive the heavy \
                 thing as a wall"
            )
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

    /// `speed` is the top speed in metres a second, if it forces shorter steps than were wanted.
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
