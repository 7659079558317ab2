//! Finds the window in which a discharge is steady, and its rate there.
//!
//! The window is the one whose mean rate has the least relative standard error, which is White's
//! MSER rule applied at both ends. The uncertainty is by batch means.

use crate::report::numbers::short;

/// The flow is taken to run between these shares of the discharged mass, to leave out stragglers.
const FLOWING: [f64; 2] = [0.005, 0.995];
/// The flow is divided into at most this many blocks, and a window begins and ends on their edges.
const BLOCKS: usize = 60;
/// A window must hold at least this share of either the flow's mass or its duration.
const LEAST_SHARE: f64 = 1.0 / 3.0;
const BATCHES: usize = 6;
/// Student's t, at 95% for the mean of the batches and at 99% for their trend. A trend test at 95%
/// would reject one steady flow in twenty.
const STUDENT: [f64; 2] = [2.571, 4.604];
/// The largest drift across the window, and the largest uncertainty, that still count as steady.
/// Both are fractions of the rate.
const MOST_DRIFT: f64 = 0.1;
const MOST_UNCERTAINTY: f64 = 0.25;
/// A flow has ended if nothing has left for this share of the run.
const LEAST_STANDSTILL: f64 = 0.1;

/// A time, and the mass that has left by then.
type Point = (f64, f64);

#[derive(Debug, PartialEq)]
pub enum Flow {
    /// The rate and the half-width of its 95% interval are in kg/s. The window is a span of time.
    Steady { rate: f64, uncertainty: f64, window: [f64; 2] },
    /// There is no steady rate, for the reason given.
    Unsteady(&'static str),
}

impl Flow {
    pub fn of(curve: &[Point]) -> Self {
        let total = curve.last().map_or(0.0, |point| point.1);
        let [from, to] =
            FLOWING.map(|share| curve.iter().position(|point| point.1 / total >= share));
        let flowing =
            from.zip(to).map_or(&[][..], |(from, to)| &curve[from.saturating_sub(1)..=to]);
        let Some(window) = calmest(&evenly(flowing, BLOCKS)) else {
            return Self::Unsteady("too few samples of the flow");
        };
        let ends @ [first, last] = [window[0], window[window.len() - 1]];
        let rate = rate_between(&ends);
        let batches = evenly(&window, BATCHES);
        let rates: Vec<f64> =
            batches.windows(2).map(|ends| rate_between(ends) / rate - 1.0).collect();
        let count = BATCHES as f64;
        let place = |batch: usize| (batch as f64 + 0.5) / count - 0.5;
        let squares: f64 = rates.iter().map(|it| it * it).sum();
        let spread: f64 = (0..BATCHES).map(|batch| place(batch).powi(2)).sum();
        let drift =
            rates.iter().enumerate().map(|(batch, it)| place(batch) * it).sum::<f64>() / spread;
        let drift_error =
            ((squares - drift * drift * spread).max(0.0) / (count - 2.0) / spread).sqrt();
        let by_batches = STUDENT[0] * (squares / (count - 1.0) / count).sqrt();
        // The batches of a pulsing flow may all agree, while the window holds a fraction of a pulse
        // too much.
        let uncertainty = by_batches.max(swing(flowing, ends) / (last.1 - first.1).abs());
        if drift.abs() > MOST_DRIFT.max(STUDENT[1] * drift_error) {
            Self::Unsteady(if drift > 0.0 { "it keeps rising" } else { "it keeps falling" })
        } else if uncertainty <= MOST_UNCERTAINTY {
            Self::Steady { rate, uncertainty: uncertainty * rate.abs(), window: [first.0, last.0] }
        } else {
            Self::Unsteady("it varies too widely")
        }
    }
}

impl std::fmt::Display for Flow {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self::Steady { rate, uncertainty, window } => {
                let rounded = format!("{:.1e}", uncertainty.max(1e-4 * rate.abs()))
                    .parse()
                    .unwrap_or(uncertainty);
                let [rate, uncertainty, from, to] =
                    [rate, rounded, window[0], window[1]].map(short);
                write!(formatter, "{rate} ± {uncertainty} kg/s from {from} to {to} s")
            }
            Self::Unsteady(reason) => write!(formatter, "no steady rate ({reason})"),
        }
    }
}

fn rate_between(ends: &[Point]) -> f64 {
    (ends[1].1 - ends[0].1) / (ends[1].0 - ends[0].0)
}

/// The range of the mass by which a curve leads the straight line between two of its points.
fn swing(curve: &[Point], ends @ [first, last]: [Point; 2]) -> f64 {
    let within = curve.iter().filter(|point| (first.0..=last.0).contains(&point.0));
    let leads = within.map(|point| point.1 - first.1 - rate_between(&ends) * (point.0 - first.0));
    leads.clone().fold(0.0, f64::max) - leads.fold(0.0, f64::min)
}

/// The time after which nothing has left, if the standstill is a large enough part of the run.
pub fn end_of_flow(curve: &[Point]) -> Option<f64> {
    let &(end, total) = curve.last()?;
    let stop = curve.iter().rev().take_while(|point| point.1 == total).last()?.0;
    (end - stop > LEAST_STANDSTILL * end).then_some(stop)
}

