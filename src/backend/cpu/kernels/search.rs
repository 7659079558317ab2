//! A multi-level spatial hash that finds the grains whose swept spheres overlap.

use std::ops::Range;

use rayon::prelude::*;

use crate::backend::cpu::buckets::Buckets;
use crate::backend::cpu::data::layout::Pair;
use crate::backend::cpu::lanes::{BLOCK, Lanes};
use crate::backend::cpu::storage::each;
use crate::model::{ColliderId, Grain, Period, Point, QUANTA_PER_UNIT};
use crate::physics::Real;
use crate::physics::collision::grid::{FINEST_SHIFT, Grid, LEVELS};
use crate::physics::contact::quanta_between;
use crate::physics::dynamics::motion::SweptSphere;

/// The number of entries that are tested at once. Most runs of three cells hold no more.
const STRIDE: usize = 2 * BLOCK;

/// The swept spheres, sorted by bucket. Each is called an *entry*.
pub struct SpatialHash<'a, R> {
    grid: &'a Grid,
    swept_spheres: &'a [SweptSphere<R>],
    grains: &'a [Grain<R>],
    period: Option<&'a Period>,
    table: Buckets,
    /// The low word of each coordinate of the entries, and their radii in quanta. Each list has a
    /// spare stride at the end.
    balls: [Vec<R>; 4],
    levels: Vec<u8>,
    /// A bit for each level that holds a grain.
    occupied: u32,
}

/// The overlapping entries of one stride: bit k stands for entry `first + k`.
#[derive(Clone, Copy, Default)]
struct Hits {
    first: u32,
    bits: u16,
    level: u8,
}

/// The hits of one search round a point.
#[derive(Default)]
struct Near {
    hits: Vec<Hits>,
    count: usize,
}

impl<'a, R: Real> SpatialHash<'a, R> {
    pub fn new(
        grid: &'a Grid,
        swept_spheres: &'a [SweptSphere<R>],
        grains: &'a [Grain<R>],
        period: Option<&'a Period>,
    ) -> Self {
        let level = |grain: usize| grid.level(swept_spheres[grain].radius.get());
        let key = |grain: usize| Some(grid.bucket(level(grain), swept_spheres[grain].centre));
        let table = Buckets::new([swept_spheres.len(), grid.buckets as usize], key, |grain| grain);
        let members = &table.members;
        let balls = [0, 1, 2, 3].map(|field| {
            let part = |&grain: &u32| match swept_spheres[grain as usize] {
                SweptSphere { centre, .. } if field < 3 => R::from_word(centre[field] as u32),
                SweptSphere { radius, .. } => radius * R::of(QUANTA_PER_UNIT),
            };
            each(members.len() + STRIDE).map(|at| members.get(at).map_or(R::ZERO, part)).collect()
        });
        let levels: Vec<_> =
            each(members.len()).map(|at| level(members[at] as usize) as u8).collect();
        let occupied = each(levels.len()).map(|at| 1 << levels[at]).reduce(|| 0, |a, b| a | b);
        Self { grid, swept_spheres, grains, period, table, balls, levels, occupied }
    }

    /// The grain of each entry.
    pub fn members(&self) -> &[u32] {
        &self.table.members
    }

    #[inline(always)]
    pub fn list<L: Lanes<Real = R>>(&self, lanes: L, entries: Range<usize>, pairs: &mut Vec<Pair>) {
        let mut near = Near::default();
        let mut shifts = vec![[0; 3]];
        for entry in entries {
            let centre = self.swept_spheres[self.table.members[entry] as usize].centre;
            if let Some(period) = self.period {
                self.list_images(entry, period, &mut shifts);
            }
            for &shift in &shifts {
                let centre = self.period.map_or(centre, |period| period.shifted(centre, shift));
                self.search_round(lanes, entry, centre, shift, &mut near);
                self.pair_up(entry, centre, shift, &mut near, pairs);
            }
        }
    }

    /// Lists the periodic shifts that could bring an entry near another, including the zero shift.
    fn list_images(&self, entry: usize, period: &Period, shifts: &mut Vec<[i64; 3]>) {
        let centre = self.swept_spheres[self.table.members[entry] as usize].centre;
        // Another swept sphere's radius, and its centre's distance outside the periodic box, are
        // each at most half a cell.
        let cell = 1 << (FINEST_SHIFT + self.occupied.ilog2());
        let span = self.balls[3][entry].get() as i64 + cell;
        let ways = |axis: usize| {
            let inside = centre[axis] - period.start[axis];
            let size = period.size[axis];
            -i64::from(size > 0 && size - inside < span)..=i64::from(size > 0 && inside < span)
        };
        shifts.clear();
        for x in ways(0) {
            shifts.extend(ways(1).flat_map(|y| ways(2).map(move |z| [x, y, z])));
        }
    }

