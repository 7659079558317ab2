//! Writes the report as one self-contained HTML page. Maud escapes all text from a scene.

mod charts;
mod gallery;
mod gaps;
mod histories;
mod overlay;
mod plot;
mod pressure;
mod sieves;
mod steady;
mod verdict;

use std::io::Write;
use std::path::Path;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use self::gaps::Gaps;
use self::overlay::Overlay;
use self::verdict::Verdict;
use super::numbers::short;
use super::read::Run;
use crate::Result;
use crate::io::files::write_whole;

/// The content security policy forbids the browser to fetch anything.
const POLICY: &str =
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

/// Writes the report, overlaying the runs if there are several. Returns a warning for each part
/// that it had to leave out. Means are taken within `window`, if one is given.
pub fn write_page(runs: &[Run], window: Option<[f64; 2]>, path: &Path) -> Result<Vec<String>> {
    let labels = labels(runs);
    let mut gaps = Gaps::default();
    let (title, top, pictures) = match runs {
        [run] => (run.setup.scene.clone(), one_run(run), gaps.unless_lost(gallery::of_run(run))),
        _ => (
            format!("{} runs compared", runs.len()),
            comparison(runs, &labels),
            gallery::side_by_side(runs, &labels, &mut gaps),
        ),
    };
    let overlay = Overlay { runs, labels: &labels };
    let window = |run: &Run| {
        window.map_or_else(
            || charts::usual_window(run),
            |it| it.map(|time| time.clamp(0.0, run.time())),
        )
    };
    let charts = charts::all(&overlay, &window, &mut gaps);
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · coulee" }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                (top)
                @for gap in &gaps.0 { p.bad { "Warning: " (gap) } }
                (pictures)
                @if !charts.is_empty() {
                    h2 { "Measurements" }
                    div.grid { @for chart in &charts { (chart.figure()) } }
                }
                (histories::means(&overlay, &window))
                (scenes(runs, &labels))
                script { (PreEscaped(include_str!("player.js"))) }
            }
        }
    };
    write_whole(path, |file| file.write_all(page.0.as_bytes())).and(Ok(gaps.0))
}

/// Labels the runs by their overrides if those tell them apart, or else by their folders.
fn labels(runs: &[Run]) -> Vec<String> {
    let differences = |run: &Run| {
        let own = run.setup.overrides.iter();
        let own = own.filter(|&set| runs.iter().any(|other| !other.setup.overrides.contains(set)));
        own.map(|(key, value)| format!("{key}={value}")).collect::<Vec<_>>().join(", ")
    };
    let are_distinct = |labels: &Vec<String>| {
        let mut each = labels.iter().enumerate();
        each.all(|(place, label)| !label.is_empty() && !labels[..place].contains(label))
    };
    [runs.iter().map(differences).collect(), runs.iter().map(Run::name).collect()]
        .into_iter()
        .find(are_distinct)
        .unwrap_or_else(|| runs.iter().map(|run| run.folder.display().to_string()).collect())
}

fn one_run(run: &Run) -> Markup {
    let most = run.series.column("grains").iter().copied().fold(0.0, f64::max);
    html! {
        p.facts {
            (short(run.time())) " s of " @if most > 0.0 { "up to " (most) " grains" } @else { "motion" }
            " on " (run.setup.backend) " (" (run.setup.device) ")"
            @if let Some(ending) = &run.ending {
                ", in " (ending.steps) " steps and " (short(ending.wall_seconds)) " s"
            }
            ", by coulee " (run.setup.coulee)
        }
        (Verdict::of(run).in_full(run))
    }
}

fn comparison(runs: &[Run], labels: &[String]) -> Markup {
    let outlets = overlay::names(runs, charts::outlets);
    html! {
        div.wide { table {
            tr {
                th { "Run" } th { "Verdict" }
                @for outlet in &outlets { th { "Steady rate at " (outlet) } }
                th { "Worst overlap" } th { "Simulated, s" } th { "Stepping, s" }
            }
            @for (number, (run, label)) in runs.iter().zip(labels).enumerate() {
                tr {
                    td { (plot::swatch(number)) (label) }
                    td { (Verdict::of(run).in_brief()) }
                    @for outlet in &outlets {
                        td { @if let Some(flow) = charts::flow(run, outlet) { (flow) } }
                    }
                    td { (short(verdict::worst_overlap(run))) }
                    td { (short(run.time())) }
                    td { (run.ending.as_ref().map(|it| short(it.wall_seconds)).unwrap_or_default()) }
                }
            }
        } }
    }
}

fn scenes(runs: &[Run], labels: &[String]) -> Markup {
    let scene = |run: &Run| {
        html! {
            @for (key, value) in &run.setup.overrides { p { code { "--set " (key) "=" (value) } } }
            pre.scene { (run.setup.text) }
        }
    };
    html! {
        @if let [run] = runs {
            h2 { "The scene" } (scene(run))
        } @else {
            h2 { "Each run" }
            @for (run, label) in runs.iter().zip(labels) {
                details { summary { (label) } (one_run(run)) (scene(run)) }
            }
        }
    }
}
