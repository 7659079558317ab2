//! The narrowphase: measure each listed pair, and make a row for those that the step could close.

use rayon::prelude::*;

use super::Host;
use super::lanes::{BLOCK, Lanes, Record};
use super::records::{Fields, Memory, RowBlock, RowSource, splat_period, splat_step, store_vector};
use super::storage::{push, split};
use super::tiles::Tile;
use crate::backend::{Extremes, Plan};
use crate::model::{FACETS, Grain, Point, SurfaceShape, V3, Wall};
use crate::physics::collision::lookahead;
use crate::physics::contact::{self, Probe, Step, spring};
use crate::physics::dynamics::motion::{Motion, moved, offset};
use crate::physics::{Number, Real};

/// The bias of a spare lane.
pub const NEVER_CLOSES: f64 = 1e20;

impl<R: Real> Host<R> {
    /// Returns the overlaps and impacts that it saw.
    pub(super) fn contacts(&mut self, plan: &Plan) -> Extremes {
        self.pose_walls(plan, self.steps_done);
        if self.has_shapes() {
            self.shaped_contacts(plan);
        } else {
            self.release(plan);
            self.release_bodies(plan);
            let (kernels, probes) = (&self.kernels, &self.spare);
            self.tiles.par_iter_mut().for_each(|tile| {
                kernels.contacts(tile, &probes[tile.slots.clone()], &plan.step);
            });
        }
        let of_joints = self.make_joint_rows(plan);
        self.tiles.iter().fold(of_joints, |worst, tile| worst.max(tile.extremes))
    }

    /// The velocity of a grain that nothing touches, and how far it may stray from that path.
    pub(super) fn free_flight(&self, plan: &Plan) -> impl Fn(&Grain<R>) -> (V3<R>, R) + use<R> {
        let fall = (self.model.gravity * plan.step.seconds).map(R::of);
        let (half_step, margin) = (R::of(0.5 * plan.step.seconds), R::of(plan.margin));
        move |grain| {
            let velocity = grain.velocity + fall;
            (velocity, velocity.length().times_plus(half_step, margin * grain.radius))
        }
    }

    /// Sets every slot moving as it would if nothing touched it.
    fn release(&mut self, plan: &Plan) {
        let flight = self.free_flight(plan);
        let (mut probes, mut motions) =
            (std::mem::take(&mut self.spare), std::mem::take(&mut self.motions));
        let lengths = || self.slabs.iter().map(|slab| slab.slots.len());
        let parts = split(&mut probes, lengths()).zip(split(&mut motions, lengths()));
        let tasks: Vec<_> =
            self.slabs.iter().zip(parts).filter(|(slab, _)| !slab.grains.is_empty()).collect();
        tasks.into_par_iter().for_each(|(slab, (probes, motions))| {
            // A wall's slot follows that of the grain that could touch it.
            let mut grain = &self.grains[slab.grains.start];
            let (mut free, mut faces) = (Default::default(), [Default::default(); FACETS]);
            let slots = self.owners[slab.slots.clone()].iter().zip(probes).zip(motions);
            for ((owner, probe), motion) in slots {
                if let Some(index) = owner.surface() {
                    [*probe, *motion] =
                        self.wall_records(grain, free, &self.walls[index], &mut faces);
                    continue;
                }
                grain = &self.grains[owner.0 as usize];
                let Grain { position, radius, spin, inverse_mass, .. } = *grain;
                let (velocity, stray) = flight(grain);
                free = (velocity, stray, [plan.step.seconds, plan.step.foresight].map(R::of));
                *probe = Probe { place: low_words(position), radius, velocity, stray }.record();
                *motion = Motion { velocity, inverse_mass, spin, share: R::ZERO }.record();
            }
        });
        (self.spare, self.motions) = (probes, motions);
    }

    /// A sphere with the wall's gap and normal, so that the lanes need no case for walls.
    /// Returns its probe and its motion. The first surface of a mesh finds the `faces` of all.
    #[inline]
    fn wall_records(
        &self,
        grain: &Grain<R>,
        free: (V3<R>, R, [R; 2]),
        wall: &Wall<R>,
        faces: &mut [(R, V3<R>); FACETS],
    ) -> [Record<R>; 2] {
        let point = offset(grain.position, wall.anchor);
        let away @ (distance, normal) = match wall.shape {
            SurfaceShape::Mesh { facet, .. } => {
                if facet == 0 {
                    *faces = wall.faces(&self.forest, (grain.position, grain.radius), free);
                }
                faces[facet as usize]
            }
            _ => wall.foreseen((point, grain.radius), free.0, free.2[1]),
        };
        let motion = if wall.moves {
            wall.motion(point, grain.radius, away).record()
        } else {
            Record::default()
        };
        // Nearer than half the shortest period, so that no image of it is nearer still.
        let place = low_words(moved(grain.position, normal * R::of(-2.0)));
        let (radius, velocity) = (R::of(2.0) - distance, Motion::from_fields(motion.0).velocity);
        [Probe { place, radius, velocity, stray: R::ZERO }.record(), motion]
    }
}

pub fn low_words<R: Real>(point: Point) -> V3<R> {
    V3::from(point).map(|quanta| R::from_word(quanta as u32))
}

