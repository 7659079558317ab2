//! The settings of a run: its duration, its accuracy, and what it writes.

use serde::{Deserialize, Serialize};

/// How to run a model. Times are in seconds.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub duration: f64,
    pub time_step: Option<f64>,
    pub overlap: f64,
    pub iterations: Option<u32>,
    /// Whether a bed at rest may sleep.
    pub sleeps: bool,
    /// Whether the bed is cut among several ranks.
    pub is_cut: bool,
    pub sample_every: f64,
    pub frame_every: Option<f64>,
    pub convergence_at: Option<f64>,
    pub checkpoint_every: Option<f64>,
    /// An estimate of the most grains present at once.
    pub most_grains: u64,
    pub writes_dumps: bool,
    pub writes_contacts: bool,
    pub writes_residence: bool,
    pub domain: Option<Domain>,
}

/// The box of the domain, in metres. A side at infinity is `None`.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
pub struct Domain {
    pub min: [Option<f64>; 3],
    pub max: [Option<f64>; 3],
    pub periodic: [bool; 3],
}

impl Domain {
    pub fn new(corners: [[f64; 3]; 2], periodic: [bool; 3]) -> Self {
        let [min, max] = corners.map(|corner| corner.map(|side| side.is_finite().then_some(side)));
        Self { min, max, periodic }
    }

    /// The domain as a finite box, which other programs need. A side at infinity is taken from the
    /// grains' bounding box, `[low, high]`.
    pub fn corners(&self, [low, high]: [[f64; 3]; 2]) -> [[f64; 3]; 2] {
        let side = |axis: usize| match (self.min[axis], self.max[axis]) {
            (Some(min), Some(max)) => [min, max],
            (Some(min), None) => [min, high[axis].max(min + high[axis] - low[axis])],
            (None, Some(max)) => [low[axis].min(max + low[axis] - high[axis]), max],
            (None, None) => [low[axis], high[axis]],
        };
        [0, 1].map(|end| [0, 1, 2].map(|axis| side(axis)[end]))
    }
}
