//! Stores the solved forces in the histories, and adds up what they do to the walls.

use rayon::prelude::*;

use super::travel::Travel;
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::manifolds::NONE;
use crate::backend::cpu::data::records::{Fields, Memory, load_vector, splat_step};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::jacobians::{opening, velocity_of_partner};
use crate::backend::cpu::lanes::{BLOCK, OneLane, Record};
use crate::backend::plan::Plan;
use crate::backend::status::Work;
use crate::model::{History, Partner, Point, V3};
use crate::physics::Real;
use crate::physics::contact::laws::{Terms, exchange, held};
use crate::physics::contact::{self, Step};
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{Motion, offset};

/// What is known of a step once it has been solved, and before anything moves.
pub struct SolvedStep<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub world: &'a World<R>,
    pub layout: &'a Layout,
    pub colliders: &'a Colliders<R>,
    pub slots: &'a Slots<R>,
}

impl<R: Real> SolvedStep<'_, R> {
    /// Returns how far and how fast the step took grains into and along the walls.
    pub fn remember(&self, tiles: &mut [Tile<R>]) -> Travel {
        let remember = |tile: &mut Tile<R>| {
            if self.context.model.has_shapes() {
                return self.remember_chains(tile);
            }
            let motions = &self.slots.motions[tile.slots.clone()];
            self.context.kernels.remember(tile, motions, &self.plan.step);
            self.load_walls(tile)
        };
        tiles.par_iter_mut().map(remember).reduce(Travel::default, Travel::max)
    }

    /// Adds up the impulses on the walls too, and returns the worst breach of one.
    fn remember_chains(&self, tile: &mut Tile<R>) -> Travel {
        let (scalar, mut breach) = (OneLane::default(), 0.0_f64);
        let step = splat_step(scalar, &self.plan.step);
        for pair in 0..tile.memories.len() {
            let (mut next, mut load) = (tile.chains.firsts[pair], R::ZERO);
            let mut memory = Memory::from_fields(tile.memories[pair].0);
            if next == NONE && memory.history.load == R::ZERO && tile.terms.is_empty() {
                continue;
            }
            if !tile.terms.is_empty() {
                tile.hold_chain(pair, &self.slots.motions[tile.slots.clone()], &step);
            }
            let wall = self.wall_of(self.layout.end_of(tile, pair, 1));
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
                    let motions = &self.slots.motions[tile.slots.clone()];
                    let opening = opening(tile, motions, row).get();
                    let (bias, inner) = (block.bias[lane].get(), 0.5 * memory.width.get());
                    breach =
                        breach.max(contact::breach(opening, bias, inner, self.plan.step.seconds));
                    let touched = match self.colliders.walls[wall].moves {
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

    /// Among spheres, it goes through the rows that `remember` found on walls.
    fn load_walls(&self, tile: &mut Tile<R>) -> Travel {
        let (mut worst, mut wall_rows) = (Travel::default(), std::mem::take(&mut tile.wall_rows));
        for (index, mut lanes) in wall_rows.drain(..) {
            while lanes != 0 {
                let (block, lane) = (&tile.rows[index as usize], lanes.trailing_zeros() as usize);
                lanes &= lanes - 1;
                let slots = [0, 1].map(|side| tile.slots.start + block.slots[side][lane] as usize);
                let Some(wall) = self.wall_of(self.layout.owners[slots[1]]) else { continue };
                let [a, b] = slots.map(|slot| Motion::from_fields(self.slots.motions[slot].0));
                let (normal, velocity) =
                    (V3::from(block.normal.map(|axis| axis[lane])), a.velocity - b.velocity);
                let pair = tile.sources[index as usize].pairs[lane] as usize;
                let width = Memory::from_fields(tile.memories[pair].0).width.get();
                let (opening, bias) = (velocity.dot(normal).get(), block.bias[lane].get());
                worst.breach = worst.breach.max(contact::breach(
                    opening,
                    bias,
                    0.5 * width,
                    self.plan.step.seconds,
                ));
                if self.colliders.walls[wall].shape.can_be_hollow() {
                    worst.skim = worst.skim.max(velocity.length().get() / width);
                }
                let touched = b.velocity - normal.cross(b.spin);
                self.load_wall(tile, index as usize * BLOCK + lane, (wall, touched));
            }
        }
        tile.wall_rows = wall_rows;
        worst
    }

    /// `velocity` is that of the wall where it is touched.
    #[inline]
    fn load_wall(&self, tile: &mut Tile<R>, row: usize, (wall, velocity): (usize, V3<R>)) {
        let surface = &self.context.model.surfaces[wall];
        let [impulse, twist] = tile.net(row);
        if impulse == V3::default() && twist == V3::default() {
            return;
        }
        tile.work.walls += impulse.dot(velocity.map(R::get))
            + twist.dot(self.colliders.walls[wall].spin.map(R::get));
        let (centre, arm) = self.point_of(tile, row);
        let turning = (offset(centre, surface.pivot) + arm).cross(impulse) + twist;
        let totals = &mut tile.wall_impulses[2 * surface.wall.unwrap_or_default()..];
        (totals[0], totals[1]) = (totals[0] - impulse, totals[1] - turning);
    }

    /// The number of a partner that is a wall.
    #[inline]
    fn wall_of(&self, partner: Partner) -> Option<usize> {
        partner.surface().filter(|&index| index < self.context.model.surface_of(0))
    }

    /// The centre of a row's first end, and the way from there to where it touches.
    #[inline]
    pub fn point_of(&self, tile: &Tile<R>, row: usize) -> (Point, V3<f64>) {
        let (block, lane) = (&tile.rows[row / BLOCK], row % BLOCK);
        let normal = load_vector(OneLane::default(), &block.normal, lane).map(R::get);
        if self.context.model.has_shapes() {
            return self.shaped_point(tile, row, normal);
        }
        let first = self.layout.owners[tile.slots.start + block.slots[0][lane] as usize];
        let Some(marker) = first.marker() else {
            let grain = &self.world.grains[first.0 as usize];
            return (grain.position, normal * -grain.radius.get());
        };
        let state = &self.world.bodies[marker.body].state;
        let (arm, radius) =
            body::marker(&self.context.model.bodies[marker.body], state, marker.part);
        (state.position, arm.plus(normal, -radius))
    }

    /// For a row whose partner is a wall or a body, as [`Self::point_of`].
    fn shaped_point(&self, tile: &Tile<R>, row: usize, normal: V3<f64>) -> (Point, V3<f64>) {
        let (pair, mut chain) = tile.chain_of(row);
        let ball =
            chain.find(|it| it.row as usize == row).map(|it| it.touch.ball).unwrap_or_default();
        let [own, other] = [0, 1].map(|side| {
            self.colliders
                .mover_of(&self.context.model, self.layout.end_of(tile, pair, side))
                .map(|at| &self.colliders.movers[at].solid)
        });
        let Some(own) = own else { return Default::default() };
        // The ball is the body's if that was searched; the inner sphere must then stand in.
        let (at, radius) = match other {
            Some(other) if other.kind > own.kind => (V3::default(), own.inner),
            _ => (ball.at, ball.radius),
        };
        (own.position, own.arm_to(at).map(R::get).plus(normal, -radius.get()))
    }
}

impl<R: Real> Tile<R> {
    /// Before the touches' loads are renewed.
    pub fn hold_chain(&mut self, pair: usize, motions: &[Record<R>], step: &Step<R>) {
        let (scalar, mut next) = (OneLane::default(), self.chains.firsts[pair] as usize);
        let (mut terms, mut torque) = (Terms::from_fields(self.terms[pair].0), V3::default());
        while let Some(constraint) = self.chains.constraints.get(next) {
            let (block, lane) = (constraint.row as usize / BLOCK, constraint.row as usize % BLOCK);
            let impulse = load_vector(scalar, &self.rows[block].impulses[self.latest], lane);
            let pressure = impulse.dot(load_vector(scalar, &self.rows[block].normal, lane));
            let whole = Step { weight: R::of(1.0), ..*step };
            let extra = self.extra(scalar, block, lane);
            let hold = held(V3::default(), &extra, pressure, &whole);
            let opening = if extra.pull + extra.bounce.lift > R::ZERO {
                opening(self, motions, constraint.row as usize)
            } else {
                R::ZERO
            };
            let row = [self.rows[block].bias[lane], pressure, opening];
            let laws =
                exchange((&extra, terms.restitution), row, constraint.touch.load, step).map(R::get);
            self.work.add(&Work { walls: 0.0, laws });
            let constraint = &mut self.chains.constraints[next];
            (constraint.touch.approach, torque) = (hold.approach, torque + hold.torque);
            next = constraint.next as usize;
        }
        terms.hold.torque = torque;
        self.terms[pair] = terms.record();
    }
}
