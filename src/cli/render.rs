//! `coulee render` draws a run's frames. `coulee check` shares its picture options.

use std::path::{Path, PathBuf};

use super::arguments::output_paths;
use super::progress::Progress;
use super::terminal::{Exit, print};
use crate::io::results::{self, PICTURES};
use crate::report::{Cast, Colouring, Cut, Film, Run, Stage, Style, View, write_png};
use crate::scene::suggestion;
use crate::simulation::memory::free_memory;
use crate::{Error, Result};

pub const EXAMPLES: &str = "\
Examples:
  coulee render hopper-out --cut
  coulee render wear-chute-out --map worn
  coulee render hopper-out --cut=y=0.02 --colour force --view front --size 1920x1080";

const SIDES: std::ops::RangeInclusive<u16> = 200..=4096;
/// The memory per pixel, for the samples that it is averaged from and the images made of them.
const PIXEL_BYTES: u64 = 80;

#[derive(clap::Args)]
pub struct Arguments {
    /// The results of a run, finished or not
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,
    /// The folder for the pictures [default: DIR/pictures]
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    #[arg(value_parser = output_paths())]
    out: Option<PathBuf>,
    /// Draw the wall of a wear or triangle gauge instead, as GAUGE.png
    #[arg(long, value_name = "GAUGE")]
    map: Option<String>,
    #[command(flatten)]
    style: StyleArguments,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Picture options")]
pub struct StyleArguments {
    /// What the colour of a grain shows [default: temperature or group if there are any, or else speed]
    #[arg(long, visible_alias = "color", value_enum, value_name = "BY")]
    colour: Option<Colouring>,
    /// The values at the ends of the colour scale [default: to suit the run]
    #[arg(long, value_name = "LOW,HIGH", value_parser = range, allow_hyphen_values = true)]
    range: Option<[f64; 2]>,
    /// Leave out the grains on the near side of a plane: half, x, y, z, or such as y=0.1
    #[arg(long, value_name = "PLANE", num_args = 0..=1, default_missing_value = "half")]
    #[arg(require_equals = true)]
    cut: Option<Cut>,
    /// front, side, top, or degrees round z from the front and above the horizon, such as 30,20
    #[arg(long, value_name = "FROM", allow_hyphen_values = true)]
    view: Option<View>,
    /// In pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", value_parser = size, default_value = "1200x900")]
    size: [u16; 2],
}

impl StyleArguments {
    pub fn style(&self, usual: Colouring) -> Result<Style> {
        let Self { colour, range, cut, view, size: size @ [width, height] } = *self;
        let bytes = PIXEL_BYTES * u64::from(width) * u64::from(height);
        let (free, limit) = free_memory(0);
        if bytes > free {
            return Err(Error::input(format!(
                "a picture of {width}x{height} takes {} MB, more than the {} MB of {limit}; give a smaller --size",
                bytes >> 20,
                free >> 20
            )));
        }
        Ok(Style { size, colouring: colour.unwrap_or(usual), range, view, cut })
    }
}

fn pair<T: std::str::FromStr>(text: &str, between: char) -> Option<[T; 2]> {
    let (first, second) = text.split_once(between)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

pub fn range(text: &str) -> std::result::Result<[f64; 2], &'static str> {
    let range =
        pair(text, ',').filter(|[low, high]: &[f64; 2]| low < high && (high - low).is_finite());
    range.ok_or("write two rising numbers, such as 0,0.5")
}

fn size(text: &str) -> std::result::Result<[u16; 2], String> {
    pair(text, 'x').filter(|size| size.iter().all(|side| SIDES.contains(side))).ok_or_else(|| {
        format!("write such as 1920x1080, with each from {} to {}", SIDES.start(), SIDES.end())
    })
}

pub fn run(Arguments { folder, out, map, style }: &Arguments) -> Result<Exit> {
    let run = Run::open(folder)?;
    let style = style.style(Colouring::usual(&run))?;
    let out = out.clone().unwrap_or_else(|| folder.join(PICTURES));
    if let Some(gauge) = map {
        return draw_map(&run, gauge, style, &out);
    }
    let count = run.frames.count();
    let name = folder.display();
    if count == 0 {
        return Err(Error::input(format!(
            "{name} holds no frame; run the scene without --no-report, or with output.frame_every"
        )));
    }
    if style.colouring == Colouring::Group && run.setup.groups.is_empty() {
        return Err(Error::input(format!(
            "the scene of {name} names no group; give its grains a `group`, or choose another --colour"
        )));
    }
    if style.colouring == Colouring::Temperature && !run.has_heat() {
        return Err(Error::input(format!(
            "the scene of {name} has no heat; give its materials a `heat_capacity`, or choose another --colour"
        )));
    }
    let mut stage = Stage::new(&Stage::sample_frames(&run)?, Cast::of_run(&run), style);
    results::prepare_pictures(&out)?;
    let mut film = Film::default();
    let mut progress = Progress::new(run.time(), false);
    for number in 0..count {
        let snapshot = run.frames.frame(number)?;
        let image = stage.draw(&snapshot);
        let path = out.join(results::picture_name(number));
        rayon::join(|| write_png(&path, &image), || film.add(&image)).0?;
        progress.update(snapshot.time, snapshot.grains.len() as u64);
    }
    progress.clear();
    film.write(&out.join(results::ANIMATION))?;
    print(&format!("wrote {count} pictures and {} in {}\n", results::ANIMATION, out.display()))?;
    Ok(Exit::Done)
}

fn draw_map(run: &Run, gauge: &str, style: Style, out: &Path) -> Result<Exit> {
    let map = run.map(gauge)?.ok_or_else(|| {
        let known: Vec<_> =
            run.setup.wear.iter().chain(&run.setup.triangles).map(String::as_str).collect();
        let cure = if known.contains(&gauge) {
            "let the run end first".into()
        } else {
            suggestion(gauge, &known)
        };
        Error::input(format!(
            "{} holds no map of a wear or triangle gauge `{gauge}`; {cure}",
            run.folder.display()
        ))
    })?;
    std::fs::create_dir_all(out).map_err(|cause| Error::output(out, cause))?;
    let path = out.join(format!("{gauge}.png"));
    write_png(&path, &map.draw(run.time(), style))?;
    print(&format!("wrote {}\n", path.display()))?;
    Ok(Exit::Done)
}
