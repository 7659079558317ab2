//! Measures the listed pairs, and makes their rows.

use super::Gpu;
use super::buffers::Aliases;
use super::layout::Call;
use super::layout::launch::{EACH_GRAIN, EACH_PAIR};
use super::recorder::Threads::{Count, Scheduled};
use crate::Result;

impl Gpu {
    pub(super) fn contacts(&mut self, after_step: bool) -> Result<()> {
        if self.model.shapes.is_some() {
            self.dispatch("pose_shapes", Scheduled(EACH_GRAIN))?;
            self.pose_parts(false)?;
            self.make_joint_rows()?;
        }
        if after_step {
            self.pose_walls(self.steps_done)?;
        }
        self.meet_walls()?;
        let earlier: Aliases = if after_step { &[] } else { &[("earlier", "old_touches")] };
        self.dispatch_with("make_rows", Scheduled(EACH_PAIR), Call::default(), earlier)?;
        self.dispatch_with("after_contacts", Count(1), Call::flag(after_step), &[])
    }
}
