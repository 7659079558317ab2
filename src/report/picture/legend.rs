//! Draws a picture's annotations: the time, a scale bar, and the colour legend.

use super::camera::Margins;
use super::canvas::bytes_of;
use super::colours::{Legend, of_group, on_scale};
use super::image::{INK, Image, LETTER};
use crate::model::round_step;
use crate::report::numbers::short;

const EDGE: usize = 12;
const SWATCH: usize = 16;
const LONGEST_NAME: usize = 16;
const LINE: usize = LETTER[1] + 6;

pub fn margins(legend: &Legend) -> Margins {
    let legend = width_of(legend) as f64;
    Margins { sides: EDGE as f64, top_and_bottom: (EDGE + LINE) as f64, legend }
}

fn width_of(legend: &Legend) -> usize {
    let letters = match legend {
        Legend::None => return 0,
        Legend::Scale { .. } => 8,
        Legend::Names(names) => {
            names.iter().map(|name| name.chars().count()).max().unwrap_or(0).min(LONGEST_NAME)
        }
    };
    SWATCH + EDGE / 2 + letters * LETTER[0] + EDGE
}

pub fn draw(image: &mut Image, time: f64, pixels_per_metre: f64, legend: &Legend) {
    image.write([EDGE, EDGE / 2], &format!("t = {} s", short(time)));
    scale_bar(image, pixels_per_metre);
    let left = image.width.saturating_sub(width_of(legend));
    let swatch = left..left + SWATCH;
    let words = left + SWATCH + EDGE / 2;
    match *legend {
        Legend::None => {}
        Legend::Scale { title, range: [low, high] } => {
            let (top, length) = (image.height / 4, image.height / 2);
            image.write([left, top.saturating_sub(LINE + EDGE)], title);
            for row in 0..=length {
                let colour = bytes_of(on_scale(1.0 - row as f64 / length as f64));
                image.fill(swatch.clone(), top + row..top + row + 1, colour);
            }
            let step = round_step((high - low) / 3.0);
            let ticks = (0..10).map(|tick| ((low / step - 1e-6).ceil() + f64::from(tick)) * step);
            for value in ticks.take_while(|&value| value <= high + 1e-6 * step) {
                let row = top + ((high - value) / (high - low) * length as f64).round() as usize;
                image.fill(left..words - 2, row..row + 1, INK);
                image.write([words, row.saturating_sub(LETTER[1] / 2)], &short(value));
            }
        }
        Legend::Names(names) => {
            let top = image.height.saturating_sub(names.len() * LINE) / 2;
            for (group, name) in names.iter().enumerate() {
                let row = top + group * LINE;
                image.fill(swatch.clone(), row + 2..row + 2 + SWATCH, bytes_of(of_group(group)));
                image.write([words, row], name);
            }
        }
    }
}

fn scale_bar(image: &mut Image, pixels_per_metre: f64) {
    let metres = round_step(0.15 * image.width as f64 / pixels_per_metre);
    let length = ((metres * pixels_per_metre).round() as usize).min(image.width);
    let end = EDGE + length;
    let row = image.height - EDGE - LETTER[1] / 2;
    image.fill(EDGE..end, row - 1..row + 1, INK);
    image.write([end + EDGE / 2, row - LETTER[1] / 2], &format!("{} m", short(metres)));
}
