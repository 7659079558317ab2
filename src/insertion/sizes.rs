//! Size distributions, tabulated as the cumulative fraction by number against diameter.

use crate::scene::description::{self, Basis};

/// The number of bins in a smooth distribution.
const BINS: usize = 512;
const BINS_PER_CLASS: usize = 64;
/// A bell curve is cut off at this many standard deviations, unless the scene gives its own limits.
pub const TAILS: f64 = 3.0;

#[derive(Clone, Debug)]
pub struct Sizes {
    /// Diameters in rising order, each with the fraction of grains that are smaller.
    table: Vec<(f64, f64)>,
}

impl description::Sizes {
    pub fn range(&self) -> [f64; 2] {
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

    /// The lower size, upper size and share of each sieve class that is not empty, finest first.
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
        let mut table = Vec::new();
        let mut total = 0.0;
        for [low, high, share] in shares {
            table.push((low, total));
            total += if by == Some(Basis::Mass) { share / (low + high).powi(3) } else { share };
            table.push((high, total));
        }
        Sizes { table: table.into_iter().map(|(size, below)| (size, below / total)).collect() }
    }
}

pub fn sorted_rows(openings: &[f64], passing: &[f64]) -> Vec<(f64, f64)> {
    let mut rows: Vec<_> = openings.iter().copied().zip(passing.iter().copied()).collect();
    rows.sort_by(|a, b| a.0.total_cmp(&b.0));
    rows
}

impl Sizes {
    /// The diameter that `share` of the grains are smaller than.
    pub fn quantile(&self, share: f64) -> f64 {
        let above = self.table.partition_point(|row| row.1 <= share).clamp(1, self.table.len() - 1);
        let low = self.table[above - 1];
        let high = self.table[above];
        low.0 + (high.0 - low.0) * ((share - low.1) / (high.1 - low.1)).min(1.0)
    }

    pub fn mean_volume(&self) -> f64 {
        let bin =
            |ends: &[(f64, f64)]| (ends[1].1 - ends[0].1) * (0.5 * (ends[0].0 + ends[1].0)).powi(3);
        std::f64::consts::FRAC_PI_6 * self.table.windows(2).map(bin).sum::<f64>()
    }
}
