//! Chooses the step, the sweeps and the length of each epoch, and judges how it went.
//!
//! Every choice follows from the statuses alone, never from timing, so that runs repeat exactly.

use crate::backend::{Census, Plan, Status};
use crate::model::Model;
use crate::physics::contact::Step;
use crate::physics::grid::Grid;
use crate::physics::motion::LONGEST_REACH;
use crate::scene::Settings;

pub fn tune(name: &str, default: f64) -> f64 {
    std::env::var(name).ok().map_or(default, |v| v.parse().unwrap())
}

/// What becomes of an epoch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    Accept,
    Redo,
}

#[derive(Clone, Debug)]
pub struct Controller {
    settings: Settings,
    gravity: f64,
    /// The direction of gravity, as a weight for each axis.
    down: [f64; 3],
    diameter: f64,
    /// The step that suits a bed at rest.
    natural_step: f64,
    census: Census,
    step: f64,
    /// Multiplies the sweeps where the step cannot shorten.
    boost: f64,
    epoch_steps: f64,
    skin: f64,
    margin: f64,
    /// Attempts at this epoch that overlapped too far.
    failures: u32,
    start: f64,
}

impl Controller {
    pub fn new(model: &Model, settings: Settings, census: Census) -> Self {
        let (gravity, diameter) = (model.gravity.length(), 2.0 * model.smallest_radius);
        let falling = tune("H0", 0.025) * (diameter / gravity * settings.overlap / 0.002).sqrt();
        let natural_step = falling.min(settings.duration / 100.0);
        let down =
            model.gravity.to_array().map(|g| if gravity > 0.0 { g.abs() / gravity } else { 0.6 });
        Self {
            settings,
            gravity,
            down,
            diameter,
            natural_step,
            census,
            step: settings.time_step.unwrap_or(natural_step),
            boost: 1.0,
            epoch_steps: 8.0,
            skin: tune("SKIN", 0.25),
            margin: 0.04,
            failures: 0,
            start: 0.0,
        }
    }

    pub fn census(&self) -> &Census {
        &self.census
    }

    pub fn safe_step(&self) -> f64 {
        self.step.min(self.longest_safe_step())
    }

    /// An epoch of no steps, which measures the starting state and gives its overlaps an allowance.
    pub fn survey(&self) -> Plan {
        Plan { steps: 0, inherit: true, ..self.plan(0.0, self.step).0 }
    }

    /// The next epoch, and whether it covers all of `remaining`.
    pub fn plan(&self, time: f64, remaining: f64) -> (Plan, bool) {
        let steps_left = (remaining / self.safe_step() - 1e-6).ceil().max(1.0);
        let seconds = remaining / steps_left;
        let longest = (self.longest_epoch() / seconds).min(self.epoch_steps).floor().max(1.0);
        let steps = (steps_left / (steps_left / longest).ceil()).ceil();
        let depth = self.depth();
        let wanted = (tune("NDEPTH", 0.25) * depth).max(tune("NMIN", 16.0)) * self.boost;
        let sweeps = self.settings.iterations.unwrap_or(wanted.round() as u32);
        let speed = self.settings.overlap * self.diameter / self.natural_step;
        let n = f64::from(sweeps);
        let step = Step {
            seconds,
            warm_rate: (tune("ALPHA", 0.15) * n * n.min(25.0) / depth.powi(2))
                .min(tune("AMAX", 0.05)),
            easing: (0.0075 * self.diameter / self.natural_step / self.layers().max(10.0))
                .min(speed),
            recovery: tune("RECOVER", 2.0) * speed,
        };
        let plan = Plan {
            time,
            steps: steps as u32,
            step,
            sweeps,
            momentum_cap: tune("BETA", 0.8),
            skin: self.skin,
            margin: self.margin,
            excess_limit: if self.can_work_harder() {
                self.limit() * self.settings.overlap
            } else {
                f64::from(f32::MAX)
            },
            inherit: false,
            grid: Grid::new(
                &self.census.bounds,
                self.census.grains as usize,
                0.5 * self.diameter * 1.3,
            ),
        };
        (plan, steps == steps_left)
    }

