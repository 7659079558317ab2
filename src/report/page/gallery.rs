//! Draws the report's pictures and its animation.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, html};

use super::gaps::Gaps;
use crate::Result;
use crate::io::results::Snapshot;
use crate::report::picture::{Colouring, Cut, Stage, Style, is_deep, jpeg};
use crate::report::read::Run;

const SIZE: [u16; 2] = [720, 540];
const MOST_FRAMES: usize = 41;
/// An animation draws at most about this many grains, so that a large run's report is quick.
const MOST_GRAINS: usize = 20_000_000;
/// A triangle takes as long to draw as this many grains.
const TRIANGLE: usize = 5;

fn picture(stage: &mut Stage, snapshot: &Snapshot) -> Result<String> {
    Ok(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg(&stage.draw(snapshot))?)))
}

/// Sets up the view, and returns a suffix for its caption. A deep bed is cut in half.
fn staged(run: &Run, sample_frames: &[Snapshot], colouring: Colouring) -> (Stage, &'static str) {
    let cut = is_deep(sample_frames).then(Cut::default);
    let stage =
        Stage::new(sample_frames, &run.setup.groups, Style { cut, ..Style::new(SIZE, colouring) });
    (stage, if cut.is_some() { ", cut in half" } else { "" })
}

fn figure(source: &str, caption: &str) -> Markup {
    html! { figure { img src=(source) alt=(caption); figcaption { (caption) } } }
}

pub fn of_run(run: &Run) -> Result<Markup> {
    let sample_frames = Stage::sample_frames(run)?;
    let Some(last) = run.frames.count().checked_sub(1) else {
        return Ok(html! { p { "There are no pictures, since the run has written no frame." } });
    };
    let (colouring, by) = match run.setup.groups.len() {
        0 | 1 => (Colouring::Height, "starting height"),
        _ => (Colouring::Group, "group"),
    };
    let [(mut by_speed, cut), (mut by_origin, _), (mut by_force, _)] =
        [Colouring::Speed, colouring, Colouring::Force].map(|it| staged(run, &sample_frames, it));
    let mut whole = Stage::new(&sample_frames, &run.setup.groups, Style::new(SIZE, colouring));

    let halfway = run.frames.frame(last.div_ceil(2))?;
    let load = 1 + halfway.grains.len() + TRIANGLE * halfway.facets.len();
    let (mut film, mut stills) = (Vec::new(), Vec::new());
    for number in run.frames.spread((MOST_GRAINS / load).clamp(3, MOST_FRAMES)) {
        let snapshot = run.frames.frame(number)?;
        film.push(picture(&mut by_speed, &snapshot)?);
        if number == 0 {
            stills.push(figure(&picture(&mut whole, &snapshot)?, "The start"));
        }
        if snapshot.time < halfway.time {
            by_origin.meet(&snapshot);
        }
    }
    for (stage, by) in [(&mut by_origin, by), (&mut by_force, "contact force")] {
        if last > 0 && !halfway.grains.is_empty() {
            stills.push(figure(&picture(stage, &halfway)?, &format!("By {by}{cut}")));
        }
    }
    Ok(html! {
        h2 { "Pictures" }
        div.grid {
            figure.player {
                @for (place, source) in film.iter().enumerate() {
                    img src=(source) alt="A frame of the run" hidden[place != film.len() / 2];
                }
                figcaption {
                    button type="button" { "Pause" }
                    input type="range" min="0" max=(film.len() - 1) value="0" aria-label="Frame";
                    "The run" (cut)
                }
            }
            @for still in stills { (still) }
        }
    })
}

pub fn side_by_side(runs: &[Run], labels: &[String], gaps: &mut Gaps) -> Markup {
    let halfway = |(run, label): (&Run, &String)| {
        let (mut stage, cut) = staged(run, &Stage::sample_frames(run)?, Colouring::Speed);
        let snapshot = run.frames.frame(run.frames.count() / 2)?;
        Ok(figure(&picture(&mut stage, &snapshot)?, &format!("{label}{cut}")))
    };
    let drawn = runs.iter().zip(labels).filter(|it| it.0.frames.count() > 0);
    let figures: Vec<_> = drawn.map(|it| gaps.unless_lost(halfway(it))).collect();
    html! {
        @if !figures.is_empty() {
            h2 { "Halfway" }
            div.grid.small { @for figure in figures { (figure) } }
        }
    }
}
