//! A counting sort.

/// Items grouped by a small key, in their given order within each group.
#[derive(Default)]
pub struct Buckets {
    starts: Vec<u32>,
    pub members: Vec<u32>,
}

impl Buckets {
    /// The key of an item that belongs in no bucket.
    pub const NONE: u32 = u32::MAX;

    pub fn fill(&mut self, buckets: usize, keys: impl Iterator<Item = u32> + Clone) {
        // Counted two places on and filled one place on, which leaves each start in its place.
        self.starts.clear();
        self.starts.resize(buckets + 2, 0);
        for key in keys.clone().filter(|&key| key != Self::NONE) {
            self.starts[key as usize + 2] += 1;
        }
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.members.clear();
        self.members.resize(total as usize, 0);
        for (item, key) in keys.enumerate().filter(|&(_, key)| key != Self::NONE) {
            let next = &mut self.starts[key as usize + 1];
            self.members[*next as usize] = item as u32;
            *next += 1;
        }
    }

    /// Where the members of a bucket begin, which is where those of the one before end.
    #[inline]
    pub fn start(&self, bucket: usize) -> usize {
        self.starts[bucket] as usize
    }

    #[inline]
    pub fn of(&self, bucket: usize) -> &[u32] {
        &self.members[self.start(bucket)..self.start(bucket + 1)]
    }

    pub fn sort_each_by_key(&mut self, key: impl Fn(u32) -> u32) {
        for ends in self.starts.windows(2).filter(|ends| ends[1] > ends[0] + 1) {
            self.members[ends[0] as usize..ends[1] as usize]
                .sort_unstable_by_key(|&item| key(item));
        }
    }
}
