//! Draws the report's pictures and its animation.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use maud::{Markup, html};

use super::gaps::Gaps;
use crate::Result;
use crate::io::results::{Snapshot, Solid};
use crate::report::numbers::short;
use crate::report::picture::{Cast, Colouring, Cut, Image, Stage, Style, is_deep, jpeg};
use crate::report::read::Run;

const SIZE: [u16; 2] = [720, 540];
const MOST_FRAMES: usize = 41;
/// An animation draws at most about this many grains, so that a large run's report is quick.
const MOST_GRAINS: usize = 20_000_000;
/// Grains are also shown by size if the largest is this many times the smallest.
const GRADED: f64 = 1.5;
/// A triangle takes as long to draw as this many grains.
const TRIANGLE: usize = 5;

fn picture(stage: &mut Stage, snapshot: &Snapshot) -> Result<String> {
    source(&stage.draw(snapshot))
}

fn source(image: &Image) -> Result<String> {
    Ok(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg(image)?)))
}

/// Sets up the view, and returns a suffix for its caption. A deep bed is cut in half.
fn staged(run: &Run, sample_frames: &[Snapshot], colouring: Colouring) -> (Stage, &'static str) {
    let cut = is_deep(sample_frames).then(Cut::default);
    let stage =
        Stage::new(sample_frames, Cast::of_run(run), Style { cut, ..Style::new(SIZE, colouring) });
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
    let usual = Colouring::usual(run);
    let sizes = || sample_frames.iter().flat_map(|it| &it.grains).map(Solid::size);
    let others = [
        (Colouring::Speed, true),
        (Colouring::Group, run.setup.groups.len() > 1),
        (Colouring::Height, usual == Colouring::Speed),
        (Colouring::Size, sizes().fold(0.0, f64::max) > GRADED * sizes().fold(f64::MAX, f64::min)),
        (Colouring::Force, true),
    ];
    let others = others.into_iter().filter(|&(it, is_shown)| is_shown && it != usual);
    let mut others: Vec<_> =
        others.map(|(it, _)| (staged(run, &sample_frames, it).0, it)).collect();
    let (mut main, cut) = staged(run, &sample_frames, usual);
    let at_start = if usual == Colouring::Speed { Colouring::Height } else { usual };
    let mut whole = Stage::new(&sample_frames, Cast::of_run(run), Style::new(SIZE, at_start));
    let halfway = run.frames.frame(last.div_ceil(2))?;
    let load = 1 + halfway.grains.len() + TRIANGLE * halfway.facets.len();
    let (mut film, mut stills) = (Vec::new(), Vec::new());
    for number in run.frames.spread((MOST_GRAINS / load).clamp(3, MOST_FRAMES)) {
        let snapshot = run.frames.frame(number)?;
        film.push(picture(&mut main, &snapshot)?);
        if number == 0 {
            stills.push(figure(&picture(&mut whole, &snapshot)?, "The start"));
        }
        if snapshot.time < halfway.time {
            others.iter_mut().for_each(|it| it.0.meet(&snapshot));
        }
    }
    for (stage, by) in &mut others {
        if last > 0 && !halfway.grains.is_empty() {
            stills.push(figure(&picture(stage, &halfway)?, &format!("By {}{cut}", by.in_words())));
        }
    }
    for gauge in run.setup.wear.iter().chain(&run.setup.triangles) {
        let Some(map) = run.map(gauge)? else { continue };
        let (quantity, unit) = map.title.split_once(", ").unwrap_or((map.title, ""));
        let caption = format!("{gauge}: the highest {quantity} is {} {unit}", short(map.highest()));
        stills.push(figure(&source(&map.draw(run.time(), Style::new(SIZE, usual)))?, &caption));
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
        let (mut stage, cut) = staged(run, &Stage::sample_frames(run)?, Colouring::usual(run));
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
