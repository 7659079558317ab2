//! The stage that opens an epoch: sort the grains in space, and list the pairs that could meet.

use std::ops::Range;

use rayon::prelude::*;

use super::bodies::Free;
use super::buckets::Buckets;
use super::{GRAINS_PER_TASK, Host};
use crate::backend::Plan;
use crate::model::{Body, Grain, Partner, Period, Point, QUANTA_PER_UNIT, SurfaceShape, V3};
use crate::physics::grid::{FINEST_SHIFT, Grid, LEVELS};
use crate::physics::motion::{Reach, offset, reach};
use crate::physics::{Real, body};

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
        (self.steps_done, self.readings) = (0, vec![0.0; self.model.readings()]);
        self.pose_walls(plan, 0);
        self.open_joints(plan);
        self.sort_in_space(&plan.grid);
        self.find_reaches(plan);
        let free = |(index, &state): (usize, &Body)| Free {
            state,
            room: plan.room(&self.model, index, &state),
            slot: 0,
            grips: Vec::new(),
            shares: 0.0,
            gain: [0.0; 8],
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
        let period = self.model.period.as_ref();
        let finder = Finder { grid, table, entries, reaches, grains: &self.grains, levels, period };
        let walls = self.model.surfaces[..self.model.surface_of(0)].iter().enumerate();
        let standing = walls.filter(|(_, wall)| plan.time < wall.until);
        let standing: Vec<_> =
            standing.map(|(index, wall)| (index, &self.walls[index], plan.roam(wall))).collect();
        found.resize_with(entries.len().div_ceil(GRAINS_PER_TASK), Vec::new);
        found.par_iter_mut().enumerate().for_each(|(task, pairs)| {
            pairs.clear();
            let mut near = Vec::new();
            for entry in (task * GRAINS_PER_TASK..entries.len()).take(GRAINS_PER_TASK) {
                finder.list_partners(entry, &mut near, pairs);
                let grain = table.members[entry];
                let reach = &reaches[grain as usize];
                let mut is_near = false;
                for &(index, wall, roam) in &standing {
                    // The later surfaces of a mesh go with its first.
                    if !matches!(wall.shape, SurfaceShape::Mesh { facet: 1.., .. }) {
                        let apart = offset(reach.centre, wall.anchor);
                        let limit = reach.radius + roam.near(apart, reach.radius);
                        is_near = wall.is_within(&self.forest, apart, limit);
                    }
                    if is_near {
                        pairs.push((grain, Partner::from_surface(index)));
                    }
                }
                self.list_bodies_near(grain, pairs);
            }
            if self.has_shapes() {
                *pairs = self.sifted(pairs);
            }
        });
        self.search.found = found;
    }

    #[inline]
    fn list_bodies_near(&self, grain: u32, pairs: &mut Vec<Pair>) {
        let (model, Reach { centre, radius }) = (&self.model, self.reaches[grain as usize]);
        for body in (0..self.bodies.len()).filter(|&body| !model.bodies[body].ignores_grains) {
            if self.has_shapes() {
                pairs.extend(self.parts_near(body, centre, radius).map(|part| (grain, part)));
                continue;
            }
            let index = model.surface_of(body);
            let (distance, _) = body::distance(model, &self.accepted.bodies, index, centre);
            if distance < radius.get() + self.bodies[body].room {
                pairs.push((grain, Partner::from_surface(index)));
            }
        }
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
    period: Option<&'a Period>,
}

impl<R: Real> Finder<'_, R> {
    fn list_partners(&self, entry: usize, near: &mut Vec<u32>, pairs: &mut Vec<Pair>) {
        let centre = self.reaches[self.table.members[entry] as usize].centre;
        self.search_round(entry, (centre, [0; 3]), near, pairs);
        let Some(period) = self.period else { return };
        // Any other reach, and its centre beyond the box, each take half a cell at most.
        let cell = 1 << (FINEST_SHIFT + self.levels.ilog2());
        let span = self.entries[entry].radius.get() as i64 + cell;
        let ways = |axis: usize| {
            let (inside, size) = (centre[axis] - period.start[axis], period.size[axis]);
            -i64::from(size > 0 && size - inside < span)..=i64::from(size > 0 && inside < span)
        };
        for x in ways(0) {
            for y in ways(1) {
                for shift in ways(2).map(|z| [x, y, z]).filter(|&shift| shift != [0; 3]) {
                    self.search_round(entry, (period.shifted(centre, shift), shift), near, pairs);
                }
            }
        }
    }

    /// Searches all the cells round an image of an entry on each coarser level. On its own level
    /// it takes half of the cells, or for half of the shifts all, so that each pair is found once.
    #[inline(always)]
    fn search_round(
        &self,
        entry: usize,
        (centre, shift): (Point, [i64; 3]),
        near: &mut Vec<u32>,
        pairs: &mut Vec<Pair>,
    ) {
        let grain = self.table.members[entry];
        let own = Entry { place: centre.map(|x| x as u32), ..self.entries[entry] };
        let (mut count, first) = (0, own.level as usize + usize::from(shift < [0; 3]));
        for level in (first..LEVELS).filter(|level| self.levels >> level & 1 == 1) {
            let bucket = self.grid.bucket(level, centre);
            let [row, plane] = self.grid.levels[level].rows;
            let ahead = [row, plane - row, plane, plane + row];
            let mut scan = |range| count = self.scan(&own, level as u32, range, near, count);
            if level == own.level as usize && shift == [0; 3] {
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
            if (0..3).all(|axis| (far[axis] - centre[axis]).abs() < 1 << 31)
                && self.period.is_none_or(|period| {
                    period.towards(self.reaches[grain as usize].centre, far) == shift
                })
            {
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
