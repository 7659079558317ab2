//! Lays the curves of several runs over each other.

use super::plot::{Chart, Curve, Line};
use crate::report::read::Run;

pub const TIME: &str = "time, s";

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

pub struct Overlay<'a> {
    pub runs: &'a [Run],
    pub labels: &'a [String],
}

impl Overlay<'_> {
    pub fn by_run(&self, curve: impl Fn(&Run) -> Curve) -> Vec<Line> {
        let line = |(colour, (run, label)): (usize, (&Run, &String))| {
            let label = if self.runs.len() == 1 { String::new() } else { label.clone() };
            Line { label, colour, curve: curve(run) }
        };
        self.runs.iter().zip(self.labels).enumerate().map(line).collect()
    }

    /// A single run gets one chart, with a line for each name. Several runs get a chart for each
    /// name.
    pub fn family(
        &self,
        title: &str,
        axes: [&'static str; 2],
        names: &[String],
        curve: impl Fn(&Run, &str) -> Curve,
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
