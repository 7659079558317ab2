//! Helpers that size the long lists, share them among threads, and release their memory.

use std::time::Instant;

use rayon::prelude::*;

use crate::backend::COPIED_BYTES;

/// From this many grains on, saving memory matters more than the time to allocate it again.
pub const LOW_MEMORY_GRAINS: usize = 50_000;

/// Iterates over `0..count` in parallel, in tasks large enough to be worth a thread.
pub fn each(count: usize) -> impl IndexedParallelIterator<Item = usize> {
    (0..count).into_par_iter().with_min_len(GRAINS_PER_TASK)
}

/// Empties a list, and leaves it with capacity for `length` items and only a few more.
pub fn renew<T>(list: &mut Vec<T>, length: usize) {
    list.clear();
    if !(length..=length + length / 16 + 16).contains(&list.capacity()) {
        *list = Vec::new();
        list.reserve_exact(length + length / 32 + 8);
    }
}

/// Sets the length of a list. The caller must overwrite every item.
pub fn fit<T: Clone + Default + Send>(list: &mut Vec<T>, length: usize) {
    if list.capacity() < length {
        renew(list, length);
    }
    list.truncate(length);
    if list.len() < length {
        list.par_extend(each(length - list.len()).map(|_| T::default()));
    }
}

/// Pushes an item, growing the list by a sixteenth instead of doubling it, because lists of rows
/// take most of the memory.
#[inline(always)]
pub fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        list.reserve_exact(list.len() / 16 + 16);
    }
    list.push(item);
}

/// Cuts `items` into consecutive parts of the given lengths.
pub fn split<T>(
    mut items: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map(move |length| {
        let (part, rest) = std::mem::take(&mut items).split_at_mut(length);
        items = rest;
        part
    })
}

/// Returns freed memory to the system. glibc would otherwise keep all that lies below a live block.
#[allow(unsafe_code)]
pub fn release_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: this is glibc's signature, and the function is sound to call at any time.
        unsafe extern "C" {
            safe fn malloc_trim(pad: usize) -> std::ffi::c_int;
        }
        malloc_trim(0);
    }
}

pub fn bytes<T>(list: &Vec<T>) -> u64 {
    (list.capacity() * size_of::<T>()) as u64
}

/// The bytes read and written per second, in the fastest of a few copies on all threads.
pub fn copy_bandwidth() -> f64 {
    const PART: usize = 1 << 20;
    let source = vec![1_u8; COPIED_BYTES as usize];
    let mut copy = vec![0; COPIED_BYTES as usize];
    let time = |_| {
        let start = Instant::now();
        let parts = source.par_chunks(PART).zip(copy.par_chunks_mut(PART));
        parts.for_each(|(from, to)| std::hint::black_box(to).copy_from_slice(from));
        start.elapsed().as_secs_f64()
    };
    2.0 * COPIED_BYTES as f64 / (0..4).map(time).fold(f64::MAX, f64::min)
}

/// Fewer grains than this are not worth a thread.
pub const GRAINS_PER_TASK: usize = 1024;
