//! Accepts or rejects an attempt at an epoch, and updates the controller's state either way.

use super::{
    Controller, LEAST_MARGIN, LEAST_SKIN, LONGEST_WALL_TRAVEL, NIPPED, StallDetector, Verdict,
};
use crate::backend::{MOST_STEPS_IN_EPOCH, Plan, Status};
use crate::physics::contact::TUNNELLING;
use crate::simulation::effort::SupportedMass;
use crate::simulation::energy::Audit;
use crate::simulation::heat::HEAT_STEPS;
use crate::simulation::rebounds::Loss;

/// The overlap error, in tolerances, above which a first attempt and later attempts are rejected.
/// The step is steered to an error of one. The first limit leaves later attempts room to stay below
/// two.
const ERROR_LIMITS: [f64; 2] = [1.8, 1.95];
const FINAL_ERROR_LIMIT: f64 = 0.95;
const MOST_FAILURES: u32 = 6;
/// The furthest that solids may close in one step, in diameters. Any further, they could be stopped
/// by an impact that should have missed.
const LONGEST_IMPACT: f64 = 0.25;
/// The limit on closing per step for a lone solid, whose impacts must be timed accurately.
const LONGEST_LONE_IMPACT: f64 = 0.005;
/// A bed whose contacts return this share of its kinetic energy in an epoch is vibrating.
const RINGING: f64 = 0.1;
/// The decay per step of a measurement that called for more sweeps.
const MEMORY: f64 = 0.995;
/// After this many epochs at the shortest step, a persistent error is tolerated.
const MOST_FUTILE_EPOCHS: u32 = 8;
const MOST_BOOST: f64 = 32.0;
/// The boost is capped lower under elastic contact, where the springs limit what more sweeps gain.
const MOST_ELASTIC_BOOST: f64 = 4.0;
/// The largest factor by which the time step grows from one epoch to the next.
const FASTEST_GROWTH: f64 = 1.25;
/// A wider skin lets a pair list serve more steps. It may widen until each grain has this many
/// pairs, which is a few more than in a dense bed, or until it is this many radii.
const PAIRS_PER_GRAIN: f64 = 4.5;
const WIDEST_SKIN: f64 = 1.0;
/// With fewer grains than this, a broadphase costs too little to be worth a wider skin.
const MANY_GRAINS: u64 = 1000;
const MOST_RESCUES: i32 = 5;
/// The largest share by which solver effort falls per step. Quicker changes make a deep bed bounce.
const FASTEST_RELAXING: f64 = 0.05;
/// A grain knocked this many radii beyond its speculative margin could tunnel undetected.
const MOST_MARGIN_SHORTFALL: f64 = 0.5;

