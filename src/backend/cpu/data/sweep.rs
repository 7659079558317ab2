//! The parameters of one sweep.

use crate::model::FrictionLaw;
use crate::physics::contact::Rates;

#[derive(Clone, Copy)]
pub struct Sweep {
    pub law: FrictionLaw,
    pub rates: Rates<f64>,
    /// The momentum. Velocities are extrapolated by it after a sweep, and impulses as the next
    /// sweep reads them.
    pub beta: f64,
    /// A backward sweep completes the iteration of the sweep before, and overwrites its result.
    pub backwards: bool,
}

impl Sweep {
    /// The indices in a row's two impulses of the latest, the older, and the one to overwrite.
    #[inline(always)]
    pub fn impulses(&self, latest: usize) -> [usize; 3] {
        let older = !latest & 1;
        let latest = latest & 1;
        [latest, older, if self.backwards { latest } else { older }]
    }
}
