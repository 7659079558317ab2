//! Charts and averages whichever columns of the series a scene has.

use maud::{Markup, html};

use super::overlay::{Overlay, TIME, names};
use super::plot::{Chart, Curve};
use crate::report::numbers::short;
use crate::report::read::Run;

/// A column is left out if it never reaches this share of another of the same wall, body or gauge.
const SLIGHT: f64 = 0.05;
const MOST_LINES: usize = 10;

/// Columns that share a chart.
struct Topic {
    title: &'static str,
    axis: &'static str,
    /// The starts of the columns' names, and their endings.
    owners: fn(&Run) -> Vec<String>,
    endings: &'static [&'static str],
    kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    /// A mean over a window says something of it.
    Level,
    /// It adds up over the run.
    Total,
    /// It is shown as its change since the start.
    Change,
}

const fn topic(
    title: &'static str,
    axis: &'static str,
    owners: fn(&Run) -> Vec<String>,
    endings: &'static [&'static str],
    kind: Kind,
) -> Topic {
    Topic { title, axis, owners, endings, kind }
}

fn regions(run: &Run) -> Vec<String> {
    run.series.owners("packing")
}

/// Every wall wears, but that matters only in a scene with a wear gauge.
fn worn(run: &Run) -> Vec<String> {
    if run.setup.wear.is_empty() { Vec::new() } else { run.setup.walls.clone() }
}

const TOPICS: [Topic; 20] = {
    use Kind::{Change, Level, Total};
    [
        topic("Mixing", "Lacey's index", |it| it.series.owners("index"), &["index"], Level),
        topic("Heap angle", "angle, degrees", |it| it.series.owners("angle"), &["angle"], Level),
        topic(
            "Bulk density",
            "density, kg/m³",
            |it| it.series.owners("angle"),
            &["bulk_density"],
            Level,
        ),
        topic(
            "Temperature",
            "temperature, K",
            |_| vec!["mean".into(), "max".into()],
            &["temperature"],
            Level,
        ),
        topic(
            "Heat",
            "heat so far, J",
            |_| vec!["heat".into()],
            &["generated", "from_walls", "from_fluid", "fed", "removed", "stored"],
            Change,
        ),
        topic("Wall loads", "force, N", |it| it.setup.walls.clone(), &["fx", "fy", "fz"], Level),
        topic(
            "Torque on moving walls",
            "torque, N m",
            |it| it.setup.moving.clone(),
            &["tx", "ty", "tz"],
            Level,
        ),
        topic("Motor torque", "torque, N m", |it| it.series.owners("position"), &["torque"], Level),
        topic(
            "Joint forces",
            "force, N",
            |it| it.series.owners("position"),
            &["fx", "fy", "fz", "force"],
            Level,
        ),
        topic("Power", "power, W", |it| it.series.owners("power"), &["power"], Level),
        topic(
            "Travel of presses",
            "travel, m",
            |it| it.series.owners("travel"),
            &["travel"],
            Total,
        ),
        topic(
            "Travel of bodies",
            "travel, m",
            |it| it.series.owners("qw"),
            &["x", "y", "z"],
            Change,
        ),
        topic(
            "Joint positions",
            "m or radians",
            |it| it.series.owners("position"),
            &["position"],
            Total,
        ),
        topic("Sliding wear", "force times distance, N m", worn, &["sliding"], Total),
        topic("Impact wear", "energy, J", worn, &["impact"], Total),
        topic("Packing", "share of the volume", regions, &["packing"], Level),
        topic("Coordination", "contacts of a grain", regions, &["coordination"], Level),
        topic("Velocity in regions", "velocity, m/s", regions, &["vx", "vy", "vz"], Level),
        topic(
            "Stress in regions",
            "stress, Pa",
            regions,
            &["sxx", "syy", "szz", "sxy", "sxz", "syz"],
            Level,
        ),
        topic(
            "Height of groups",
            "z of the centre of mass, m",
            |it| it.setup.groups.clone(),
            &["z"],
            Total,
        ),
    ]
};

impl Topic {
    fn curve(&self, run: &Run, column: &str) -> Curve {
        let values = run.series.column(column);
        let start = values.first().filter(|_| self.kind == Kind::Change).unwrap_or(&0.0);
        run.series.over_time(values.iter().map(|value| value - start))
    }

    /// The columns that are worth a line.
    fn columns(&self, run: &Run) -> Vec<String> {
        let peak =
            |column: &str| self.curve(run, column).iter().map(|it| it.1.abs()).fold(0.0, f64::max);
        let mut columns = Vec::new();
        for owner in (self.owners)(run) {
            let own: Vec<_> = self
                .endings
                .iter()
                .map(|it| format!("{owner}_{it}"))
                .map(|it| (peak(&it), it))
                .collect();
            let highest = own.iter().map(|it| it.0).fold(0.0, f64::max);
            columns.extend(own.into_iter().filter(|it| it.0 > SLIGHT * highest));
        }
        if columns.len() > MOST_LINES {
            columns.sort_by(|a, b| b.0.total_cmp(&a.0));
        }
        columns.into_iter().map(|it| it.1).collect()
    }
}

pub fn charts(overlay: &Overlay) -> Vec<Chart> {
    let charts = |topic: &Topic| {
        let columns = names(overlay.runs, |run| topic.columns(run));
        let shown = &columns[..columns.len().min(MOST_LINES)];
        let note =
            if shown.len() < columns.len() { "The largest; series.csv has them all." } else { "" };
        let family = overlay
            .family(topic.title, [TIME, topic.axis], shown, |run, column| topic.curve(run, column));
        family.into_iter().map(move |chart| chart.noted(note))
    };
    TOPICS.iter().flat_map(charts).collect()
}

/// A table of each run's means within its `window`.
pub fn means(&Overlay { runs, labels }: &Overlay, window: &dyn Fn(&Run) -> [f64; 2]) -> Markup {
    let levels = TOPICS.iter().filter(|topic| topic.kind == Kind::Level);
    let rows = levels.flat_map(|topic| {
        names(runs, |run| topic.columns(run))
            .into_iter()
            .take(MOST_LINES)
            .map(|column| (column, topic.axis))
    });
    let rows: Vec<_> = rows.collect();
    let windows: Vec<_> = runs.iter().map(window).collect();
    html! {
        @if !rows.is_empty() {
            h2 { "Means" }
            div.wide { table {
                tr {
                    th { "Column" } th { "Quantity" }
                    @for (label, window) in labels.iter().zip(&windows) {
                        th { @if runs.len() > 1 { (label) ", " } (window.map(short).join(" to ")) " s" }
                    }
                }
                @for (column, axis) in &rows {
                    tr {
                        td { (column) } td { (axis) }
                        @for (run, &window) in runs.iter().zip(&windows) {
                            td { (Some(run.series.mean(column, window)).filter(|it| it.is_finite()).map(short).unwrap_or_default()) }
                        }
                    }
                }
            } }
            p.facts { "To choose the time, run " code { "coulee report DIR --window FROM,TO" } "." }
        }
    }
}
