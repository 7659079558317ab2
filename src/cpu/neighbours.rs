//! The stage that opens an epoch: sort the grains in space, and list the pairs that could meet.

use std::ops::Range;

use rayon::prelude::*;

use super::bodies::Free;
use super::buckets::Buckets;
use super::{GRAINS_PER_TASK, Host};
use crate::backend::Plan;
use crate::model::{Body, Grain, Partner, QUANTA_PER_UNIT, V3};
use crate::physics::grid::{Grid, LEVELS};
use crate::physics::motion::{Reach, offset, reach};
use crate::physics::{Real, body, surface};

/// A grain and a partner that could touch it, by their places in the sorted order.
pub type Pair = (u32, Partner);

/// Kept between epochs for its allocations.
#[derive(Default)]
pub struct Search<R> {
    keys: Vec<u32>,
    table: Buckets,
    /// A compact copy of each reach, in the order of `table`.
    entries: Vec<Entry<R>>,
    pub found: Vec<Vec<Pair>>,
}

#[derive(Clone, Copy)]
struct Entry<R> {
    place: [u32; 3],
    /// In quanta.
    radius: R,
    level: u32,
}

impl<R: Real> Host<R> {
    pub(super) fn neighbours(&mut self, plan: &Plan) {
        self.sort_in_space(&plan.grid);
        self.find_reaches(plan);
        let free = |(index, &state): (usize, &Body)| Free {
            state,
            room: plan.room(&self.model, index, &state),
            slot: 0,
            grips: Vec::new(),
        };
        self.bodies = self.accepted.bodies.iter().enumerate().map(free).collect();
        if self.has_shapes() {
            self.pose_midway();
        }
        self.find_pairs(plan);
        self.lay_out_tiles(plan);
    }

    /// The order depends on positions and ids alone, so an exported state goes on the same way.
    fn sort_in_space(&mut self, grid: &Grid) {
        let (old, Search { keys, table, .. }) = (&self.accepted.grains, &mut self.search);
        let key = |grain: &Grain<R>| match grain.sink {
            None => grid.bucket(grid.finest, grain.position),
            Some(_) => Buckets::NONE,
        };
        old.par_iter().with_min_len(GRAINS_PER_TASK).map(key).collect_into_vec(keys);
        table.fill(grid.buckets as usize, keys.iter().copied());
        table.sort_each_by_key(|place| old[place as usize].id);
        self.origins.clone_from(&table.members);
        let origins = self.origins.par_iter().with_min_len(GRAINS_PER_TASK);
        origins.map(|&place| old[place as usize]).collect_into_vec(&mut self.grains);
    }

    fn find_reaches(&mut self, plan: &Plan) {
        let (seconds, skin) = (R::of(plan.seconds()), R::of(plan.skin));
        let fall = (self.model.gravity * plan.fall()).map(R::of);
        let grains = self.grains.par_iter().with_min_len(GRAINS_PER_TASK);
        let reach_of = |grain| match self.model.shapes {
            Some(_) => self.shaped.shapes.reach(grain, seconds, R::of(plan.fall()), skin),
            None => reach(grain, seconds, fall, skin),
        };
        grains.map(reach_of).collect_into_vec(&mut self.reaches);
    }

    fn find_pairs(&mut self, plan: &Plan) {
        let (grid, reaches) = (&plan.grid, &self.reaches);
        let Search { keys, table, entries, .. } = &mut self.search;
        let key = |reach: &Reach<R>| grid.bucket(grid.level(reach.radius.get()), reach.centre);
        reaches.par_iter().with_min_len(GRAINS_PER_TASK).map(key).collect_into_vec(keys);
        table.fill(grid.buckets as usize, keys.iter().copied());
        let entry = |&grain: &u32| {
            let Reach { centre, radius } = reaches[grain as usize];
            let level = grid.level(radius.get()) as u32;
            Entry {
                place: centre.map(|x| x as u32),
                radius: radius * R::of(QUANTA_PER_UNIT),
                level,
            }
        };
        table.members.par_iter().with_min_len(GRAINS_PER_TASK).map(entry).collect_into_vec(entries);

        let mut found = std::mem::take(&mut self.search.found);
        let Search { table, entries, .. } = &self.search;
        let levels = entries.iter().fold(0, |levels, entry| levels | 1 << entry.level);
        let finder = Finder { grid, table, entries, reaches, grains: &self.grains, levels };
        let standing = self
            .model
            .surfaces
            .iter()
            .zip(&self.surfaces)
            .enumerate()
            .take(self.model.surface_of(0));
        let standing: Vec<_> = standing.filter(|(_, (wall, _))| plan.time < wall.until).collect();
        found.resize_with(entries.len().div_ceil(GRAINS_PER_TASK), Vec::new);
        found.par_iter_mut().enumerate().for_each(|(task, pairs)| {
            pairs.clear();
            let mut near = Vec::new();
            for entry in (task * GRAINS_PER_TASK..entries.len()).take(GRAINS_PER_TASK) {
                finder.list_partners(entry, &mut near, pairs);
                let grain = table.members[entry];
                let reach = &reaches[grain as usize];
                for &(index, (wall, shape)) in &standing {
                    if surface::distance(shape, offset(reach.centre, wall.anchor)).0 < reach.radius
                    {
                        pairs.push((grain, Partner::from_surface(index)));
                    }
                }
                for (body, free) in self.bodies.iter().enumerate() {
                    let index = self.model.surface_of(body);
                    let (distance, _) =
                        body::distance(&self.model, &self.accepted.bodies, index, reach.centre);
                    if distance < reach.radius.get() + free.room {
                        pairs.push((grain, Partner::from_surface(index)));
                    }
                }
            }
            if self.has_shapes() {
                *pairs = self.sifted(pairs);
            }
        });
        self.search.found = found;
    }
}

