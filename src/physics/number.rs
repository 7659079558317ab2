//! The arithmetic that the physics needs, over `f32`, `f64` or SIMD lanes.

use std::fmt::Debug;
use std::ops::{Add, Div, Mul, Neg, Sub};

use crate::model::V3;

/// Keeps a divisor from being zero. Solver units put all real quantities far above it.
pub const TINY: f64 = 1e-30;

/// One number, or one in each lane of a vector.
pub trait Number:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
{
    /// `value` as this kind of number. It takes `self` because only an existing vector proves that
    /// the processor supports the lanes.
    fn like(self, value: f64) -> Self;
    /// `self * factor + term`, fused where that is faster.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    fn max(self, floor: Self) -> Self;
    fn min(self, ceiling: Self) -> Self;
    fn sqrt(self) -> Self;
    /// `yes` where `self < limit`, and `no` elsewhere.
    fn if_below(self, limit: Self, yes: Self, no: Self) -> Self;
    /// The signed, wrapping difference of two words stored by [`Real::from_word`].
    fn word_difference(self, other: Self) -> Self;
    /// The wrapping sum of two such words, stored in the same way.
    fn word_sum(self, other: Self) -> Self;
}

/// A single number.
pub trait Real: Number + PartialOrd + Default + Debug + Send + Sync + 'static {
    const ZERO: Self;
    fn of(value: f64) -> Self;
    fn get(self) -> f64;
    /// Stores a word's bits, so that it can travel in a record of numbers.
    fn from_word(word: u32) -> Self;

    #[inline(always)]
    fn abs(self) -> Self {
        self.max(-self)
    }
}

macro_rules! scalar {
    ($float:ty, $bits:ty) => {
        impl Number for $float {
            #[inline(always)]
            fn like(self, value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn mul_add(self, factor: Self, term: Self) -> Self {
                self * factor + term
            }
            #[inline(always)]
            fn max(self, floor: Self) -> Self {
                if self > floor { self } else { floor }
            }
            #[inline(always)]
            fn min(self, ceiling: Self) -> Self {
                if self < ceiling { self } else { ceiling }
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn if_below(self, limit: Self, yes: Self, no: Self) -> Self {
                if self < limit { yes } else { no }
            }
            #[inline(always)]
            fn word_difference(self, other: Self) -> Self {
                self.to_bits().wrapping_sub(other.to_bits()) as i32 as $float
            }
            #[inline(always)]
            fn word_sum(self, other: Self) -> Self {
                Self::from_word((self.to_bits() as u32).wrapping_add(other.to_bits() as u32))
            }
        }

        impl Real for $float {
            const ZERO: Self = 0.0;
            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $float
            }
            #[inline(always)]
            fn get(self) -> f64 {
                self.into()
            }
            #[inline(always)]
            fn from_word(word: u32) -> Self {
                Self::from_bits(<$bits>::from(word))
            }
        }
    };
}

scalar!(f32, u32);
scalar!(f64, u64);

impl<N: Number> V3<N> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> N {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.mul_add(other.z, -(self.z * other.y)),
            self.z.mul_add(other.x, -(self.x * other.z)),
            self.x.mul_add(other.y, -(self.y * other.x)),
        )
    }

    #[inline(always)]
    pub fn length(self) -> N {
        self.dot(self).sqrt()
    }

    /// `self + direction * amount`.
    #[inline(always)]
    pub fn plus(self, direction: Self, amount: N) -> Self {
        Self::new(
            direction.x.mul_add(amount, self.x),
            direction.y.mul_add(amount, self.y),
            direction.z.mul_add(amount, self.z),
        )
    }

    /// The component-wise product.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    #[inline(always)]
    pub fn unit(self) -> Self {
        self * (self.x.like(1.0) / self.length())
    }

    /// The vector's components along three axes.
    #[inline(always)]
    pub fn along(self, axes: &[Self; 3]) -> Self {
        Self::new(self.dot(axes[0]), self.dot(axes[1]), self.dot(axes[2]))
    }

    /// The vector that has these components along three axes.
    #[inline(always)]
    pub fn out_of(self, axes: &[Self; 3]) -> Self {
        (axes[0] * self.x).plus(axes[1], self.y).plus(axes[2], self.z)
    }

    /// The part of `self` at right angles to a unit vector.
    #[inline(always)]
    pub fn across(self, unit: Self) -> Self {
        self.plus(unit, -self.dot(unit))
    }
}

impl<R: Real> V3<R> {
    /// Whether the vector is longer than `limit`, without taking a square root.
    #[inline(always)]
    pub fn exceeds(self, limit: R) -> bool {
        self.dot(self) > limit * limit.abs()
    }
}
