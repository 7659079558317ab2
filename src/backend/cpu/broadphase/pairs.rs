//! Lists the pairs that could touch in the epoch.

use rayon::prelude::*;

use super::sort::midway;
use super::walls;
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Pair;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::search::SpatialHash;
use crate::backend::cpu::lanes::BLOCK;
use crate::backend::cpu::storage::GRAINS_PER_TASK;
use crate::backend::plan::Plan;
use crate::model::{Body, BodyCollider, ColliderId, Point};
use crate::physics::Real;
use crate::physics::collision::query::{Obstacle, PairQuery};
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{SweptSphere, offset};

pub struct PairFinder<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub world: &'a World<R>,
    pub colliders: &'a Colliders<R>,
    pub is_mixed: bool,
}

impl<R: Real> PairFinder<'_, R> {
    /// The pairs of each grain with grains, walls and bodies, in one list for each task.
    pub fn grain_pairs(&self) -> Vec<Vec<Pair>> {
        let plan = self.plan;
        let search = SpatialHash::new(
            &plan.grid,
            &self.world.swept_spheres,
            &self.world.grains,
            self.context.model.period.as_ref(),
        );
        let standing = walls::standing(self.context, plan, self.colliders);
        let states = self.world.body_states();
        let filters_pairs = self.context.model.filters_pairs();
        let tasks = search.members().par_chunks(GRAINS_PER_TASK).enumerate();
        let find = |(task, grains): (usize, &[u32])| {
            let first = task * GRAINS_PER_TASK;
            let mut pairs = Vec::with_capacity(6 * grains.len());
            self.context.kernels.find_pairs(&search, first..first + grains.len(), &mut pairs);
            walls::list_pairs(self.context, self.world, &standing, grains, &mut pairs);
            for &grain in grains.iter().take_while(|_| !states.is_empty()) {
                self.list_bodies_near(grain, &states, &mut pairs);
            }
            if plan.halo.is_some() {
                pairs.retain(|&(first, _)| !self.world.is_ghost(first as usize));
            }
            if filters_pairs {
                pairs.retain(|&pair| self.may_touch(pair));
            }
            if self.is_mixed {
                pairs.retain(|&pair| self.could_meet_in_mixed(pair));
            } else if self.context.model.has_shapes() {
                return self.sifted(&pairs);
            }
            pairs.to_vec()
        };
        tasks.map(find).collect()
    }

    /// A fixed grain touches only what is free, and a wall lets the groups that it ignores through.
    fn may_touch(&self, (first, partner): Pair) -> bool {
        let model = &self.context.model;
        let is_fixed = |place: usize| model.is_fixed(self.world.grains[place].inverse_mass.get());
        let Some(surface) = partner.surface().map(|index| &model.surfaces[index]) else {
            return !(is_fixed(first as usize) && is_fixed(partner.0 as usize));
        };
        let material = &model.materials[usize::from(self.world.grains[first as usize].material)];
        surface.ignored & material.passes == 0
            && !(surface.wall.is_some() && is_fixed(first as usize))
    }

    #[inline]
    fn list_bodies_near(&self, grain: u32, states: &[Body], pairs: &mut Vec<Pair>) {
        let model = &self.context.model;
        let SweptSphere { centre, radius } = self.world.swept_spheres[grain as usize];
        for body in (0..self.world.bodies.len()).filter(|&body| !model.bodies[body].ignores_grains)
        {
            if self.context.model.has_shapes() {
                pairs.extend(self.parts_near(body, centre, radius).map(|part| (grain, part)));
                continue;
            }
            let index = model.surface_of(body);
            let (distance, _) = body::distance(model, states, index, centre);
            if distance < radius.get() + self.world.bodies[body].room {
                pairs.push((grain, ColliderId::from_surface(index)));
            }
        }
    }

    /// The pairs of the bodies' parts with walls and other bodies.
    pub fn body_pairs(&self) -> Vec<(BodyCollider, ColliderId)> {
        let model = &self.context.model;
        let could_touch = |&(body_collider, other): &(BodyCollider, ColliderId)| {
            self.plan.time < model.surfaces[other.surface().unwrap_or_default()].until
                && (!model.has_shapes() || self.could_touch(body_collider, other))
        };
        model.body_pairs.iter().copied().filter(could_touch).collect()
    }

    fn is_part_within(&self, body: usize, part: usize, point: Point, limit: R) -> bool {
        if !self.context.model.bodies[body].parts[part].is_mesh() {
            return self.colliders.part_solid(body, part).clearance(point) < limit;
        }
        let wall = &self.colliders.walls[self.context.model.surface_of(body)];
        wall.is_within(&self.context.bvh, offset(point, wall.anchor), limit)
    }

    /// The parts of a body that could come within `radius` of `point` in the epoch.
    fn parts_near(&self, body: usize, point: Point, radius: R) -> impl Iterator<Item = ColliderId> {
        let rigid = &self.context.model.bodies[body];
        let free = &self.world.bodies[body];
        let limit = radius + R::of(free.room);
        let surface = ColliderId::from_surface(self.context.model.surface_of(body));
        let is_far = body < self.context.model.own_bodies()
            && offset::<R>(point, free.state.position).exceeds(limit + R::of(rigid.outer_radius));
        let parts = 0..if is_far { 0 } else { rigid.parts.len() };
        parts
            .filter(move |&part| self.is_part_within(body, part, point, limit))
            .map(move |part| surface.with_part(part))
    }

    fn could_touch(&self, body_collider: BodyCollider, other: ColliderId) -> bool {
        let own = self.colliders.part_solid(body_collider.body, body_collider.part);
        let room = R::of(self.world.bodies[body_collider.body].room);
        let radius = own.outer() + room;
        let index = other.surface().unwrap_or_default();
        let Some(body) = self.context.model.body_of(index) else {
            let wall = &self.colliders.walls[index];
            let motion_bound = self.plan.motion_bound(&self.context.model.surfaces[index]);
            let apart = offset(own.position, wall.anchor);
            return wall.is_within(
                &self.context.bvh,
                apart,
                radius + motion_bound.near(apart, radius),
            );
        };
        let theirs = self.colliders.part_solid(body, other.part());
        let their_room = R::of(self.world.bodies[body].room);
        self.is_part_within(body, other.part(), own.position, radius + their_room)
            && (self.context.model.bodies[body].parts[other.part()].is_mesh()
                || own.clearance(theirs.position) < theirs.outer() + room + their_room)
    }

    /// Whether the surfaces of two grains could meet. The search is exact for two plain spheres.
    #[inline]
    fn could_meet_in_mixed(&self, (first, partner): Pair) -> bool {
        let Context { model, shapes, kinds, .. } = self.context;
        partner.grain().is_none_or(|second| {
            let ends = [first as usize, second];
            ends.iter().all(|&end| kinds.is_plain(&self.world.grains[end])) || {
                let [a, b] = ends.map(|end| midway(self.context, self.world, end));
                PairQuery::new(&a.0, Obstacle::Solid(&b.0), &shapes.members)
                    .wrapped(model.period.as_ref())
                    .could_be_within(a.1 + b.1)
            }
        })
    }

    /// Keeps the candidates whose actual surfaces could meet, not just their bounding spheres.
    fn sifted(&self, candidates: &[(u32, ColliderId)]) -> Vec<(u32, ColliderId)> {
        let Colliders { posed, outlines, .. } = self.colliders;
        let shapes = &self.context.shapes;
        let could_meet = |(first, partner): (u32, ColliderId)| {
            partner.grain().is_none_or(|second| {
                let a = &posed[first as usize];
                let b = &posed[second];
                PairQuery::new(&a.solid, Obstacle::Solid(&b.solid), &shapes.members)
                    .wrapped(self.context.model.period.as_ref())
                    .could_be_within(a.speculative_margin + b.speculative_margin)
            })
        };
        let mut kept = Vec::new();
        for pairs in candidates.chunks(BLOCK) {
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