    /// `ends_run` is whether the plan reaches the end of the run, whose state must be within tolerance.
    pub fn review(&mut self, plan: &Plan, status: &Status, ends_run: bool) -> Verdict {
        let (worst, taken) = (status.extremes, f64::from(status.steps));
        if tune("TRACE", 0.0) > 0.0 {
            eprintln!(
                "t {:.4} h {:.3}ms N {} a {:.4} depth {:.0} steps {}/{} ex {:.2} fin {:.2} imp {:.3} kick {:.3} m {:.3} out {:.3} skin {:.2} pairs {:.2} rows {:.2} ld {:.2} col {} rms {:.2} top {:.1}",
                plan.time,
                plan.step.seconds * 1e3,
                plan.sweeps,
                plan.step.warm_rate,
                self.depth(),
                status.steps,
                plan.steps,
                worst.excess / self.settings.overlap,
                status.final_excess / self.settings.overlap,
                worst.impact * plan.step.seconds,
                worst.kick,
                plan.margin,
                worst.outrun,
                plan.skin,
                status.pairs as f64 / status.census.grains as f64,
                status.rows as f64 / taken / status.census.grains as f64,
                status.census.contacts as f64 / status.census.grains as f64,
                status.colours,
                (status.census.pace_squares / status.census.grains as f64).sqrt(),
                status.census.top_pace
            );
        }
        if worst.outrun > 0.0 || worst.kick > plan.margin + 0.5 {
            if worst.kick > 1.0 {
                self.step = plan.step.seconds * (0.8 / worst.kick).max(0.1);
            }
            self.margin = self.margin.max(worst.kick.min(1.0));
            self.skin = self.skin.max(2.0 * self.margin).max(if status.steps == 1 {
                self.skin + 1.5 * worst.outrun.min(0.5)
            } else {
                0.0
            });
            self.epoch_steps = (taken - 1.0).max(1.0);
            return Verdict::Redo;
        }
        let mut error = worst.excess / self.settings.overlap;
        if self.settings.time_step.is_none() {
            error = error.max((worst.impact * plan.step.seconds / 0.25).powi(2));
        }
        let ends_badly = ends_run
            && status.steps == plan.steps
            && status.final_excess > 0.95 * self.settings.overlap;
        if self.can_work_harder() && (error > self.limit() || ends_badly) {
            self.failures += 1;
            if self.settings.time_step.is_none() {
                self.boost = (self.boost * tune("FBOOST", 1.5)).min(32.0);
            }
            self.scale_effort(plan, (tune("AIM", 1.0) / error).sqrt().clamp(0.2, tune("CUT", 0.7)));
            return Verdict::Redo;
        }
        self.failures = 0;
        self.start = status.final_excess / self.settings.overlap;
        if self.settings.time_step.is_none() {
            self.boost = (self.boost * tune("DECAY", 0.8)).max(1.0);
        }
        self.scale_effort(
            plan,
            (tune("AIM", 1.0) / error.max(1e-3))
                .powf(tune("GAIN", 0.25))
                .clamp(0.7, tune("GROW", 1.1)),
        );
        self.epoch_steps = if status.steps < plan.steps {
            (0.5 * (taken + self.epoch_steps)).max(2.0)
        } else {
            (self.epoch_steps + 1.0).min(tune("EPOCH", 16.0))
        };
        self.margin = (tune("KICK", 0.7) * worst.kick)
            .max(0.8 * self.margin)
            .clamp(tune("MARGIN", 0.01), 1.0);
        self.skin = (0.9 * self.skin).max(tune("SKIN", 0.25)).max(2.0 * self.margin);
        self.census = status.census.clone();
        Verdict::Accept
    }

    fn limit(&self) -> f64 {
        (if self.failures == 0 { tune("LIMIT", 1.8) } else { 1.95 }).max(1.02 * self.start)
    }

    /// Whether another attempt at this epoch could do better.
    fn can_work_harder(&self) -> bool {
        self.failures < 6
            && match (self.settings.time_step, self.settings.iterations) {
                (None, _) => self.step > self.shortest_step(),
                (Some(_), None) => self.boost < 32.0,
                (Some(_), Some(_)) => false,
            }
    }

    /// Asks for more accuracy with a `factor` below one, and for less above.
    fn scale_effort(&mut self, plan: &Plan, factor: f64) {
        if let Some(fixed) = self.settings.time_step {
            self.boost = (self.boost / factor).clamp(1.0, 32.0);
            self.step = (self.step * 1.2).min(fixed);
        } else {
            // A step that was cut short to meet a sample says nothing about longer ones, unless it failed.
            let from = if factor < 1.0 && (self.failures > 0 || plan.step.seconds > 0.5 * self.step)
            {
                plan.step.seconds
            } else {
                self.step
            };
            self.step =
                (from * factor).clamp(self.shortest_step(), tune("HMAX", 1.5) * self.natural_step);
        }
    }

    fn shortest_step(&self) -> f64 {
        (self.natural_step / 64.0).min(2.0 * self.settings.overlap / self.census.top_pace)
    }

    /// Keeps a step's reach, and the number of pairs that it lists, within bounds.
    fn longest_safe_step(&self) -> f64 {
        let crowd = if self.census.grains > 100 { 2.0 / self.typical_pace() } else { f64::MAX };
        let falling = (LONGEST_REACH / 4.0 / self.gravity).sqrt();
        (LONGEST_REACH / self.census.top_pace).min(crowd).min(falling)
    }

    fn longest_epoch(&self) -> f64 {
        let fastest = (tune("FAST", 4.0) / self.census.top_pace)
            .max(4.0 * self.step)
            .min(LONGEST_REACH / self.census.top_pace);
        let falling = (0.5 * self.diameter / self.gravity).sqrt();
        (tune("RMS", 0.8) / self.typical_pace()).min(fastest).min(falling)
    }

    fn typical_pace(&self) -> f64 {
        (self.census.pace_squares / self.census.grains.max(1) as f64).sqrt()
    }

    fn layers(&self) -> f64 {
        let size = self.census.bounds.size();
        let height: f64 = (0..3).map(|axis| size[axis] * self.down[axis]).sum();
        (height / self.diameter).min(self.census.grains as f64).max(1.0)
    }

    fn depth(&self) -> f64 {
        if self.gravity == 0.0 {
            return self.layers();
        }
        let burden = tune("BURDEN", 1.0) * self.census.weighted_load
            / self.census.load.max(f64::MIN_POSITIVE)
            / self.gravity;
        (burden * burden.min(self.layers())).sqrt().max(1.0)
    }
}
