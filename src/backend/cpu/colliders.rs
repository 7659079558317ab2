//! The walls and the shapes in their poses, as collision detection sees them.

use rayon::prelude::*;

use super::context::Context;
use super::kernels::screen::{Outlines, outline};
use super::lanes::Record;
use super::storage::{GRAINS_PER_TASK, bytes};
use crate::backend::plan::Plan;
use crate::model::{Grain, Model, Part, Partner, Wall};
use crate::physics::Real;
use crate::physics::collision::query::{Meeting, Obstacle};
use crate::physics::collision::solid::Solid;
use crate::physics::dynamics::collider::Mover;

/// The broadphase poses them in the middle of the epoch, the narrowphase at the start of each step,
/// and ReLCP at the end of it. The *owners* are the grains, and then the bodies.
#[derive(Default)]
pub struct Colliders<R> {
    pub walls: Vec<Wall<R>>,
    /// Among shapes: one for each owner, then `most_parts` for each body, and a last for the walls.
    pub movers: Vec<Mover<R>>,
    pub outlines: Outlines<R>,
    /// The grains in their trial pose, if ReLCP has accepted that; otherwise it is empty.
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
        bytes(&self.movers) + bytes(&self.outlines.0) + bytes(&self.tried)
    }

    /// The owner of an end, which a wall has not.
    #[inline]
    pub fn owner_of(&self, model: &Model, end: Partner) -> Option<usize> {
        end.grain().or_else(|| Some(self.grains + model.body_at(end)?))
    }

    /// The place among the colliders of a grain, or of a body's part.
    #[inline]
    pub fn mover_of(&self, model: &Model, end: Partner) -> Option<usize> {
        end.grain().or_else(|| Some(self.part_place(model.body_at(end)?, end.part())))
    }

    #[inline]
    fn part_place(&self, body: usize, part: usize) -> usize {
        self.grains + self.bodies + body * self.most_parts + part
    }

    pub fn part_solid(&self, body: usize, part: usize) -> &Solid<R> {
        &self.movers[self.part_place(body, part)].solid
    }

    /// Puts the walls where they stand after so many steps.
    pub fn pose_walls(&mut self, model: &Model, plan: &Plan, steps: u32) {
        if self.walls.is_empty() || model.has_moving_walls() {
            let walls = model.surfaces.iter().map(|surface| plan.wall(surface, steps));
            self.walls = walls.map(|wall| wall.rounded()).collect();
        }
    }

    /// `pose` sets the collider of the grain at a place, and returns its orientation and its margin.
    pub fn pose_grains(
        &mut self,
        model: &Model,
        grains: usize,
        pose: impl Fn(usize, &mut Mover<R>) -> ([R; 4], R) + Sync,
    ) {
        self.grains = grains;
        let last = self.part_place(self.bodies, 0);
        let Self { movers, outlines, .. } = self;
        movers.resize(last + 1, Mover::default());
        outlines.0.resize(2 * grains + 2, Record::default());
        movers[last] = Mover::default();
        outlines.1 = model.period.map(|period| period.words());
        outlines.0[2 * grains..].fill(Record::default());
        let each =
            movers[..grains].par_iter_mut().zip(outlines.0.par_chunks_exact_mut(2)).enumerate();
        each.with_min_len(GRAINS_PER_TASK).for_each(|(place, (mover, records))| {
            let (orientation, stray) = pose(place, mover);
            records.copy_from_slice(&outline(mover, orientation, stray));
        });
    }

    /// Each part moves as the body's own collider does. A mesh is then a wall in that pose.
    pub fn pose_parts(&mut self, context: &Context<R>, index: usize, body: &Grain<R>) {
        let whole = self.movers[self.grains + index];
        for (number, part) in context.model.bodies[index].parts.iter().enumerate() {
            let (mover, turn) = context.shapes.part(body, &whole, part);
            let place = self.part_place(index, number);
            self.movers[place] = mover;
            if part.is_mesh() {
                let wall = &mut self.walls[context.model.surface_of(index)];
                *wall = Wall { anchor: mover.solid.position, turn, moves: true, ..*wall };
            }
        }
    }

    /// The narrowphase query of a pair, and its two colliders. A wall's collider holds only its
    /// motion, and is kept in `moving` if the wall has any.
    #[inline(always)]
    pub fn meet<'a>(
        &'a self,
        context: &'a Context<R>,
        ends: [Partner; 2],
        moving: &'a mut Option<Mover<R>>,
        seconds: R,
    ) -> (Meeting<'a, R>, [&'a Mover<R>; 2]) {
        let Context { model, forest, shapes, .. } = context;
        let mover = |end| &self.movers[self.mover_of(model, end).unwrap_or(self.movers.len() - 1)];
        let [a, b] = [mover(ends[0]), mover(ends[1])];
        let is_carried = b.solid.inner > R::of(0.1 * Part::BOUNDLESS);
        let is_wall = |&index: &usize| is_carried || index < model.surface_of(0);
        let Some(index) = ends[1].surface().filter(is_wall) else {
            let period = model.period.as_ref().filter(|_| ends[1].grain().is_some());
            let meeting = Meeting::new(&a.solid, Obstacle::Solid(&b.solid), &shapes.members);
            return (meeting.wrapped(period), [a, b]);
        };
        let wall = &self.walls[index];
        let b = match (is_carried, wall.moves) {
            (true, _) => moving.insert(b.round(&a.solid)),
            (false, true) => moving.insert(Mover::of_wall(wall, &a.solid, seconds)),
            (false, false) => b,
        };
        (Meeting::new(&a.solid, Obstacle::Wall(wall, forest), &shapes.members), [a, b])
    }
}
