//! Distributions of diameters, tabulated by number.

use super::description::{self, Basis};
use super::document::Document;
use crate::Result;

/// The bins of a smooth distribution, and of each class of a sieve.
const BINS: usize = 512;
const BINS_PER_CLASS: usize = 64;
/// A bell curve is cut off at so many deviations, unless the scene cuts it elsewhere.
const TAILS: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Sizes {
    /// Rising, each with the share of grains that are smaller.
    table: Vec<(f64, f64)>,
}

impl description::Sizes {
    fn range(&self) -> [f64; 2] {
        let cut = |min: Option<f64>, max: Option<f64>, [low, high]: [f64; 2]| {
            [min.unwrap_or(low), max.unwrap_or(high)]
        };
        match *self {
            Self::Uniform { min, max, .. } => [min, max],
            Self::Normal { mean, deviation, min, max, .. } => {
                cut(min, max, [-TAILS, TAILS].map(|by| mean + by * deviation))
            }
            Self::LogNormal { median, factor, min, max, .. } => {
                cut(min, max, [-TAILS, TAILS].map(|by| median * factor.powf(by)))
            }
            Self::Sieve { .. } => {
                let classes = self.classes();
                [classes[0][0], classes[classes.len() - 1][1]]
            }
        }
    }

    /// Of a sieve: the ends and the share of each class that holds anything, the finest first.
    fn classes(&self) -> Vec<[f64; 3]> {
        let Self::Sieve { openings, passing, .. } = self else { return Vec::new() };
        let rows = sorted_rows(openings, passing);
        let classes = rows.windows(2).map(|pair| [pair[0].0, pair[1].0, pair[1].1 - pair[0].1]);
        classes.filter(|class| class[2] > 0.0).collect()
    }

    pub fn resolved(&self) -> Sizes {
        let bins = |[low, high]: [f64; 2], count: usize| {
            let edge = move |bin: usize| low * (high / low).powf(bin as f64 / count as f64);
            (0..count).map(move |bin| [edge(bin), edge(bin + 1)])
        };
        let bell = |deviations: f64| (-0.5 * deviations * deviations).exp();
        let smooth = |density: &dyn Fn(f64) -> f64| {
            bins(self.range(), BINS)
                .map(|[a, b]| [a, b, density(0.5 * (a + b)) * (b - a)])
                .collect()
        };
        let (shares, by): (Vec<[f64; 3]>, _) = match *self {
            Self::Uniform { by, .. } => (smooth(&|_| 1.0), by),
            Self::Normal { mean, deviation, by, .. } => {
                (smooth(&|size| bell((size - mean) / deviation)), by)
            }
            Self::LogNormal { median, factor, by, .. } => {
                (smooth(&|size| bell((size / median).ln() / factor.ln()) / size), by)
            }
            Self::Sieve { by, .. } => {
                let split = |[low, high, share]: [f64; 3]| {
                    bins([low, high], BINS_PER_CLASS).map(move |[a, b]| [a, b, share])
                };
                (self.classes().into_iter().flat_map(split).collect(), by.or(Some(Basis::Mass)))
            }
        };
        let (mut table, mut total) = (Vec::new(), 0.0);
        for [low, high, share] in shares {
            table.push((low, total));
            total += if by == Some(Basis::Mass) { share / (low + high).powi(3) } else { share };
            table.push((high, total));
        }
        Sizes { table: table.into_iter().map(|(size, below)| (size, below / total)).collect() }
    }
}

fn sorted_rows(openings: &[f64], passing: &[f64]) -> Vec<(f64, f64)> {
    let mut rows: Vec<_> = openings.iter().copied().zip(passing.iter().copied()).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows
}

impl Sizes {
    /// The diameter that `share` of the grains are smaller than.
    pub fn quantile(&self, share: f64) -> f64 {
        let above = self.table.partition_point(|row| row.1 <= share).clamp(1, self.table.len() - 1);
        let (low, high) = (self.table[above - 1], self.table[above]);
        low.0 + (high.0 - low.0) * ((share - low.1) / (high.1 - low.1)).min(1.0)
    }

    pub fn mean_volume(&self) -> f64 {
        let bin =
            |ends: &[(f64, f64)]| (ends[1].1 - ends[0].1) * (0.5 * (ends[0].0 + ends[1].0)).powi(3);
        std::f64::consts::FRAC_PI_6 * self.table.windows(2).map(bin).sum::<f64>()
    }
}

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
