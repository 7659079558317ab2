//! Lists the pairs that could touch in the epoch.

use rayon::prelude::*;

use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Pair;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::search::Search;
use crate::backend::cpu::lanes::BLOCK;
use crate::backend::cpu::storage::GRAINS_PER_TASK;
use crate::backend::plan::Plan;
use crate::model::{Body, Marker, Partner, Point, SurfaceShape};
use crate::physics::Real;
use crate::physics::collision::query::{Meeting, Obstacle};
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{Reach, offset};

pub struct PairFinder<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub world: &'a World<R>,
    pub colliders: &'a Colliders<R>,
}

impl<R: Real> PairFinder<'_, R> {
    /// The pairs of each grain with grains, walls and bodies, in one list for each task.
    pub fn grain_pairs(&self) -> Vec<Vec<Pair>> {
        let plan = self.plan;
        let search = Search::new(
            &plan.grid,
            &self.world.reaches,
            &self.world.grains,
            self.context.model.period.as_ref(),
        );
        let walls =
            self.context.model.surfaces[..self.context.model.surface_of(0)].iter().enumerate();
        let standing = walls.filter(|(_, wall)| plan.time < wall.until);
        let standing: Vec<_> = standing
            .map(|(index, wall)| (index, &self.colliders.walls[index], plan.roam(wall)))
            .collect();
        let states = self.world.body_states();
        let tasks = search.members().par_chunks(GRAINS_PER_TASK).enumerate();
        let find = |(task, grains): (usize, &[u32])| {
            let (first, mut pairs) = (task * GRAINS_PER_TASK, Vec::with_capacity(6 * grains.len()));
            self.context.kernels.search(&search, first..first + grains.len(), &mut pairs);
            for &grain in grains {
                let reach = &self.world.reaches[grain as usize];
                let mut is_near = false;
                for &(index, wall, roam) in &standing {
                    // The later surfaces of a mesh go with its first.
                    if !matches!(wall.shape, SurfaceShape::Mesh { facet: 1.., .. }) {
                        let apart = offset(reach.centre, wall.anchor);
                        let limit = reach.radius + roam.near(apart, reach.radius);
                        is_near = wall.is_within(&self.context.forest, apart, limit);
                    }
                    if is_near {
                        pairs.push((grain, Partner::from_surface(index)));
                    }
                }
                self.list_bodies_near(grain, &states, &mut pairs);
            }
            if self.context.model.has_shapes() { self.sifted(&pairs) } else { pairs.to_vec() }
        };
        tasks.map(find).collect()
    }

    #[inline]
    fn list_bodies_near(&self, grain: u32, states: &[Body], pairs: &mut Vec<Pair>) {
        let (model, Reach { centre, radius }) =
            (&self.context.model, self.world.reaches[grain as usize]);
        for body in (0..self.world.bodies.len()).filter(|&body| !model.bodies[body].ignores_grains)
        {
            if self.context.model.has_shapes() {
                pairs.extend(self.parts_near(body, centre, radius).map(|part| (grain, part)));
                continue;
            }
            let index = model.surface_of(body);
            let (distance, _) = body::distance(model, states, index, centre);
            if distance < radius.get() + self.world.bodies[body].room {
                pairs.push((grain, Partner::from_surface(index)));
            }
        }
    }

    /// The pairs of the bodies' parts with walls and other bodies.
    pub fn body_pairs(&self) -> Vec<(Marker, Partner)> {
        let model = &self.context.model;
        let could_touch = |&(marker, other): &(Marker, Partner)| {
            self.plan.time < model.surfaces[other.surface().unwrap_or_default()].until
                && (!model.has_shapes() || self.could_touch(marker, other))
        };
        model.marker_pairs.iter().copied().filter(could_touch).collect()
    }

    fn is_part_within(&self, body: usize, part: usize, point: Point, limit: R) -> bool {
        if !self.context.model.bodies[body].parts[part].is_mesh() {
            return self.colliders.part_solid(body, part).clearance(point) < limit;
        }
        let wall = &self.colliders.walls[self.context.model.surface_of(body)];
        wall.is_within(&self.context.forest, offset(point, wall.anchor), limit)
    }

    /// The parts of a body that could come within `radius` of `point` in the epoch.
    fn parts_near(&self, body: usize, point: Point, radius: R) -> impl Iterator<Item = Partner> {
        let (rigid, free) = (&self.context.model.bodies[body], &self.world.bodies[body]);
        let (limit, surface) =
            (radius + R::of(free.room), Partner::from_surface(self.context.model.surface_of(body)));
        let is_far =
            offset::<R>(point, free.state.position).exceeds(limit + R::of(rigid.outer_radius));
        let parts = 0..if is_far { 0 } else { rigid.parts.len() };
        parts
            .filter(move |&part| self.is_part_within(body, part, point, limit))
            .map(move |part| surface.with_part(part))
    }

    fn could_touch(&self, marker: Marker, other: Partner) -> bool {
        let (own, room) = (
            self.colliders.part_solid(marker.body, marker.part),
            R::of(self.world.bodies[marker.body].room),
        );
        let (radius, index) = (own.outer() + room, other.surface().unwrap_or_default());
        let Some(body) = self.context.model.body_of(index) else {
            let (wall, roam) =
                (&self.colliders.walls[index], self.plan.roam(&self.context.model.surfaces[index]));
            let apart = offset(own.position, wall.anchor);
            return wall.is_within(&self.context.forest, apart, radius + roam.near(apart, radius));
        };
        let (theirs, their_room) =
            (self.colliders.part_solid(body, other.part()), R::of(self.world.bodies[body].room));
        self.is_part_within(body, other.part(), own.position, radius + their_room)
            && (self.context.model.bodies[body].parts[other.part()].is_mesh()
                || own.clearance(theirs.position) < theirs.outer() + room + their_room)
    }

    /// Those of `found` whose surfaces could meet, and not only their outer balls.
    fn sifted(&self, found: &[(u32, Partner)]) -> Vec<(u32, Partner)> {
        let Colliders { movers, outlines, .. } = self.colliders;
        let shapes = &self.context.shapes;
        let could_meet = |(first, partner): (u32, Partner)| {
            partner.grain().is_none_or(|second| {
                let (a, b) = (&movers[first as usize], &movers[second]);
                Meeting::new(&a.solid, Obstacle::Solid(&b.solid), &shapes.members)
                    .wrapped(self.context.model.period.as_ref())
                    .could_be_within(a.stray + b.stray)
            })
        };
        let mut kept = Vec::new();
        for pairs in found.chunks(BLOCK) {
            let [judged, far] = self.context.kernels.sift(outlines, pairs);
            for (lane, &pair) in pairs.iter().enumerate() {
                if if judged >> lane & 1 == 1 { far >> lane & 1 == 0 } else { could_meet(pair) } {
                    kept.push(pair);
                }
            }
        }
        kept.shrink_to_fit();
        kept
    }
}
