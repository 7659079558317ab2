//! Cuts the sorted grains into slabs, and deals the pairs out to tiles.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::backend::cpu::buckets::counters;
use crate::backend::cpu::data::layout::{Pair, Slab};
use crate::backend::cpu::data::tile::Tile;
use crate::model::Model;
use crate::physics::Real;

/// Slabs begin at multiples of this many grains.
const GRANULE: usize = 16;

/// The indices of a pair's grains, the lower first. A grain paired with a surface appears twice.
#[inline]
fn places_of((grain, partner): Pair) -> [usize; 2] {
    let other = partner.grain().unwrap_or(grain as usize);
    [other.min(grain as usize), other.max(grain as usize)]
}

/// Cuts the slabs, and fills each tile's `ends` with the grains and partners of its pairs. How
/// `candidates` is divided into lists does not matter.
pub fn deal_pairs<R: Real>(
    model: &Model,
    slab_size: usize,
    count: usize,
    candidates: Vec<Vec<Pair>>,
    slabs: &mut Vec<Slab>,
    tiles: &mut Vec<Tile<R>>,
) {
    let furthest = counters(count.div_ceil(GRANULE));
    let spans: Vec<_> =
        candidates.par_iter().map(|pairs| survey(pairs, count, &furthest)).collect();
    *slabs = cut_slabs(count, slab_size, &furthest);
    if !model.bodies.is_empty() {
        slabs.push(Slab { grains: count..count, ..Slab::default() });
    }
    tiles.resize_with(slabs.len() + 1, Tile::default);

    let slabs = &*slabs;
    let deal = |(index, (tile, slab)): (usize, (&mut Tile<R>, &Slab))| {
        let own = &slab.grains;
        let end = slabs.get(index + 1).unwrap_or(slab).grains.end;
        let meets = |span: &Range<usize>| span.start < own.end && own.start < span.end;
        let (mut near, mut far) = (Vec::new(), Vec::new());
        for (pairs, _) in candidates.iter().zip(&spans).filter(|(_, span)| meets(span)) {
            near.reserve(pairs.len());
            for &pair in pairs {
                let [low, high] = places_of(pair);
                if own.contains(&low) {
                    if high < end { near.push(pair) } else { far.push(pair) }
                }
            }
        }
        tile.set_ends(near.iter().map(|&(grain, partner)| [grain, partner.0]));
        far
    };
    let far: Vec<_> = tiles.par_iter_mut().zip(slabs).enumerate().map(deal).collect();
    let far = far.concat().into_iter().map(|(grain, partner)| [grain, partner.0]);
    tiles[slabs.len()].set_ends(far);
}

/// Makes each slab thick enough to hold the far ends of the pairs that begin in the previous slab.
fn cut_slabs(count: usize, slab_size: usize, furthest: &[AtomicU32]) -> Vec<Slab> {
    let mut slabs = Vec::new();
    let mut start = 0;
    let mut needed = 0;
    while start < count {
        let end = (start + slab_size.min(count)).max(needed).next_multiple_of(GRANULE);
        let end = if end.saturating_add(slab_size) > count { count } else { end };
        let granules = &furthest[start / GRANULE..end.div_ceil(GRANULE)];
        needed = granules.iter().map(|it| it.load(Relaxed) as usize + 1).fold(0, usize::max);
        slabs.push(Slab { grains: start..end, ..Slab::default() });
        start = end;
    }
    slabs
}

/// Records in `furthest` the highest partner of each granule, ignoring pairs that span the
/// wrap-around of the hash. Returns the range of grains in which the pairs begin.
fn survey(pairs: &[Pair], count: usize, furthest: &[AtomicU32]) -> Range<usize> {
    let lows = pairs.iter().map(|&pair| places_of(pair)[0]);
    let (first, end) = lows.fold((count, 0), |span, low| (low.min(span.0), span.1.max(low + 1)));
    for [low, high] in pairs.iter().map(|&pair| places_of(pair)) {
        // Rounding up means that the maximum seldom rises, and a load is far cheaper than a write.
        let last = (high | (GRANULE - 1)) as u32;
        let known = &furthest[low / GRANULE];
        if known.load(Relaxed) < last && high - low < count / 4 {
            known.fetch_max(last, Relaxed);
        }
    }
    first..end
}
