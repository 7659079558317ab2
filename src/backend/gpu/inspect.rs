//! The `gpu` back end, one stage at a time.

use super::buffers::{Role, catalogue};
use super::layout::{COLOURS, Coupling, DETOUR, LEVER_BYTES, Motion, Span};
use super::solve::IMPULSES;
use super::transfer::{history, narrow, widen};
use super::{Extent, Gpu};
use crate::Result;
use crate::backend::inspect::{Inspect, Key, Listed, Snapshot, Solved};
use crate::backend::{Backend, Plan, Stage, Watch};
use crate::model::{Body, Grain, Partner, V3};

/// Three columns for each end, and then the yields.
type Lever = [[f32; 4]; LEVER_BYTES as usize / 16];

fn twists_of(lever: &Lever) -> [[V3<f64>; 3]; 2] {
    [0, 3].map(|first| [0, 1, 2].map(|column| widen(&lever[first + column])))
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
    spans: Vec<Span>,
    /// Each row's place, its pair's, and its rank within the pair.
    rows: Vec<(usize, usize, u32)>,
    /// How many places the rows span.
    span: u32,
}

impl Listing {
    fn key(&self, pair: usize) -> Key {
        let Pair { grain, partner, .. } = self.pairs[pair];
        let id = |end| Partner(end).renumbered(|place| self.grains[place].id);
        (id(grain).0, id(partner))
    }
}

impl Gpu {
    /// Among spheres there are none.
    fn levers(&self, listing: &Listing) -> Result<Vec<Lever>> {
        if self.model.shapes.is_some() {
            self.download("levers", listing.span)
        } else {
            Ok(Vec::new())
        }
    }

    fn poison(&self, name: &str) {
        if !self.is_faulty {
            let words = self.buffers.get(name).size() as usize / 4;
            self.buffers.write(&self.device, name, &vec![f32::NAN; words]);
        }
    }

    fn download_pairs(&self, count: u32) -> Result<Vec<Pair>> {
        let places = self.pair_capacity() + self.capacity.copies as u32;
        let words: Vec<[u32; 2]> = self.download("pairs", places)?;
        let end_and_slot = |word| match word {
            DETOUR..Partner::MARKER => words[(word - DETOUR) as usize],
            _ => [word; 2],
        };
        let pairs = words[..count as usize].iter().map(|pair| pair.map(end_and_slot));
        Ok(pairs.map(|[a, b]| Pair { grain: a[0], partner: b[0], slots: [a[1], b[1]] }).collect())
    }

    fn listing(&mut self) -> Result<Listing> {
        let (grains, block) = (self.accepted.survivors, self.read_report()?.block);
        let (pairs, touches) = (block.padded_pairs, block.refinement.rows);
        let extent = Extent { grains, survivors: grains, pairs, known: 0, touches };
        let spans: Vec<Span> = self.download("spans", COLOURS as u32)?;
        let (span, rows) = if self.model.shapes.is_some() {
            let chains = self.download_chains([("firsts", pairs), ("touches", touches)])?;
            let ranked = chains.chunk_by(|a, b| a.1 == b.1).flat_map(|chain| chain.iter().zip(0..));
            (touches, ranked.map(|(&(row, pair, _), rank)| (row, pair, rank)).collect())
        } else {
            let end = spans[COLOURS - 1].start;
            let sources: Vec<u32> = self.download("row_pairs", end)?;
            let rows = spans.iter().flat_map(|span| span.start..span.start + span.rows);
            (end, rows.map(|row| (row as usize, sources[row as usize] as usize, 0)).collect())
        };
        Ok(Listing {
            extent,
            grains: self.download_grains("", extent)?,
            pairs: self.download_pairs(pairs)?,
            spans,
            rows,
            span,
        })
    }

    /// The buffer that holds the latest impulses after a stage.
    fn impulses(&self, stage: Stage, plan: &Plan) -> &'static str {
        let names =
            if stage >= Stage::Sweeps { self.answer(plan, Watch::Nothing) } else { IMPULSES[0] };
        names[0].1
    }
}

impl Inspect for Gpu {
    fn run_poisoned(&mut self, stage: Stage, plan: &Plan) -> Result<()> {
        match stage {
            Stage::Neighbours => {
                // A whole epoch first, which makes the buffers large enough.
                self.attempt(plan)?;
                self.prepare(plan)?;
                let written = catalogue(&self.capacity, &self.model)
                    .into_iter()
                    .filter(|entry| ![Role::Input, Role::Known].contains(&entry.1));
                written.for_each(|(name, ..)| self.poison(name));
                self.neighbours(plan)
            }
            Stage::Contacts => self.contacts(false),
            Stage::WarmStart => self.warm_start(plan, Watch::Nothing),
            Stage::Sweeps => self.solve(plan, Watch::Nothing),
            Stage::Refine if self.model.shapes.is_none() => Ok(()),
            Stage::Refine => {
                self.refine(plan, Watch::Nothing).and_then(|()| self.refresh(IMPULSES[0]))
            }
            Stage::Integrate => self.integrate(plan, Watch::Nothing),
            Stage::Measure => self.measure(),
        }
    }

