//! Accumulates the gauge readings of accepted epochs, and turns them into time averages in SI
//! units.

use serde::{Deserialize, Serialize};

use super::heaps;
use super::mixing::lacey_index;
use super::observed::Reading;
use crate::backend::{Plan, Status};
use crate::model::{Array, Gauge, GaugeKind, Model, Readings, Units, Values};
use crate::physics::gauge::{CELL_CONTACTS, PER_MOMENT, PER_WEAR};

/// The quantities of a gauge cell, and the number of components of each.
const CELL: [(&str, usize); 5] =
    [("grains", 1), ("packing", 1), ("coordination", 1), ("velocity", 3), ("stress", 6)];
const TRIANGLE: [(&str, usize); 2] = [("pressure", 1), ("shear", 3)];
const WORN: [(&str, usize); 3] = [("sliding", 1), ("impact", 1), ("depth", 1)];
const CELL_COLUMNS: [&str; 12] = [
    "grains",
    "packing",
    "coordination",
    "vx",
    "vy",
    "vz",
    "sxx",
    "syy",
    "szz",
    "sxy",
    "sxz",
    "syz",
];

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct GaugeMeans {
    /// The time integral of each reading since its gauge was last read. Flows and wear are summed since
    /// the start instead, and a momentary gauge keeps only its latest reading.
    sums: Vec<f64>,
    /// When each gauge was last read.
    since: Vec<f64>,
    /// The values that each gauge then showed in the series.
    shown: Vec<Vec<f64>>,
}

/// The measurements of a grid or triangle gauge: the values of each cell or triangle in turn.
pub struct Field<'a> {
    pub gauge: &'a Gauge,
    pub values: Vec<f64>,
}

impl Field<'_> {
    /// An array for each quantity, as the gauge's file has them. A grid's are indexed by z, y and x.
    pub fn arrays(&self) -> Vec<Array> {
        let [x, y, z] = self.gauge.counts.map(|count| count as usize);
        let (items, quantities) = match self.gauge.kind {
            GaugeKind::Triangles => (vec![x], &TRIANGLE[..]),
            GaugeKind::Wear => (vec![x], &WORN[..]),
            _ => (vec![z, y, x], &CELL[..]),
        };
        let stride = quantities.iter().map(|it| it.1).sum::<usize>();
        let mut first = 0;
        let array = |&(name, components): &(&str, usize)| {
            let mut order: Vec<_> = (first..first + components).collect();
            first += components;
            // VTK orders the off-diagonal components of a symmetric tensor as xy, yz, xz.
            if components == 6 {
                order.swap(4, 5);
            }
            let values =
                self.values.chunks(stride).flat_map(|part| order.iter().map(|&at| part[at]));
            Array::new(name, &items, components, Values::Reals(values.collect()))
        };
        quantities.iter().map(array).collect()
    }
}

impl Gauge {
    pub fn is_on_triangles(&self) -> bool {
        matches!(self.kind, GaugeKind::Triangles | GaugeKind::Wear)
    }

    /// Whether it gives means over time, rather than totals or the present state.
    fn takes_means(&self) -> bool {
        matches!(self.kind, GaugeKind::Cells | GaugeKind::Bands | GaugeKind::Triangles)
    }

    /// Whether the gauge has too many parts for the series, and is written to its own files.
    pub fn is_field(&self) -> bool {
        self.is_on_triangles()
            || self.kind == GaugeKind::Cells && self.direction != Default::default()
    }
}

impl GaugeMeans {
    /// Starts from the survey of the starting state, on which no force has acted yet.
    pub fn new(model: &Model, plan: &Plan, status: &Status) -> Self {
        let count = model.gauges.len();
        let mut gauge_means =
            Self { sums: vec![0.0; model.readings()], since: vec![0.0; count], shown: Vec::new() };
        gauge_means.add(model, plan, &status.readings, 1.0);
        let first = |gauge: &Gauge| {
            if gauge.is_field() { Vec::new() } else { gauge_means.take(model, gauge, 1.0) }
        };
        gauge_means.shown = model.gauges.iter().map(first).collect();
        for gauge in model.gauges.iter().filter(|gauge| gauge.is_field()) {
            gauge_means.sums[gauge.readings()].fill(0.0);
        }
        gauge_means
    }

