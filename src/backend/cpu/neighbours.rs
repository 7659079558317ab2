//! The stage that opens an epoch: sort the grains in space, and list the pairs that could meet.

use rayon::prelude::*;

use super::bodies::Free;
use super::buckets::Buckets;
use super::search::Search;
use super::storage::{THRIFTY, each, fit, give_back, renew};
use super::{GRAINS_PER_TASK, Host};
use crate::backend::Plan;
use crate::model::{Body, Partner, SurfaceShape};
use crate::physics::Real;
use crate::physics::collision::grid::Grid;
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{Reach, offset, reach};

/// A grain and a partner that could touch it, by their places in the sorted order.
pub type Pair = (u32, Partner);

impl<R: Real> Host<R> {
    pub(super) fn neighbours(&mut self, plan: &Plan) {
        (self.steps_done, self.readings) = (0, vec![0.0; self.model.readings()]);
        let is_large = self.accepted.grains.len() >= THRIFTY;
        if is_large {
            // The search takes their place.
            (self.motions, self.spare) = Default::default();
            give_back();
        }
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
        let found = self.find_pairs(plan);
        self.lay_out_tiles(found, plan);
        if is_large {
            give_back();
        }
        fit(&mut self.motions, self.owners.len());
        fit(&mut self.spare, self.owners.len());
    }

    /// The order depends on positions and ids alone, so an exported state goes on the same way.
    fn sort_in_space(&mut self, grid: &Grid) {
        let old = &self.accepted.grains;
        let key =
            |at: usize| old[at].sink.is_none().then(|| grid.bucket(grid.finest, old[at].position));
        let id = |at: u32| old[at as usize].id;
        self.origins = Buckets::new([old.len(), grid.buckets as usize], key, id).members;
        renew(&mut self.grains, self.origins.len());
        self.grains.par_extend(each(self.origins.len()).map(|at| old[self.origins[at] as usize]));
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

    fn find_pairs(&self, plan: &Plan) -> Vec<Vec<Pair>> {
        let search =
            Search::new(&plan.grid, &self.reaches, &self.grains, self.model.period.as_ref());
        let walls = self.model.surfaces[..self.model.surface_of(0)].iter().enumerate();
        let standing = walls.filter(|(_, wall)| plan.time < wall.until);
        let standing: Vec<_> =
            standing.map(|(index, wall)| (index, &self.walls[index], plan.roam(wall))).collect();
        let tasks = search.members().par_chunks(GRAINS_PER_TASK).enumerate();
        let find = |(task, grains): (usize, &[u32])| {
            let (first, mut pairs) = (task * GRAINS_PER_TASK, Vec::with_capacity(6 * grains.len()));
            self.kernels.search(&search, first..first + grains.len(), &mut pairs);
            for &grain in grains {
                let reach = &self.reaches[grain as usize];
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
                self.list_bodies_near(grain, &mut pairs);
            }
            if self.has_shapes() { self.sifted(&pairs) } else { pairs.to_vec() }
        };
        tasks.map(find).collect()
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