impl Controller {
    /// `ends_run` is whether the plan reaches the end of the run, which must be within tolerance.
    pub fn review(
        &mut self,
        plan: &Plan,
        status: &Status,
        audit: &Audit,
        loss: &Loss,
        ends_run: bool,
    ) -> Verdict {
        let worst = status.extremes;
        // The speeds from a diverged solve must not cut the next time step to nothing.
        let wall_speed = worst.wall_speed.min(10.0 * LONGEST_WALL_TRAVEL / plan.step.seconds);
        self.state.wall_speed = wall_speed.max(0.9 * self.state.wall_speed);
        // Even a rejected attempt shows the loads that the next one will meet.
        let fading = MEMORY.powi(status.steps as i32);
        self.state
            .burden
            .follow(SupportedMass::of(&self.scales, &status.statistics, plan.step.seconds), fading);
        if worst.excess > TUNNELLING {
            self.state.brink = StallDetector {
                tunnellings: self.state.brink.tunnellings + 1.0,
                step: plan.step.seconds,
            };
        }
        if worst.wall_speed * plan.step.seconds > LONGEST_WALL_TRAVEL {
            return Verdict::Redo;
        }
        if worst.overrun > 0.0
            || worst.margin_needed > plan.margin + MOST_MARGIN_SHORTFALL
            || self.only_margin_helps(plan, status)
        {
            self.widen_margins(plan, status);
            return Verdict::Redo;
        }
        if worst.excess > TUNNELLING {
            self.back_off(plan);
            return Verdict::Redo;
        }
        if self.is_outrun(plan, status) {
            return Verdict::Redo;
        }
        self.state.is_nipping = worst.nip > NIPPED * self.settings.overlap;
        let tolerance = self.tolerance();
        let mut error = worst.excess / tolerance;
        if self.settings.time_step.is_none() {
            // A nipped grain has less room before its centre reaches the wall.
            let longest =
                self.longest_impact(status).min(LONGEST_IMPACT * (1.0 - 2.0 * worst.nip).max(0.1));
            error = error.max((worst.impact * plan.step.seconds / longest).powi(2));
        } else if status.is_worst_in_a_joint() {
            // Every sweep solves the joints exactly, so only a shorter step could reduce their
            // error.
            error = error.min(1.0);
        }
        let final_error = status.final_excess / tolerance;
        let ends_badly = ends_run && status.steps == plan.steps && final_error > FINAL_ERROR_LIMIT;
        if error > self.error_limit() || (ends_badly || audit.gain > 1.0) && self.can_work_harder()
        {
            self.work_harder(plan, error.max(audit.gain));
            return Verdict::Redo;
        }
        if let Some(shortfall) =
            self.shortfall_in_clamp(plan, status).filter(|_| self.can_work_harder())
        {
            self.work_harder(plan, shortfall * shortfall);
            return Verdict::Redo;
        }
        // Rigid contact reproduces published problems as posed, whatever energy their impacts lose.
        let adapts = self.settings.time_step.is_none() && self.model.is_elastic();
        if adapts && loss.error > 1.0 && self.can_work_harder() {
            self.state.failures += 1;
            self.state.rebounds.note_failure(loss);
            self.set_step(plan.step.seconds * (0.5 / loss.error).max(0.2));
            return Verdict::Redo;
        }
        let for_rebounds = if adapts { self.state.rebounds.follow(loss, status) } else { f64::MAX };
        self.state.failures = 0;
        self.state.standing_error = final_error;
        self.state.next_id += 2 * status.statistics.divisions as u32;
        self.scales.statistics = status.statistics.clone();
        self.state.joints = status.joints.iter().map(|joint| joint.position).collect();
        for (press, held) in self.model.presses.iter().zip(&mut self.state.held) {
            if press.stage_at(plan.time + 0.5 * plan.step.seconds).is_some() {
                *held = self.state.joints[press.joint];
            }
        }
        self.measure_bodies(status);
        self.follow_joints(plan, status);
        let tight =
            self.model.solver.tolerance.is_some_and(|most| most <= 0.1 * self.settings.overlap);
        self.state.converged = tight && status.solves.unconverged == 0;
        let StallDetector { tunnellings, step } = &mut self.state.brink;
        *tunnellings =
            (*tunnellings - f64::from(status.steps) * plan.step.seconds / *step).max(0.0);
        self.tolerate(error);
        self.state.ringing = (audit.returned / RINGING).min(2.0).max(fading * self.state.ringing);
        let for_gain = if audit.gain > 0.0 { audit.unearned.min(2.0) } else { 0.0 };
        self.steer(plan, status, error.max(for_gain), for_rebounds);
        Verdict::Accept
    }

    /// Whether drag or heat has become too quick for the steps of this plan. The next allows for that.
    fn is_outrun(&mut self, plan: &Plan, status: &Status) -> bool {
        let (known, found) = (&mut self.scales.statistics, &status.statistics);
        let by_drag =
            self.settings.time_step.is_none() && found.drag_rate * plan.step.seconds > 1.0;
        let is_outrun = by_drag || found.heat.rate * plan.heat_step(status.steps) > HEAT_STEPS[1];
        if is_outrun {
            known.drag_rate = known.drag_rate.max(found.drag_rate);
            known.heat.rate = known.heat.rate.max(found.heat.rate);
        }
        is_outrun
    }

