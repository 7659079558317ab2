//! The angle, the height and the bulk density of a heap, from the grains in its rings.
//!
//! A ring's depth is twice the height of its centre of mass, which no single grain can move far.

use crate::model::{Gauge, Units};
use crate::physics::gauge::PER_MOMENT;

/// A ring that is packed less than this holds falling or scattered grains.
const LEAST_PACKING: f64 = 0.3;
/// The slope is fitted between these shares of the height, clear of the rounded top and the skirt.
const FLANK: [f64; 2] = [0.2, 0.8];

/// In SI units.
struct Ring {
    distance: f64,
    area: f64,
    depth: f64,
    mass: f64,
}

/// The angle in degrees, the height and the bulk density. All are zero if there is no heap.
pub fn measure(gauge: &Gauge, readings: &[f64], units: Units) -> [f64; 3] {
    let ring = |(index, (&[mass, volume, moment], &area)): (usize, (&[f64; 3], &f64))| {
        let depth = 2.0 * moment / PER_MOMENT / mass * units.metres;
        let distance = (index as f64 + 0.5) / gauge.level * units.metres;
        let is_packed = volume * units.metres.powi(3) > LEAST_PACKING * area * depth;
        is_packed.then_some(Ring { distance, area, depth, mass: mass * units.kilograms })
    };
    let rings: Vec<_> =
        readings.as_chunks().0.iter().zip(&gauge.sizes).enumerate().filter_map(ring).collect();
    let Some(top) = rings.iter().max_by(|a, b| a.depth.total_cmp(&b.depth)) else {
        return [0.0; 3];
    };
    let is_flank = |it: &&Ring| {
        it.distance > top.distance && (FLANK[0]..FLANK[1]).contains(&(it.depth / top.depth))
    };
    let flank: Vec<_> = rings.iter().filter(is_flank).collect();
    let fall = slope(&flank).or(slope(&rings.iter().collect::<Vec<_>>())).unwrap_or(0.0);
    let total = |value: fn(&Ring) -> f64| rings.iter().map(value).sum::<f64>();
    [
        0.0 - fall.atan().to_degrees(),
        top.depth,
        total(|it| it.mass) / total(|it| it.area * it.depth),
    ]
}

/// The slope of depth over distance by least squares, if there are rings enough.
fn slope(rings: &[&Ring]) -> Option<f64> {
    let mean = |value: &dyn Fn(&Ring) -> f64| {
        rings.iter().map(|it| value(it)).sum::<f64>() / rings.len() as f64
    };
    let middle = mean(&|it| it.distance);
    (rings.len() > 1).then(|| {
        mean(&|it| (it.distance - middle) * it.depth) / mean(&|it| (it.distance - middle).powi(2))
    })
}