#[inline(always)]
pub fn make_rows<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    probes: &[Record<L::Real>],
    step: &Step<f64>,
) {
    let step = splat_step(lanes, step);
    let mut worst = [lanes.splat(0.0); 5];
    tile.rows.clear();
    tile.sources.clear();
    tile.row_colours.clear();
    tile.latest = 0;
    let mut start = 0;
    for colour in 0..tile.colours.len() {
        let end = tile.colours[colour] as usize;
        let kept = keep_closing(lanes, tile, probes, &step, start..end);
        for first in (0..kept).step_by(BLOCK) {
            let count = (kept - first).min(BLOCK);
            let left = &tile.kept[first..kept];
            let pairs = left
                .first_chunk()
                .copied()
                .unwrap_or_else(|| std::array::from_fn(|lane| *left.get(lane).unwrap_or(&left[0])));
            let source = RowSource { pairs, count: count as u32 };
            let block = make_block(lanes, tile, probes, &step, &source, &mut worst);
            push(&mut tile.rows, block);
            push(&mut tile.sources, source);
        }
        tile.row_colours.push(tile.rows.len() as u32);
        start = end;
    }
    tile.extremes = Extremes {
        overlap: lanes.largest(worst[0]),
        excess: lanes.largest(worst[1]),
        impact: lanes.largest(worst[2]),
        nip: lanes.largest(worst[3]),
        allowance: lanes.largest(worst[4]),
        ..Extremes::default()
    };
}

/// Puts the pairs that need a row in `tile.kept`, and counts them.
#[inline(always)]
fn keep_closing<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    probes: &[Record<L::Real>],
    step: &Step<L::Value>,
    pairs: std::ops::Range<usize>,
) -> usize {
    if tile.kept.len() < pairs.len() {
        tile.kept.resize(pairs.len(), 0);
    }
    // Plain slices, so that a store does not make the loop read the tile's fields again.
    let (ends, memories) = ([&tile.ends[0][..], &tile.ends[1][..]], &tile.memories[..pairs.end]);
    let (kept, mut count, period) = (&mut tile.kept[..], 0, splat_period(lanes, tile.period));
    for first in pairs.step_by(L::WIDTH) {
        let a = Probe::from_fields(lanes.gather(probes, &ends[0][first..][..L::WIDTH]));
        let b = Probe::from_fields(lanes.gather(probes, &ends[1][first..][..L::WIDTH]));
        let clearance = contact::clearance(&a, &b, &contact::gap(&a, &b, period), step);
        let closing = lanes.below(clearance, lanes.splat(0.0));
        let mut keep = |memories: &[Record<L::Real>]| {
            for (lane, memory) in memories.iter().enumerate() {
                kept[count] = (first + lane) as u32;
                let remembered = Memory::from_fields(memory.0).history.matters();
                count += (closing >> lane & 1) as usize | usize::from(remembered);
            }
        };
        // A full group has a known length, which unrolls the loop.
        match memories.get(first..first + L::WIDTH) {
            Some(group) => keep(group),
            None => keep(&memories[first..]),
        }
    }
    count
}

/// `worst` gathers the overlap, the excess, the impact, the nip and the allowance.
#[inline(always)]
fn make_block<L: Lanes>(
    lanes: L,
    tile: &mut Tile<L::Real>,
    probes: &[Record<L::Real>],
    step: &Step<L::Value>,
    source: &RowSource,
    worst: &mut [L::Value; 5],
) -> RowBlock<L::Real> {
    let zero = lanes.splat(0.0);
    let mut block = RowBlock::default();
    for (lane, &pair) in source.pairs.iter().enumerate() {
        block.slots[0][lane] = tile.ends[0][pair as usize];
        block.slots[1][lane] = tile.ends[1][pair as usize];
    }
    for at in (0..source.lanes::<L>()).step_by(L::WIDTH) {
        let a = Probe::from_fields(lanes.gather(probes, &block.slots[0][at..]));
        let b = Probe::from_fields(lanes.gather(probes, &block.slots[1][at..]));
        let mut memory = Memory::from_fields(lanes.gather(&tile.memories, &source.pairs[at..]));
        let gap = contact::gap(&a, &b, splat_period(lanes, tile.period));
        let stuff = memory.stuff(tile.hertz(lanes, &source.pairs, at));
        let (per_width, mut ease) = (zero.like(1.0) / memory.width, zero);
        if lanes.below(zero, memory.history.allowance) != 0 {
            ease = spring::ease(memory.history.load, a.radius, step);
            memory.history.allowance =
                spring::remaining_allowance(&memory.history, gap.width, &stuff, step);
            lanes.scatter(memory.fields(), &mut tile.memories, &source.pairs[at..]);
            worst[4] = worst[4].at_least(memory.history.allowance * per_width);
        }
        // The probe of a surface has its plane already.
        let (velocity, ahead) =
            (a.velocity - b.velocity, step.foresight - step.foresight * stuff.on_surface);
        let (normal, width) = lookahead::between_spheres(
            (gap.normal, gap.width),
            a.radius + b.radius,
            velocity * ahead,
        );
        let opening = velocity.dot(normal);
        let law = spring::spring([width, opening], (&memory.history, ease), &stuff, step);
        store_vector(lanes, normal, &mut block.normal, at);
        lanes.store(law.bias, &mut block.bias[at..]);
        lanes.store(law.softness, &mut block.softness[at..]);
        lanes.store(memory.friction, &mut block.friction[at..]);
        let impulse = contact::first_guess(&memory.history, normal, step);
        store_vector(lanes, impulse, &mut block.impulses[0], at);

        let impact = opening.times_plus(step.seconds, width).if_below(zero, opening, zero);
        worst[0] = worst[0].at_least(-(width * per_width));
        worst[1] = worst[1].at_least(law.excess);
        worst[2] = worst[2].at_least(-(impact * per_width));
        worst[3] = worst[3].at_least(law.nip);
    }
    for lane in source.count as usize..BLOCK {
        block.bias[lane] = L::Real::of(NEVER_CLOSES);
        block.softness[lane] = L::Real::ZERO;
        block.impulses[0].iter_mut().for_each(|axis| axis[lane] = L::Real::ZERO);
    }
    block
}