    fn snapshot(&mut self, stage: Stage, plan: &Plan) -> Result<Snapshot> {
        let listing = self.listing()?;
        let count = listing.extent.pairs;
        let holds = self.download_holds("holds", count)?;
        let histories: Vec<[f32; 4]> = self.download("histories", count)?;
        let terms: Vec<[f32; 2]> = self.download("terms", count)?;
        let places = listing.pairs.iter().enumerate().filter(|(_, it)| it.grain != it.partner);
        let listed = places.map(|(pair, &Pair { slots, .. })| {
            let colour = listing.spans.partition_point(|span| span.first_pair as usize <= pair) - 1;
            let history = history(histories[pair], terms[pair][0]).map(f64::from);
            let hold = holds.get(pair).copied().unwrap_or_default();
            (listing.key(pair), Listed { colour: colour as u32, slots, history, hold })
        });
        let mut pairs: Vec<_> = listed.collect();
        pairs.sort_by_key(|pair| pair.0);
        let normals: Vec<[f32; 4]> = self.download("row_normals", listing.span)?;
        let impulses: Vec<[f32; 4]> = self.download(self.impulses(stage, plan), listing.span)?;
        let couplings: Vec<Coupling> = self.download("couplings", listing.span)?;
        let levers = self.levers(&listing)?;
        let rows = listing.rows.iter().map(|&(row, pair, rank)| {
            let (normal, impulse) = (normals[row], impulses[row]);
            let solved = Solved {
                normal: widen(&normal),
                bias: normal[3].into(),
                softness: couplings[row].softness.into(),
                friction: impulse[3].into(),
                impulse: widen(&impulse),
                twists: levers.get(row).map(twists_of).unwrap_or_default(),
            };
            ((listing.key(pair), rank), solved)
        });
        let status = self.read_report()?.status(&self.model, plan);
        let (first, mut bodies) = (listing.grains.len(), status.bodies);
        if stage.is_solving() {
            let motions: Vec<Motion> = self.download("motions", (first + bodies.len()) as u32)?;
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
            census: (stage == Stage::Measure).then_some(status.census),
            wall_impulses: status.wall_impulses,
            readings: status.readings,
        })
    }

    fn impose(&mut self, stage: Stage, plan: &Plan, snapshot: &Snapshot) -> Result<()> {
        let listing = self.listing()?;
        let mut normals: Vec<[f32; 4]> = self.download("row_normals", listing.span)?;
        let mut latest: Vec<[f32; 4]> = self.download(self.impulses(stage, plan), listing.span)?;
        let mut motions: Vec<Motion> = self.download(
            "motions",
            listing.extent.grains + self.model.bodies.len() as u32 + self.capacity.copies as u32,
        )?;
        let mut couplings: Vec<Coupling> = self.download("couplings", listing.span)?;
        let mut levers = self.levers(&listing)?;
        let mut set_motion = |slot: u32, id: u32| {
            if let Some(grain) = snapshot.grains.get(&id) {
                let motion = &mut motions[slot as usize];
                (motion.velocity, motion.spin) = (narrow(grain.velocity), narrow(grain.spin));
            }
        };
        (0..).zip(&listing.grains).for_each(|(slot, grain)| set_motion(slot, grain.id));
        for &(row, pair, rank) in &listing.rows {
            let (key, slots) = (listing.key(pair), listing.pairs[pair].slots);
            set_motion(slots[0], key.0);
            set_motion(slots[1], key.1.0);
            if let Some(solved) = snapshot.rows.get(&(key, rank)) {
                normals[row][..3].copy_from_slice(&narrow(solved.normal));
                normals[row][3] = solved.bias as f32;
                couplings[row].softness = solved.softness as f32;
                latest[row][..3].copy_from_slice(&narrow(solved.impulse));
                let columns = levers.get_mut(row).into_iter().flatten();
                for (column, &twist) in columns.zip(solved.twists.as_flattened()) {
                    column[..3].copy_from_slice(&narrow(twist));
                }
            }
        }
        if !levers.is_empty() {
            self.buffers.write(&self.device, "levers", &levers);
        }
        self.buffers.write(&self.device, "couplings", &couplings);
        self.buffers.write(&self.device, "row_normals", &normals);
        self.buffers.write(&self.device, self.impulses(stage, plan), &latest);
        self.buffers.write(&self.device, "motions", &motions);
        Ok(())
    }
}
