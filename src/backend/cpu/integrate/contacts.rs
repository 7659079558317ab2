//! Stores the solved forces in the contact histories, and sums the impulses and work of the walls.

use rayon::prelude::*;

use super::margins::StepMargins;
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::manifolds::NONE;
use crate::backend::cpu::data::records::{Fields, PairRecord, load_vector, splat_step};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::jacobians::{opening, velocity, velocity_of_partner};
use crate::backend::cpu::lanes::{BLOCK, OneLane, Record};
use crate::backend::plan::Plan;
use crate::model::{ColliderId, History, Part, Point, V3};
use crate::physics::Real;
use crate::physics::contact::laws::{LawParameters, exchange, next_rolling_history};
use crate::physics::contact::wear::wear;
use crate::physics::contact::{self, Step};
use crate::physics::dynamics::body;
use crate::physics::dynamics::motion::{Motion, offset};

/// The data of a step after it has been solved, and before anything moves.
pub struct SolvedStep<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub world: &'a World<R>,
    pub layout: &'a Layout,
    pub colliders: &'a Colliders<R>,
    pub slots: &'a Slots<R>,
}

impl<R: Real> SolvedStep<'_, R> {
    /// Stores the histories. Returns the worst tunnelling into a wall and speed along one.
    pub fn remember(&self, tiles: &mut [Tile<R>]) -> StepMargins {
        let remember = |tile: &mut Tile<R>| {
            if tile.has_shapes {
                return self.remember_manifolds(tile);
            }
            let motions = &self.slots.motions[tile.slots.clone()];
            self.context.kernels.remember(tile, motions, &self.plan.step);
            self.load_walls(tile)
        };
        tiles.par_iter_mut().map(remember).reduce(StepMargins::default, StepMargins::max)
    }

    /// Stores the histories of shapes, sums the impulses on walls, and returns the worst
    /// tunnelling.
    fn remember_manifolds(&self, tile: &mut Tile<R>) -> StepMargins {
        let scalar = OneLane::default();
        let mut tunnelling = 0.0_f64;
        let step = splat_step(scalar, &self.plan.step);
        for pair in 0..tile.pair_records.len() {
            let mut next = tile.manifolds.firsts[pair];
            let mut load = R::ZERO;
            let mut pair_record = PairRecord::from_fields(tile.pair_records[pair].0);
            if next == NONE && pair_record.history.load == R::ZERO && tile.law_parameters.is_empty()
            {
                continue;
            }
            if !tile.law_parameters.is_empty() {
                tile.remember_laws(pair, &self.slots.motions[tile.slots.clone()], &step);
            }
            let wall = self.wall_of(self.layout.end_of(tile, pair, 1));
            while let Some(constraint) = tile.manifolds.constraints.get_mut(next as usize) {
                let row = constraint.row as usize;
                let manifold_point = &mut constraint.manifold_point;
                let block = &tile.rows[row / BLOCK];
                let lane = row % BLOCK;
                let mut impulse = load_vector(scalar, &block.impulses[tile.latest], lane);
                if let Some(law_rows) = tile.law_rows.get(row / BLOCK) {
                    impulse = law_rows.bounce(scalar, lane).lasting(impulse);
                }
                let old = History {
                    friction_force: manifold_point.friction_force,
                    load: manifold_point.load,
                    allowance: R::ZERO,
                };
                let new = contact::remember(
                    &old,
                    impulse,
                    load_vector(scalar, &block.normal, lane),
                    &step,
                );
                manifold_point.friction_force = new.friction_force;
                manifold_point.load = new.load;
                next = constraint.next;
                load = load + new.load;
                if let Some(wall) = wall {
                    let motions = &self.slots.motions[tile.slots.clone()];
                    let opening = opening(tile, motions, row).get();
                    let bias = block.bias[lane].get();
                    let inner = 0.5 * pair_record.width.get();
                    tunnelling = tunnelling.max(contact::tunnelling(
                        opening,
                        bias,
                        inner,
                        self.plan.step.seconds,
                    ));
                    self.load_wall(tile, row, wall);
                }
            }
            pair_record.history.load = load;
            tile.pair_records[pair] = pair_record.record();
        }
        StepMargins { tunnelling, ..StepMargins::default() }
    }

    /// Sums the impulses on walls among spheres, from the wall rows that the `remember` kernel
    /// listed.
    fn load_walls(&self, tile: &mut Tile<R>) -> StepMargins {
        let mut worst = StepMargins::default();
        let mut wall_rows = std::mem::take(&mut tile.wall_rows);
        for (index, mut lanes) in wall_rows.drain(..) {
            while lanes != 0 {
                let block = &tile.rows[index as usize];
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let slots = [0, 1].map(|side| tile.slots.start + block.slots[side][lane] as usize);
                let Some(wall) = self.wall_of(self.layout.owners[slots[1]]) else { continue };
                let [a, b] = slots.map(|slot| Motion::from_fields(self.slots.motions[slot].0));
                let normal = V3::from(block.normal.map(|axis| axis[lane]));
                let velocity = a.velocity - b.velocity;
                let pair = tile.sources[index as usize].pairs[lane] as usize;
                let width = PairRecord::from_fields(tile.pair_records[pair].0).width.get();
                let opening = velocity.dot(normal).get();
                let bias = block.bias[lane].get();
                worst.tunnelling = worst.tunnelling.max(contact::tunnelling(
                    opening,
                    bias,
                    0.5 * width,
                    self.plan.step.seconds,
                ));
                if self.colliders.walls[wall].shape.can_be_hollow() {
                    worst.wall_speed = worst.wall_speed.max(velocity.length().get() / width);
                }
                self.load_wall(tile, index as usize * BLOCK + lane, wall);
            }
        }
        tile.wall_rows = wall_rows;
        worst
    }

    /// Adds a row's impulse, work and wear to its wall's totals.
    #[inline]
    fn load_wall(&self, tile: &mut Tile<R>, row: usize, wall: usize) {
        let model = &self.context.model;
        let surface = &model.surfaces[wall];
        let [impulse, angular_impulse] = tile.net(row);
        if impulse == V3::default() && angular_impulse == V3::default() {
            return;
        }
        let posed = &self.colliders.walls[wall];
        let (velocity, [sliding, impact]) = self.toll(tile, row, wall);
        let name = surface.wall.unwrap_or_default();
        let toll = &mut tile.tolls[name];
        toll.work += impulse.dot(velocity) + angular_impulse.dot(posed.spin.map(R::get));
        toll.sliding += sliding;
        toll.impact += impact;
        let (centre, arm) = self.contact_arm(tile, row);
        // The pivot of a press travels with it.
        let travel =
            model.body_of(wall).map_or(V3::default(), |_| offset(posed.anchor, surface.anchor));
        let moment =
            (offset(centre, surface.pivot) - travel + arm).cross(impulse) + angular_impulse;
        let totals = &mut tile.wall_impulses[2 * name..];
        (totals[0], totals[1]) = (totals[0] - impulse, totals[1] - moment);
    }

    /// The velocity of a row's wall at the contact point, and the row's wear.
    #[inline]
    pub fn toll(&self, tile: &Tile<R>, row: usize, wall: usize) -> (V3<f64>, [f64; 2]) {
        let (block, lane) = (&tile.rows[row / BLOCK], row % BLOCK);
        let normal = load_vector(OneLane::default(), &block.normal, lane);
        let motions = &self.slots.motions[tile.slots.clone()];
        let [relative, of_wall] = if tile.has_shapes {
            let moves = self.colliders.walls[wall].moves;
            [
                velocity(tile, motions, row),
                if moves { velocity_of_partner(tile, motions, row) } else { V3::default() },
            ]
        } else {
            let [a, b] =
                [0, 1].map(|side| Motion::from_fields(motions[block.slots[side][lane] as usize].0));
            let from_slots = R::of(tile.spin_scale.recip());
            let of_wall = b.velocity - normal.cross(b.spin) * from_slots;
            [a.velocity.plus(normal.cross(a.spin), from_slots) - of_wall, of_wall]
        };
        let [normal, relative, of_wall] = [normal, relative, of_wall].map(|it| it.map(R::get));
        let opening = (self.start_velocity(tile, row) - of_wall).dot(normal);
        let pair = tile.sources[row / BLOCK].pairs[lane] as usize;
        let record = PairRecord::from_fields(tile.pair_records[pair].0);
        let properties = [record.friction.get(), record.signed_inverse_mass.get().abs()];
        (
            of_wall,
            wear(
                [tile.net(row)[0], normal, relative],
                opening,
                properties,
                self.plan.step.bounce_speed,
            ),
        )
    }

    /// The velocity of a row's first end at the contact point, before the step. That of a sphere lacks
    /// its spin, which has no part along the normal.
    #[inline]
    fn start_velocity(&self, tile: &Tile<R>, row: usize) -> V3<f64> {
        let model = &self.context.model;
        let seconds = self.plan.step.seconds;
        let first = self.layout.owners
            [tile.slots.start + tile.rows[row / BLOCK].slots[0][row % BLOCK] as usize];
        let arm = || self.contact_arm(tile, row).1;
        if tile.has_shapes {
            let own =
                &self.colliders.posed[self.colliders.collider_of(model, first).unwrap_or_default()];
            let free = own.velocity_at(arm().map(R::of) + own.lead, R::of(seconds));
            return free.map(R::get).plus(model.gravity, -seconds);
        }
        match first.body_collider().map(|it| &self.world.bodies[it.body].state) {
            Some(body) => body.velocity + body.angular_velocity.cross(arm()),
            None => self.world.grains[first.0 as usize].velocity.map(R::get),
        }
    }

    /// The surface index of `partner`, if it is a wall or a press.
    #[inline]
    fn wall_of(&self, partner: ColliderId) -> Option<usize> {
        partner.surface().filter(|&index| self.context.model.surfaces[index].wall.is_some())
    }

    /// The centre of a row's first end, and the vector from there to the contact point.
    #[inline]
    pub fn contact_arm(&self, tile: &Tile<R>, row: usize) -> (Point, V3<f64>) {
        let block = &tile.rows[row / BLOCK];
        let lane = row % BLOCK;
        let normal = load_vector(OneLane::default(), &block.normal, lane).map(R::get);
        if tile.has_shapes {
            return self.shape_contact_arm(tile, row, normal);
        }
        let first = self.layout.owners[tile.slots.start + block.slots[0][lane] as usize];
        let Some(body_collider) = first.body_collider() else {
            let grain = &self.world.grains[first.0 as usize];
            return (grain.position, normal * -grain.radius.get());
        };
        let state = &self.world.bodies[body_collider.body].state;
        let (arm, radius) = body::body_collider(
            &self.context.model.bodies[body_collider.body],
            state,
            body_collider.part,
        );
        (state.position, arm.plus(normal, -radius))
    }

    /// [`Self::contact_arm`] among shapes, for a row whose second end is a wall or a body.
    fn shape_contact_arm(&self, tile: &Tile<R>, row: usize, normal: V3<f64>) -> (Point, V3<f64>) {
        let (pair, mut manifold) = tile.manifold_of(row);
        let ball = manifold
            .find(|it| it.row as usize == row)
            .map(|it| it.manifold_point.ball)
            .unwrap_or_default();
        let [own, other] = [0, 1].map(|side| {
            self.colliders
                .collider_of(&self.context.model, self.layout.end_of(tile, pair, side))
                .map(|at| &self.colliders.posed[at].solid)
        });
        let Some(own) = own else { return Default::default() };
        // If the body was the solid searched, the ball belongs to it, so use the first end's inner
        // sphere instead.
        let (at, radius) = match other {
            Some(other) if other.kind > own.kind && other.inner.get() < 0.1 * Part::BOUNDLESS => {
                (V3::default(), own.inner)
            }
            _ => (ball.at, ball.radius),
        };
        (own.position, own.arm_to(at).map(R::get).plus(normal, -radius.get()))
    }
}

