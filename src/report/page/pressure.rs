//! Charts the pressure within a bed, and on the bands of a wall.

use std::collections::HashSet;

use glam::DVec3;

use super::gaps::Gaps;
use super::overlay::{Overlay, names};
use super::plot::{Chart, Curve, Line};
use crate::io::results::{Bounds, Snapshot, Solid};
use crate::report::numbers::short;
use crate::report::read::Run;

const MOST_LAYERS: usize = 30;
/// Grains form a bed if their mean depth is this many diameters, and this share of their range of heights.
const BED: [f64; 2] = [2.5, 0.25];

/// Each band's pressure against its position along the gauge's main axis.
fn along_bands(run: &Run, gauge: &str, pressure: impl Fn(&str) -> f64) -> Curve {
    let Some(bands) = run.setup.bands.iter().find(|it| it.name == gauge) else { return Vec::new() };
    let way = Bounds::of(bands.centres.iter().map(|&centre| centre.into())).size();
    let axis = if way == DVec3::ZERO { 2 } else { way.max_position() };
    let point = |(band, centre): (usize, &[f64; 3])| {
        (pressure(&format!("{gauge}_pressure_{band}")), centre[axis])
    };
    bands.centres.iter().enumerate().map(point).collect()
}

/// The mean pressure on each gauge of bands within a run's `window`, and its peak over the whole run.
pub fn on_walls(overlay: &Overlay, window: &dyn Fn(&Run) -> [f64; 2]) -> Vec<Chart> {
    let gauges =
        names(overlay.runs, |run| run.setup.bands.iter().map(|it| it.name.clone()).collect());
    let axes = ["pressure, Pa", "place along the gauge, m"];
    let mean =
        |run: &Run, gauge: &str| along_bands(run, gauge, |it| run.series.mean(it, window(run)));
    let peak = |run: &Run, gauge: &str| {
        along_bands(run, gauge, |it| run.series.column(it).iter().copied().fold(0.0, f64::max))
    };
    let note = match overlay.runs {
        [run] => format!("The mean from {} s.", window(run).map(short).join(" to ")),
        _ => "The mean over each run's window.".into(),
    };
    let means =
        overlay.family("Wall pressure", axes, &gauges, mean).into_iter().map(|it| it.noted(&note));
    let peaks = overlay.family("Peak wall pressure", axes, &gauges, peak).into_iter();
    means
        .chain(peaks.map(|it| it.noted("The highest sample of each band, over the whole run.")))
        .collect()
}

/// Whether the grains lie deep, rather than in a stream or a thin layer. `width` is a grain's.
fn is_bed(grains: &[Solid], width: f64) -> bool {
    const PACKING: f64 = 0.6;
    let loaded = || grains.iter().filter(|it| it.pressure > 0.0);
    let column = |it: &Solid| (it.position.truncate() / width).floor().as_i64vec2();
    let footprint = loaded().map(column).collect::<HashSet<_>>().len() as f64 * width * width;
    let volume: f64 = loaded().map(|it| std::f64::consts::FRAC_PI_6 * it.size().powi(3)).sum();
    let height = Bounds::of(loaded().map(|it| it.position)).size().z;
    volume / PACKING / footprint > (BED[0] * width).max(BED[1] * height)
}

/// The mean pressure within the grains, for each horizontal layer of at least three grains.
fn pressure_by_height(Snapshot { grains, .. }: &Snapshot) -> Curve {
    let loaded = Bounds::of(grains.iter().filter(|it| it.pressure > 0.0).map(|it| it.position));
    let Some(Bounds { low, high }) = loaded.some() else { return Vec::new() };
    let width =
        2.0 * grains.iter().map(|it| f64::from(it.radius())).sum::<f64>() / grains.len() as f64;
    if !is_bed(grains, width) {
        return Vec::new();
    }
    let count = (((high.z - low.z) / (1.5 * width)) as usize).clamp(1, MOST_LAYERS);
    let mut layers = vec![Vec::new(); count];
    for grain in grains.iter().filter(|it| (low.z..=high.z).contains(&it.position.z)) {
        let layer = (grain.position.z - low.z) / (high.z - low.z) * count as f64;
        layers[(layer as usize).min(count - 1)].push(grain);
    }
    let mean = |layer: &Vec<&Solid>, value: fn(&Solid) -> f64| {
        let bulk = |it: &&Solid| it.semi_axes.map(f64::from).iter().product::<f64>();
        layer.iter().map(|it| bulk(it) * value(it)).sum::<f64>()
            / layer.iter().map(bulk).sum::<f64>()
    };
    let point = |layer| (mean(layer, |it| it.pressure.into()), mean(layer, |it| it.position.z));
    layers.iter().filter(|layer| layer.len() >= 3).map(point).collect()
}

/// Charts pressure by height, at four times of a single run or halfway through each of several.
pub fn by_height(&Overlay { runs, labels }: &Overlay, gaps: &mut Gaps) -> Chart {
    let mut lines = Vec::new();
    for (place, run) in runs.iter().enumerate().filter(|it| it.1.frames.count() > 0) {
        let mut numbers =
            if runs.len() == 1 { run.frames.spread(5) } else { vec![run.frames.count() / 2] };
        numbers.retain(|&number| number > 0);
        for (turn, number) in numbers.into_iter().enumerate() {
            let snapshot = gaps.unless_lost(run.frames.frame(number));
            let whose =
                if runs.len() == 1 { String::new() } else { format!("{}, ", labels[place]) };
            let label = format!("{whose}t = {} s", short(snapshot.time));
            lines.push(Line { label, colour: place + turn, curve: pressure_by_height(&snapshot) });
        }
    }
    Chart::new("Pressure by height", ["pressure within the grains, Pa", "z, m"], lines)
        .noted("From their contact forces. The bed's own pressure is this times its packing.")
}
