//! Ends a step: contacts remember their forces, grains move, and sinks mark their catch.

use rayon::prelude::*;

use super::Host;
use super::lanes::{Lanes, Record};
use super::records::{Fields, Memory, load_vector, splat_step};
use super::slabs::Slab;
use super::storage::split;
use super::tiles::Tile;
use crate::backend::{Culprit, Plan};
use crate::model::Grain;
use crate::physics::Real;
use crate::physics::contact::{self, Step};
use crate::physics::dynamics::motion::{Motion, Reach, moved, offset};
use crate::physics::dynamics::rotation::turned;

/// How close the grains came to what the plan had not foreseen, in radii.
#[derive(Clone, Copy, Default)]
pub struct Travel {
    pub kick: f64,
    pub outrun: f64,
    /// In diameters, and in diameters a second.
    pub breach: f64,
    pub skim: f64,
    /// Whether the next step could take a grain beyond its reach.
    pub spent: bool,
    pub non_finite: Option<Culprit>,
}

impl Travel {
    pub fn max(self, other: Self) -> Self {
        Self {
            kick: self.kick.max(other.kick),
            outrun: self.outrun.max(other.outrun),
            breach: self.breach.max(other.breach),
            skim: self.skim.max(other.skim),
            spent: self.spent || other.spent,
            non_finite: self.non_finite.into_iter().chain(other.non_finite).min(),
        }
    }
}

impl<R: Real> Host<R> {
    pub(super) fn integrate(&mut self, plan: &Plan) -> Travel {
        self.gauge_contacts(plan);
        self.load_joints();
        self.steps_done += 1;
        let mut tiles = std::mem::take(&mut self.tiles);
        let remember = |tile: &mut Tile<R>| {
            if self.has_shapes() {
                return self.remember_chains(tile, plan);
            }
            let motions = &self.motions[tile.slots.clone()];
            self.kernels.remember(tile, motions, &plan.step);
            self.load_walls(tile, plan)
        };
        let at_walls = tiles.par_iter_mut().map(remember).reduce(Travel::default, Travel::max);
        self.tiles = tiles;

        let (mut grains, mut reaches) =
            (std::mem::take(&mut self.grains), std::mem::take(&mut self.reaches));
        let lengths = || self.slabs.iter().map(|slab| slab.grains.len());
        let parts = split(&mut grains, lengths()).zip(split(&mut reaches, lengths()));
        let tasks: Vec<_> = self.slabs.iter().zip(parts).collect();
        let mover = if self.has_shapes() { Self::move_shapes } else { Self::move_grains };
        let travel = tasks
            .into_par_iter()
            .map(|(slab, part)| mover(self, slab, part, plan))
            .reduce(Travel::default, Travel::max);
        (self.grains, self.reaches) = (grains, reaches);
        let bodies =
            if self.has_shapes() { self.move_shaped_bodies(plan) } else { self.move_bodies(plan) };
        travel.max(at_walls).max(bodies)
    }

    fn move_grains(
        &self,
        slab: &Slab,
        (grains, reaches): (&mut [Grain<R>], &mut [Reach<R>]),
        plan: &Plan,
    ) -> Travel {
        let (seconds, margin) = (R::of(plan.step.seconds), R::of(plan.margin));
        let (sinks, flight) = (self.model.sinks_in_order(), self.free_flight(plan));
        let (mut kick, mut outrun, mut spent, mut non_finite) = (R::ZERO, R::ZERO, false, None);
        let slots = &self.first_slots[slab.grains.clone()];
        for ((grain, &slot), reach) in grains.iter_mut().zip(slots).zip(reaches) {
            let Motion { velocity, spin, .. } = Motion::from_fields(self.motions[slot as usize].0);
            if !(velocity.dot(velocity) + spin.dot(spin)).get().is_finite() {
                non_finite = Some(non_finite.map_or(grain.id, |id: u32| id.min(grain.id)));
                continue;
            }
            let per_radius = R::of(1.0) / grain.radius;
            let (path, (free, stray)) = (velocity * seconds, flight(grain));
            (grain.velocity, grain.spin) = (velocity, spin);
            grain.position = moved(grain.position, path);
            grain.mark_sunk(&sinks);

            let astray = path.plus(free, seconds * R::of(-0.5));
            if astray.exceeds((kick - margin).times_plus(grain.radius, stray)) {
                kick = kick.at_least((astray.length() - stray).times_plus(per_radius, margin));
            }
            let (from_centre, room) =
                (offset(grain.position, reach.centre), reach.radius - grain.radius);
            if from_centre.exceeds(room) {
                outrun = outrun.at_least((from_centre.length() - room) * per_radius);
            }
            spent |= (from_centre + path).exceeds(room - margin * grain.radius);
        }
        // In a short loop of their own, the long chains of several grains overlap.
        for grain in grains {
            grain.orientation = turned(grain.orientation, grain.spin * (seconds / grain.radius));
        }
        Travel {
            kick: kick.get(),
            outrun: outrun.get(),
            spent,
            non_finite: non_finite.map(Culprit::Grain),
            ..Travel::default()
        }
    }
}

#[inline(always)]
pub fn remember<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    motions: &[Record<L::Real>],
    step: &Step<f64>,
) {
    let step = splat_step(lanes, step);
    crate::backend::cpu::laws::remember(lanes, tile, motions, &step);
    for (index, (block, source)) in tile.rows.iter().zip(&tile.sources).enumerate() {
        let impulses = &block.impulses[tile.latest];
        for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
            let mut memory = Memory::from_fields(lanes.gather(&tile.memories, &source.pairs[at..]));
            let (mut impulse, normal) =
                (load_vector(lanes, impulses, at), load_vector(lanes, &block.normal, at));
            if let Some(extras) = tile.extras.get(index) {
                impulse = extras.bounce(lanes, at).lasting(impulse);
            }
            memory.history = contact::remember(&memory.history, impulse, normal, &step);
            lanes.scatter(memory.fields(), &mut tile.memories, &source.pairs[at..]);

            let on_walls = lanes.below(memory.signed_inverse_mass, lanes.splat(0.0)) << at
                & ((1 << source.count) - 1);
            if on_walls != 0 {
                tile.wall_rows.push((index as u32, on_walls));
            }
        }
    }
}
