//! Checks size distributions.

use crate::Result;
use crate::insertion::sizes::{TAILS, sorted_rows};
use crate::scene::description;
use crate::scene::parse::document::Document;

impl Document<'_> {
    pub fn check_sizes(&self, path: &str, sizes: &description::Sizes) -> Result<()> {
        let at = |key: &str| format!("{path}.{key}");
        match *sizes {
            description::Sizes::Uniform { .. } => {}
            description::Sizes::Normal { mean, deviation, min, .. } => {
                self.positive(&at("mean"), mean).and(self.positive(&at("deviation"), deviation))?;
                let problem = "reaches down to no size at all; lower it, or give a `min`";
                self.require(min.is_some() || TAILS * deviation < mean, &at("deviation"), problem)?;
            }
            description::Sizes::LogNormal { median, factor, .. } => {
                self.positive(&at("median"), median).and(self.positive(&at("factor"), factor))?;
                let problem = "is the geometric standard deviation, and must be above 1";
                self.require(factor > 1.0, &at("factor"), problem)?;
            }
            description::Sizes::Sieve { ref openings, ref passing, .. } => {
                self.check_sieve(path, openings, passing)?
            }
        }
        let [min, max] = sizes.range();
        self.positive(&at("min"), min).and(self.positive(&at("max"), max))?;
        self.require(max > min * (1.0 + 1e-9), &at("max"), "must be above `min`")?;
        let problem = "leaves no grain between `min` and `max`; widen them";
        self.require(sizes.resolved().mean_volume().is_finite(), path, problem)
    }

    fn check_sieve(&self, path: &str, openings: &[f64], passing: &[f64]) -> Result<()> {
        let (of_openings, of_passing) = (format!("{path}.openings"), format!("{path}.passing"));
        openings.iter().try_for_each(|&opening| self.positive(&of_openings, opening))?;
        self.require(openings.len() > 1, &of_openings, "needs at least two sieves")?;
        let problem = format!("needs one value for each of the {} openings", openings.len());
        self.require(passing.len() == openings.len(), &of_passing, problem)?;
        let rows = sorted_rows(openings, passing);
        let distinct = rows.windows(2).all(|pair| pair[0].0 < pair[1].0);
        self.require(distinct, &of_openings, "has one sieve twice; remove one")?;
        let rises = rows.windows(2).all(|pair| pair[0].1 <= pair[1].1);
        let problem = "must rise with the opening: it is the percentage that passes, not what each sieve retains";
        self.require(rises, &of_passing, problem)?;
        let problem =
            "must run from 0 to 100; add a sieve that nothing passes, and one that all does";
        self.require(rows[0].1 == 0.0 && rows[rows.len() - 1].1 == 100.0, &of_passing, problem)
    }
}