    /// Adds an epoch's readings. The grains at its end stand for all of its `seconds`.
    pub fn add(&mut self, model: &Model, plan: &Plan, readings: &Readings, seconds: f64) {
        for gauge in model.gauges.iter().filter(|gauge| gauge.is_momentary()) {
            self.sums[gauge.readings()].fill(0.0);
        }
        for (_, index, value) in weighted(model, plan, readings, seconds) {
            self.sums[index] += value;
        }
    }

    /// Adds that many more epochs like this one, in which nothing moves.
    pub fn repeat(
        &mut self,
        model: &Model,
        plan: &Plan,
        readings: &Readings,
        seconds: f64,
        times: f64,
    ) {
        for (gauge, index, value) in weighted(model, plan, readings, seconds) {
            self.sums[index] += if gauge.takes_means() { times * value } else { 0.0 };
        }
    }

    /// Returns a gauge's means over the last `seconds`, and restarts its averaging.
    fn take(&mut self, model: &Model, gauge: &Gauge, seconds: f64) -> Vec<f64> {
        let values = self.means(model, gauge, seconds);
        if gauge.takes_means() {
            self.sums[gauge.readings()].fill(0.0);
        }
        values
    }

    fn means(&self, model: &Model, gauge: &Gauge, seconds: f64) -> Vec<f64> {
        let sums = &self.sums[gauge.readings()];
        let units = model.units;
        let newtons = units.kilograms * units.metres / seconds;
        let area_of = |triangle: usize| {
            let [a, b, c] = model.bvh.triangles[gauge.first_triangle as usize + triangle].corners;
            0.5 * (b - a).cross(c - a).length() * units.metres.powi(2)
        };
        let mut values = Vec::new();
        let stride = if matches!(gauge.kind, GaugeKind::Mixing | GaugeKind::Heap) {
            sums.len()
        } else {
            gauge.stride()
        };
        for (part, sums) in sums.chunks(stride).enumerate() {
            match gauge.kind {
                GaugeKind::Cells => values.extend(cell(sums, gauge.sizes[0], seconds, units)),
                GaugeKind::Flow => values.extend([sums[0], sums[1] * units.kilograms]),
                GaugeKind::Groups => {
                    let anchor = units.point_in_metres(gauge.zone.anchor);
                    values.push(sums[0] * units.kilograms);
                    values.extend((0..3).map(|axis| {
                        anchor[axis] + sums[1 + axis] / sums[0] / PER_MOMENT * units.metres
                    }));
                }
                GaugeKind::Bands => {
                    let up = gauge.direction.unit();
                    let area = gauge.sizes[part];
                    let down = -(up.x * sums[1] + up.y * sums[2] + up.z * sums[3]);
                    values.extend([sums[0], down].map(|impulse| ratio(impulse * newtons, area)));
                }
                GaugeKind::Triangles => {
                    values.extend(sums.iter().map(|impulse| impulse * newtons / area_of(part)))
                }
                GaugeKind::Wear => {
                    let [sliding, impact] = [sums[0], sums[1]].map(|it| it * units.joules());
                    values.extend([sliding, impact, gauge.sizes[0] * sliding / area_of(part)]);
                }
                GaugeKind::Mixing => values.push(lacey_index(sums, gauge.groups as usize)),
                GaugeKind::Heap => values.extend(heaps::measure(gauge, sums, units)),
            }
        }
        values
    }

    /// The series columns at `time` of every gauge that is not a field.
    pub fn sample(&mut self, model: &Model, time: f64) -> Vec<Reading> {
        let mut readings = Vec::new();
        for (index, gauge) in model.gauges.iter().enumerate().filter(|it| !it.1.is_field()) {
            let seconds = time - std::mem::replace(&mut self.since[index], time);
            if seconds > 0.0 {
                self.shown[index] = self.take(model, gauge, seconds);
            }
            let names = columns(model, gauge).into_iter();
            readings.extend(
                names.zip(&self.shown[index]).map(|(name, &value)| Reading { name, value }),
            );
        }
        readings
    }

