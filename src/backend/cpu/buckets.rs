//! A parallel counting sort.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use super::storage::{GRAINS_PER_TASK, each, split};

const BUCKETS_PER_TASK: usize = 4096;

/// Items grouped by a small key.
pub struct Buckets {
    starts: Vec<u32>,
    pub members: Vec<u32>,
}

impl Buckets {
    /// Sorts items into buckets by `key`, leaving out those without one. Each bucket is then sorted
    /// by `rank`, so that the result does not depend on the threads.
    pub fn new(
        [items, buckets]: [usize; 2],
        key: impl Fn(usize) -> Option<u32> + Sync,
        rank: impl Fn(u32) -> u32 + Sync,
    ) -> Self {
        let counts = counters(buckets + 1);
        let seat = |key: u32| (key, counts[key as usize].fetch_add(1, Relaxed));
        let seats: Vec<_> = each(items).map(|item| key(item).map_or((u32::MAX, 0), seat)).collect();
        let mut starts = settled(counts);
        sum_those_before(&mut starts);

        let members = counters(starts[buckets] as usize);
        let seated = seats.par_iter().enumerate().with_min_len(GRAINS_PER_TASK);
        seated.filter(|(_, seat)| seat.0 != u32::MAX).for_each(|(item, &(key, seat))| {
            members[(starts[key as usize] + seat) as usize].store(item as u32, Relaxed);
        });
        let mut members = settled(members);

        let runs = || {
            let firsts = (0..buckets).step_by(BUCKETS_PER_TASK);
            firsts.map(|first| &starts[first..=buckets.min(first + BUCKETS_PER_TASK)])
        };
        let lengths = runs().map(|run| (run[run.len() - 1] - run[0]) as usize);
        let tasks: Vec<_> = runs().zip(split(&mut members, lengths)).collect();
        tasks.into_par_iter().filter(|task| task.1.len() > 1).for_each(|(run, members)| {
            for ends in run.windows(2).filter(|ends| ends[1] > ends[0] + 1) {
                let bucket = (ends[0] - run[0]) as usize..(ends[1] - run[0]) as usize;
                members[bucket].sort_unstable_by_key(|&item| rank(item));
            }
        });
        Self { starts, members }
    }

    /// The index in `members` where a bucket begins, and the previous bucket ends.
    #[inline]
    pub fn start(&self, bucket: usize) -> usize {
        self.starts[bucket] as usize
    }
}

pub fn counters(count: usize) -> Vec<AtomicU32> {
    (0..count).into_par_iter().with_min_len(BUCKETS_PER_TASK).map(|_| AtomicU32::new(0)).collect()
}

/// Converts atomic counters to plain integers, reusing their memory.
pub fn settled(counters: Vec<AtomicU32>) -> Vec<u32> {
    counters.into_iter().map(AtomicU32::into_inner).collect()
}

/// Replaces the values by their exclusive prefix sums.
fn sum_those_before(values: &mut [u32]) {
    let accumulate = |values: &mut [u32], first: u32| {
        values.iter_mut().fold(first, |total, value| total + std::mem::replace(value, total));
    };
    let parts = values.par_chunks(BUCKETS_PER_TASK);
    let mut totals: Vec<u32> = parts.map(|part| part.iter().sum()).collect();
    accumulate(&mut totals, 0);
    let parts = values.par_chunks_mut(BUCKETS_PER_TASK).zip(totals);
    parts.for_each(|(part, first)| accumulate(part, first));
}
