//! Ends a step among shapes, and divides the grains that have grown ripe.

use super::NONE;
use super::rows::{opening, velocity_of_partner};
use crate::backend::cpu::Host;
use crate::backend::cpu::integrate::Travel;
use crate::backend::cpu::lanes::{BLOCK, OneLane};
use crate::backend::cpu::records::{Fields, Memory, load_vector, splat_step};
use crate::backend::cpu::slabs::Slab;
use crate::backend::cpu::tiles::Tile;
use crate::backend::{Culprit, Plan};
use crate::model::{Body, Grain, History, V3};
use crate::physics::dynamics::growth::{daughters, is_ripe};
use crate::physics::dynamics::motion::{Reach, offset};
use crate::physics::{Real, contact};

impl<R: Real> Host<R> {
    /// Adds up the impulses on the walls too, and returns the worst breach of one.
    pub fn remember_chains(&self, tile: &mut Tile<R>, plan: &Plan) -> Travel {
        let (scalar, mut breach) = (OneLane::default(), 0.0_f64);
        let step = splat_step(scalar, &plan.step);
        for pair in 0..tile.memories.len() {
            let (mut next, mut load) = (tile.chains.firsts[pair], R::ZERO);
            let mut memory = Memory::from_fields(tile.memories[pair].0);
            if next == NONE && memory.history.load == R::ZERO && tile.terms.is_empty() {
                continue;
            }
            if !tile.terms.is_empty() {
                tile.hold_chain(pair, &self.motions[tile.slots.clone()], &step);
            }
            let wall = self.wall_of(self.end_of(tile, pair, 1));
            while let Some(constraint) = tile.chains.constraints.get_mut(next as usize) {
                let (row, touch) = (constraint.row as usize, &mut constraint.touch);
                let (block, lane) = (&tile.rows[row / BLOCK], row % BLOCK);
                let mut impulse = load_vector(scalar, &block.impulses[tile.latest], lane);
                if let Some(extras) = tile.extras.get(row / BLOCK) {
                    impulse = extras.bounce(scalar, lane).lasting(impulse);
                }
                let old = History {
                    friction_force: touch.friction_force,
                    load: touch.load,
                    allowance: R::ZERO,
                };
                let new = contact::remember(
                    &old,
                    impulse,
                    load_vector(scalar, &block.normal, lane),
                    &step,
                );
                (touch.friction_force, touch.load) = (new.friction_force, new.load);
                (next, load) = (constraint.next, load + new.load);
                if let Some(wall) = wall {
                    let motions = &self.motions[tile.slots.clone()];
                    let opening = opening(tile, motions, row).get();
                    let (bias, inner) = (block.bias[lane].get(), 0.5 * memory.width.get());
                    breach = breach.max(contact::breach(opening, bias, inner, plan.step.seconds));
                    let touched = match self.walls[wall].moves {
                        true => velocity_of_partner(tile, motions, row),
                        false => V3::default(),
                    };
                    self.load_wall(tile, row, (wall, touched));
                }
            }
            memory.history.load = load;
            tile.memories[pair] = memory.record();
        }
        Travel { breach, ..Travel::default() }
    }

    /// Moves an owner. Returns how far its surface has turned and grown, and its kick.
    #[inline]
    fn move_shape(
        &self,
        grain: &mut Grain<R>,
        owner: usize,
        slot: usize,
        plan: &Plan,
    ) -> Option<(R, f64)> {
        let (shapes, seconds) = (&self.shaped.shapes, R::of(plan.step.seconds));
        let ((_, motion), guess) = (self.solved(slot), &self.shaped.movers[owner]);
        if !(motion.velocity.dot(motion.velocity) + motion.spin.dot(motion.spin)).get().is_finite()
        {
            return None;
        }
        let tried = self.shaped.tried.get(owner).copied();
        *grain = tried.unwrap_or_else(|| self.advanced(grain, slot, seconds));
        let sway = shapes.sway(grain, seconds);
        let astray =
            motion.velocity.plus(guess.velocity, R::of(-0.5)).length().times_plus(seconds, sway);
        Some((sway, ((astray - guess.stray) / guess.solid.inner).get() + plan.margin))
    }

    pub fn move_shapes(
        &self,
        slab: &Slab,
        (grains, reaches): (&mut [Grain<R>], &mut [Reach<R>]),
        plan: &Plan,
    ) -> Travel {
        let (shapes, sinks, mut travel) =
            (&self.shaped.shapes, self.model.sinks_in_order(), Travel::default());
        for ((owner, grain), reach) in slab.grains.clone().zip(grains).zip(reaches) {
            let radius = grain.radius;
            let Some((sway, kick)) =
                self.move_shape(grain, owner, self.first_slots[owner] as usize, plan)
            else {
                travel =
                    travel.max(Travel { non_finite: Some(Culprit::Grain(grain.id)), ..travel });
                continue;
            };
            grain.mark_sunk(&sinks);
            reach.radius = reach.radius + (grain.radius - radius) - sway;
            let (from_centre, room) =
                (offset::<R>(grain.position, reach.centre), reach.radius - grain.radius);
            let inner = self.shaped.movers[owner].solid.inner;
            travel.kick = travel.kick.max(kick);
            if from_centre.exceeds(room) {
                travel.outrun = travel.outrun.max(((from_centre.length() - room) / inner).get());
            }
            let next = from_centre.plus(grain.velocity, R::of(plan.step.seconds));
            travel.spent |= next.exceeds(room - sway - R::of(plan.margin) * inner)
                || is_ripe(grain, shapes.form_of(grain));
        }
        travel
    }

    pub fn move_shaped_bodies(&mut self, plan: &Plan) -> Travel {
        let mut travel = Travel::default();
        for index in 0..self.bodies.len() {
            let (mut grain, owner) = (self.body_as_grain(index), self.grains.len() + index);
            let Some((sway, kick)) =
                self.move_shape(&mut grain, owner, self.bodies[index].slot, plan)
            else {
                travel.non_finite.get_or_insert(Culprit::Body(index));
                continue;
            };
            let free = &mut self.bodies[index];
            free.state = Body::from_grain(&grain.map(R::get));
            let path = free.state.velocity.length() * plan.step.seconds + sway.get();
            travel =
                travel.max(Travel { kick, ..free.travel(path, plan, self.model.least_radius) });
        }
        travel
    }

    /// The first daughter takes her mother's place and contacts. Returns the number of mothers.
    pub fn divide(&mut self, plan: &Plan) -> u64 {
        if self.model.fastest_growth() == 0.0 {
            return 0;
        }
        let (shapes, grains) = (&self.shaped.shapes, &mut self.grains);
        let mut ripe: Vec<_> = (0..grains.len())
            .filter(|&at| is_ripe(&grains[at], shapes.form_of(&grains[at])))
            .collect();
        ripe.sort_unstable_by_key(|&at| grains[at].id);
        for (id, &at) in (plan.next_id..).step_by(2).zip(&ripe) {
            let [first, second] = daughters(&grains[at], shapes.form_of(&grains[at]), id);
            grains[at] = first;
            grains.push(second);
        }
        ripe.len() as u64
    }
}