    /// If the bed became clamped in this epoch and needed over twice the planned sweeps, the ratio
    /// of the sweeps needed to those planned.
    fn shortfall_in_clamp(&self, plan: &Plan, status: &Status) -> Option<f64> {
        let mut after = self.clone();
        after.scales.statistics = status.statistics.clone();
        let is_news = after.scales.is_clamped(&self.model) && !self.scales.is_clamped(&self.model);
        let shortfall = after.conditioning().sweeps(plan.step.seconds) / f64::from(plan.sweeps);
        (is_news && shortfall > 2.0).then_some(shortfall)
    }

    /// Tolerates an overlap that even the shortest step cannot remove. The user has been warned of
    /// it, and the run must keep advancing.
    fn tolerate(&mut self, error: f64) {
        let is_shortest =
            self.state.step <= 1.01 * self.scales.shortest_step(self.settings.overlap);
        let is_futile = self.settings.time_step.is_none() && is_shortest && error > 1.0;
        self.state.futile_epochs = if is_futile { self.state.futile_epochs + 1 } else { 0 };
        let standing = error * self.state.tolerated.max(1.0);
        if self.state.futile_epochs > MOST_FUTILE_EPOCHS {
            self.state.tolerated = 2.0 * standing;
        }
        self.state.tolerated = self.state.tolerated.min(2.0 * standing);
    }

    /// How far solids may close in one step, in diameters. An impact is applied up to a step early,
    /// before a shape has rotated as far as it should. Among many solids that error averages out.
    fn longest_impact(&self, status: &Status) -> f64 {
        let lone = LONGEST_LONE_IMPACT.max(2.0 * self.settings.overlap);
        let turns =
            self.statistics().top_angular_speed.max(status.statistics.top_angular_speed) > 0.0;
        // Without gravity, nothing else keeps the step short compared with the duration of an
        // impact.
        let shows = self.model.is_elastic() && (turns || self.scales.gravity == 0.0);
        LONGEST_IMPACT + (lone - LONGEST_IMPACT) * if shows { self.scales.fewness() } else { 0.0 }
    }

    fn follow_joints(&mut self, plan: &Plan, status: &Status) {
        if status.joints.is_empty() || status.steps == 0 {
            return;
        }
        let seconds = f64::from(status.steps) * plan.step.seconds;
        let allowed = self.structure.taut_step(&status.joints, seconds);
        let eased = 1.2 * self.state.taut_step.unwrap_or(f64::MAX).min(self.state.step);
        self.state.taut_step = Some(allowed.min(eased).max(self.scales.natural_step / 64.0));
    }

    /// The overlap tolerance in force. It doubles during a nip, which forces the neighbours of the
    /// nipped grain together whatever the time step.
    pub(super) fn tolerance(&self) -> f64 {
        self.settings.overlap
            * self.state.tolerated.max(if self.state.is_nipping { 2.0 } else { 1.0 })
    }

    pub(super) fn error_limit(&self) -> f64 {
        let limit =
            ERROR_LIMITS[self.state.failures.min(1) as usize].max(1.02 * self.state.standing_error);
        if self.can_work_harder() { limit } else { f32::MAX.into() }
    }

    fn can_work_harder(&self) -> bool {
        let has_room = match (self.settings.time_step, self.settings.iterations) {
            (None, _) => self.state.step > self.scales.shortest_step(self.settings.overlap),
            (Some(_), None) => self.state.boost < MOST_BOOST,
            (Some(_), Some(_)) => false,
        };
        has_room && self.state.failures < MOST_FAILURES
    }

    /// Whether solver effort cannot rise, and a pair outside the speculative margin could explain
    /// the excess overlap.
    fn only_margin_helps(&self, plan: &Plan, status: &Status) -> bool {
        let worst = status.extremes;
        !self.can_work_harder()
            && worst.excess > self.settings.overlap
            && (plan.margin + worst.excess..1.0).contains(&worst.margin_needed)
    }

