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
use crate::backend::cpu::kernels::jacobians::{opening, velocity_of_partner};
use crate::backend::cpu::lanes::{BLOCK, OneLane, Record};
use crate::backend::plan::Plan;
use crate::backend::status::Work;
use crate::model::{ColliderId, History, Point, V3};
use crate::physics::Real;
use crate::physics::contact::laws::{LawParameters, exchange, next_rolling_history};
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
                    let wall_velocity = match self.colliders.walls[wall].moves {
                        true => velocity_of_partner(tile, motions, row),
                        false => V3::default(),
                    };
                    self.load_wall(tile, row, wall, wall_velocity);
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
                let wall_velocity =
                    b.velocity - normal.cross(b.spin) * R::of(tile.spin_scale.recip());
                self.load_wall(tile, index as usize * BLOCK + lane, wall, wall_velocity);
            }
        }
        tile.wall_rows = wall_rows;
        worst
    }

    /// Adds a row's impulse and work to its wall's totals. `velocity` is the wall's velocity at the
    /// contact point.
    #[inline]
    fn load_wall(&self, tile: &mut Tile<R>, row: usize, wall: usize, velocity: V3<R>) {
        let surface = &self.context.model.surfaces[wall];
        let [impulse, angular_impulse] = tile.net(row);
        if impulse == V3::default() && angular_impulse == V3::default() {
            return;
        }
        tile.work.walls += impulse.dot(velocity.map(R::get))
            + angular_impulse.dot(self.colliders.walls[wall].spin.map(R::get));
        let (centre, arm) = self.contact_arm(tile, row);
        let moment = (offset(centre, surface.pivot) + arm).cross(impulse) + angular_impulse;
        let totals = &mut tile.wall_impulses[2 * surface.wall.unwrap_or_default()..];
        (totals[0], totals[1]) = (totals[0] - impulse, totals[1] - moment);
    }

    /// The surface index of `partner`, if it is a wall.
    #[inline]
    fn wall_of(&self, partner: ColliderId) -> Option<usize> {
        partner.surface().filter(|&index| index < self.context.model.surface_of(0))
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
            Some(other) if other.kind > own.kind => (V3::default(), own.inner),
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
            self.work.add(&Work { walls: 0.0, laws });
            let constraint = &mut self.manifolds.constraints[next];
            constraint.manifold_point.approach = rolling_history.approach;
            torque = torque + rolling_history.torque;
            next = constraint.next as usize;
        }
        law_parameters.rolling_history.torque = torque;
        self.law_parameters[pair] = law_parameters.record();
    }
}
