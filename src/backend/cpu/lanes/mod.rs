//! Lets the same kernel work on a block of contacts one at a time, or all at once in vector lanes.

pub mod access;
pub mod simd;

use std::fmt::Debug;
use std::marker::PhantomData;

use crate::physics::joints::block::{Algebra, Block, Eight};
use crate::physics::{Number, Real};

/// Contacts are stored, field by field, in blocks of this many.
pub const BLOCK: usize = 8;

/// Eight numbers that are fetched together, such as a body's motion.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Record<R>(pub [R; 8]);

/// The sign with which each field of a contact's second end combines with that of its first.
pub const SIGNS: [f32; 8] = [-1.0, -1.0, -1.0, 1.0, 1.0, 1.0, 1.0, 1.0];
/// The index of the field that holds the inverse mass.
pub const WEIGHT: usize = 3;

/// Operations on `WIDTH` adjacent lanes of a block. Slice arguments begin at the first such lane.
pub trait Lanes: Copy + Send + Sync + 'static {
    type Real: Real;
    type Value: Number;
    const WIDTH: usize;

    /// Runs `work` with this instruction set enabled. Everything it calls must be inlined.
    fn enable<T>(self, work: impl FnOnce() -> T) -> T;
    fn splat(self, value: f64) -> Self::Value;
    fn load(self, from: &[Self::Real]) -> Self::Value;
    fn store(self, value: Self::Value, to: &mut [Self::Real]);
    /// Loads the records at `places`, and returns them field by field.
    fn gather(self, records: &[Record<Self::Real>], places: &[u32]) -> [Self::Value; 8];
    fn scatter(self, fields: [Self::Value; 8], records: &mut [Record<Self::Real>], places: &[u32]);
    /// Returns the fields of `a + b * SIGNS` for each pair of records `a` and `b` at `places`.
    /// Combining whole records first halves the shuffling between records and lanes.
    fn gather_relative(
        self,
        records: &[Record<Self::Real>],
        places: [&[u32]; 2],
    ) -> [Self::Value; 8];
    /// Adds `response` to the first record of each pair and `response * SIGNS` to the second, each
    /// scaled by that record's [`WEIGHT`] field.
    fn scatter_response(
        self,
        response: [Self::Value; 8],
        records: &mut [Record<Self::Real>],
        places: [&[u32]; 2],
    );
    /// A bit for each lane in which `value < limit`.
    fn below(self, value: Self::Value, limit: Self::Value) -> u32;
    fn largest(self, value: Self::Value) -> f64;
    fn total(self, value: Self::Value) -> f64;
}

impl<L: Lanes> Algebra<L::Real> for L {
    #[inline(always)]
    fn plus(self, a: &Eight<L::Real>, b: &Eight<L::Real>, factor: L::Real) -> Eight<L::Real> {
        let mut sum = *a;
        let factor = self.splat(factor.get());
        for at in (0..BLOCK).step_by(L::WIDTH) {
            self.store(self.load(&b[at..]).mul_add(factor, self.load(&a[at..])), &mut sum[at..]);
        }
        sum
    }

    #[inline(always)]
    fn plus_each(
        self,
        a: &Eight<L::Real>,
        b: &Eight<L::Real>,
        c: &Eight<L::Real>,
    ) -> Eight<L::Real> {
        let mut sum = *a;
        for at in (0..BLOCK).step_by(L::WIDTH) {
            let value = self.load(&b[at..]).mul_add(self.load(&c[at..]), self.load(&a[at..]));
            self.store(value, &mut sum[at..]);
        }
        sum
    }

    #[inline(always)]
    fn transposed(self, block: &Block<L::Real>) -> Block<L::Real> {
        let records = block.0.map(Record);
        let places = [0, 1, 2, 3, 4, 5, 6, 7];
        let mut turned = *block;
        for at in (0..BLOCK).step_by(L::WIDTH) {
            for (column, value) in turned.0.iter_mut().zip(self.gather(&records, &places[at..])) {
                self.store(value, &mut column[at..]);
            }
        }
        turned
    }
}

/// Plain scalar code.
#[derive(Clone, Copy, Default)]
pub struct OneLane<R>(PhantomData<R>);

impl<R: Real> Lanes for OneLane<R> {
    type Real = R;
    type Value = R;
    const WIDTH: usize = 1;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        work()
    }
    #[inline(always)]
    fn splat(self, value: f64) -> R {
        R::of(value)
    }
    #[inline(always)]
    fn load(self, from: &[R]) -> R {
        from[0]
    }
    #[inline(always)]
    fn store(self, value: R, to: &mut [R]) {
        to[0] = value;
    }
    #[inline(always)]
    fn gather(self, records: &[Record<R>], places: &[u32]) -> [R; 8] {
        records[places[0] as usize].0
    }
    #[inline(always)]
    fn scatter(self, fields: [R; 8], records: &mut [Record<R>], places: &[u32]) {
        records[places[0] as usize].0 = fields;
    }
    #[inline(always)]
    fn gather_relative(self, records: &[Record<R>], [a, b]: [&[u32]; 2]) -> [R; 8] {
        let (a, b) = (self.gather(records, a), self.gather(records, b));
        std::array::from_fn(|field| b[field].mul_add(R::of(SIGNS[field].into()), a[field]))
    }
    #[inline(always)]
    fn scatter_response(self, response: [R; 8], records: &mut [Record<R>], [a, b]: [&[u32]; 2]) {
        let a = &mut records[a[0] as usize].0;
        *a = std::array::from_fn(|field| response[field].mul_add(a[WEIGHT], a[field]));
        let b = &mut records[b[0] as usize].0;
        let signed = |field: usize| response[field] * R::of(SIGNS[field].into());
        *b = std::array::from_fn(|field| signed(field).mul_add(b[WEIGHT], b[field]));
    }
    #[inline(always)]
    fn below(self, value: R, limit: R) -> u32 {
        u32::from(value < limit)
    }
    #[inline(always)]
    fn total(self, value: R) -> f64 {
        value.get()
    }
    #[inline(always)]
    fn largest(self, value: R) -> f64 {
        value.get()
    }
}
