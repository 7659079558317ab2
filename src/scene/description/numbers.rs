//! Lists of numbers of a fixed length.

use glam::DVec4;
use serde::{Deserialize, Serialize};

/// A list of exactly `N` numbers. Serde's own arrays let a longer list through.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Vec<f64>", into = "Vec<f64>")]
pub struct Numbers<const N: usize>(pub [f64; N]);

impl<const N: usize> TryFrom<Vec<f64>> for Numbers<N> {
    type Error = String;

    fn try_from(list: Vec<f64>) -> Result<Self, String> {
        let count = list.len();
        list.try_into().map(Self).map_err(|_| format!("this list needs {N} numbers, not {count}"))
    }
}

impl<const N: usize> From<Numbers<N>> for Vec<f64> {
    fn from(numbers: Numbers<N>) -> Self {
        numbers.0.into()
    }
}

pub type Vector = Numbers<3>;

/// No quantity in SI units comes near this, and the square of anything below it fits an `f32`.
pub const HUGE: f64 = 1e15;

pub const UPRIGHT: [f64; 4] = [1.0, 0.0, 0.0, 0.0];

pub fn normalised(orientation: Option<Numbers<4>>) -> [f64; 4] {
    orientation.map_or(UPRIGHT, |parts| DVec4::from(parts.0).normalize().to_array())
}

/// A value that is left at its default is not written out.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One revolution a minute, in rad/s.
pub const RPM: f64 = std::f64::consts::TAU / 60.0;
