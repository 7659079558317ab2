//! Accesses eight records with one bounds check, and prefetches memory.
//!
//! Checking and scaling each index separately would take a quarter of a sweep's instructions.

#![allow(unsafe_code)]

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use super::{BLOCK, Record};

/// Offsets count 8-byte words, the largest scale that an x86 address allows.
type Word = u64;
const WORDS_PER_RECORD: usize = size_of::<Record<f32>>() / size_of::<Word>();

/// Eight records of a list, whose indices have been bounds-checked.
pub struct Picked<List> {
    list: List,
    /// The offset of each record from the start of the list.
    words: [u32; BLOCK],
}

/// Converts the first eight `places` to offsets in words. Panics unless all are below `count`.
#[inline(always)]
fn words_to<S: Simd>(simd: S, places: &[u32], count: usize) -> [u32; BLOCK] {
    let places = u32x8::from_slice(simd, &places[..BLOCK]);
    let limit = count.min(u32::MAX as usize / WORDS_PER_RECORD) as u32;
    assert!(places.simd_lt(u32x8::splat(simd, limit)).all_true(), "a slot lies beyond its list");
    (places << WORDS_PER_RECORD.ilog2()).into()
}

impl<List> Picked<List> {
    /// Forces the offsets into memory, since a load is cheaper than extracting a vector lane.
    #[inline(always)]
    pub fn spill(&mut self) {
        std::hint::black_box(&mut self.words);
    }
}

impl<'a> Picked<&'a [Record<f32>]> {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, list: &'a [Record<f32>], places: &[u32]) -> Self {
        Self { words: words_to(simd, places, list.len()), list }
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> &'a [f32; 8] {
        let start = self.list.as_ptr().cast::<Word>();
        // SAFETY: `words_to` checked that the index is in bounds, and scaled it without overflow.
        unsafe { &(*start.add(self.words[lane] as usize).cast::<Record<f32>>()).0 }
    }
}

impl<'a> Picked<&'a mut [Record<f32>]> {
    #[inline(always)]
    pub fn new_mut<S: Simd>(simd: S, list: &'a mut [Record<f32>], places: &[u32]) -> Self {
        Self { words: words_to(simd, places, list.len()), list }
    }

    #[inline(always)]
    pub fn get_mut(&mut self, lane: usize) -> &mut [f32; 8] {
        let start = self.list.as_mut_ptr().cast::<Word>();
        // SAFETY: `words_to` checked and scaled the index, as in `get`. The returned record borrows
        // the whole list, so no other record is in use.
        unsafe { &mut (*start.add(self.words[lane] as usize).cast::<Record<f32>>()).0 }
    }
}

/// Prefetches the item at `index`, which may lie beyond the end of the list.
#[inline(always)]
pub fn prefetch<T>(list: &[T], index: usize) {
    let item = list.as_ptr().wrapping_add(index).cast::<i8>();
    for line in (0..size_of::<T>()).step_by(64).map(|byte| item.wrapping_add(byte)) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has SSE, and a prefetch neither reads nor faults.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(line);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = line;
    }
}