    /// Searches all the cells round a periodic image of an entry, on each coarser level. So that
    /// each pair is found once, the entry's own level is searched in half the cells for the zero
    /// shift, and in all the cells for half of the other shifts.
    #[inline(always)]
    fn search_round<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        entry: usize,
        centre: Point,
        shift: [i64; 3],
        near: &mut Near,
    ) {
        let words = centre.map(|x| [R::from_word(x as u32); BLOCK]);
        let own = [
            lanes.load(&words[0]),
            lanes.load(&words[1]),
            lanes.load(&words[2]),
            lanes.load(&[self.balls[3][entry]; BLOCK]),
        ];
        let own_level = usize::from(self.levels[entry]);
        let buckets = self.grid.buckets as usize;
        let levels = own_level + usize::from(shift < [0; 3])..LEVELS;
        for level in levels.filter(|level| self.occupied >> level & 1 == 1) {
            let bucket = self.grid.bucket(level, centre);
            let [row, plane] = self.grid.levels[level].rows;
            let below = plane - row;
            let above = plane + row;
            let back = [row, below, plane, above].map(u32::wrapping_neg);
            let steps = [row, below, plane, above, 0, back[0], back[1], back[2], back[3]];
            let is_halved = level == own_level && shift == [0; 3];
            for &step in &steps[..if is_halved { 5 } else { 9 }] {
                let is_own = is_halved && step == 0;
                let first = bucket.wrapping_add(step).wrapping_sub(u32::from(!is_own));
                let first = first as usize & (buckets - 1);
                let end = first + if is_own { 2 } else { 3 };
                let start = if is_own { entry + 1 } else { self.table.start(first) };
                self.scan(lanes, &own, level, start..self.table.start(end.min(buckets)), near);
                if end > buckets {
                    self.scan(lanes, &own, level, 0..self.table.start(end - buckets), near);
                }
            }
        }
    }

    /// Records the entries of a run that overlap `own`, without a hard-to-predict branch for each.
    #[inline(always)]
    fn scan<L: Lanes<Real = R>>(
        &self,
        lanes: L,
        own: &[L::Value; 4],
        level: usize,
        Range { start: mut first, end }: Range<usize>,
        near: &mut Near,
    ) {
        while first < end {
            let [x, y, z, radii] = &self.balls;
            let span = first..first + STRIDE;
            let count = (end - first).min(STRIDE);
            let x = &x[span.clone()];
            let y = &y[span.clone()];
            let z = &z[span.clone()];
            let radii = &radii[span];
            let mut bits = 0;
            for at in (0..if L::WIDTH == BLOCK { STRIDE } else { count }).step_by(L::WIDTH) {
                let place = [lanes.load(&x[at..]), lanes.load(&y[at..]), lanes.load(&z[at..])];
                let apart = quanta_between([own[0], own[1], own[2]].into(), place.into(), None);
                let range = own[3] + lanes.load(&radii[at..]);
                bits |= lanes.below(apart.dot(apart), range * range) << at;
            }
            let bits = (bits & ((1 << count) - 1)) as u16;
            if near.hits.len() == near.count {
                near.hits.push(Hits::default());
            }
            near.hits[near.count] = Hits { first: first as u32, bits, level: level as u8 };
            near.count += usize::from(bits != 0);
            first += STRIDE;
        }
    }

    /// Turns the hits into pairs, each with the smaller grain first.
    #[inline(always)]
    fn pair_up(
        &self,
        entry: usize,
        centre: Point,
        shift: [i64; 3],
        near: &mut Near,
        pairs: &mut Vec<Pair>,
    ) {
        let grain = self.table.members[entry];
        let mut next = 0;
        let own = &self.grains[grain as usize];
        let hits = &mut near.hits[..near.count];
        while let Some(hit) = hits.get_mut(next) {
            let entry_found = (hit.first + hit.bits.trailing_zeros()) as usize;
            hit.bits &= hit.bits - 1;
            next += usize::from(hit.bits == 0);
            let other = self.table.members[entry_found];
            let far = self.swept_spheres[other as usize].centre;
            // Low words alone also match grains that are a multiple of 2³² quanta apart.
            if self.levels[entry_found] == hit.level
                && (0..3).all(|axis| (far[axis] - centre[axis]).abs() < 1 << 31)
                && self.period.is_none_or(|period| {
                    period.towards(self.swept_spheres[grain as usize].centre, far) == shift
                })
            {
                let theirs = &self.grains[other as usize];
                let leads = (own.radius < theirs.radius)
                    | (own.radius == theirs.radius) & (own.id < theirs.id);
                let (a, b) = std::hint::select_unpredictable(leads, (grain, other), (other, grain));
                pairs.push((a, ColliderId(b)));
            }
        }
        near.count = 0;
    }
}