/// The points that divide a curve into `parts` parts, or all of its points if it has too few.
fn evenly(curve: &[Point], parts: usize) -> Vec<Point> {
    match curve.len().saturating_sub(1) {
        spans if spans > parts => (0..=parts).map(|part| curve[part * spans / parts]).collect(),
        _ => curve.into(),
    }
}

/// The window whose mean rate has the least relative standard error.
fn calmest(curve: &[Point]) -> Option<Vec<Point>> {
    let (first, last) = (curve.first()?, curve.last()?);
    let is_large = |window: &&[Point]| {
        let from = window[0];
        let to = window[window.len() - 1];
        let shares = [(to.0 - from.0) / (last.0 - first.0), (to.1 - from.1) / (last.1 - first.1)];
        shares[0].max(shares[1]) >= LEAST_SHARE
    };
    // An exactly even flow has no error, and must still get its longest window.
    let error = |window: &[Point]| {
        let mean = rate_between(&[window[0], window[window.len() - 1]]);
        let squares =
            window.windows(2).map(|ends| (rate_between(ends) / mean - 1.0).powi(2) + 1e-8);
        squares.sum::<f64>() / ((window.len() - 1) as f64).powi(2)
    };
    let windows =
        (BATCHES + 1..=curve.len()).flat_map(|points| curve.windows(points)).filter(is_large);
    let errors = windows.map(|window| (error(window), window)).filter(|it| it.0.is_finite());
    errors.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1.into())
}

#[cfg(test)]
mod tests {
    use super::Flow;

    /// Analyses a hundred samples of a rate over ten seconds, each with independent uniform noise.
    fn flow(seed: u64, scatter: f64, rate: impl Fn(f64) -> f64) -> Flow {
        let mut mass = 0.0;
        let sample = |sample: u32| {
            let hash = xxhash_rust::xxh3::xxh3_64_with_seed(&sample.to_le_bytes(), seed);
            let time = 0.1 * f64::from(sample);
            let noise = 2.0 * hash as f64 / u64::MAX as f64 - 1.0;
            mass += 0.1 * rate(time - 0.05) * (1.0 + scatter * noise) * f64::from(sample > 0);
            (time, mass)
        };
        Flow::of(&(0..=100).map(sample).collect::<Vec<_>>())
    }

    #[test]
    fn the_rate_leaves_out_a_start_a_flush_and_a_long_tail() {
        let drained =
            |time: f64| if time < 4.0 { 2.0 * time.min(1.0) } else { 2.0 * (4.0 - time).exp() };
        let flushed = |time: f64| if time < 1.0 { 20.0 } else { 2.0 };
        for (shape, within) in
            [(&drained as &dyn Fn(f64) -> f64, [0.8, 4.3]), (&flushed, [0.95, 10.0])]
        {
            let Flow::Steady { rate, window, .. } = flow(1, 0.05, shape) else {
                panic!("unsteady")
            };
            assert!((rate - 2.0).abs() < 0.04, "{rate}");
            assert!(window[0] >= within[0] && window[1] <= within[1], "{window:?}");
        }
        assert_eq!(flow(1, 0.0, |_| -2.0).to_string(), "-2 ± 0.0002 kg/s from 0 to 10 s");
    }

    #[test]
    fn the_uncertainty_covers_the_true_rate_about_as_often_as_it_says() {
        let covers = |seed: &u64| {
            matches!(flow(*seed, 0.3, |_| 2.0), Flow::Steady { rate, uncertainty, .. }
                if (rate - 2.0).abs() <= uncertainty && uncertainty < 0.2)
        };
        let covered = (0..400).filter(covers).count();
        assert!((360..400).contains(&covered), "{covered}");
    }

    #[test]
    fn the_uncertainty_of_a_pulsing_flow_covers_its_mean() {
        for (period, duty) in [(0.8, 0.5), (1.0, 0.4), (1.5, 0.4), (0.5, 0.4)] {
            let pulses = |time: f64| f64::from(time.rem_euclid(period) < duty * period);
            let Flow::Steady { rate, uncertainty, .. } = flow(1, 0.0, pulses) else {
                panic!("unsteady at {period}")
            };
            assert!((rate - duty).abs() < uncertainty, "{period}: {rate} {uncertainty}");
        }
    }

    #[test]
    fn a_flow_has_ended_only_after_a_long_standstill() {
        let until = |stop: u32| {
            let point = |time: u32| (time.into(), time.min(stop).into());
            super::end_of_flow(&(0..=100).map(point).collect::<Vec<_>>())
        };
        assert_eq!([60, 95, 100].map(until), [Some(60.0), None, None]);
    }

    #[test]
    fn a_flow_that_is_never_steady_has_no_rate() {
        assert_eq!(flow(1, 0.05, |time| time), Flow::Unsteady("it keeps rising"));
        assert_eq!(flow(1, 0.05, |time| (-0.3 * time).exp()), Flow::Unsteady("it keeps falling"));
        assert_eq!(
            flow(1, 0.0, |time| f64::from((5.0..5.3).contains(&time))),
            Flow::Unsteady("too few samples of the flow")
        );
        assert_eq!(
            flow(1, 0.0, |time| f64::from(time % 3.0 < 0.2)),
            Flow::Unsteady("it varies too widely")
        );
        assert_eq!(flow(1, 0.0, |_| 0.0), Flow::of(&[]));
    }
}
