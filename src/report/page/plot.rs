//! Draws a chart as SVG. Names stay outside the SVG, in the page's own text.

use maud::{Markup, PreEscaped, html};
use plotters::prelude::*;

use crate::report::numbers::short;

const SIZE: (u32, u32) = (560, 340);
/// A long curve is thinned to the lowest and the highest point of each of this many stretches.
const STRETCHES: usize = 600;
/// Larger values would overflow the arithmetic of an axis.
const HUGE: f64 = 1e100;
const INK: RGBColor = RGBColor(70, 76, 88);

pub type Curve = Vec<(f64, f64)>;

pub struct Line {
    pub label: String,
    pub colour: usize,
    pub curve: Curve,
}

pub struct Chart {
    title: String,
    axes: [&'static str; 2],
    pub lines: Vec<Line>,
    /// The y values to mark with dashed lines.
    pub levels: Vec<f64>,
    pub note: String,
}

fn colour(number: usize) -> RGBColor {
    let colorous::Color { r, g, b } = colorous::TABLEAU10[number % colorous::TABLEAU10.len()];
    RGBColor(r, g, b)
}

pub fn swatch(number: usize) -> Markup {
    let RGBColor(red, green, blue) = colour(number);
    html! { span.swatch style=(format!("background:rgb({red},{green},{blue})")) {} }
}

fn thinned(curve: &[(f64, f64)]) -> Curve {
    if curve.len() <= 2 * STRETCHES {
        return curve.into();
    }
    let extremes = |stretch: &[(f64, f64)]| {
        let by_height = |a: &usize, b: &usize| stretch[*a].1.total_cmp(&stretch[*b].1);
        let mut places =
            [(0..stretch.len()).min_by(by_height), (0..stretch.len()).max_by(by_height)];
        places.sort_unstable();
        places.map(|place| stretch[place.unwrap_or(0)])
    };
    curve.chunks(curve.len().div_ceil(STRETCHES)).flat_map(extremes).collect()
}

/// The range of an axis. It includes zero unless zero is far from the values, and is never empty.
fn axis(values: impl Iterator<Item = f64> + Clone, headroom: f64) -> std::ops::Range<f64> {
    let low = values.clone().fold(HUGE, f64::min);
    let high = values.fold(-HUGE, f64::max);
    let is_far = high - low < 0.2 * high.abs() && high - low > 1e-2 * high.abs();
    let (low, high) = if is_far { (low, high) } else { (low.min(0.0), high.max(0.0)) };
    if high - low > HUGE.recip() { low..high + headroom * (high - low) } else { 0.0..1.0 }
}

/// The label of a tick on an axis that spans some of these units. A tick at zero may miss it by rounding.
fn tick(value: f64, unit: f64) -> String {
    short(if value.abs() < 1e-9 * unit { 0.0 } else { value })
}

impl Chart {
    pub fn new(title: &str, axes: [&'static str; 2], mut lines: Vec<Line>) -> Self {
        for line in &mut lines {
            line.curve.retain(|(x, y)| x.abs() < HUGE && y.abs() < HUGE);
        }
        lines.retain(|line| !line.curve.is_empty());
        Self { title: title.into(), axes, lines, levels: Vec::new(), note: String::new() }
    }

    pub fn noted(self, note: &str) -> Self {
        Self { note: note.into(), ..self }
    }

    pub fn figure(&self) -> Markup {
        let mut svg = String::new();
        let drawn = self.draw(&mut svg).map_err(|cause| cause.to_string());
        html! {
            figure.chart {
                h3 { (self.title) }
                @match drawn {
                    Ok(()) => (PreEscaped(svg)),
                    Err(cause) => p.bad { "This could not be drawn: " (cause) },
                }
                figcaption {
                    @for line in self.lines.iter().filter(|line| !line.label.is_empty()) {
                        span.key { (swatch(line.colour)) (line.label) } " "
                    }
                    @if !self.note.is_empty() { p { (self.note) } }
                }
            }
        }
    }

    fn draw(&self, svg: &mut String) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let points = self.lines.iter().flat_map(|line| &line.curve);
        let levels = self.levels.iter().copied().filter(|level| level.abs() < HUGE);
        let across = axis(points.clone().map(|point| point.0), 0.0);
        let up = axis(points.map(|point| point.1).chain(levels.clone()), 0.05);
        // Plotters gives a tiny range no ticks, so each axis counts in a power of ten of its own.
        let [wide, tall] =
            [&across, &up].map(|it| 10_f64.powf((it.end - it.start).log10().floor()));
        let across = across.start / wide..across.end / wide;
        let up = up.start / tall..up.end / tall;
        let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        let mut chart = ChartBuilder::on(&area)
            .margin(8)
            .margin_right(22)
            .x_label_area_size(44)
            .y_label_area_size(74)
            .build_cartesian_2d(across.clone(), up)?;
        chart
            .configure_mesh()
            .max_light_lines(0)
            .bold_line_style(RGBColor(230, 232, 236))
            .axis_style(INK)
            .label_style(("sans-serif", 16).into_font().color(&INK))
            .x_labels(7)
            .y_labels(7)
            .x_label_formatter(&|x| tick(x * wide, wide))
            .y_label_formatter(&|y| tick(y * tall, tall))
            .x_desc(self.axes[0])
            .y_desc(self.axes[1])
            .draw()?;
        for level in levels {
            let ends = [across.start, across.end].map(|x| (x, level / tall));
            chart.draw_series(DashedLineSeries::new(ends, 6, 5, INK.into()))?;
        }
        for Line { colour: number, curve, .. } in &self.lines {
            let points = thinned(curve).into_iter().map(|(x, y)| (x / wide, y / tall));
            let line = LineSeries::new(points, colour(*number).filled().stroke_width(2));
            chart.draw_series(line.point_size(if curve.len() < 3 { 3 } else { 0 }))?;
        }
        area.present()
    }
}

#[cfg(test)]
mod tests {
    use super::{Chart, Line};

    #[test]
    fn a_tick_at_zero_reads_zero() {
        for step in 1..60 {
            let low = -0.013 * f64::from(step);
            let line = Line {
                label: String::new(),
                colour: 0,
                curve: vec![(low, low), (low + 1.1, low + 1.7)],
            };
            let figure = Chart::new("", ["", ""], vec![line]).figure().0;
            assert!(figure.contains("\n0\n") && !figure.contains("e-1"), "{low}");
        }
    }
}
