//! The pictures of a page, and its animation.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{Markup, html};

use crate::Result;
use crate::output::Snapshot;
use crate::report::picture::{is_deep, jpeg};
use crate::report::{Colouring, Cut, Run, Stage, Style};

const SIZE: [u16; 2] = [720, 540];
const MOST_FRAMES: usize = 41;
/// An animation reads about so many grains at most, so that a large run's page comes soon.
const MOST_GRAINS: f64 = 2e7;

fn picture(stage: &mut Stage, snapshot: &Snapshot) -> Result<String> {
    Ok(format!("data:image/jpeg;base64,{}", BASE64_STANDARD.encode(jpeg(&stage.draw(snapshot))?)))
}

/// A deep bed is cut in half, and the caption then says so.
fn staged(run: &Run, glimpses: &[Snapshot], colouring: Colouring) -> (Stage, &'static str) {
    let cut = is_deep(glimpses).then(Cut::default);
    let stage =
        Stage::new(glimpses, &run.setup.groups, Style { cut, ..Style::new(SIZE, colouring) });
    (stage, if cut.is_some() { ", cut in half" } else { "" })
}

fn figure(source: &str, caption: &str) -> Markup {
    html! { figure { img src=(source) alt=(caption); figcaption { (caption) } } }
}

pub fn of_run(run: &Run) -> Result<Markup> {
    let glimpses = Stage::glimpses(run)?;
    let Some(last) = run.reel.count().checked_sub(1) else {
        return Ok(html! { p { "There are no pictures, since the run has written no frame." } });
    };
    let most = run.series.column("grains").iter().copied().fold(0.0, f64::max);
    let numbers = run.reel.spread(((MOST_GRAINS / most) as usize).clamp(2, MOST_FRAMES));
    let ((mut stage, cut), mut film) = (staged(run, &glimpses, Colouring::Speed), Vec::new());
    for &number in &numbers {
        film.push(picture(&mut stage, &run.reel.frame(number)?)?);
    }

    let colouring = if run.setup.groups.len() > 1 { Colouring::Group } else { Colouring::Height };
    let mut whole = Stage::new(&glimpses, &run.setup.groups, Style::new(SIZE, colouring));
    let (first, halfway) = (run.reel.frame(0)?, run.reel.frame(last.div_ceil(2))?);
    let mut stills = vec![figure(&picture(&mut whole, &first)?, "The start")];
    for (colouring, by) in [
        (colouring, if colouring == Colouring::Group { "group" } else { "starting height" }),
        (Colouring::Force, "contact force"),
    ] {
        if last > 0 && !halfway.grains.is_empty() {
            let (mut stage, cut) = staged(run, &glimpses, colouring);
            stage.meet(&first);
            stills.push(figure(&picture(&mut stage, &halfway)?, &format!("By {by}{cut}")));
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

pub fn side_by_side(runs: &[Run], labels: &[String]) -> Result<Markup> {
    let mut figures = Vec::new();
    for (run, label) in runs.iter().zip(labels).filter(|it| it.0.reel.count() > 0) {
        let (mut stage, cut) = staged(run, &Stage::glimpses(run)?, Colouring::Speed);
        let halfway = run.reel.frame(run.reel.count() / 2)?;
        figures.push(figure(&picture(&mut stage, &halfway)?, &format!("{label}{cut}")));
    }
    Ok(html! {
        @if !figures.is_empty() {
            h2 { "Halfway" }
            div.grid.small { @for figure in figures { (figure) } }
        }
    })
}
