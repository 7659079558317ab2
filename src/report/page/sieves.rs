//! Charts the sieve curve of each sink's catch, and how the sinks share each size among them.

use super::overlay::{Overlay, names};
use super::plot::{Chart, Curve};
use crate::report::read::Run;

fn last(run: &Run, column: &str) -> f64 {
    run.series.column(column).last().copied().unwrap_or(0.0)
}

/// The per cent that passes each opening, in millimetres.
fn passing(run: &Run, sink: &str) -> Curve {
    let openings = run.setup.sieves.get(sink).filter(|_| last(run, &format!("{sink}_mass")) > 0.0);
    let point = |(sieve, opening): (usize, &f64)| {
        (1e3 * opening, last(run, &format!("{sink}_passing_{sieve}")))
    };
    openings.into_iter().flatten().enumerate().map(point).collect()
}

/// For each class between two openings, the per cent of it that a sink took, of all that the sinks
/// with the same sieves took.
fn partition(run: &Run, sink: &str) -> Curve {
    let sieves = &run.setup.sieves;
    let rivals: Vec<_> = sieves.iter().filter(|it| Some(it.1) == sieves.get(sink)).collect();
    let [(_, openings), _, ..] = rivals[..] else { return Vec::new() };
    let mass = |sink: &str, class: usize| {
        let [finer, coarser] =
            [class, class + 1].map(|sieve| last(run, &format!("{sink}_passing_{sieve}")));
        (coarser - finer) * last(run, &format!("{sink}_mass"))
    };
    let point = |(class, ends): (usize, &[f64])| {
        let all: f64 = rivals.iter().map(|rival| mass(rival.0, class)).sum();
        (all > 0.0).then(|| (1e3 * (ends[0] * ends[1]).sqrt(), 100.0 * mass(sink, class) / all))
    };
    openings.windows(2).enumerate().filter_map(point).collect()
}

/// The size at which a partition curve first crosses one half.
fn cut_size(curve: &Curve) -> Option<f64> {
    let crossing = |ends: &[(f64, f64)]| {
        let share = (50.0 - ends[0].1) / (ends[1].1 - ends[0].1);
        (0.0..=1.0).contains(&share).then(|| ends[0].0 + share * (ends[1].0 - ends[0].0))
    };
    curve.windows(2).find_map(crossing)
}

pub fn charts(overlay: &Overlay) -> Vec<Chart> {
    let sinks = names(overlay.runs, |run| run.setup.sieves.keys().cloned().collect());
    let mut charts =
        overlay.family("Sieve analysis", ["opening, mm", "passing, % by mass"], &sinks, passing);
    for mut chart in
        overlay.family("Partition", ["size, mm", "share of that size, %"], &sinks, partition)
    {
        for line in &mut chart.lines {
            line.label += &cut_size(&line.curve)
                .map(|size| format!(": cut at {size:.3} mm"))
                .unwrap_or_default();
        }
        charts.push(chart.noted("Of all that has reached the sinks with these sieves."));
    }
    charts
}
