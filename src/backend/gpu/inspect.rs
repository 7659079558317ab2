//! Runs the `gpu` back end one stage at a time and exposes its buffers, for `coulee verify`.

use std::collections::HashSet;

use super::bandwidth;
use super::catalogue::all_buffers;
use super::device::buffers::Role;
use super::engine::Gpu;
use super::epoch::{Crowding, Extent};
use super::shaders::buffer::Buffer;
use super::shaders::kernel::Kernel;
use super::shaders::layout::{COLOURS, Coupling, DETOUR, JACOBIAN_BYTES, Motion, Span, Tile};
use super::stages::{broadphase, integrate, measure, narrowphase, solver};
use super::transfer::convert::{narrow, widen};
use super::transfer::report;
use super::transfer::state::{download_grains, manifolds};
use crate::Result;
use crate::backend::Backend;
use crate::backend::inspect::{Inspect, Key, Listed, Snapshot, Solved};
use crate::backend::plan::{Plan, Watch};
use crate::backend::stage::Stage;
use crate::model::{Body, ColliderId, Grain, History, RollingHistory, V3};

/// Three angular columns for each end, and then the inverse effective masses.
type Jacobian = [[f32; 4]; JACOBIAN_BYTES as usize / 16];

fn angular_parts_of(jacobian: &Jacobian) -> [[V3<f64>; 3]; 2] {
    [0, 3].map(|first| [0, 1, 2].map(|column| widen(&jacobian[first + column])))
}

#[derive(Clone, Copy)]
struct Pair {
    grain: u32,
    partner: u32,
    slots: [u32; 2],
}

/// The working buffers, as the host reads them.
struct Listing {
    extent: Extent,
    grains: Vec<Grain<f64>>,
    pairs: Vec<Pair>,
    /// Each pair's colour. In tiles, the colours of each phase follow those of the phase before.
    colours: Vec<u32>,
    /// For each row: its index, its pair's index, and its rank within the pair.
    rows: Vec<(usize, usize, u32)>,
    /// The length of the row buffers in use, gaps included.
    span: u32,
}

impl Listing {
    fn key(&self, pair: usize) -> Key {
        let Pair { grain, partner, .. } = self.pairs[pair];
        let id = |end| ColliderId(end).renumbered(|place| self.grains[place].id);
        (id(grain).0, id(partner))
    }
}

impl Gpu {
    /// Treats a colour with more than `pairs` pairs as crowded, and a body with more than
    /// `sub_bodies`, so that a small scene also runs the kernels of a large one.
    pub fn crowded_beyond(mut self, pairs: usize, sub_bodies: u32) -> Self {
        self.crowding = Crowding { pairs: pairs as u32, sub_bodies };
        self
    }

    /// Checks the kernel that measures the bandwidth.
    pub fn copies_faithfully(&mut self) -> Result<bool> {
        bandwidth::is_faithful(&mut self.recorder)
    }

    pub fn take_dispatched(&mut self) -> HashSet<Kernel> {
        std::mem::take(&mut self.recorder.dispatched)
    }

    /// The buffer that holds the latest impulses after a stage.
    fn impulses(&mut self, stage: Stage, plan: &Plan) -> Buffer {
        let answer = solver::answer(&self.epoch(plan).1, Watch::Nothing);
        let [(_, latest), _] = if stage >= Stage::Sweeps { answer } else { solver::after(0) };
        latest.buffer
    }

    /// Downloads the rows' Jacobians. A scene of spheres has none.
    fn jacobians(&self, listing: &Listing) -> Result<Vec<Jacobian>> {
        if self.model.has_shapes() {
            self.recorder.download(Buffer::Jacobians, listing.span)
        } else {
            Ok(Vec::new())
        }
    }

    /// Fills a buffer with NaN, to expose any read that comes before a write.
    fn poison(&self, buffer: Buffer) {
        if !self.is_faulty {
            let words = self.recorder.buffers.get(buffer).bytes() as usize / 4;
            self.recorder.write(buffer, &vec![f32::NAN; words]);
        }
    }

    fn download_pairs(&self, count: u32) -> Result<Vec<Pair>> {
        let places = self.capacity.padded_pairs() as u32 + self.capacity.sub_bodies as u32;
        let words: Vec<[u32; 2]> = self.recorder.download(Buffer::Pairs, places)?;
        let end_and_slot = |word| match word {
            DETOUR..ColliderId::BODY_COLLIDER => {
                words[(self.capacity.padded_pairs() as u32 + word - DETOUR) as usize]
            }
            _ => [word; 2],
        };
        let pairs = words[..count as usize].iter().map(|pair| pair.map(end_and_slot));
        Ok(pairs.map(|[a, b]| Pair { grain: a[0], partner: b[0], slots: [a[1], b[1]] }).collect())
    }

