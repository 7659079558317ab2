//! The walls and the shapes in their poses, as collision detection sees them.

use rayon::prelude::*;

use super::context::Context;
use super::kernels::screen::{Outlines, outline};
use super::lanes::Record;
use super::storage::{GRAINS_PER_TASK, bytes};
use crate::backend::plan::Plan;
use crate::model::{ColliderId, Grain, Model, Part, Wall};
use crate::physics::Real;
use crate::physics::collision::query::{Obstacle, PairQuery};
use crate::physics::collision::solid::Solid;
use crate::physics::dynamics::collider::Collider;

/// The posed colliders. The broadphase poses them at the middle of the epoch, the narrowphase at
/// the start of each step, and ReLCP at the end of the step. The *owners* are the grains, followed
/// by the bodies.
#[derive(Default)]
pub struct Colliders<R> {
    pub walls: Vec<Wall<R>>,
    /// In a scene with shapes: one collider for each owner, then `most_parts` for each body, and a
    /// last one that stands for any fixed wall.
    pub posed: Vec<Collider<R>>,
    pub outlines: Outlines<R>,
    /// The grains in their trial poses if ReLCP has accepted those, and otherwise empty.
    pub tried: Vec<Grain<R>>,
    grains: usize,
    bodies: usize,
    most_parts: usize,
}

impl<R: Real> Colliders<R> {
    pub fn new(model: &Model) -> Self {
        Self { bodies: model.bodies.len(), most_parts: model.most_parts(), ..Self::default() }
    }

    pub fn bytes(&self) -> u64 {
        bytes(&self.posed) + bytes(&self.outlines.0) + bytes(&self.tried)
    }

    /// The owner index of one end of a pair. A wall has none.
    #[inline]
    pub fn owner_of(&self, model: &Model, end: ColliderId) -> Option<usize> {
        end.grain().or_else(|| Some(self.grains + model.body_at(end)?))
    }

    /// The index in `posed` of a grain, or of a body's part.
    #[inline]
    pub fn collider_of(&self, model: &Model, end: ColliderId) -> Option<usize> {
        end.grain().or_else(|| Some(self.part_place(model.body_at(end)?, end.part())))
    }

    #[inline]
    fn part_place(&self, body: usize, part: usize) -> usize {
        self.grains + self.bodies + body * self.most_parts + part
    }

    pub fn part_solid(&self, body: usize, part: usize) -> &Solid<R> {
        &self.posed[self.part_place(body, part)].solid
    }

    /// Puts the walls in their poses after `steps` steps.
    pub fn pose_walls(&mut self, model: &Model, plan: &Plan, steps: u32) {
        if self.walls.is_empty() || model.has_moving_walls() {
            let walls = model.surfaces.iter().map(|surface| plan.wall(surface, steps));
            self.walls = walls.map(|wall| wall.rounded()).collect();
        }
    }

    /// Poses the grains that are wanted. Given a grain's index, `pose` sets its collider and returns its
    /// orientation and speculative margin.
    pub fn pose_grains(
        &mut self,
        model: &Model,
        grains: usize,
        is_wanted: impl Fn(usize) -> bool + Sync,
        pose: impl Fn(usize, &mut Collider<R>) -> ([R; 4], R) + Sync,
    ) {
        self.grains = grains;
        let last = self.part_place(self.bodies, 0);
        let Self { posed, outlines, .. } = self;
        posed.resize(last + 1, Collider::default());
        outlines.0.resize(2 * grains + 2, Record::default());
        posed[last] = Collider::default();
        outlines.1 = model.period.map(|period| period.words());
        outlines.0[2 * grains..].fill(Record::default());
        let each =
            posed[..grains].par_iter_mut().zip(outlines.0.par_chunks_exact_mut(2)).enumerate();
        each.with_min_len(GRAINS_PER_TASK).filter(|it| is_wanted(it.0)).for_each(
            |(place, (collider, records))| {
                let (orientation, speculative_margin) = pose(place, collider);
                records.copy_from_slice(&outline(collider, orientation, speculative_margin));
            },
        );
    }

    /// Poses a body's parts, which move with the body's own collider. A mesh part is posed as a
    /// wall.
    pub fn pose_parts(&mut self, context: &Context<R>, index: usize, body: &Grain<R>) {
        let whole = self.posed[self.grains + index];
        for (number, part) in context.model.bodies[index].parts.iter().enumerate() {
            let (collider, turn) = context.shapes.part(body, &whole, part);
            let place = self.part_place(index, number);
            self.posed[place] = collider;
            if part.is_mesh() {
                let wall = &mut self.walls[context.model.surface_of(index)];
                *wall = Wall { anchor: collider.solid.position, turn, moves: true, ..*wall };
            }
        }
    }

    /// The narrowphase query of a pair, and its two colliders. A wall's collider holds only the
    /// wall's motion, and is stored in `moving` if the wall moves.
    #[inline(always)]
    pub fn query<'a>(
        &'a self,
        context: &'a Context<R>,
        ends: [ColliderId; 2],
        moving: &'a mut Option<Collider<R>>,
        seconds: R,
    ) -> (PairQuery<'a, R>, [&'a Collider<R>; 2]) {
        let Context { model, bvh, shapes, .. } = context;
        let collider =
            |end| &self.posed[self.collider_of(model, end).unwrap_or(self.posed.len() - 1)];
        let [a, b] = [collider(ends[0]), collider(ends[1])];
        let is_carried = b.solid.inner > R::of(0.1 * Part::BOUNDLESS);
        let is_wall = |&index: &usize| is_carried || index < model.surface_of(0);
        let Some(index) = ends[1].surface().filter(is_wall) else {
            let period = model.period.as_ref().filter(|_| ends[1].grain().is_some());
            let query = PairQuery::new(&a.solid, Obstacle::Solid(&b.solid), &shapes.members);
            return (query.wrapped(period), [a, b]);
        };
        let wall = &self.walls[index];
        let b = match (is_carried, wall.moves) {
            (true, _) => moving.insert(b.round(&a.solid)),
            (false, true) => moving.insert(Collider::of_wall(wall, &a.solid, seconds)),
            (false, false) => b,
        };
        (PairQuery::new(&a.solid, Obstacle::Wall(wall, bvh), &shapes.members), [a, b])
    }
}
