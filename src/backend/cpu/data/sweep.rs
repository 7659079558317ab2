//! What a sweep is told to do.

use crate::model::FrictionLaw;
use crate::physics::contact::Rates;

#[derive(Clone, Copy)]
pub struct Sweep {
    pub law: FrictionLaw,
    pub rates: Rates<f64>,
    /// Velocities are extrapolated after a sweep, and impulses to match as the next reads them.
    pub beta: f64,
    /// A backward sweep belongs to the same iteration as the one before, and overwrites its result.
    pub backwards: bool,
}

impl Sweep {
    /// Which of a row's impulses is the latest, which the older, and which it overwrites.
    #[inline(always)]
    pub fn impulses(&self, latest: usize) -> [usize; 3] {
        let older = !latest & 1;
        let latest = latest & 1;
        [latest, older, if self.backwards { latest } else { older }]
    }
}