    /// The means of each field gauge since its averaging began, if any time has passed. It begins
    /// anew if `restarts`.
    pub fn fields<'a>(&mut self, model: &'a Model, time: f64, restarts: bool) -> Vec<Field<'a>> {
        let fields = (0..model.gauges.len()).filter(|&index| model.gauges[index].is_field());
        fields.filter_map(|index| self.field(model, index, time, restarts)).collect()
    }

    /// The same for one gauge.
    pub fn field<'a>(
        &mut self,
        model: &'a Model,
        index: usize,
        time: f64,
        restarts: bool,
    ) -> Option<Field<'a>> {
        let gauge = &model.gauges[index];
        let seconds = time - self.since[index];
        (seconds > 0.0).then(|| {
            if !restarts {
                return Field { gauge, values: self.means(model, gauge, seconds) };
            }
            self.since[index] = time;
            Field { gauge, values: self.take(model, gauge, seconds) }
        })
    }
}

/// Each reading of an epoch with its gauge and its index, as it adds to the time integrals.
fn weighted<'a>(
    model: &'a Model,
    plan: &Plan,
    readings: &'a Readings,
    seconds: f64,
) -> impl Iterator<Item = (&'a Gauge, usize, f64)> {
    let speed = plan.criteria.per_speed.recip();
    let moving = seconds * speed;
    let of_cells: [f64; CELL_CONTACTS + 1] =
        [seconds, seconds, seconds, moving, moving, moving, plan.step.seconds];
    readings.iter().map(move |(index, reading)| {
        let gauge = &model.gauges[model.gauges.partition_point(|it| it.first <= index) - 1];
        let weight = match gauge.kind {
            GaugeKind::Cells => {
                *of_cells.get((index - gauge.first) % GaugeKind::Cells.stride()).unwrap_or(&speed)
            }
            GaugeKind::Bands | GaugeKind::Triangles => speed,
            GaugeKind::Wear => speed * speed / PER_WEAR,
            GaugeKind::Flow | GaugeKind::Groups | GaugeKind::Mixing | GaugeKind::Heap => 1.0,
        };
        (gauge, index, reading * weight)
    })
}

/// The quotient, or zero if `whole` is zero.
fn ratio(total: f64, whole: f64) -> f64 {
    if whole > 0.0 { total / whole } else { 0.0 }
}

fn cell(sums: &[f64], volume: f64, seconds: f64, units: Units) -> impl Iterator<Item = f64> {
    let packing = sums[1] * units.metres.powi(3) / (seconds * volume);
    let velocity =
        sums[3..CELL_CONTACTS].iter().map(move |momentum| ratio(momentum * units.metres, sums[2]));
    let stress =
        sums[CELL_CONTACTS + 1..].iter().map(move |sum| sum * units.joules() / (seconds * volume));
    [sums[0] / seconds, packing, ratio(sums[CELL_CONTACTS], sums[0])]
        .into_iter()
        .chain(velocity)
        .chain(stress)
}

fn columns(model: &Model, gauge: &Gauge) -> Vec<String> {
    let named = |name: &str, endings: &[&str]| {
        endings.iter().map(|ending| format!("{name}_{ending}")).collect::<Vec<_>>()
    };
    match gauge.kind {
        GaugeKind::Cells => named(&gauge.name, &CELL_COLUMNS),
        GaugeKind::Flow => named(&gauge.name, &["count", "mass"]),
        GaugeKind::Groups => {
            model.groups.iter().flat_map(|group| named(group, &["mass", "x", "y", "z"])).collect()
        }
        GaugeKind::Mixing => named(&gauge.name, &["index"]),
        GaugeKind::Heap => named(&gauge.name, &["angle", "height", "bulk_density"]),
        GaugeKind::Bands | GaugeKind::Triangles | GaugeKind::Wear => {
            let band =
                |band| named(&gauge.name, &[&format!("pressure_{band}"), &format!("shear_{band}")]);
            (0..gauge.counts[0]).flat_map(band).collect()
        }
    }
}
