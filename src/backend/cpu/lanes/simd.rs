//! Eight `f32` lanes, in whatever vector instructions the processor has.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, i32x8};

use super::access::Picked;
use super::{BLOCK, Lanes, Record, SIGNS, WEIGHT};
use crate::physics::Number;

#[derive(Clone, Copy)]
pub struct EightLanes<S>(pub S);

impl<S: Simd> Number for f32x8<S> {
    #[inline(always)]
    fn like(self, value: f64) -> Self {
        Self::splat(self.simd, value as f32)
    }
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        SimdFloat::mul_add(self, factor, term)
    }
    #[inline(always)]
    fn max(self, floor: Self) -> Self {
        self.simd.max_f32x8(self, floor)
    }
    #[inline(always)]
    fn min(self, ceiling: Self) -> Self {
        self.simd.min_f32x8(self, ceiling)
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        SimdFloat::sqrt(self)
    }
    #[inline(always)]
    fn if_below(self, limit: Self, yes: Self, no: Self) -> Self {
        self.simd_lt(limit).select(yes, no)
    }
    #[inline(always)]
    fn word_difference(self, other: Self) -> Self {
        (self.bitcast::<i32x8<S>>() - other.bitcast::<i32x8<S>>()).to_float()
    }
    #[inline(always)]
    fn word_sum(self, other: Self) -> Self {
        (self.bitcast::<i32x8<S>>() + other.bitcast::<i32x8<S>>()).bitcast()
    }
}

impl<S: Simd> Lanes for EightLanes<S> {
    type Real = f32;
    type Value = f32x8<S>;
    const WIDTH: usize = BLOCK;

    #[inline(always)]
    fn enable<T>(self, work: impl FnOnce() -> T) -> T {
        self.0.vectorize(work)
    }
    #[inline(always)]
    fn splat(self, value: f64) -> f32x8<S> {
        f32x8::splat(self.0, value as f32)
    }
    #[inline(always)]
    fn load(self, from: &[f32]) -> f32x8<S> {
        f32x8::from_slice(self.0, &from[..BLOCK])
    }
    #[inline(always)]
    fn store(self, value: f32x8<S>, to: &mut [f32]) {
        value.store_slice(&mut to[..BLOCK]);
    }
    #[inline(always)]
    fn gather(self, records: &[Record<f32>], places: &[u32]) -> [f32x8<S>; 8] {
        let mut whole = [self.splat(0.0); BLOCK];
        let mut picked = Picked::new(self.0, records, places);
        picked.spill();
        for (lane, whole) in whole.iter_mut().enumerate() {
            *whole = self.load(picked.get(lane));
        }
        self.transpose(whole)
    }
    #[inline(always)]
    fn scatter(self, fields: [f32x8<S>; 8], records: &mut [Record<f32>], places: &[u32]) {
        let mut picked = Picked::new_mut(self.0, records, places);
        picked.spill();
        // Store in reverse, so that the first lane overwrites the spare lanes that repeat it.
        for (lane, whole) in self.transpose(fields).iter().enumerate().rev() {
            whole.store_array(picked.get_mut(lane));
        }
    }
    #[inline(always)]
    fn gather_relative(self, records: &[Record<f32>], [a, b]: [&[u32]; 2]) -> [f32x8<S>; 8] {
        let mut whole = [self.splat(0.0); BLOCK];
        let signs = self.load(&SIGNS);
        let mut a = Picked::new(self.0, records, a);
        let mut b = Picked::new(self.0, records, b);
        a.spill();
        b.spill();
        for (lane, whole) in whole.iter_mut().enumerate() {
            *whole = Number::mul_add(self.load(b.get(lane)), signs, self.load(a.get(lane)));
        }
        self.transpose(whole)
    }
    #[inline(always)]
    fn scatter_response(
        self,
        response: [f32x8<S>; 8],
        records: &mut [Record<f32>],
        places: [&[u32]; 2],
    ) {
        let signs = self.load(&SIGNS);
        let responses = self.transpose(response);
        for (side, places) in places.into_iter().enumerate() {
            let mut picked = Picked::new_mut(self.0, records, places);
            picked.spill();
            for (lane, &response) in responses.iter().enumerate() {
                let response = if side == 0 { response } else { response * signs };
                let end = picked.get_mut(lane);
                SimdFloat::mul_add(response, end[WEIGHT], self.load(end)).store_array(end);
            }
        }
    }
    #[inline(always)]
    fn below(self, value: f32x8<S>, limit: f32x8<S>) -> u32 {
        value.simd_lt(limit).to_bitmask() as u32
    }
    #[inline(always)]
    fn total(self, value: f32x8<S>) -> f64 {
        value.reduce_sum().into()
    }
    #[inline(always)]
    fn largest(self, value: f32x8<S>) -> f64 {
        value.reduce_max().into()
    }
}

impl<S: Simd> EightLanes<S> {
    #[inline(always)]
    fn transpose(self, rows: [f32x8<S>; 8]) -> [f32x8<S>; 8] {
        let (mut front, mut back) = ([rows[0]; 4], [rows[0]; 4]);
        for row in 0..4 {
            let upper = rows[row].split();
            let lower = rows[row + 4].split();
            front[row] = upper.0.combine(lower.0);
            back[row] = upper.1.combine(lower.1);
        }
        let ([a, b, c, d], [e, f, g, h]) =
            (self.transpose_halves(front), self.transpose_halves(back));
        [a, b, c, d, e, f, g, h]
    }

    /// Transposes the two 4 by 4 matrices that the halves of four vectors make.
    #[inline(always)]
    fn transpose_halves(self, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = self.0.level().as_avx2() {
            let [a, b, c, d] = x86::transpose(avx2, [a.into(), b.into(), c.into(), d.into()]);
            let simd = self.0;
            return [a.simd_into(simd), b.simd_into(simd), c.simd_into(simd), d.simd_into(simd)];
        }
        let a = a.split();
        let b = b.split();
        let c = c.split();
        let d = d.split();
        let low = transpose([a.0, b.0, c.0, d.0]);
        let high = transpose([a.1, b.1, c.1, d.1]);
        let [a, b, c, d] = low;
        let [e, f, g, h] = high;
        [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
    }
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let front = (a.zip_low(c), b.zip_low(d));
    let back = (a.zip_high(c), b.zip_high(d));
    let front = front.0.interleave(front.1);
    let back = back.0.interleave(back.1);
    [front.0, front.1, back.0, back.1]
}

/// AVX2 shuffles within both halves at once, which the portable operations cannot express.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{__m256, _mm256_shuffle_ps};

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn transpose(avx2: Avx2, rows: [__m256; 4]) -> [__m256; 4] {
            let [a, b, c, d] = rows;
            let front = (_mm256_shuffle_ps::<0x44>(a, b), _mm256_shuffle_ps::<0x44>(c, d));
            let back = (_mm256_shuffle_ps::<0xee>(a, b), _mm256_shuffle_ps::<0xee>(c, d));
            [
                _mm256_shuffle_ps::<0x88>(front.0, front.1),
                _mm256_shuffle_ps::<0xdd>(front.0, front.1),
                _mm256_shuffle_ps::<0x88>(back.0, back.1),
                _mm256_shuffle_ps::<0xdd>(back.0, back.1),
            ]
        }
    );
}
