//! A list that spills into a temporary file, so that one rank can pass on more grains than it could hold.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::sync::{Mutex, OnceLock, PoisonError};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// Decides how many grains are in memory at once while a bed is made, read or written.
#[derive(Clone, Copy, Debug, Default)]
pub struct Slicing {
    pub ranks: u64,
}

impl Slicing {
    /// A slice is this many times smaller than a rank's share of the bed.
    const PER_RANK: u64 = 4;
    /// Sorting needs an open file for each slice.
    const MOST_SLICES: u64 = 256;
    const LEAST_GRAINS: u64 = 512;

    /// The size of a slice. One rank takes the whole bed at once.
    pub fn size(self, grains: u64) -> usize {
        let slices = (Self::PER_RANK * self.ranks).min(Self::MOST_SLICES);
        match self.ranks {
            0 | 1 => usize::MAX,
            _ => grains.div_ceil(slices).max(Self::LEAST_GRAINS) as usize,
        }
    }
}

/// A fault of the file cuts the list short. Whoever has read it must call [`Self::check`].
pub struct Spool<T> {
    /// The last items. There is at least one, unless the list is empty.
    held: Vec<T>,
    batch: usize,
    file: Mutex<Option<File>>,
    /// Where each batch begins in the file, and its length in bytes.
    spans: Vec<(u64, usize)>,
    fault: OnceLock<String>,
}

impl<T: Clone + Serialize + DeserializeOwned> Spool<T> {
    /// At most `batch` items are in memory.
    pub fn new(batch: usize) -> Self {
        let (file, spans, fault) = Default::default();
        Self { held: Vec::new(), batch: batch.max(1), file, spans, fault }
    }

    pub fn of(batch: usize, items: impl IntoIterator<Item = T>) -> Self {
        let mut spool = Self::new(batch);
        items.into_iter().for_each(|item| spool.push(item));
        spool
    }

    pub fn push(&mut self, item: T) {
        if self.held.len() == self.batch {
            let spilled = self.spill();
            self.note(spilled);
            self.held.clear();
        }
        self.held.push(item);
    }

    pub fn batch(&self) -> usize {
        self.batch
    }

    pub fn count(&self) -> usize {
        self.spans.len() * self.batch + self.held.len()
    }

    pub fn last(&self) -> Option<&T> {
        self.held.last()
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.held.last_mut()
    }

    pub fn batches(&self) -> impl Iterator<Item = Cow<'_, [T]>> + Clone {
        let stored = self.spans.iter().map_while(|&span| self.note(self.fetch(span)));
        stored.map(Cow::Owned).chain([Cow::Borrowed(&self.held[..])])
    }

    pub fn iter(&self) -> impl Iterator<Item = T> + Clone {
        self.batches().flat_map(|batch| (0..batch.len()).map(move |at| batch[at].clone()))
    }

    pub fn into_vec(self) -> Result<Vec<T>> {
        if self.spans.is_empty() {
            return self.check().and(Ok(self.held));
        }
        let items = self.iter().collect();
        self.check().and(Ok(items))
    }

    /// Visits the items without copying them, and checks that it has seen all.
    pub fn each(&self, mut visit: impl FnMut(&T) -> Result<()>) -> Result<()> {
        self.check()?;
        self.batches().try_for_each(|batch| batch.iter().try_for_each(&mut visit))?;
        self.check()
    }

    /// The same, on behalf of a file's writer.
    pub fn write(&self, mut visit: impl FnMut(&T) -> io::Result<()>) -> io::Result<()> {
        self.batches().try_for_each(|batch| batch.iter().try_for_each(&mut visit))?;
        self.check().map_err(io::Error::other)
    }

    pub fn mapped<M: Clone + Serialize + DeserializeOwned>(
        &self,
        convert: impl FnMut(T) -> M,
    ) -> Result<Spool<M>> {
        let mapped = Spool::of(self.batch, self.iter().map(convert));
        self.check().and(mapped.check()).and(Ok(mapped))
    }

    /// The items in the order of their `keys`. Those with equal keys keep their order.
    pub fn sorted_by(&self, keys: &[u64]) -> Result<Self> {
        let mut order: Vec<_> = (0..keys.len() as u32).collect();
        order.sort_by_key(|&old| keys[old as usize]);
        let mut places = vec![0; keys.len()];
        (0_u32..).zip(order).for_each(|(new, old)| places[old as usize] = new);
        let count = keys.len().div_ceil(self.batch).max(1);
        let mut buckets: Vec<_> = (0..count).map(|_| Spool::new(self.batch / count)).collect();
        for (place, item) in places.into_iter().zip(self.iter()) {
            buckets[place as usize / self.batch].push((place, item));
        }
        let mut sorted = Self::new(self.batch);
        for bucket in buckets {
            let mut items = bucket.into_vec()?;
            items.sort_unstable_by_key(|item| item.0);
            items.into_iter().for_each(|item| sorted.push(item.1));
        }
        self.check().and(sorted.check()).and(Ok(sorted))
    }

    pub fn check(&self) -> Result<()> {
        let Some(fault) = self.fault.get() else { return Ok(()) };
        let cause =
            format!("{fault}. Part of the bed passes through it, and TMPDIR can name another");
        Err(Error::output(&std::env::temp_dir(), cause))
    }

    fn note<V>(&self, outcome: io::Result<V>) -> Option<V> {
        outcome.map_err(|cause| self.fault.set(cause.to_string())).ok()
    }

    fn spill(&mut self) -> io::Result<()> {
        let bytes = postcard::to_allocvec(&self.held).map_err(io::Error::other)?;
        let file = match self.file.get_mut().unwrap_or_else(PoisonError::into_inner) {
            Some(file) => file,
            none => none.insert(tempfile::tempfile()?),
        };
        let start = file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes)?;
        self.spans.push((start, bytes.len()));
        Ok(())
    }

    fn fetch(&self, (start, length): (u64, usize)) -> io::Result<Vec<T>> {
        let mut bytes = vec![0; length];
        if let Some(file) = &mut *self.file.lock().unwrap_or_else(PoisonError::into_inner) {
            file.seek(SeekFrom::Start(start))?;
            file.read_exact(&mut bytes)?;
        }
        postcard::from_bytes(&bytes).map_err(io::Error::other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spool_gives_back_and_sorts_what_it_does_not_hold() {
        for batch in [1, 7, 100, usize::MAX] {
            let spool = Spool::of(batch, 0..100_u64);
            assert!(spool.held.len() <= batch && spool.count() == 100);
            assert!(spool.iter().eq(0..100));
            let keys: Vec<_> = (0..100).map(|it| 9 - it % 10).collect();
            let mut expected: Vec<_> = (0..100).collect();
            expected.sort_by_key(|&it| keys[it as usize]);
            assert!(spool.sorted_by(&keys).unwrap().iter().eq(expected));
        }
    }

    #[test]
    fn a_file_that_fails_is_an_error() {
        let spool = Spool::of(10, 0..100_u64);
        spool.file.lock().unwrap().as_ref().unwrap().set_len(5).unwrap();
        assert!(spool.each(|_| Ok(())).unwrap_err().to_string().contains("TMPDIR"));
    }
}
