//! Sums up the state at the end of an epoch.

use super::Gpu;
use super::recorder::Threads::Count;
use crate::Result;

impl Gpu {
    pub(super) fn measure(&mut self) -> Result<()> {
        let grains = Count(self.accepted.survivors << u32::from(self.capacity.ids > 0));
        if self.model.needs_closing() {
            self.dispatch("close", grains)?;
        }
        self.dispatch("count_grains", grains)?;
        self.dispatch("count_contacts", Count(self.pair_capacity()))
    }
}
