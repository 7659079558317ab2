//! Converts vectors and points between the host's types and the device's.

use crate::backend::gpu::shaders::layout;
use crate::model::{Point, V3};

pub fn narrow(vector: V3<f64>) -> [f32; 3] {
    vector.map(|x| x as f32).to_array()
}

pub fn widen(values: &[f32]) -> V3<f64> {
    V3::new(values[0], values[1], values[2]).map(f64::from)
}

/// A position from the high and the low word of each axis.
pub fn joined(high: &[i32], low: &[u32]) -> Point {
    std::array::from_fn(|axis| i64::from(high[axis]) << 32 | i64::from(low[axis]))
}

pub fn word(vector: V3<f64>, last: f64) -> [f32; 4] {
    [vector.x, vector.y, vector.z, last].map(|x| x as f32)
}

impl From<Point> for layout::Point {
    fn from(point: Point) -> Self {
        Self {
            low: point.map(|it| it as u32).into(),
            high: point.map(|it| (it >> 32) as i32).into(),
        }
    }
}
