//! Checks single values, and says what is wrong with them.

use crate::Result;
use crate::scene::description::Numbers;
use crate::scene::description::numbers::HUGE;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn quaternion(&self, path: &str, parts: Option<Numbers<4>>) -> Result<()> {
        let Some(Numbers(parts)) = parts else { return Ok(()) };
        self.finite(path, &parts)?;
        let some = parts.iter().any(|part| part.abs() > 1.0 / HUGE);
        self.require(some, path, "is all zeros; give a quaternion such as [1, 0, 0, 0]")
    }

    pub fn name(&self, path: &str, name: &str) -> Result<()> {
        let printable = !name.trim().is_empty() && !name.chars().any(char::is_control);
        self.require(printable, path, "heads a result column; make it one line of text")
    }

    pub fn direction(&self, path: &str, Numbers(way): Numbers<3>) -> Result<()> {
        self.finite(path, &way)?;
        let some = way.iter().any(|x| x.abs() > 1.0 / HUGE);
        self.require(some, path, "has no direction; give one such as [0, 0, 1]")
    }

    pub fn positive(&self, path: &str, value: f64) -> Result<()> {
        self.finite(path, &[value])?;
        self.require(value > 0.0, path, format!("must be above zero, not {value}"))?;
        self.require(value > 1.0 / HUGE, path, format!("is only {value:e}; check its units"))
    }

    pub fn finite(&self, path: &str, values: &[f64]) -> Result<()> {
        self.require(values.iter().all(|x| x.abs() < HUGE), path, "must be finite, and below 1e15")
    }

    pub fn at_most(&self, path: &str, count: usize, most: usize) -> Result<()> {
        self.require(count <= most, path, format!("has {count} entries; keep to {most}"))
    }

    pub fn require(&self, holds: bool, path: &str, problem: impl std::fmt::Display) -> Result<()> {
        if holds { Ok(()) } else { Err(self.error(path, problem)) }
    }
}