struct Finder<'a, R> {
    grid: &'a Grid,
    table: &'a Buckets,
    entries: &'a [Entry<R>],
    reaches: &'a [Reach<R>],
    grains: &'a [Grain<R>],
    /// A bit for each level that holds a grain.
    levels: u32,
}

impl<R: Real> Finder<'_, R> {
    /// Searches half of the cells around an entry on its own level, and all on each coarser one.
    fn list_partners(&self, entry: usize, near: &mut Vec<u32>, pairs: &mut Vec<Pair>) {
        let grain = self.table.members[entry];
        let centre = self.reaches[grain as usize].centre;
        let own = self.entries[entry];
        let mut count = 0;
        for level in (own.level as usize..LEVELS).filter(|level| self.levels >> level & 1 == 1) {
            let bucket = self.grid.bucket(level, centre);
            let [row, plane] = self.grid.levels[level].rows;
            let ahead = [row, plane - row, plane, plane + row];
            let mut scan = |range| count = self.scan(&own, level as u32, range, near, count);
            if level == own.level as usize {
                scan(entry + 1..self.table.start(bucket as usize + 1));
                self.for_each_run(bucket + 1, 1, &mut scan);
            } else {
                self.for_each_run(bucket.wrapping_sub(1), 3, &mut scan);
                for step in ahead {
                    self.for_each_run(bucket.wrapping_sub(step + 1), 3, &mut scan);
                }
            }
            for step in ahead {
                self.for_each_run(bucket + step - 1, 3, &mut scan);
            }
        }
        for &other in &near[..count] {
            let other = self.table.members[other as usize];
            let far = self.reaches[other as usize].centre;
            // Low words alone also match grains a whole number of their periods apart.
            if (0..3).all(|axis| (far[axis] - centre[axis]).abs() < 1 << 31) {
                let (a, b) = (&self.grains[grain as usize], &self.grains[other as usize]);
                let leads = (a.radius < b.radius) | (a.radius == b.radius) & (a.id < b.id);
                pairs.push(if leads { (grain, Partner(other)) } else { (other, Partner(grain)) });
            }
        }
    }

    /// The entries of `count` buckets from `first` on: one run, or two where the table wraps.
    #[inline(always)]
    fn for_each_run(&self, first: u32, count: usize, mut visit: impl FnMut(Range<usize>)) {
        let buckets = self.grid.buckets as usize;
        let first = first as usize & (buckets - 1);
        visit(self.table.start(first)..self.table.start((first + count).min(buckets)));
        if first + count > buckets {
            visit(0..self.table.start(first + count - buckets));
        }
    }

    /// Adds the entries in reach to `near[..count]`, without a branch to mispredict for each.
    #[inline(always)]
    fn scan(
        &self,
        own: &Entry<R>,
        level: u32,
        run: Range<usize>,
        near: &mut Vec<u32>,
        mut count: usize,
    ) -> usize {
        if near.len() < count + run.len() {
            near.resize(count + run.len(), 0);
        }
        for (index, other) in run.clone().zip(&self.entries[run]) {
            let apart = |axis: usize| own.place[axis].wrapping_sub(other.place[axis]) as i32;
            let offset = V3::new(apart(0), apart(1), apart(2)).map(|x| R::of(x.into()));
            let span = own.radius + other.radius;
            near[count] = index as u32;
            count += usize::from((offset.dot(offset) < span * span) & (other.level == level));
        }
        count
    }
}