    /// The colour of each of the first `pairs` pairs, and the rows of spheres that are in use.
    fn colours_and_rows(&mut self, plan: &Plan, pairs: u32) -> Result<(Vec<u32>, Vec<u32>)> {
        let phases = self.epoch(plan).1.phases();
        if phases.is_empty() {
            let spans: Vec<Span> = self.recorder.download(Buffer::Spans, COLOURS as u32)?;
            let colour = |pair| spans.partition_point(|span| span.first_pair <= pair) as u32 - 1;
            let rows = spans.iter().flat_map(|span| span.start..span.start + span.rows);
            return Ok(((0..pairs).map(colour).collect(), rows.collect()));
        }
        let tiles: Vec<Tile> = self.recorder.download(Buffer::Tiles, phases.iter().sum())?;
        let seatings: Vec<u32> = self.recorder.download(Buffer::PairSeats, pairs)?;
        let mut colours = vec![0; pairs as usize];
        let mut remaining = tiles.iter();
        for count in phases {
            let first = colours.iter().max().copied().unwrap_or(0);
            let own = remaining.by_ref().take(count as usize);
            for pair in own.flat_map(|tile| tile.first_pair..tile.first_pair + tile.pairs) {
                colours[pair as usize] = first + 1 + (seatings[pair as usize] >> 20);
            }
        }
        let rows = tiles.iter().flat_map(|tile| tile.first_pair..tile.first_pair + tile.rows);
        Ok((colours.iter().map(|colour| colour.saturating_sub(1)).collect(), rows.collect()))
    }

    fn listing(&mut self, stage: Stage, plan: &Plan) -> Result<Listing> {
        let grains = self.accepted.survivors;
        let block = report::read(&mut self.recorder)?.block;
        let pairs = block.padded_pairs;
        let manifold_points = block.refinement.rows;
        let extent = Extent { grains, survivors: grains, pairs, known: 0, manifold_points };
        let (colours, in_use) = self.colours_and_rows(plan, pairs)?;
        let (span, rows) = if self.model.has_shapes() {
            let firsts: Vec<u32> = self.recorder.download(Buffer::Firsts, pairs)?;
            let points = self.recorder.download(Buffer::ManifoldPoints, manifold_points)?;
            let points: Vec<_> = manifolds(firsts.into_iter(), &points).collect();
            let ranked =
                points.chunk_by(|a, b| a.0 == b.0).flat_map(|manifold| manifold.iter().zip(0..));
            (manifold_points, ranked.map(|(&(pair, row), rank)| (row, pair, rank)).collect())
        } else {
            let rows = in_use.into_iter().filter(|_| stage >= Stage::Narrowphase);
            let end = rows.clone().max().map_or(0, |last| last + 1);
            let sources: Vec<u32> = self.recorder.download(Buffer::RowPairs, end)?;
            (end, rows.map(|row| (row as usize, sources[row as usize] as usize, 0)).collect())
        };
        Ok(Listing {
            extent,
            grains: download_grains(&self.recorder, &self.model, Buffer::current, grains)?,
            pairs: self.download_pairs(pairs)?,
            colours,
            rows,
            span,
        })
    }
}

impl Inspect for Gpu {
    fn run_poisoned(&mut self, stage: Stage, plan: &Plan) -> Result<()> {
        if stage == Stage::Broadphase {
            // A whole epoch comes first, which makes the buffers large enough.
            self.attempt(plan)?;
            self.prepare(plan)?;
            // These writes land before the counters are cleared.
            for (buffer, role, _) in all_buffers(&self.model, &self.capacity) {
                if ![Role::Input, Role::Known].contains(&role) {
                    self.poison(buffer);
                }
            }
        }
        let (gpu, epoch) = self.epoch(plan);
        let epoch = &epoch;
        match stage {
            Stage::Broadphase => broadphase::record(gpu, epoch),
            Stage::Narrowphase => narrowphase::record(gpu, epoch, 0),
            Stage::WarmStart => solver::warm_start(gpu, epoch, Watch::Nothing),
            Stage::Sweeps => solver::solve(gpu, epoch, Watch::Nothing),
            Stage::Refine if !epoch.model.has_shapes() => Ok(()),
            Stage::Refine => {
                if epoch.model.refines() {
                    narrowphase::refine(gpu, epoch, 0)?;
                }
                solver::end_round(gpu, epoch, Watch::Nothing, false)?;
                solver::refresh(gpu, epoch, solver::after(0))
            }
            Stage::Integrate => {
                let impulses = solver::answer(epoch, Watch::Nothing);
                measure::read_contacts(gpu, epoch.model, impulses)?;
                integrate::record(gpu, epoch, impulses)
            }
            Stage::Measure => measure::record(gpu, epoch),
        }
    }

