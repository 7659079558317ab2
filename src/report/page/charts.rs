//! Chooses the report's charts, and computes the curves of its discharge.

use super::gaps::Gaps;
use super::overlay::{Overlay, TIME, names};
use super::plot::{Chart, Curve};
use super::steady::{Flow, end_of_flow};
use super::{histories, pressure, sieves};
use crate::report::numbers::short;
use crate::report::read::Run;
use crate::simulation::IN_FLOW;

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

/// The time over which a run's means are taken by default: that of its first steady flow, or else its
/// second half.
pub fn usual_window(run: &Run) -> [f64; 2] {
    let steady = |outlet: &String| match Flow::of(&discharge(run, outlet)) {
        Flow::Steady { window, .. } => Some(window),
        Flow::Unsteady(_) => None,
    };
    outlets(run).iter().find_map(steady).unwrap_or([0.5 * run.time(), run.time()])
}

pub fn all(overlay: &Overlay, window: &dyn Fn(&Run) -> [f64; 2], gaps: &mut Gaps) -> Vec<Chart> {
    let runs = overlay.runs;
    let mut charts =
        overlay.family("Discharge", [TIME, "mass, kg"], &names(runs, outlets), discharge);
    if let ([run], [chart]) = (runs, &mut charts[..]) {
        for line in &mut chart.lines {
            line.label +=
                &flow(run, &line.label).map(|flow| format!(": {flow}")).unwrap_or_default();
        }
        chart.note =
            "A rate is the mean over the steadiest part of the flow, with its 95% interval.".into();
    }
    charts.extend(sieves::charts(overlay));
    charts.extend(histories::charts(overlay));
    charts.push(pressure::by_height(overlay, gaps));
    charts.extend(pressure::on_walls(overlay, window));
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
