//! Tracks the parts of the report that are missing because their frames cannot be read.

use crate::Result;

/// Warnings about what unreadable frames have kept off the page. The verdict and the series do not
/// depend on frames.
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
