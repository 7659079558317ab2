//! The parts of a page that are missing because their frames are lost.

use crate::Result;

/// What lost frames have kept off the page. The verdict and the series do not depend on them.
#[derive(Default)]
pub struct Gaps(pub Vec<String>);

impl Gaps {
    pub fn unless_lost<T: Default>(&mut self, part: Result<T>) -> T {
        part.unwrap_or_else(|error| {
            let gap = format!("the report lacks pictures or pressures: {error}");
            if !self.0.contains(&gap) {
                self.0.push(gap);
            }
            T::default()
        })
    }
}
