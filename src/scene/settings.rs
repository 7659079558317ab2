//! How long a model runs, how accurately, and what it writes.

/// How to run a model.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub duration: f64,
    pub time_step: Option<f64>,
    pub overlap: f64,
    pub iterations: Option<u32>,
    pub sample_every: f64,
    pub frame_every: Option<f64>,
    pub convergence_at: Option<f64>,
    pub checkpoint_every: Option<f64>,
    /// The most grains at once, as far as that is known.
    pub most_grains: u64,
    pub writes_dumps: bool,
    pub writes_contacts: bool,
    pub writes_residence: bool,
    /// The corners of the domain, and the axes along which it repeats.
    pub domain: Option<([[f64; 3]; 2], [bool; 3])>,
}