impl<R: Real> Tile<R> {
    /// Stores the rolling history of a pair of shapes, and sums the energy that its laws exchanged.
    /// It must run before the loads of the manifold points are updated.
    pub fn remember_laws(&mut self, pair: usize, motions: &[Record<R>], step: &Step<R>) {
        let scalar = OneLane::default();
        let mut next = self.manifolds.firsts[pair] as usize;
        let mut law_parameters = LawParameters::from_fields(self.law_parameters[pair].0);
        let mut torque = V3::default();
        while let Some(constraint) = self.manifolds.constraints.get(next) {
            let block = constraint.row as usize / BLOCK;
            let lane = constraint.row as usize % BLOCK;
            let impulse = load_vector(scalar, &self.rows[block].impulses[self.latest], lane);
            let pressure = impulse.dot(load_vector(scalar, &self.rows[block].normal, lane));
            let whole = Step { weight: R::of(1.0), ..*step };
            let law_row = self.law_row(scalar, block, lane);
            let rolling_history = next_rolling_history(V3::default(), &law_row, pressure, &whole);
            let opening = if law_row.pull + law_row.bounce.lift > R::ZERO {
                opening(self, motions, constraint.row as usize)
            } else {
                R::ZERO
            };
            let row = [self.rows[block].bias[lane], pressure, opening];
            let laws = exchange(
                &law_row,
                law_parameters.restitution,
                row,
                constraint.manifold_point.load,
                step,
            )
            .map(R::get);
            self.laws.add(&laws);
            let constraint = &mut self.manifolds.constraints[next];
            constraint.manifold_point.approach = rolling_history.approach;
            torque = torque + rolling_history.torque;
            next = constraint.next as usize;
        }
        law_parameters.rolling_history.torque = torque;
        self.law_parameters[pair] = law_parameters.record();
    }
}
