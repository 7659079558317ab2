//! The stiffness of the default contact spring, and the sweeps needed to keep a bed at rest.
//!
//! A solve is warm-started from the previous forces, so an unconverged one lags behind its load. A
//! bed rests only if that lag is shorter than a time step: the sweeps must carry a load faster than
//! the springs do, or else carry it to the bottom of the bed.

use serde::{Deserialize, Serialize};

use super::scales::Scales;
use crate::backend::Statistics;
use crate::model::Model;
use crate::physics::contact::Step;
use crate::physics::contact::spring::spring_overlap;

/// The default spring's overlap limit, as a share of the tolerance. The rest is left for solver
/// error.
const OVERLAP_LIMIT_SHARE: f64 = 0.8;
/// An unloaded spring's compliance, relative to the pair's inertial compliance (inverse mass ×
/// step²).
const SOFTNESS: f64 = 0.016;
/// Up to this many sweeps, convergence improves as their square. Beyond it a shorter step is
/// cheaper.
pub const MOST_USEFUL_SWEEPS: f64 = 40.0;
/// The sweeps per square root of the bed's condition number: while friction damps the bed, and
/// while it vibrates.
const SWEEPS_PER_ROOT: [f64; 2] = [1.1, 1.9];
/// The sweeps per layer under rigid contact, where no spring bounds the condition number and only
/// the slow warm start brings a bed to rest.
const SWEEPS_PER_LAYER: f64 = 0.25;
const FASTEST_WARM_RATE: f64 = 0.05;
const SWEEPS_PER_STOREY: f64 = 12.0;
/// The sweeps per square root of the supported mass ratio: among many solids, and the extra for a
/// lone solid.
const SWEEPS_PER_ROOT_BURDEN: [f64; 2] = [0.7, 5.0];
/// Up to this overload, convergence improves as the square of the sweeps, and beyond it only
/// linearly.
const EASY_OVERLOAD: f64 = 200.0;
/// The sweeps stop rising at this overload, and a run that needs more gets a warning.
pub const MOST_OVERLOAD: f64 = 5000.0;

/// The parameters of the default contact spring.
#[derive(Clone, Copy, Debug)]
pub struct Springs {
    /// The most that the spring overlaps, in widths; zero if contact is rigid.
    pub overlap_limit: f64,
    /// The time step that the spring is sized for.
    pub time: f64,
}

impl Springs {
    pub fn new(model: &Model, tolerance: f64, time: f64) -> Self {
        Self {
            overlap_limit: if model.is_elastic() { OVERLAP_LIMIT_SHARE * tolerance } else { 0.0 },
            time,
        }
    }

    /// The unloaded compliance, divided by the pair's inverse mass.
    pub fn compliance(&self) -> f64 {
        if self.overlap_limit > 0.0 { SOFTNESS * self.time * self.time } else { 0.0 }
    }

    /// The fraction of the way to its rest overlap that a spring moves in one step. A smaller
    /// fraction damps more, which a solve that lags behind a heavy load needs.
    pub fn relaxation(&self, step: f64, overload: f64) -> f64 {
        (step / self.time).powi(2).min(1.0) * (EASY_OVERLOAD / overload).clamp(0.05, 1.0)
    }
}

/// The properties of the bed that decide how fast a solve converges.
#[derive(Clone, Copy, Debug)]
pub struct Conditioning {
    depth: f64,
    /// A typical loaded contact's compliance, divided by its inverse mass; `None` if contact is
    /// rigid.
    compliance: Option<f64>,
    sweeps_per_root: f64,
}

impl Conditioning {
    /// `ringing` runs from zero, for a damped bed, to one, for a vibrating bed.
    pub fn new(
        model: &Model,
        scales: &Scales,
        springs: Springs,
        [depth, ringing]: [f64; 2],
    ) -> Self {
        let statistics = &scales.statistics;
        let measured = statistics.weighted_load / statistics.load.max(f64::MIN_POSITIVE);
        // A few wedged grains inflate the measured loads, so those count only once the bed
        // vibrates.
        let weights = depth.min(scales.longest_chain() * (2.0 + 50.0 * ringing));
        let acceleration = if scales.gravity > 0.0 { scales.gravity * weights } else { measured };
        let step = Step {
            overlap_limit: springs.overlap_limit,
            compliance: springs.compliance(),
            ..Step::default()
        };
        // A pair of equal grains has twice the inverse mass of one.
        let [_, default] = spring_overlap(2.0 * acceleration, 1.0, scales.diameter, &step);
        // A Hertz spring's compliance is 2/3 × overlap / load, and its energy is 2/5 × overlap ×
        // load.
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

    /// The longest time step for which this many sweeps suffice.
    pub fn longest_step(&self, sweeps: f64) -> f64 {
        let lacking = (self.sweeps_per_root / sweeps).powi(2) - self.depth.powi(-2);
        let compliance = self.compliance.filter(|_| lacking > 0.0);
        compliance.map_or(f64::MAX, |compliance| (compliance / lacking).sqrt())
    }

    /// The rate at which a slow warm start's mean load follows the latest forces. It must be below
    /// the convergence rate of the bed's slowest mode.
    pub fn warm_rate(&self, sweeps: f64) -> f64 {
        (0.15 * sweeps * sweeps.min(25.0) / self.depth.powi(2)).min(FASTEST_WARM_RATE)
    }
}

/// Supported mass ratios: how many times its own mass a light solid holds back.
#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
pub struct SupportedMass {
    /// The ratio for a typical loaded grain.
    pub typical: f64,
    /// The ratio for all the grains together, or for the lightest body.
    pub overload: f64,
}

impl SupportedMass {
    /// Estimates the ratios from a step's loads, as far as differences in mass can explain those
    /// loads.
    pub fn of(scales: &Scales, statistics: &Statistics, step: f64) -> Self {
        let acceleration = statistics.weighted_load / statistics.load.max(f64::MIN_POSITIVE);
        let typical =
            (acceleration * scales.diameter / scales.gentle_speed.powi(2)).min(scales.mass_ratio);
        // A light grain that strikes a heavy solid supports nothing: it only loses its own
        // momentum.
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

    /// The sweeps that these ratios need. A heavy solid that lands on a light one is thrown back
    /// unless each solve nearly stops it, and springs do not help. Many solids share the impact
    /// out, and a body's mass splitting carries it half as far per sweep.
    pub fn sweeps(&self, scales: &Scales) -> f64 {
        let per_root = SWEEPS_PER_ROOT_BURDEN[0] + SWEEPS_PER_ROOT_BURDEN[1] * scales.fewness();
        let accelerated = per_root * (1.0 + scales.share_of_bodies()) * self.typical.sqrt();
        accelerated.max(self.overload.min(MOST_OVERLOAD) * scales.fewness())
    }
}

/// A stack of boxes sways unless each solve carries a load to its top and back.
pub fn sweeps_for_tower(storeys: f64) -> f64 {
    (SWEEPS_PER_STOREY * storeys).max(0.5 * storeys * storeys)
}
