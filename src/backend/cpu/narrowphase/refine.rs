//! ReLCP: adds a constraint wherever the trial pose overlaps more than the rows predicted.

use rayon::prelude::*;

use super::shape_rows::{PendingRow, add_rows};
use crate::backend::cpu::colliders::Colliders;
use crate::backend::cpu::context::Context;
use crate::backend::cpu::data::layout::Layout;
use crate::backend::cpu::data::manifolds::Manifolds;
use crate::backend::cpu::data::records::{Fields, PairRecord};
use crate::backend::cpu::data::slots::Slots;
use crate::backend::cpu::data::tile::Tile;
use crate::backend::cpu::data::world::World;
use crate::backend::cpu::kernels::jacobians::opening;
use crate::backend::cpu::kernels::screen::Screening;
use crate::backend::cpu::lanes::BLOCK;
use crate::backend::cpu::storage::each;
use crate::backend::plan::Plan;
use crate::model::{ManifoldPoint, V3};
use crate::physics::Real;
use crate::physics::contact::Row;

/// Puts the walls and the shapes where the solved motions would leave them.
pub fn try_poses<R: Real>(
    context: &Context<R>,
    plan: &Plan,
    world: &World<R>,
    layout: &Layout,
    slots: &Slots<R>,
    colliders: &mut Colliders<R>,
) {
    let Context { model, shapes, .. } = context;
    let seconds = R::of(plan.step.seconds);
    colliders.pose_walls(model, plan, world.steps_done + 1);
    let advanced = |place: usize| {
        slots.advanced(shapes, &world.grains[place], layout.own_slot(place), seconds)
    };
    // A mixed epoch tries only a few grains, so the integrator advances them anew.
    let mut tried = std::mem::take(&mut colliders.tried);
    let count = if layout.is_mixed { 0 } else { world.grains.len() };
    each(count).map(advanced).collect_into_vec(&mut tried);
    colliders.pose_grains(
        model,
        world.grains.len(),
        |place| layout.is_posed(place),
        |place, collider| {
            let next = tried.get(place).copied().unwrap_or_else(|| advanced(place));
            shapes.try_pose(collider, &next, seconds);
            (next.orientation, R::ZERO)
        },
    );
    colliders.tried = tried;
    for (index, own) in layout.bodies.iter().enumerate() {
        let next = slots.advanced(shapes, &world.body_as_grain(model, index), own.slot, seconds);
        shapes.try_pose(&mut colliders.posed[world.grains.len() + index], &next, seconds);
        colliders.pose_parts(context, index, &next);
    }
}

/// Searches the colliders in their trial poses.
pub struct Refiner<'a, R> {
    pub context: &'a Context<R>,
    pub plan: &'a Plan,
    pub layout: &'a Layout,
    pub colliders: &'a Colliders<R>,
    pub slots: &'a Slots<R>,
}

impl<R: Real> Refiner<'_, R> {
    /// Returns the number of pairs that overlap more than predicted. If `may_add`, each gets a row.
    pub fn refine(&self, tiles: &mut [Tile<R>], may_add: bool) -> usize {
        let tiles = tiles.par_iter_mut().filter(|tile| tile.has_shapes);
        tiles.map(|tile| self.refine_tile(tile, may_add)).sum()
    }

    fn refine_tile(&self, tile: &mut Tile<R>, may_add: bool) -> usize {
        let mut pending_rows = Vec::new();
        let mut overlaps = 0;
        let owners = &self.layout.owners[tile.slots.clone()];
        let screening = Screening { seconds: 0.0, slack: 2.0 * self.plan.slack };
        self.context.kernels.screen(tile, owners, &self.colliders.outlines, screening);
        for colour in 0..tile.colours.len() {
            for pair in tile.pairs_of(colour) {
                if tile.manifolds.screened[pair / BLOCK].far >> (pair % BLOCK) & 1 == 0 {
                    overlaps += usize::from(self.refine_pair(
                        tile,
                        pair,
                        may_add.then_some(&mut pending_rows),
                    ));
                }
            }
            if !pending_rows.is_empty() {
                add_rows(self.context, self.slots, tile, colour, &mut pending_rows);
            }
        }
        overlaps
    }

    #[inline]
    fn refine_pair(
        &self,
        tile: &mut Tile<R>,
        pair: usize,

        pending_rows: Option<&mut Vec<PendingRow<R>>>,
    ) -> bool {
        let mut moving = None;
        let ends = [0, 1].map(|side| self.layout.end_of(tile, pair, side));
        let (query, [a, b]) =
            self.colliders.query(self.context, ends, &mut moving, R::of(self.plan.step.seconds));
        let seconds = R::of(self.plan.step.seconds);
        let slack = R::of(2.0 * self.plan.slack) * query.inner();
        let screened = &tile.manifolds.screened[pair / BLOCK];
        let lane = pair % BLOCK;
        if (a.path - b.path).length() + a.rotation_bound + b.rotation_bound
            < screened.gaps[lane] + slack
        {
            return false;
        }
        let Some(contact) = query.deepest(&mut screened.seed(lane), -slack) else { return false };

        // Overlap that the rows predict is solver error or inherited, and needs no new constraint.
        let manifold =
            Manifolds::manifold(&tile.manifolds.constraints, tile.manifolds.firsts[pair]);
        let motions = &self.slots.motions[tile.slots.clone()];
        let predicted =
            manifold.map(|it| opening(tile, motions, it.row as usize).mul_add(seconds, it.gap));
        let predicted = predicted.fold(R::ZERO, R::min);
        if contact.gap >= predicted - slack {
            return false;
        }
        let Some(pending_rows) = pending_rows else { return true };

        let (normal, [first, second]) = (query.normal(&contact), query.arms(&contact));
        let arms = [first + a.lead, second + b.lead];
        let speed = |side: usize| {
            // Read the owner's own slot, because a sub-body without a row is not kept up to date.
            let owner = self.colliders.owner_of(&self.context.model, ends[side]);
            let of_wall = tile.slots.start + tile.ends[side][pair] as usize;
            let slot = owner.map_or(of_wall, |owner| self.layout.own_slot(owner));
            let inertia_frame = self.slots.inertia_frame(slot);
            let motion = self.slots.motion(slot);
            (motion.velocity + inertia_frame.angular_velocity(motion.spin).cross(arms[side]))
                .dot(normal)
        };
        let gap = contact.gap - seconds * (speed(0) - speed(1));
        let (constraint, _) = tile.manifolds.append(
            pair,
            ManifoldPoint { ball: contact.ball, ..ManifoldPoint::default() },
            gap,
        );
        let friction = PairRecord::from_fields(tile.pair_records[pair].0).friction;
        let row = Row { normal, bias: (gap - predicted) / seconds, softness: R::ZERO, friction };
        pending_rows.push(PendingRow {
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
