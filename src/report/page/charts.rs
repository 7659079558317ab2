//! Chooses the report's charts, and computes their curves.

use glam::DVec3;

use super::gaps::Gaps;
use super::plot::{Chart, Curve, Line};
use super::steady::{Flow, end_of_flow};
use crate::io::results::{Bounds, Snapshot, Solid};
use crate::report::numbers::short;
use crate::report::read::Run;
use crate::simulation::IN_FLOW;

const MOST_LAYERS: usize = 30;
const TIME: &str = "time, s";

/// The distinct names that `of_run` gives for any of the runs, in order of first appearance.
pub fn names(runs: &[Run], of_run: impl Fn(&Run) -> Vec<String>) -> Vec<String> {
    let mut all = Vec::new();
    for name in runs.iter().flat_map(of_run) {
        if !all.contains(&name) {
            all.push(name);
        }
    }
    all
}

/// The sinks and flow gauges through which some mass has passed.
pub fn outlets(run: &Run) -> Vec<String> {
    let all = run.setup.sinks.iter().chain(&run.setup.flows);
    all.filter(|name| discharge(run, name).iter().any(|point| point.1 != 0.0)).cloned().collect()
}

fn discharge(run: &Run, outlet: &str) -> Curve {
    run.series.curve(&format!("{outlet}_mass"))
}

/// Describes the discharge rate at an outlet, or returns `None` if nothing has left there.
pub fn flow(run: &Run, outlet: &str) -> Option<String> {
    let curve = discharge(run, outlet);
    let left = *run.series.column("grains").last()?;
    // A jam would otherwise show only the rate before it.
    let ending = end_of_flow(&curve).filter(|_| left > 0.0).map(|time| {
        format!("; none after {} s, with {left} grains still in the scene", short(time))
    });
    let has_flowed = curve.iter().any(|point| point.1 != 0.0);
    has_flowed.then(|| format!("{}{}", Flow::of(&curve), ending.unwrap_or_default()))
}

fn wall_load(run: &Run, wall: &str) -> Curve {
    let [x, y, z] = ["x", "y", "z"].map(|axis| run.series.column(&format!("{wall}_f{axis}")));
    let forces = x.iter().zip(y).zip(z).map(|((&x, &y), &z)| DVec3::new(x, y, z).length());
    run.series.over_time(forces)
}

/// Each band's mean pressure over the middle half of the run, against its position along the
/// gauge's main axis.
fn band_pressures(run: &Run, gauge: &str) -> Curve {
    let Some(bands) = run.setup.bands.iter().find(|it| it.name == gauge) else { return Vec::new() };
    let way = Bounds::of(bands.centres.iter().map(|&centre| centre.into())).size();
    let axis = if way == DVec3::ZERO { 2 } else { way.max_position() };
    let mean = |(band, centre): (usize, &[f64; 3])| {
        let all = run.series.column(&format!("{gauge}_pressure_{band}"));
        let middle = &all[all.len() / 4..all.len() - all.len() / 4];
        (middle.iter().sum::<f64>() / middle.len() as f64, centre[axis])
    };
    bands.centres.iter().enumerate().map(mean).collect()
}

/// The mean pressure within the grains, for each horizontal layer of at least three grains.
fn pressure_by_height(Snapshot { grains, .. }: &Snapshot) -> Curve {
    let loaded = Bounds::of(grains.iter().filter(|it| it.pressure > 0.0).map(|it| it.position));
    let Some(Bounds { low, high }) = loaded.some() else { return Vec::new() };
    let width =
        2.0 * grains.iter().map(|it| f64::from(it.radius())).sum::<f64>() / grains.len() as f64;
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
fn pressures(runs: &[Run], labels: &[String], gaps: &mut Gaps) -> Chart {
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

struct Overlay<'a> {
    runs: &'a [Run],
    labels: &'a [String],
}

impl Overlay<'_> {
    fn by_run(&self, curve: impl Fn(&Run) -> Curve) -> Vec<Line> {
        let line = |(colour, (run, label)): (usize, (&Run, &String))| {
            let label = if self.runs.len() == 1 { String::new() } else { label.clone() };
            Line { label, colour, curve: curve(run) }
        };
        self.runs.iter().zip(self.labels).enumerate().map(line).collect()
    }

    /// A single run gets one chart, with a line for each name. Several runs get a chart for each
    /// name.
    fn family(
        &self,
        title: &str,
        axes: [&'static str; 2],
        names: &[String],
        curve: fn(&Run, &str) -> Curve,
    ) -> Vec<Chart> {
        if let [run] = self.runs {
            let line = |(colour, name): (usize, &String)| Line {
                label: name.clone(),
                colour,
                curve: curve(run, name),
            };
            return vec![Chart::new(title, axes, names.iter().enumerate().map(line).collect())];
        }
        let chart = |name: &String| {
            Chart::new(&format!("{title}: {name}"), axes, self.by_run(|run| curve(run, name)))
        };
        names.iter().map(chart).collect()
    }
}

pub fn all(runs: &[Run], labels: &[String], gaps: &mut Gaps) -> Vec<Chart> {
    let overlay = Overlay { runs, labels };
    let outlets = names(runs, outlets);
    let mut charts = overlay.family("Discharge", [TIME, "mass, kg"], &outlets, discharge);
    if let ([run], [chart]) = (runs, &mut charts[..]) {
        for line in &mut chart.lines {
            if let Some(flow) = flow(run, &line.label) {
                line.label += &format!(": {flow}");
                chart.note = "A rate is the mean over the steadiest part of the flow, with its 95% interval.";
            }
        }
    }
    let walls = names(runs, |run| run.setup.walls.clone());
    let loads = overlay.family("Wall loads", [TIME, "net force, N"], &walls, wall_load);
    charts.extend(loads.into_iter().chain([pressures(runs, labels, gaps)]));

    let gauges = names(runs, |run| run.setup.bands.iter().map(|it| it.name.clone()).collect());
    let axes = ["pressure, Pa", "place along the gauge, m"];
    let bands = overlay.family("Wall pressure", axes, &gauges, band_pressures).into_iter();
    charts.extend(bands.map(|chart| chart.noted("The mean over the middle half of the run.")));

    let column = |name| overlay.by_run(|run| run.series.curve(name));
    charts.push(Chart::new("Kinetic energy", [TIME, "energy, J"], column("kinetic_energy")));
    let mut overlap =
        Chart::new("Overlap", [TIME, "worst overlap, diameters"], column("max_overlap"));
    overlap.levels =
        runs.iter().flat_map(|it| [1.0, IN_FLOW].map(|by| by * it.setup.overlap)).collect();
    charts.push(overlap.noted("Of any step since the last sample. The dashes mark the tolerance, and what a single step may reach."));
    charts.retain(|chart| !chart.lines.is_empty());
    charts
}