    fn snapshot(&mut self, stage: Stage, plan: &Plan) -> Result<Snapshot> {
        let listing = self.listing(stage, plan)?;
        let count = listing.extent.pairs;
        let with_laws = if self.model.laws.is_empty() { 0 } else { count };
        let rolling_histories: Vec<[f32; 4]> =
            self.recorder.download(Buffer::RollingHistories, with_laws)?;
        let answer = self.impulses(stage, plan);
        let histories: Vec<[f32; 4]> = self.recorder.download(Buffer::Histories, count)?;
        let constants: Vec<[f32; 2]> = self.recorder.download(Buffer::PairConstants, count)?;
        let places = listing.pairs.iter().enumerate().filter(|(_, it)| it.grain != it.partner);
        let listed = places.map(|(pair, &Pair { slots, .. })| {
            let colour = listing.colours[pair];
            let history = History {
                friction_force: widen(&histories[pair]),
                load: histories[pair][3].into(),
                allowance: constants[pair][0].into(),
            };
            let rolling_history = rolling_histories
                .get(pair)
                .map(|it| RollingHistory { torque: widen(it), approach: it[3].into() })
                .unwrap_or_default();
            (listing.key(pair), Listed { colour, slots, history, rolling_history })
        });
        let mut pairs: Vec<_> = listed.collect();
        pairs.sort_by_key(|pair| pair.0);
        let normals: Vec<[f32; 4]> = self.recorder.download(Buffer::RowNormals, listing.span)?;
        let impulses: Vec<[f32; 4]> = self.recorder.download(answer, listing.span)?;
        let couplings: Vec<Coupling> = self.recorder.download(Buffer::Couplings, listing.span)?;
        let jacobians = self.jacobians(&listing)?;
        let rows = listing.rows.iter().map(|&(row, pair, rank)| {
            let (normal, impulse) = (normals[row], impulses[row]);
            let solved = Solved {
                normal: widen(&normal),
                bias: normal[3].into(),
                softness: couplings[row].softness.into(),
                friction: impulse[3].into(),
                impulse: widen(&impulse),
                angular_parts: jacobians.get(row).map(angular_parts_of).unwrap_or_default(),
            };
            ((listing.key(pair), rank), solved)
        });
        let status = report::read(&mut self.recorder)?.status(&self.model, plan);
        let first = listing.grains.len();
        let mut bodies = status.bodies;
        if stage.is_solving() {
            let motions: Vec<Motion> =
                self.recorder.download(Buffer::Motions, (first + bodies.len()) as u32)?;
            for (body, motion) in bodies.iter_mut().zip(&motions[first..]) {
                *body = Body {
                    velocity: widen(&motion.velocity),
                    angular_velocity: widen(&motion.spin),
                    ..*body
                };
            }
        }
        Ok(Snapshot {
            bodies,
            grains: listing.grains.iter().map(|grain| (grain.id, *grain)).collect(),
            pairs,
            rows: rows.collect(),
            statistics: (stage == Stage::Measure).then_some(status.statistics),
            wall_impulses: status.wall_impulses,
            readings: status.readings,
        })
    }

    fn impose(&mut self, stage: Stage, plan: &Plan, snapshot: &Snapshot) -> Result<()> {
        let listing = self.listing(stage, plan)?;
        let answer = self.impulses(stage, plan);
        let mut normals: Vec<[f32; 4]> =
            self.recorder.download(Buffer::RowNormals, listing.span)?;
        let mut latest: Vec<[f32; 4]> = self.recorder.download(answer, listing.span)?;
        let mut motions: Vec<Motion> = self.recorder.download(
            Buffer::Motions,
            listing.extent.grains
                + self.model.bodies.len() as u32
                + self.capacity.sub_bodies as u32,
        )?;
        let mut couplings: Vec<Coupling> =
            self.recorder.download(Buffer::Couplings, listing.span)?;
        let mut jacobians = self.jacobians(&listing)?;
        let mut set_motion = |slot: u32, id: u32| {
            if let Some(grain) = snapshot.grains.get(&id) {
                let motion = &mut motions[slot as usize];
                (motion.velocity, motion.spin) = (narrow(grain.velocity), narrow(grain.spin));
            }
        };
        (0..).zip(&listing.grains).for_each(|(slot, grain)| set_motion(slot, grain.id));
        for &(row, pair, rank) in &listing.rows {
            let key = listing.key(pair);
            let slots = listing.pairs[pair].slots;
            set_motion(slots[0], key.0);
            set_motion(slots[1], key.1.0);
            if let Some(solved) = snapshot.rows.get(&(key, rank)) {
                normals[row][..3].copy_from_slice(&narrow(solved.normal));
                normals[row][3] = solved.bias as f32;
                couplings[row].softness = solved.softness as f32;
                latest[row][..3].copy_from_slice(&narrow(solved.impulse));
                let columns = jacobians.get_mut(row).into_iter().flatten();
                for (column, &angular_impulse) in columns.zip(solved.angular_parts.as_flattened()) {
                    column[..3].copy_from_slice(&narrow(angular_impulse));
                }
            }
        }
        if !jacobians.is_empty() {
            self.recorder.write(Buffer::Jacobians, &jacobians);
        }
        if self.epoch(plan).1.is_tiled() && !self.model.has_shapes() {
            let mut seats: Vec<[u32; 2]> =
                self.recorder.download(Buffer::RowSeats, listing.span)?;
            seats.iter_mut().zip(&couplings).for_each(|(it, own)| it[0] = own.softness.to_bits());
            self.recorder.write(Buffer::RowSeats, &seats);
        }
        self.recorder.write(Buffer::Couplings, &couplings);
        self.recorder.write(Buffer::RowNormals, &normals);
        self.recorder.write(answer, &latest);
        self.recorder.write(Buffer::Motions, &motions);
        Ok(())
    }
}
