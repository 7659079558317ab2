//! Fits friction and rolling resistance to measurements, when each trial is costly and noisy.
//!
//! A plane is laid through the best trial, with the slopes that the trials near it show. The next trial
//! goes where that plane meets the measurements. A weak pull towards the first guess settles what
//! they leave open.

use glam::{DMat2, DMat3, DVec2, DVec3};

use crate::Result;

/// The fit works in the logarithms of the two values plus these, so that zero is in reach.
const OFFSETS: DVec2 = DVec2::new(0.0, 0.02);
const RANGE: [DVec2; 2] = [DVec2::new(0.02, 0.0), DVec2::new(1.5, 1.5)];
/// In those logarithms: the first steps, the longest, and the doubt of the first guess.
const PROBE: f64 = 0.5;
const LONGEST_STEP: f64 = 0.9;
const DOUBT: f64 = 1.5;
/// No measurement is fitted more closely than this share of it.
const LEAST_ERROR: f64 = 0.005;

/// The friction and the rolling resistance, and what they gave: for each measurement, a value for
/// each seed.
#[derive(Clone)]
pub struct Trial {
    pub values: DVec2,
    pub results: Vec<Vec<f64>>,
}

pub struct Fit {
    /// The trial that came nearest.
    pub best: Trial,
    /// The standard error of each of its values.
    pub errors: DVec2,
    /// For each measurement, whether the trial is within two standard errors of it.
    pub is_met: Vec<bool>,
}

/// The mean and the standard deviation.
pub fn scatter(values: &[f64]) -> [f64; 2] {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    [mean, (values.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt()]
}

fn scaled(values: DVec2) -> DVec2 {
    (values.clamp(RANGE[0], RANGE[1]) + OFFSETS).ln()
}

/// Rounded as it will be printed, so that the printed values repeat the trial.
fn unscaled(point: DVec2) -> DVec2 {
    ((point.exp() - OFFSETS).clamp(RANGE[0], RANGE[1]) * 1000.0).round() / 1000.0
}

struct Search<'a> {
    measured: &'a [f64],
    trials: Vec<Trial>,
}

/// Makes at most `most` trials, but no fewer than three.
pub fn fit(
    guess: DVec2,
    measured: &[f64],
    most: usize,
    mut run: impl FnMut(DVec2) -> Result<Trial>,
) -> Result<Fit> {
    let start = scaled(guess);
    let mut search = Search { measured, trials: vec![run(unscaled(start))?] };
    for axis in DVec2::AXES {
        let has_room = (start + PROBE * axis).cmple(scaled(RANGE[1])).all();
        search.trials.push(run(unscaled(start + axis * if has_room { PROBE } else { -PROBE }))?);
    }
    loop {
        let best = search.best();
        let misfits = search.misfits(best);
        let (next, errors) = search.aim(best, start);
        let is_tried =
            search.trials.iter().any(|it| scaled(it.values).distance(scaled(next)) < 0.01);
        if is_tried || search.trials.len() >= most || misfits.iter().all(|it| it.abs() < 1.0) {
            return Ok(Fit {
                best: best.clone(),
                errors,
                is_met: misfits.iter().map(|it| it.abs() < 2.0).collect(),
            });
        }
        search.trials.push(run(next)?);
    }
}

impl Search<'_> {
    /// How far a trial's mean is from each measurement, in standard errors. All trials tell of those.
    fn misfits(&self, trial: &Trial) -> Vec<f64> {
        let misfit = |(index, measured): (usize, &f64)| {
            let squares = self.trials.iter().map(|it| scatter(&it.results[index])[1].powi(2));
            let count = (self.trials.len() * trial.results[index].len()) as f64;
            let error = (squares.sum::<f64>() / count).sqrt().max(LEAST_ERROR * measured.abs());
            (scatter(&trial.results[index])[0] - measured) / error.max(1e-12)
        };
        self.measured.iter().enumerate().map(misfit).collect()
    }

    fn best(&self) -> &Trial {
        let cost = |trial: &Trial| self.misfits(trial).iter().map(|it| it * it).sum::<f64>();
        self.trials
            .iter()
            .fold(&self.trials[0], |best, it| if cost(it) < cost(best) { it } else { best })
    }

    /// The values to try next, and the standard errors of the `best` ones.
    fn aim(&self, best: &Trial, start: DVec2) -> (DVec2, DVec2) {
        let centre = scaled(best.values);
        let mut moments = DMat3::from_diagonal(DVec3::splat(1e-9));
        let mut sums = vec![DVec3::ZERO; self.measured.len()];
        for trial in &self.trials {
            let row = (scaled(trial.values) - centre).extend(1.0);
            let weighted = row / (1.0 + (row.truncate().length() / PROBE).powi(2)).powi(2);
            moments += DMat3::from_cols(weighted * row.x, weighted * row.y, weighted);
            sums.iter_mut()
                .zip(self.misfits(trial))
                .for_each(|(sum, misfit)| *sum += weighted * misfit);
        }
        let mut curvature = DMat2::IDENTITY / (DOUBT * DOUBT);
        let mut gradient = curvature * (centre - start);
        for (sum, misfit) in sums.into_iter().zip(self.misfits(best)) {
            let slope = (moments.inverse() * sum).truncate();
            curvature += DMat2::from_cols(slope * slope.x, slope * slope.y);
            gradient += slope * misfit;
        }
        let variances = curvature.inverse();
        let errors =
            DVec2::new(variances.x_axis.x, variances.y_axis.y).map(f64::sqrt) * centre.exp();
        (unscaled(centre - (variances * gradient).clamp_length_max(LONGEST_STEP)), errors)
    }
}

#[cfg(test)]
mod tests {
    use glam::DVec2;

    use super::{Fit, Trial, fit};

    /// An angle that saturates in both values, and a density that falls with friction.
    fn responses(DVec2 { x: friction, y: rolling }: DVec2) -> [f64; 2] {
        let sliding = 1.0 - (-friction / 0.25).exp();
        [
            sliding * (24.0 + 20.0 * (1.0 - (-rolling / 0.2).exp())),
            1600.0 - 170.0 * sliding - 40.0 * rolling,
        ]
    }

    fn fitted(measured: &[f64]) -> Fit {
        let run = |values| {
            let results = responses(values).map(|mean| vec![0.998 * mean, mean, 1.002 * mean]);
            Ok(Trial { values, results: results[..measured.len()].into() })
        };
        fit(DVec2::new(0.5, 0.1), measured, 10, run).unwrap()
    }

    #[test]
    fn two_measurements_give_back_both_values_within_their_errors() {
        for truth in [[0.2, 0.3], [0.3, 0.02], [0.6, 0.25]].map(DVec2::from) {
            let Fit { best, errors, is_met } = fitted(&responses(truth));
            assert_eq!(is_met, [true; 2], "{truth}");
            assert!(
                (best.values - truth).abs().cmplt(2.0 * errors).all(),
                "{truth}: {} ± {errors}",
                best.values
            );
        }
    }

    #[test]
    fn one_measurement_is_met_with_wide_errors_and_an_impossible_one_is_not() {
        let one = fitted(&[34.0]);
        assert!(one.is_met[0] && one.errors.x > 0.2 * one.best.values.x);
        assert_eq!(fitted(&[60.0]).is_met, [false]);
    }
}
