//! ReLCP: adds a constraint wherever the trial pose overlaps more than the rows foresaw.

use rayon::prelude::*;

use super::Chains;
use super::rows::{Draft, opening};
use crate::backend::cpu::lanes::BLOCK;
use crate::backend::cpu::records::{Fields, Memory};
use crate::backend::cpu::tiles::Tile;
use crate::backend::cpu::{GRAINS_PER_TASK, Host};
use crate::backend::{Plan, Solves};
use crate::model::{Grain, Touch, V3};
use crate::physics::Real;
use crate::physics::contact::Row;
use crate::physics::contact::jacobian::Turning;
use crate::physics::dynamics::motion::Motion;

impl<R: Real> Host<R> {
    /// Returns whether another solve must follow that of `round`, and readies it.
    pub fn refine(&mut self, plan: &Plan, round: u32, solves: &mut Solves) -> bool {
        if !self.model.refines() {
            return false;
        }
        self.pose_walls(plan, self.steps_done + 1);
        self.try_poses(R::of(plan.step.seconds));
        let may_add = round < self.model.most_rounds();
        let mut tiles = std::mem::take(&mut self.tiles);
        let overlaps: usize =
            tiles.par_iter_mut().map(|tile| self.refine_tile(tile, plan, may_add)).sum();
        self.tiles = tiles;
        solves.capped += u32::from(overlaps > 0 && !may_add);
        if overlaps > 0 && may_add {
            self.shaped.tried.clear();
            self.enrich(plan, true);
            self.refresh();
        }
        overlaps > 0 && may_add
    }

    #[inline]
    pub fn solved(&self, slot: usize) -> (Turning<R>, Motion<R>) {
        (
            Turning::from_fields(self.shaped.turnings[slot].0),
            Motion::from_fields(self.motions[slot].0),
        )
    }

    #[inline]
    pub fn advanced(&self, grain: &Grain<R>, slot: usize, seconds: R) -> Grain<R> {
        let (turning, motion) = self.solved(slot);
        self.shaped.shapes.advanced(grain, &turning, &motion, seconds)
    }

    fn try_poses(&mut self, seconds: R) {
        let mut tried = std::mem::take(&mut self.shaped.tried);
        let grains = self.grains.par_iter().zip(&self.first_slots).with_min_len(GRAINS_PER_TASK);
        let advanced = |(grain, &slot)| self.advanced(grain, slot as usize, seconds);
        grains.map(advanced).collect_into_vec(&mut tried);
        self.pose_grains(|host, place, mover| {
            host.shaped.shapes.try_pose(mover, &tried[place], seconds);
            (tried[place].orientation, R::ZERO)
        });
        self.shaped.tried = tried;
        for index in 0..self.bodies.len() {
            let next = self.advanced(&self.body_as_grain(index), self.bodies[index].slot, seconds);
            self.shaped.shapes.try_pose(
                &mut self.shaped.movers[self.grains.len() + index],
                &next,
                seconds,
            );
            self.pose_parts(index, &next);
        }
    }

    /// Returns the number of pairs that overlap.
    fn refine_tile(&self, tile: &mut Tile<R>, plan: &Plan, may_add: bool) -> usize {
        let (mut drafts, mut overlaps) = (Vec::new(), 0);
        self.screen(tile, 0.0, 2.0 * plan.slack);
        for colour in 0..tile.colours.len() {
            for pair in tile.pairs_of(colour) {
                if tile.chains.screened[pair / BLOCK].far >> (pair % BLOCK) & 1 == 0 {
                    overlaps += usize::from(self.refine_pair(
                        tile,
                        pair,
                        plan,
                        may_add.then_some(&mut drafts),
                    ));
                }
            }
            if !drafts.is_empty() {
                self.add_rows(tile, colour, &mut drafts);
            }
        }
        overlaps
    }

    #[inline]
    fn refine_pair(
        &self,
        tile: &mut Tile<R>,
        pair: usize,
        plan: &Plan,
        drafts: Option<&mut Vec<Draft<R>>>,
    ) -> bool {
        let mut moving = None;
        let (meeting, [a, b]) = self.meet(tile, pair, (&mut moving, R::of(plan.step.seconds)));
        let (seconds, slack) =
            (R::of(plan.step.seconds), R::of(2.0 * plan.slack) * meeting.inner());
        let (screened, lane) = (&tile.chains.screened[pair / BLOCK], pair % BLOCK);
        if (a.path - b.path).length() + a.sway + b.sway < screened.gaps[lane] + slack {
            return false;
        }
        let Some(found) = meeting.deepest(&mut screened.seed(lane), -slack) else { return false };

        // What the rows foresee is the solver's error or an inherited overlap, and no new place.
        let chain = Chains::chain(&tile.chains.constraints, tile.chains.firsts[pair]);
        let motions = &self.motions[tile.slots.clone()];
        let foreseen =
            chain.map(|it| opening(tile, motions, it.row as usize).times_plus(seconds, it.gap));
        let foreseen = foreseen.fold(R::ZERO, R::at_most);
        if found.gap >= foreseen - slack {
            return false;
        }
        let Some(drafts) = drafts else { return true };

        let (normal, [first, second]) = (meeting.normal(&found), meeting.arms(&found));
        let arms = [first + a.lead, second + b.lead];
        let speed = |side: usize| {
            // The owner's own slot: a copy without a row is not kept up.
            let owner = self.owner_of(self.end_of(tile, pair, side));
            let (turning, motion) = self.solved(match owner {
                Some(grain) if grain < self.grains.len() => self.first_slots[grain] as usize,
                Some(body) => self.bodies[body - self.grains.len()].slot,
                None => tile.slots.start + tile.ends[side][pair] as usize,
            });
            (motion.velocity + turning.angular_velocity(motion.spin).cross(arms[side])).dot(normal)
        };
        let gap = found.gap - seconds * (speed(0) - speed(1));
        let (constraint, _) =
            tile.chains.append(pair, Touch { ball: found.ball, ..Touch::default() }, gap);
        let friction = Memory::from_fields(tile.memories[pair].0).friction;
        let row = Row { normal, bias: (gap - foreseen) / seconds, softness: R::ZERO, friction };
        drafts.push(Draft {
            pair: pair as u32,
            constraint,
            rank: 0,
            row,
            arms,
            impulse: V3::default(),
        });
        true
    }
}