    /// Ends the next attempt before the step that failed, or widens the skin and margin for that
    /// step.
    fn widen_margins(&mut self, plan: &Plan, status: &Status) {
        let worst = status.extremes;
        if worst.margin_needed > 1.0 {
            self.state.step = plan.step.seconds * (0.8 / worst.margin_needed).max(0.1);
        }
        if status.steps == 1 {
            self.state.skin += 1.5 * worst.overrun.clamp(0.01, 0.5);
        }
        self.state.margin = self.state.margin.max(worst.margin_needed.min(1.0));
        self.state.skin = self.state.skin.max(2.0 * self.state.margin);
        self.state.epoch_steps = f64::from(status.steps.max(2) - 1);
    }

    /// Halves the time step after tunnelling. If the overlap was already near that limit, the
    /// sweeps double too, or ever shorter steps would stall the run.
    fn back_off(&mut self, plan: &Plan) {
        self.state.step = 0.5 * plan.step.seconds;
        if self.state.standing_error * self.tolerance() > 0.75 * TUNNELLING {
            self.state.rescues = MOST_RESCUES.min(self.state.rescues + 1);
        }
    }

    /// Raises solver effort after a failure. A shorter step alone would only expel existing overlap
    /// faster, so the sweeps rise as well.
    fn work_harder(&mut self, plan: &Plan, error: f64) {
        self.state.failures += 1;
        let cut = error.sqrt().recip().clamp(0.2, 0.7);
        if self.settings.time_step.is_some() {
            self.state.boost = (self.state.boost / cut).min(MOST_BOOST);
        } else {
            let most = if self.model.is_elastic() { MOST_ELASTIC_BOOST } else { MOST_BOOST };
            self.state.boost = (self.state.boost * (1.05 / cut)).min(most);
            self.set_step(plan.step.seconds * cut);
        }
    }

    /// Adapts the time step, boost, epoch length, margin and skin after an accepted epoch.
    fn steer(&mut self, plan: &Plan, status: &Status, error: f64, most_growth: f64) {
        let taken = f64::from(status.steps);
        let settled = plan.step.warm_rate.min(FASTEST_RELAXING) * taken;
        let slack = error.max(1e-3).sqrt().sqrt().recip().min(most_growth);
        let slack = slack.clamp(0.7, (1.0 + settled).min(FASTEST_GROWTH));
        if let Some(fixed) = self.settings.time_step {
            self.state.boost = (self.state.boost / slack).clamp(1.0, MOST_BOOST);
            self.state.step = (1.2 * self.state.step).min(fixed);
        } else {
            self.state.boost = (self.state.boost * (1.0 - 4.0 * settled).max(0.8)).max(1.0);
            // If the step was rounded down to land on a sample, this error belongs to the rounded
            // step.
            let tried = plan.step.seconds > 0.5 * self.state.step && slack < 1.0;
            self.set_step(slack * if tried { plan.step.seconds } else { self.state.step });
        }
        self.state.usual_depth += (self.scales.depth() - self.state.usual_depth) * settled / 4.0;
        self.state.epoch_steps = if status.steps < plan.steps {
            (0.5 * (taken + self.state.epoch_steps)).max(2.0)
        } else {
            (self.state.epoch_steps + 1.0).min(MOST_STEPS_IN_EPOCH.into())
        };
        self.state.margin = (0.7 * status.extremes.margin_needed)
            .max(0.8 * self.state.margin)
            .clamp(LEAST_MARGIN, 1.0);
        self.state.skin = (0.9 * self.state.skin).max(LEAST_SKIN).max(2.0 * self.state.margin);
        let pairs = status.pairs as f64 / status.statistics.grains.max(1) as f64;
        // A wider skin splits more grains, so it is kept only while epochs end early for lack of it.
        let is_worth_it = status.steps < plan.steps && status.statistics.grains >= MANY_GRAINS;
        let most = if is_worth_it { 1.4 } else { 0.95 };
        let factor = (PAIRS_PER_GRAIN / pairs).clamp(0.5, most);
        let skin = if is_worth_it { plan.skin } else { plan.skin.min(self.state.affordable_skin) };
        self.state.affordable_skin = (factor * skin).min(WIDEST_SKIN);
    }

    fn set_step(&mut self, seconds: f64) {
        let shortest = self.scales.shortest_step(self.settings.overlap);
        self.state.step = seconds.max(shortest).min(self.scales.most_step());
    }
}
