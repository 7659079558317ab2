//! A three-vector over any number type, vector lanes included.

use std::fmt::Debug;
use std::ops::{Add, Mul, Sub};

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct V3<N> {
    pub x: N,
    pub y: N,
    pub z: N,
}

impl<N> V3<N> {
    #[inline(always)]
    pub const fn new(x: N, y: N, z: N) -> Self {
        Self { x, y, z }
    }
}

impl<N: Copy> V3<N> {
    #[inline(always)]
    pub fn map<M>(self, f: impl Fn(N) -> M) -> V3<M> {
        V3::new(f(self.x), f(self.y), f(self.z))
    }

    #[inline(always)]
    pub fn to_array(self) -> [N; 3] {
        [self.x, self.y, self.z]
    }
}

impl<N> From<[N; 3]> for V3<N> {
    #[inline(always)]
    fn from([x, y, z]: [N; 3]) -> Self {
        Self { x, y, z }
    }
}

impl From<glam::DVec3> for V3<f64> {
    #[inline(always)]
    fn from(vector: glam::DVec3) -> Self {
        vector.to_array().into()
    }
}

impl From<V3<f64>> for glam::DVec3 {
    #[inline(always)]
    fn from(vector: V3<f64>) -> Self {
        vector.to_array().into()
    }
}

impl<N: Add<Output = N>> Add for V3<N> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<N: Sub<Output = N>> Sub for V3<N> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<N: Copy + Mul<Output = N>> Mul<N> for V3<N> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: N) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}
