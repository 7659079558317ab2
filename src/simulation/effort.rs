//! How stiff the contacts are, and what a solve must spend to keep a bed of them at rest.
//!
//! A solve starts from the last one's forces, so an unfinished one lags. A bed rests only if that lag
//! is shorter than a step: the sweeps must outrun the springs, or else reach the bottom of the bed.

use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::backend::Statistics;
use crate::model::Model;
use crate::physics::contact::Step;
use crate::physics::contact::spring::spring_overlap;

/// Of the tolerance. The rest is left for the solver's error.
const GIVE: f64 = 0.8;
/// An unloaded contact yields this much by its spring, for each part that it yields by its inertia.
const SOFTNESS: f64 = 0.016;
/// Sweeps gain as their square up to this many, and from there on a shorter step is cheaper.
pub const MOST_USEFUL_SWEEPS: f64 = 40.0;
/// The sweeps that a bed needs, over the root of its condition number: while friction damps it, and
/// while it vibrates.
const SWEEPS_PER_ROOT: [f64; 2] = [1.1, 1.9];
/// Rigid contact has no spring to bound that number, and rests only by its slow warm start.
const SWEEPS_PER_LAYER: f64 = 0.25;
const FASTEST_WARM_RATE: f64 = 0.05;
const SWEEPS_PER_STOREY: f64 = 12.0;
/// In a crowd, and how many more for a lone solid.
const SWEEPS_PER_ROOT_BURDEN: [f64; 2] = [0.7, 5.0];
/// Up to this overload the sweeps gain as their square, and from there on only in proportion.
const EASY_OVERLOAD: f64 = 200.0;
/// The sweeps stop rising here, and a run that needs more is warned of.
pub const MOST_OVERLOAD: f64 = 5000.0;

/// The default spring of a run.
#[derive(Clone, Copy, Debug)]
pub struct Springs {
    /// In widths; zero if contact is rigid.
    pub overlap_limit: f64,
    /// The step that it is made for.
    pub time: f64,
}

impl Springs {
    pub fn new(model: &Model, tolerance: f64, time: f64) -> Self {
        Self { overlap_limit: if model.is_elastic() { GIVE * tolerance } else { 0.0 }, time }
    }

    /// Over a pair's inverse mass.
    pub fn compliance(&self) -> f64 {
        if self.overlap_limit > 0.0 { SOFTNESS * self.time * self.time } else { 0.0 }
    }

    /// The share of its way to rest that a spring goes in a step. Less damps more, as a solve that
    /// lags behind a heavy load needs.
    pub fn relaxation(&self, step: f64, overload: f64) -> f64 {
        (step / self.time).powi(2).min(1.0) * (EASY_OVERLOAD / overload).clamp(0.05, 1.0)
    }
}

/// What decides how fast a solve of the present bed converges.
#[derive(Clone, Copy, Debug)]
pub struct Conditioning {
    depth: f64,
    /// Of a typical loaded contact, over its inverse mass; none, if contact is rigid.
    compliance: Option<f64>,
    sweeps_per_root: f64,
}

impl Conditioning {
    /// `ringing` is from zero to one.
    pub fn new(
        model: &Model,
        scales: &Scales,
        springs: Springs,
        [depth, ringing]: [f64; 2],
    ) -> Self {
        let statistics = &scales.statistics;
        let measured = statistics.weighted_load / statistics.load.max(f64::MIN_POSITIVE);
        // A few wedged grains swell the measured loads, so those count only once the bed vibrates.
        let weights = depth.min(scales.longest_chain() * (2.0 + 50.0 * ringing));
        let acceleration = if scales.gravity > 0.0 { scales.gravity * weights } else { measured };
        let step = Step {
            overlap_limit: springs.overlap_limit,
            compliance: springs.compliance(),
            ..Step::default()
        };
        // A pair of like grains has twice the inverse mass of one.
        let [_, default] = spring_overlap(2.0 * acceleration, 1.0, scales.diameter, &step);
        // Hertz's compliance is two thirds of the overlap over the load, and his energy two fifths of their product.
        let hertz =
            statistics.elastic_energy / statistics.weighted_load.max(f64::MIN_POSITIVE) / 1.2;
        let compliance =
            if scales.is_all_hertzian && hertz > 0.0 { hertz } else { default + hertz };
        let depth = if model.is_elastic() { depth.min(scales.longest_chain()) } else { depth };
        let (depth, ringing) =
            if scales.is_clamped(model) { (f64::MAX, 1.0) } else { (depth, ringing) };
        let [damped, free] = SWEEPS_PER_ROOT;
        let sweeps_per_root = damped + (free - damped) * ringing;
        Self { depth, compliance: model.is_elastic().then_some(compliance), sweeps_per_root }
    }

    pub fn sweeps(&self, step: f64) -> f64 {
        self.compliance.map_or(SWEEPS_PER_LAYER * self.depth, |compliance| {
            self.sweeps_per_root / (compliance / (step * step) + self.depth.powi(-2)).sqrt()
        })
    }

    /// The longest step that so many sweeps can solve.
    pub fn longest_step(&self, sweeps: f64) -> f64 {
        let lacking = (self.sweeps_per_root / sweeps).powi(2) - self.depth.powi(-2);
        let compliance = self.compliance.filter(|_| lacking > 0.0);
        compliance.map_or(f64::MAX, |compliance| (compliance / lacking).sqrt())
    }

    /// The mean load of a slow warm start must follow more slowly than the bed's slowest mode converges.
    pub fn warm_rate(&self, sweeps: f64) -> f64 {
        (0.15 * sweeps * sweeps.min(25.0) / self.depth.powi(2)).min(FASTEST_WARM_RATE)
    }
}

/// How many times its own mass something light holds back.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct Burden {
    /// That of a typical loaded grain.
    pub typical: f64,
    /// That of all the grains together, or of the lightest body.
    pub overload: f64,
}

impl Burden {
    /// As far as unlike masses explain the loads of a step.
    pub fn of(scales: &Scales, statistics: &Statistics, step: f64) -> Self {
        let acceleration = statistics.weighted_load / statistics.load.max(f64::MIN_POSITIVE);
        let typical =
            (acceleration * scales.diameter / scales.gentle_speed.powi(2)).min(scales.mass_ratio);
        // A light grain that strikes something heavy has only its own momentum to lose.
        let is_borne =
            acceleration * step > 5.0 * scales.diameter * statistics.top_speed_over_radius;
        let shared =
            if statistics.grains > 0 { scales.mass_of_bodies / statistics.mass } else { f64::MAX };
        Self { typical, overload: if is_borne { typical.min(shared) } else { 0.0 } }
    }

    pub fn follow(&mut self, now: Self, fading: f64) {
        self.typical = now.typical.max(fading * self.typical);
        self.overload = now.overload.max(fading * self.overload);
    }

    /// Something heavy that lands on something light is thrown back unless each solve all but stops
    /// it, which no spring helps with. A crowd shares out the blow, and a body's copies pass it on
    /// half as far.
    pub fn sweeps(&self, scales: &Scales) -> f64 {
        let per_root = SWEEPS_PER_ROOT_BURDEN[0] + SWEEPS_PER_ROOT_BURDEN[1] * scales.fewness();
        let accelerated = per_root * (1.0 + scales.share_of_bodies()) * self.typical.sqrt();
        accelerated.max(self.overload.min(MOST_OVERLOAD) * scales.fewness())
    }
}

/// A tower of boxes sways unless each solve reaches its top and comes back.
pub fn sweeps_for_tower(storeys: f64) -> f64 {
    (SWEEPS_PER_STOREY * storeys).max(0.5 * storeys * storeys)
}
